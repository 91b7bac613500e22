"""A panel as seen through a viewport: projected, depth-sorted, coloured and labelled, ready for any painter."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..concepts.figures import Camera, Limits
from .labels import LINE_HEIGHT, fitting_ticks, place_labels, shortened, text_width
from .scene import Arrow, Axis, Cloud, Face, Heatmap, Label, Lines, Panel, Pick, Points
from .theme import Rgba, Theme

_CLOUD_CELL = 1.6
_REACH = 9
"""How near the pointer must be to a point, in pixels."""


@dataclass(frozen=True)
class Viewport:
    limits: Limits
    size: tuple[float, float]
    camera: Camera
    pinned: tuple[str, ...] = ()

    @property
    def origin(self) -> np.ndarray:
        return np.array(self.limits[::2])

    @property
    def scale(self) -> np.ndarray:
        """Pixels a unit."""
        return np.array(self.size) / np.maximum(np.array(self.limits[1::2]) - self.origin, 1e-12)

    def to_pixels(self, positions: np.ndarray) -> np.ndarray:
        return (positions - self.origin) * self.scale

    def from_pixels(self, pixels: np.ndarray) -> np.ndarray:
        return pixels / self.scale + self.origin


def squared(limits: Limits, size: tuple[float, float]) -> Limits:
    """Widened until a unit is as long on both axes."""
    left, right, bottom, top = limits
    unit = max((right - left) / size[0], (top - bottom) / size[1]) / 2
    x, y = (left + right) / 2, (bottom + top) / 2
    return x - unit * size[0], x + unit * size[0], y - unit * size[1], y + unit * size[1]


class Picture(NamedTuple):
    pixels: np.ndarray
    """RGBA bytes, with the bottom row first."""
    extent: Limits


class Shape(NamedTuple):
    """Filled if `width` is zero, and otherwise stroked. A row of NaN separates its parts."""

    positions: np.ndarray
    colour: Rgba
    width: float = 0
    dashed: bool = False


class Dots(NamedTuple):
    positions: np.ndarray
    colour: Rgba
    size: float
    hollow: bool


class Text(NamedTuple):
    centre: np.ndarray
    text: str
    colour: Rgba
    backing: Rgba | None = None


@dataclass
class Drawing:
    """In painting order, and in the panel's own units."""

    pictures: list[Picture] = field(default_factory=list)
    faces: list[Shape] = field(default_factory=list)
    dots: list[Dots] = field(default_factory=list)
    strokes: list[Shape] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)


def _rotation(camera: Camera) -> np.ndarray:
    """Rows: to the right, up, and towards the viewer. The third axis of the data points up."""
    azimuth, elevation = np.radians([camera.azimuth, camera.elevation])
    right = np.array([-np.sin(azimuth), np.cos(azimuth), 0])
    out = np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])
    return np.stack([right, np.cross(out, right), out])


def project(panel: Panel, camera: Camera, positions: np.ndarray) -> np.ndarray:
    if panel.centre is None:
        return positions
    screen = _rotation(camera)[:2]
    return (screen.astype(positions.dtype) @ positions.T).T - (screen @ panel.centre).astype(positions.dtype)


def draw(panel: Panel, viewport: Viewport, theme: Theme) -> Drawing:
    drawing = Drawing()
    labels: list[Label] = []
    pinned: dict[str, Label] = {}

    def flat(positions: np.ndarray) -> np.ndarray:
        return project(panel, viewport.camera, positions)

    def depth(mark: object) -> float:
        if panel.centre is None or not isinstance(mark, Face):
            return 0
        return float(np.nanmean(mark.positions, 0) @ _rotation(viewport.camera)[2])

    for mark in sorted(panel.marks, key=depth):
        match mark:
            case Cloud():
                drawing.pictures.append(_density(flat(mark.positions), viewport, theme))
            case Heatmap():
                _draw_heatmap(drawing, mark, viewport, theme)
            case Face():
                drawing.faces.append(Shape(flat(mark.positions), theme.rgba(mark.colour, mark.opacity)))
            case Lines():
                colour = theme.rgba(mark.colour, mark.opacity)
                layer = drawing.faces if mark.colour == "grid" else drawing.strokes
                layer.append(Shape(flat(mark.positions), colour, mark.width, mark.dashed))
            case Arrow():
                drawing.strokes += _arrow(flat(np.stack([mark.start, mark.end])), mark, viewport, theme)
            case Label():
                labels.append(replace(mark, position=flat(mark.position[None])[0]))
            case Points():
                positions = flat(mark.positions)
                shown = positions[np.isfinite(positions).all(1)]
                drawing.dots.append(Dots(shown, theme.rgba(mark.colour, mark.opacity), mark.size, mark.hollow))
                for position, text in zip(positions, mark.labels if viewport.pinned else ()):
                    if text in viewport.pinned:
                        pinned[text] = Label(position, text, mark.colour)
    _draw_labels(drawing, labels + list(pinned.values()), viewport, theme)
    return drawing


def _density(positions: np.ndarray, viewport: Viewport, theme: Theme) -> Picture:
    columns, rows = (max(1, int(side / _CLOUD_CELL)) for side in viewport.size)
    scale = (viewport.scale * (columns, rows) / viewport.size).astype(np.float32)
    # Points out of view gather in a border, which is cut off.
    x, y = (
        ((positions[:, axis] - np.float32(viewport.origin[axis])) * scale[axis] + 1).clip(0, count + 1).astype(np.int32)
        for axis, count in enumerate((columns, rows))
    )
    counts = np.bincount(y * (columns + 2) + x, minlength=(rows + 2) * (columns + 2))
    counts = counts.reshape(rows + 2, columns + 2)[1:-1, 1:-1]
    levels = np.log1p(np.arange(counts.max() + 1))
    table = np.tile(np.array(theme.rgba("muted")) * 255, (len(levels), 1))
    table[:, 3] = (28 + 125 * levels / max(levels[-1], 2)) * (levels > 0)
    packed = table.astype(np.uint8).view(np.uint32)[:, 0].take(counts)
    return Picture(packed.view(np.uint8).reshape(rows, columns, 4), viewport.limits)


def _draw_heatmap(drawing: Drawing, mark: Heatmap, viewport: Viewport, theme: Theme) -> None:
    rows, columns = mark.values.shape
    left, right, bottom, top = viewport.limits
    across = range(max(0, round(left)), min(columns, round(right) + 1))
    down = range(max(0, round(-top)), min(rows, round(-bottom) + 1))
    if not (across and down):
        return
    seen = (mark.values[down.start : down.stop, across.start : across.stop] - mark.middle) / (mark.reach - mark.middle)
    extent = (across.start - 0.5, across.stop - 0.5, 0.5 - down.stop, 0.5 - down.start)
    drawing.pictures.append(Picture(theme.diverging(seen[::-1] * (0.55 if mark.signs else 1)), extent))
    if viewport.scale[0] >= text_width("●" if mark.signs else "−.00") and viewport.scale[1] >= LINE_HEIGHT - 3:
        for (row, column), value in np.ndenumerate(seen):
            place = down[row], across[column]
            number = f"{mark.values[place]:.2f}".replace("0.", ".").replace("-", "−") if np.isfinite(value) else ""
            colour = theme.rgba("ground" if abs(value) > 0.6 and not mark.signs else "ink")
            text = mark.signs[place[0]][place[1]] if mark.signs else number
            drawing.texts.append(Text(np.array([place[1], -place[0]]), text, colour))


def _arrow(ends: np.ndarray, mark: Arrow, viewport: Viewport, theme: Theme) -> list[Shape]:
    start, end = viewport.to_pixels(ends)
    length = float(np.hypot(*(end - start)))
    if length < 1:
        return []
    back = (start - end) / length * min(10, length / 2)
    side = np.array([-back[1], back[0]]) * 0.38
    colour = theme.text(mark.colour)
    return [
        Shape(viewport.from_pixels(np.stack([start, end + back])), colour, 1.7, mark.dashed),
        Shape(viewport.from_pixels(np.stack([end, end + back + side, end + back - side])), colour),
    ]


def _draw_labels(drawing: Drawing, labels: list[Label], viewport: Viewport, theme: Theme) -> None:
    if not labels:
        return
    anchors = viewport.to_pixels(np.stack([label.position for label in labels]))
    texts = [shortened(label.text, 40) for label in labels]
    centres = place_labels(anchors, texts, viewport.size, [label.centred for label in labels])
    for anchor, centre, text, colour in zip(anchors, centres, texts, (label.colour for label in labels)):
        if centre is None:
            continue
        half = np.array([text_width(text), LINE_HEIGHT]) / 2
        nearest = anchor.clip(centre - half, centre + half)
        if np.hypot(*(nearest - anchor)) > 14:
            drawing.strokes.append(
                Shape(viewport.from_pixels(np.stack([anchor, nearest])), theme.rgba(colour, 0.7), 0.8)
            )
        drawing.texts.append(Text(viewport.from_pixels(centre), text, theme.text(colour), theme.rgba("ground", 0.72)))


def ticks_for(axis: Axis, viewport: Viewport, horizontal: bool) -> list[tuple[float, str]] | None:
    if axis.ticks is None:
        return None
    low, high = viewport.limits[:2] if horizontal else viewport.limits[2:]
    return fitting_ticks(axis.ticks, low, high, viewport.size[0 if horizontal else 1], horizontal)


def tick_room(axis: Axis) -> float:
    """The width that a vertical axis needs for its ticks, whichever of them are in view."""
    return 42 if axis.ticks is None else max((text_width(shortened(name)) for _, name in axis.ticks), default=0) + 6


class Hit(NamedTuple):
    text: str
    pick: Pick | None = None
    pinnable: bool = False


def hit(panel: Panel, viewport: Viewport, position: tuple[float, float]) -> Hit | None:
    """What lies under the pointer. A marked point wins over the cloud around it."""

    def nearest(positions: np.ndarray) -> tuple[float, int]:
        flat = project(panel, viewport.camera, positions)
        scale = viewport.scale.tolist()
        squares = np.nan_to_num(sum(((flat[:, a] - position[a]) * scale[a]) ** 2 for a in (0, 1)), nan=np.inf)
        return float(squares.min()) ** 0.5, int(squares.argmin())

    named = [(*nearest(mark.positions), mark) for mark in panel.marks if isinstance(mark, Points) and mark.labels]
    if named:
        distance, index, points = min(named, key=lambda found: found[0])
        if distance <= _REACH:
            return Hit(points.labels[index], points.picks[index] if points.picks else None, pinnable=True)
    for mark in panel.marks:
        if isinstance(mark, Cloud) and (found := nearest(mark.positions))[0] <= _REACH:
            return Hit(mark.label(found[1] * mark.step))
        if isinstance(mark, Heatmap):
            row, column = round(-position[1]), round(position[0])
            if 0 <= row < len(mark.rows) and 0 <= column < len(mark.columns):
                value = mark.values[row, column]
                text = f"{mark.rows[row]} × {mark.columns[column]}: {f'{value:.3f}' if np.isfinite(value) else 'none'}"
                return Hit(text, mark.picks[column] if mark.picks else None)
    return None
