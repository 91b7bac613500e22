"""A scene's legend and colour bars on screen."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ...engine.scenes.labels import shortened
from ...engine.scenes.scene import ColourBar, Key, Scene
from ..widgets.flow import Flow
from ..widgets.style import colour, theme
from .painting import canvas_font, sprite

_BAR_WIDTH = 120


class _Entry(QWidget):
    def __init__(self, key: Key) -> None:
        super().__init__()
        self._key = key._replace(text=shortened(key.text, 40))
        self.setFont(canvas_font())

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self._key.text) + 22, 18)

    def paintEvent(self, _: QPaintEvent) -> None:
        key = self._key
        with QPainter(self) as painter:
            if key.style in ("band", "text") and key.band_opacity:
                painter.setPen(colour("grid"))
                painter.setBrush(QColor.fromRgbF(*theme().rgba(key.colour, key.band_opacity)))
                painter.drawRect(1, 4, 13, 9)
            elif key.style in ("line", "dashed"):
                painter.setPen(
                    QPen(colour(key.colour), 2, Qt.PenStyle.DotLine if key.style == "dashed" else Qt.PenStyle.SolidLine)
                )
                painter.drawLine(1, 9, 15, 9)
            elif key.style != "text":
                painter.drawPixmap(
                    QPointF(3, 3), sprite(theme().rgba(key.colour), 8, key.style == "ring", self.devicePixelRatioF())
                )
            painter.setPen(colour("ink"))
            painter.drawText(self.rect().adjusted(19, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, key.text)


class _Bar(QWidget):
    def __init__(self, bar: ColourBar) -> None:
        super().__init__()
        self._shades = bar.shades
        self._before, self._after = f"{shortened(bar.title, 40)}:  {bar.ticks[0]}", bar.ticks[-1]
        self.setFont(canvas_font())

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self._before + self._after) + _BAR_WIDTH + 14, 18)

    def paintEvent(self, _: QPaintEvent) -> None:
        ramp = theme().diverging(self._shades)
        area = QRectF(self.fontMetrics().horizontalAdvance(self._before) + 6, 4, _BAR_WIDTH, 10)
        with QPainter(self) as painter:
            painter.drawImage(area, QImage(ramp.data, len(ramp), 1, QImage.Format.Format_RGBA8888))
            painter.setPen(colour("ink"))
            for text, side in ((self._before, Qt.AlignmentFlag.AlignLeft), (self._after, Qt.AlignmentFlag.AlignRight)):
                painter.drawText(self.rect(), side | Qt.AlignmentFlag.AlignVCenter, text)


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._flow = Flow(self, centred=True)
        self.entries: list[Key | ColourBar] = []

    def show_scene(self, scene: Scene) -> None:
        entries: list[Key | ColourBar] = [*scene.colour_bars, *scene.legend]
        if entries != self.entries:
            self.entries = entries
            self._flow.clear()
            for entry in entries:
                self._flow.addWidget(_Bar(entry) if isinstance(entry, ColourBar) else _Entry(entry))
