"""The tabs, and under them whatever scene the current view gives."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QMenu,
    QSplitter,
    QStackedWidget,
    QTabBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ...engine.base.registry import MAIN_VIEWS, VIEWS
from ..document import Document
from ..widgets.style import colour, label, theme, tip
from .canvas import Canvas
from .options_bar import OptionsBar
from .scene_table import SceneTable

_VEIL_DELAY_MS = 110


class _Veil(QWidget):
    """Says that what lies under it is out of date. It dims only after a moment, so quick updates do not flicker."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._timer = QTimer(self, singleShot=True, interval=_VEIL_DELAY_MS)
        self._timer.timeout.connect(self.show)
        self.hide()

    def set_stale(self, stale: bool) -> None:
        if not stale:
            self._timer.stop()
            self.hide()
        elif self.isHidden() and not self._timer.isActive():
            self._timer.start()

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor.fromRgbF(*theme().rgba("ground", 0.82)))
            painter.setPen(colour("ink"))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Updating…")


class _Sheet(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("sheet")
        self.veil = _Veil(self)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.veil.setGeometry(self.rect().adjusted(1, 1, -1, -1))
        self.veil.raise_()


class ViewArea(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.tabs = QTabBar(drawBase=False, expanding=False)
        for view in list(VIEWS)[:MAIN_VIEWS]:
            self._add_tab(view)
        self.tabs.currentChanged.connect(lambda index: document.show_view(self.tabs.tabData(index)))
        self.more = QToolButton(text="More ", autoRaise=True, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.more.setMenu(menu := QMenu(self.more, toolTipsVisible=True))
        for view, entry in list(VIEWS.items())[MAIN_VIEWS:]:
            menu.addAction(entry.title, partial(document.show_view, view)).setToolTip(tip(entry.help))
        self._updating = label("", "muted")
        self.canvas = Canvas(document)
        self.reset = QToolButton(
            text="Reset view",
            autoRaise=True,
            toolTip="Drag to turn or pan, scroll to zoom, and click a point to label it",
        )
        self.reset.clicked.connect(self.canvas.reset)
        top = QHBoxLayout()
        widget: QWidget
        for widget in (self.tabs, self.more):
            top.addWidget(widget)
        top.addStretch(1)
        for widget in (self._updating, self.reset):
            top.addWidget(widget)

        self.options, self.table = OptionsBar(document), SceneTable(document)
        self.message, self.sentence = label(name="muted", wrap=True), label(wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(30)
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.sentence.setContentsMargins(12, 2, 12, 8)
        # Room for two lines, so that the plots do not jump when a sentence grows.
        self.sentence.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 12)
        self._stack = QStackedWidget()
        for widget in (self.message, self.canvas):
            self._stack.addWidget(widget)
        self._split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        for widget in (self.table, self._stack):
            self._split.addWidget(widget)
        self._sized_for: object = None
        self._sheet = _Sheet()
        inside = QVBoxLayout(self._sheet)
        inside.setContentsMargins(0, 0, 0, 0)
        inside.addWidget(self._split, 1)
        inside.addWidget(self.sentence)
        column = QVBoxLayout(self)
        column.setContentsMargins(2, 2, 6, 6)
        column.addLayout(top)
        column.addWidget(self.options)
        column.addWidget(self._sheet, 1)
        document.scene_changed.connect(self._show_scene)
        document.figure_changed.connect(self._show_figure)
        self._show_scene()

    def _add_tab(self, view: str) -> None:
        index = self.tabs.addTab(VIEWS[view].title)
        self.tabs.setTabData(index, view)
        self.tabs.setTabToolTip(index, tip(VIEWS[view].help))

    def _show_figure(self) -> None:
        view = self._document.figure.view
        if view in VIEWS and self.tabs.tabData(self.tabs.currentIndex()) != view:
            with QSignalBlocker(self.tabs):
                if view not in list(VIEWS)[:MAIN_VIEWS]:  # the other views take turns in one last tab
                    self.tabs.removeTab(MAIN_VIEWS)
                    self._add_tab(view)
                self.tabs.setCurrentIndex(min(list(VIEWS).index(view), MAIN_VIEWS))
        self._show_staleness()

    def _show_staleness(self) -> None:
        stale = not self._document.scene_is_current and bool(self._document.scene.panels)
        self._sheet.veil.set_stale(stale)
        self._updating.setText("Updating…" * stale)

    def _show_scene(self) -> None:
        scene = self._document.scene
        self._stack.setCurrentWidget(self.canvas if scene.panels else self.message)
        self.message.setText("" if scene.panels else scene.sentence)
        self.sentence.setText(scene.sentence if scene.panels else "")
        self.options.setVisible(bool(scene.options or scene.ticks))
        self.reset.setEnabled(bool(scene.panels))
        self.table.setVisible(scene.table.shown)
        if scene.table.shown and self._sized_for != (shape := (self._document.figure.view, len(scene.table.rows))):
            self._sized_for = shape
            wanted = (len(scene.table.rows) + 1) * self.table.verticalHeader().defaultSectionSize() + 12
            share = 0.24 if scene.panels and scene.panels[0].square else 0.56
            height = min(wanted, int(self._sheet.height() * share))
            self._split.setSizes(
                [height, max(100, self._sheet.height() - self.sentence.heightForWidth(self.width()) - height - 12)]
            )
        self._show_staleness()
