"""One panel of a scene on screen, with orbit, pan, zoom, hover and click."""

import html
import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QCursor, QFontMetrics, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QToolTip

from ...engine.concepts.figures import Camera, Limits
from ...engine.scenes.drawing import Drawing, draw
from ...engine.scenes.hits import Hit, hit
from ...engine.scenes.scene import Panel
from ...engine.scenes.viewport import Sought, Viewport, squared, tick_room, ticks_for
from ..widgets.style import theme, tip
from .painting import canvas_font, paint_drawing

_DEGREES_A_PIXEL = 0.45
_LEAST_STEP = 36
"""Pixels between two numbers on a horizontal axis."""
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_ZOOMS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}


class _Box(pg.ViewBox):
    orbited = Signal(float, float)
    clicked = Signal(object, bool)

    def __init__(self) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self.disableAutoRange()
        self.spatial = False

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        if self.spatial and event.button() == Qt.MouseButton.LeftButton and not event.modifiers():
            step = event.pos() - event.lastPos()
            self.orbited.emit(step.x(), step.y())
        else:
            self.translateBy(self.mapToView(event.lastPos()) - self.mapToView(event.pos()))
            self.sigRangeChangedManually.emit([True, True])

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            self.clicked.emit(self.mapToView(event.pos()), event.double())


class _Axis(pg.AxisItem):
    """With true minus signs, as in exported figures."""

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [text.replace("-", "−") for text in super().tickStrings(values, scale, spacing)]


class _BottomAxis(_Axis):
    """pyqtgraph cannot turn a tick's text, so this writes upright names itself."""

    def __init__(self) -> None:
        super().__init__("bottom")
        self.upright: list[tuple[float, str]] = []

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        """In a narrow panel, pyqtgraph's own steps would run the numbers together. A scale needs two of them."""
        levels = super().tickSpacing(low, high, size)
        if not levels or levels[0][0] >= (least := abs(high - low) * _LEAST_STEP / max(size, 1)):
            return levels
        decade = 10 ** math.floor(math.log10(least))
        step = next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= least)
        return [(step, 0)] if math.floor(high / step) > math.ceil(low / step) else levels

    def resizeEvent(self, event: object = None) -> None:
        """A title longer than the axis runs on to the left, where there is room."""
        super().resizeEvent(event)
        if self.label:
            self.label.setX(min(self.label.x(), self.width() + 4 - self.label.boundingRect().width()))

    def drawPicture(self, painter: QPainter, *specifications: Any) -> None:
        super().drawPicture(painter, *specifications)
        painter.setFont(canvas_font())
        painter.setPen(self.textPen())
        painter.rotate(-90)
        low, high = self.range
        for position, name in self.upright:
            box = QRectF(-305, (position - low) / (high - low) * self.width() - 10, 300, 20)
            painter.drawText(box, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, name)


class _Marks(pg.GraphicsWidget):
    """Lies over the view box and paints in its pixels, so that sizes do not change with the zoom."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: tuple[Panel, Viewport] | None = None
        self.drawing: Drawing | None = None
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)

    def paint(self, painter: QPainter, *_: object) -> None:
        if self.shown:
            self.drawing = self.drawing or draw(*self.shown, theme())
            painter.setClipRect(self.rect())
            paint_drawing(painter, self.drawing, self.shown[1])


class PanelView(pg.PlotWidget):
    turned = Signal(object)
    moved = Signal(object)
    reset = Signal()
    picked = Signal(object)

    def __init__(self) -> None:
        self._box = box = _Box()
        axes = {"bottom": _BottomAxis(), "left": _Axis("left")}
        super().__init__(viewBox=box, axisItems=axes, enableMenu=False, background=None)
        self.plotItem.hideButtons()
        self.setMinimumSize(120, 70)
        self._marks = _Marks()
        self._marks.setParentItem(box)
        for side in ("bottom", "left"):  # or 0.2 would be shown as 200
            self.plotItem.getAxis(side).setSIPrefixEnableRanges(())
            self.plotItem.getAxis(side).enableAutoSIPrefix(False)
        self._theme: object = None
        self._panel: Panel | None = None
        self._pose: tuple[Limits, Camera, tuple[str, ...], Sought] = ((0, 1, 0, 1), Camera(), (), Sought())
        box.orbited.connect(self._orbit)
        box.clicked.connect(self._click)
        box.sigResized.connect(self._refresh)
        box.sigRangeChangedManually.connect(self._report_limits)
        self.scene().sigMouseMoved.connect(self._hover)

    @property
    def is_painted(self) -> bool:
        return self._marks.drawing is not None

    def show_panel(self, panel: Panel) -> None:
        self._panel = panel
        if self._theme is not theme():
            self.setBackground(theme().ground)
        self._box.spatial = panel.centre is not None
        for side, axis in (("bottom", panel.x), ("left", panel.y)):
            item = self.plotItem.getAxis(side)
            self.plotItem.showAxis(side, not self._box.spatial)
            if self._theme is not theme():
                item.setPen(theme().grid)
                item.setTextPen(theme().muted)
            item.setStyle(
                tickFont=canvas_font(), tickLength=3, maxTickLevel=0, hideOverlappingLabels=axis.ticks is None
            )
        self._theme = theme()
        names = tick_room(panel.x) if panel.x.upright else 20 * (panel.x.ticks != ())
        self.plotItem.getAxis("bottom").setHeight(4 + names + 17 * bool(panel.x.title))
        self._make_room_for_title()

    def _left_title(self) -> list[str]:
        """In two lines, if one is too long."""
        title = self._panel.y.title if self._panel else ""
        if QFontMetrics(canvas_font()).horizontalAdvance(title) <= self._box.height() or " " not in title:
            return [title] * bool(title)
        middle = min((at for at, sign in enumerate(title) if sign == " "), key=lambda at: abs(2 * at - len(title)))
        return [title[:middle], title[middle + 1 :]]

    def _make_room_for_title(self) -> None:
        if self._panel:
            axis = self._panel.y
            self.plotItem.getAxis("left").setWidth(
                tick_room(axis) + 16 * len(self._left_title()) - 6 * (axis.ticks is None)
            )
            self.plotItem.layout.activate()  # left until the next paint, this would call for a second one

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if "_panel" in vars(self):  # pyqtgraph resizes while it is being built
            self._make_room_for_title()

    def set_pose(self, limits: Limits, camera: Camera, pinned: tuple[str, ...], sought: Sought) -> None:
        self._pose = limits, camera, pinned, sought
        self._refresh()

    def _refresh(self) -> None:
        if self._panel is None:
            return
        panel, (limits, camera, pinned, sought) = self._panel, self._pose
        size = max(self._box.width(), 1), max(self._box.height(), 1)
        viewport = Viewport(squared(limits, size) if panel.square else limits, size, camera, pinned, sought)
        self._box.setRange(xRange=viewport.limits[:2], yRange=viewport.limits[2:], padding=0)
        for side, axis, length in zip(("bottom", "left"), (panel.x, panel.y), size) if panel.centre is None else ():
            item, ticks = self.plotItem.getAxis(side), ticks_for(axis, viewport, side == "bottom")
            if side == "bottom":
                item.upright = ticks if ticks and axis.upright else []
                ticks = [(position, "") for position, _ in item.upright] or ticks
            item.setTicks(None if ticks is None else [ticks])
            lines, room = (
                ([axis.title], length + tick_room(panel.y)) if side == "bottom" else (self._left_title(), length)
            )
            elided = (
                QFontMetrics(canvas_font()).elidedText(line, Qt.TextElideMode.ElideRight, int(room)) for line in lines
            )
            title = "<br>".join(map(html.escape, elided))
            if title != item.labelText or item.labelStyle.get("color") != theme().muted:
                item.setLabel(title, **{"color": theme().muted, "font-size": "12px"})
                item.resizeEvent()  # which is the only thing that centres it
        self._marks.shown, self._marks.drawing = (panel, viewport), None
        self._marks.setGeometry(QRectF(0, 0, *size))
        self._marks.update()

    def _orbit(self, right: float, down: float) -> None:
        camera = self._pose[1]
        elevation = min(90, max(-90, camera.elevation + down * _DEGREES_A_PIXEL))
        self.turned.emit(Camera(azimuth=(camera.azimuth - right * _DEGREES_A_PIXEL) % 360, elevation=elevation))

    def _report_limits(self) -> None:
        (left, right), (bottom, top) = self._box.viewRange()
        sane = min(right - left, top - bottom) > 1e-6 and max(right - left, top - bottom) < 1e7
        self.moved.emit((left, right, bottom, top) if sane else self._pose[0])

    def hit_at(self, point: QPointF) -> Hit | None:
        return hit(*self._marks.shown, (point.x(), point.y())) if self._marks.shown else None

    def _hover(self, position: QPointF) -> None:
        inside = self._box.sceneBoundingRect().contains(position) and not self.scene().dragButtons
        found = self.hit_at(self._box.mapSceneToView(position)) if inside else None
        QToolTip.showText(QCursor.pos(), tip(found.text) if found else "", self)
        self.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if found and found.pick else Qt.CursorShape.ArrowCursor
        )

    def _click(self, point: QPointF, double: bool) -> None:
        if double:
            self.reset.emit()
        elif found := self.hit_at(point):
            self.picked.emit(found)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _ARROWS and self._box.spatial and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._orbit(*(20 * step for step in _ARROWS[key]))
        elif key in _ARROWS:
            seen = self._box.viewRect()
            self._box.translateBy(x=_ARROWS[key][0] * seen.width() / 10, y=-_ARROWS[key][1] * seen.height() / 10)
            self._report_limits()
        elif key in _ZOOMS:
            self._box.scaleBy((_ZOOMS[key],) * 2)
            self._report_limits()
        else:
            event.ignore()
