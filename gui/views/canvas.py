"""Any Scene's panels and legend on screen."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

from ...engine.concepts.figures import Limits
from ...engine.scenes.hits import Hit
from ...engine.scenes.viewport import column_widths, panel_limits, tick_room
from ..document import Document
from ..widgets.style import label, tip
from .legend import Legend

if TYPE_CHECKING:
    from .panel_view import PanelView

_SHORT_TITLE = 16
"""It stands over the plot alone. A longer one also takes the room over the names of the rows."""


class Canvas(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.panels: list[PanelView] = []
        self._titles: list[QLabel] = []
        self._arrangement = (0, 0)
        self._grid = QGridLayout()
        self._grid.setVerticalSpacing(0)
        self.legend = Legend()
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 0, 10, 2)
        column.setSpacing(2)
        column.addLayout(self._grid, 1)
        column.addWidget(self.legend)
        document.scene_changed.connect(self._show_scene)
        document.pose_changed.connect(self._apply_pose)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._show_scene()

    def _add_panel(self) -> None:
        from .panel_view import PanelView  # pyqtgraph is not needed before the first plot

        view, title = PanelView(), label(wrap=True)
        title.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom)
        for widget, height in ((view, QSizePolicy.Policy.Ignored), (title, QSizePolicy.Policy.Preferred)):
            widget.setSizePolicy(QSizePolicy.Policy.Ignored, height)
        policy = title.sizePolicy()
        policy.setHeightForWidth(True)
        title.setSizePolicy(policy)
        view.turned.connect(lambda camera: self._document.pose(camera=camera))
        view.moved.connect(partial(self._move, len(self.panels)))
        view.reset.connect(self.reset)
        view.picked.connect(self._pick)
        self.panels.append(view)
        self._titles.append(title)

    def _show_scene(self) -> None:
        scene = self._document.scene
        if not scene.panels:
            return
        while len(self.panels) < len(scene.panels):
            self._add_panel()
        if self._arrangement != (len(scene.panels), scene.columns):
            self._arrange(len(scene.panels), scene.columns)
        for panel, view, title in zip(scene.panels, self.panels, self._titles):
            title.setText(panel.title)
            indent = tick_room(panel.y) * (panel.centre is None and len(panel.title) < _SHORT_TITLE)
            title.setContentsMargins(int(indent), 6, 0, 2)
            title.setToolTip(tip(scene.table.helps.get(panel.title, "")))  # a panel that plots a column
            view.show_panel(panel)
        self._share_width()
        self._apply_pose()
        self.legend.show_scene(scene)

    def _arrange(self, count: int, columns: int) -> None:
        self._arrangement = count, columns
        for line in range(max(self._grid.rowCount(), self._grid.columnCount())):
            self._grid.setRowStretch(line, 0)
            self._grid.setColumnStretch(line, 0)
        for index, pair in enumerate(zip(self._titles, self.panels)):
            row, column = divmod(index, columns)
            for offset, widget in enumerate[QWidget](pair):
                self._grid.removeWidget(widget)
                if index < count:
                    self._grid.addWidget(widget, 2 * row + offset, column)
                    self._grid.setRowStretch(2 * row + offset, offset)
                widget.setVisible(index < count)

    def _share_width(self) -> None:
        scene = self._document.scene
        for column, width in enumerate(column_widths(scene, min(scene.columns, len(scene.panels)), self.width())):
            self._grid.setColumnStretch(column, round(width))

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._share_width()

    def _apply_pose(self) -> None:
        scene, figure = self._document.scene, self._document.figure
        for view, limits in zip(self.panels, panel_limits(scene, figure)):
            view.set_pose(limits, figure.camera or scene.camera, figure.pinned, self._document.sought)

    def _move(self, index: int, limits: Limits) -> None:
        panels = self._document.scene.panels
        linked = [
            at for at, panel in enumerate(panels) if at == index or (panel.link and panel.link == panels[index].link)
        ]
        self._document.pose(limits=self._document.figure.limits | dict.fromkeys(linked, limits))

    def reset(self) -> None:
        self._document.pose(camera=None, limits={})

    def _pick(self, found: Hit) -> None:
        if found.pick:
            self._document.follow(found.pick)
        elif found.pin:
            self._document.pose(pinned=tuple(sorted(set(self._document.figure.pinned) ^ {found.pin})))
