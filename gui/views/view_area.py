"""The current view: its answer, its options, its picture, and then its numbers."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSplitter, QToolButton, QVBoxLayout, QWidget

from ...engine.scenes.labels import LINE_HEIGHT
from ..document import Document
from ..widgets.style import colour, label, theme
from .answer_row import AnswerRow
from .canvas import Canvas
from .caption import Caption
from .options_bar import OptionsBar
from .passages import Passages
from .scene_table import SceneTable

_VEIL_DELAY_MS = 200


class _Veil(QWidget):
    """Says that what lies under it is out of date. It dims only after a moment, so quick updates do not flicker."""

    lifted = Signal(bool)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._timer = QTimer(self, singleShot=True, interval=_VEIL_DELAY_MS)
        self._timer.timeout.connect(self.show)
        self._timer.timeout.connect(lambda: self.lifted.emit(False))
        self.hide()

    def set_stale(self, stale: bool) -> None:
        if not stale:
            self._timer.stop()
            self.hide()
            self.lifted.emit(True)
        elif self.isHidden() and not self._timer.isActive():
            self._timer.start()

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor.fromRgbF(*theme().rgba("ground", 0.82)))
            painter.setPen(colour("ink"))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Updating…")


class _Body(QWidget):
    """The part of the view that goes out of date, with the veil and the button that float over it."""

    def __init__(self) -> None:
        super().__init__()
        self.veil = _Veil(self)
        self.reset = QToolButton(self, text="Reset view", toolTip="Or double-click the picture", visible=False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.veil.setGeometry(self.rect())
        self.reset.adjustSize()
        self.reset.move(self.width() - self.reset.width() - 8, 26)
        for floating in (self.reset, self.veil):
            floating.raise_()


class ViewArea(QWidget):
    def __init__(self, document: Document, beside: QWidget) -> None:
        super().__init__()
        self._document = document
        self.answer, self.options = AnswerRow(document), OptionsBar(document, beside)
        self.passages, self.canvas, self.table = Passages(document), Canvas(document), SceneTable(document)
        self.message, self.sentence = label(name="muted", wrap=True), Caption()
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(30)
        self._split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._parts = (self.message, self.passages, self.canvas, self.table)
        for part in self._parts:
            self._split.addWidget(part)
        self._sized_for: object = None
        self._passages_height = 0
        self._dragged = False
        self._split.splitterMoved.connect(lambda: setattr(self, "_dragged", True))
        self._body = _Body()
        self._body.veil.lifted.connect(self.answer.setEnabled)
        self.reset = self._body.reset
        self.reset.clicked.connect(self.canvas.reset)
        self._lay_out()
        self._split.installEventFilter(self)
        document.scene_changed.connect(self._show_scene)
        document.figure_changed.connect(self._show_staleness)
        document.pose_changed.connect(self._offer_reset)
        self._show_scene()

    def _lay_out(self) -> None:
        body = QVBoxLayout(self._body)
        body.setContentsMargins(0, 0, 0, 0)
        body.addWidget(self._split, 1)
        body.addWidget(self.sentence)
        head = QVBoxLayout()
        head.setContentsMargins(12, 9, 12, 0)
        head.addLayout(top := QHBoxLayout())
        top.addWidget(self.answer, 1)
        top.addWidget(self.options.more, 0, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight)
        head.addWidget(self.options)
        inside = QVBoxLayout(sheet := QFrame(objectName="sheet"))
        inside.setContentsMargins(0, 0, 0, 0)
        inside.addLayout(head)
        inside.addWidget(self._body, 1)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(2, 2, 6, 6)
        self.column.setSpacing(2)
        self.column.addWidget(sheet, 1)

    def _offer_reset(self) -> None:
        figure = self._document.figure
        self.reset.setVisible(bool(self._document.scene.panels and (figure.camera or figure.limits)))

    def _show_staleness(self) -> None:
        stale = not self._document.scene_is_current and self._document.scene.has_picture
        self._body.veil.set_stale(stale)

    def _show_scene(self) -> None:
        scene = self._document.scene
        empty = not (scene.has_picture or scene.table.shown)
        self.message.setText(scene.sentence * empty)
        self.sentence.show_text(scene.sentence * (not empty))
        shown = (empty, bool(scene.passages), bool(scene.panels), scene.table.shown)
        for part, visible in zip(self._parts, shown):
            part.setVisible(visible)
        self.table.fit(self.width() - 10)
        written = bool(scene.passages) and not scene.partial
        shape = (self._document.figure.view, shown, self.table.wanted_height(), len(scene.passages))
        if shape != self._sized_for:
            self._passages_height, self._dragged = 0, False
        # Passages get room to grow while they are written. After that they keep what the longest have needed.
        needed = max(self._passages_height, self.passages.wanted_height(self.width() - 10) * written)
        if (shape, needed) != (self._sized_for, self._passages_height):
            self._sized_for, self._passages_height = shape, needed
            self._share_height()
        self._offer_reset()
        self._show_staleness()

    def _share_height(self) -> None:
        """The picture takes what the table and the passages do not need, unless the user has dragged a divider."""
        if self._dragged:
            return
        scene = self._document.scene
        height = max(300, self._split.height())
        rows = self.table.wanted_height()
        most = 0.26 if scene.passages or any(panel.square for panel in scene.panels) else 0.45
        named = max((len(panel.y.ticks or ()) for panel in scene.panels), default=0) * LINE_HEIGHT + 100
        table = min(rows, int(height * most), max(height - named, height // 4)) * scene.table.shown
        passages = int((height - table) * 0.56) * bool(scene.passages)
        passages = min(passages, self._passages_height or passages) if scene.panels else passages
        self._split.setSizes([height, passages, height - table - passages, table])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._share_height()
        return False
