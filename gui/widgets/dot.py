"""The coloured dot before an answer."""

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from .style import swatch, theme


class Dot(QWidget):
    """It looks its colour up as it is painted, so that it follows the theme. With no tone it is hidden."""

    def __init__(self) -> None:
        super().__init__(visible=False)
        self._tone = "muted"
        self.setFixedSize(18, 20)

    def show_tone(self, tone: str | None) -> None:
        self._tone = tone or "muted"
        self.setVisible(bool(tone))
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            swatch(theme().hex(self._tone if self.isEnabled() else "muted")).paint(painter, self.rect())
