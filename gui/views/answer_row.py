"""The line at the top of a view: its answer, and what can be done about it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from ...engine.scenes.labels import shortened
from ..document import Document
from ..widgets.dot import Dot
from ..widgets.flow import Flow
from ..widgets.style import label, menu_text, tip


class AnswerRow(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._dot, self.text = Dot(), label(name="answer", wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons: list[QPushButton] = []
        self._tray = QWidget()
        self._flow = Flow(self._tray, gap=6)
        self._built: list[tuple[str, str]] = []
        self._grid = grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(4)
        grid.addWidget(self._dot, 0, 0, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(self.text, 0, 1)
        grid.addWidget(self._tray, 1, 0, 1, 2)
        grid.setColumnStretch(1, 1)
        document.scene_changed.connect(self._show_scene)

    def _show_scene(self) -> None:
        scene = self._document.scene
        self.text.setText(scene.answer)
        self._dot.show_tone(scene.tone)
        if (built := [(button.text, button.help) for button in scene.buttons]) != self._built:
            self._built, self.buttons = built, []
            self._flow.clear()
            for index, (text, help) in enumerate(built):
                self.buttons.append(QPushButton(menu_text(shortened(text, 70)), toolTip=tip(help)))
                self.buttons[-1].setFocusPolicy(Qt.FocusPolicy.TabFocus)  # or its going would send the focus astray
                self.buttons[-1].clicked.connect(partial(self._press, index))
                self._flow.addWidget(self.buttons[-1])
        self._tray.setVisible(bool(built))
        self.setVisible(bool(scene.answer or built))
        self._place_buttons()

    def _place_buttons(self) -> None:
        """On the answer's own line, if there is room."""
        width = sum(button.sizeHint().width() + 6 for button in self.buttons)
        beside = self.text.fontMetrics().horizontalAdvance(self.text.text()) + width + 40 < self.width()
        self._tray.setMinimumWidth(width * beside)
        if self._grid.getItemPosition(self._grid.indexOf(self._tray)) != (
            place := (0, 2, 1, 1) if beside else (1, 0, 1, 3)
        ):
            self._grid.removeWidget(self._tray)
            self._grid.addWidget(self._tray, *place)

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._place_buttons()

    def _press(self, index: int, *_: object) -> None:
        does = self._document.scene.buttons[index].does
        self._document.finish_typing()
        self._document.follow(does)
