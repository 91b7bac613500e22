"""A Drawing onto a pyqtgraph view. This knows nothing of what it shows."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QImage, QPainter, QPainterPath, QPen, QPixmap

from ...engine.scenes.drawing import Drawing, Shape
from ...engine.scenes.labels import FONT_SIZE
from ...engine.scenes.theme import Rgba
from ...engine.scenes.viewport import Viewport

_FAR = 1e5
"""Pixels. Dashing a line that runs further than this, as a deep zoom makes, takes Qt seconds."""


def canvas_font() -> QFont:
    font = QFont()
    font.setPixelSize(FONT_SIZE)
    return font


@lru_cache(maxsize=2048)
def sprite(colour: Rgba, size: float, hollow: bool, ratio: float) -> QPixmap:
    side = math.ceil(size) + 4
    pixmap = QPixmap(math.ceil(side * ratio), math.ceil(side * ratio))
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor.fromRgbF(*colour), 1.2) if hollow else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(QBrush() if hollow else QBrush(QColor.fromRgbF(*colour)))
        painter.drawEllipse(QPointF(side / 2, side / 2), size / 2, size / 2)
    return pixmap


def paint_drawing(painter: QPainter, drawing: Drawing, viewport: Viewport) -> None:
    """The painter is in pixels, with its origin at the top left of the viewport."""
    from pyqtgraph import arrayToQPath

    def pixels(positions: np.ndarray) -> np.ndarray:
        return viewport.to_pixels(positions) * (1, -1) + (0, viewport.size[1])

    def paint_shape(shape: Shape) -> None:
        points = pixels(shape.positions)
        if len(points) < 2:
            return
        path: QPainterPath = arrayToQPath(points[:, 0], points[:, 1], connect="finite")
        if shape.width:
            dashed = shape.dashed and np.nanmax(np.abs(points), initial=0) < _FAR
            style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
            painter.strokePath(path, QPen(QColor.fromRgbF(*shape.colour), shape.width, style, Qt.PenCapStyle.FlatCap))
        else:
            painter.fillPath(path, QColor.fromRgbF(*shape.colour))

    for picture in drawing.pictures:
        data = np.ascontiguousarray(picture.pixels[::-1])
        left, right, bottom, top = picture.extent
        corners = pixels(np.array([[left, top], [right, bottom]])).tolist()
        image = QImage(data.data, data.shape[1], data.shape[0], QImage.Format.Format_RGBA8888)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, data.shape[0] > viewport.size[1] / 2)
        painter.drawImage(QRectF(QPointF(*corners[0]), QPointF(*corners[1])), image)
    painter.setRenderHints(QPainter.RenderHint.Antialiasing)
    for shape in drawing.faces:
        paint_shape(shape)
    for dots in drawing.dots:
        pixmap = sprite(dots.colour, dots.size, dots.hollow, painter.device().devicePixelRatioF())
        points = pixels(dots.positions)
        points = points[((points > -10) & (points < np.add(viewport.size, 10))).all(1)]
        for x, y in (points - (math.ceil(dots.size) + 4) / 2).tolist():
            painter.drawPixmap(QPointF(x, y), pixmap)
    for shape in drawing.strokes:
        paint_shape(shape)
    painter.setFont(canvas_font())
    metrics = painter.fontMetrics()
    for text in drawing.texts:
        box = QRectF(0, 0, metrics.horizontalAdvance(text.text) + 4, metrics.height())
        box.moveCenter(QPointF(*pixels(text.centre).tolist()))
        if text.backing:
            painter.fillRect(box, QColor.fromRgbF(*text.backing))
        painter.setPen(QColor.fromRgbF(*text.colour))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text.text)
