"""A panel as seen through a viewport: projected, depth-sorted, coloured and labelled, ready for any painter."""

from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from ..concepts.figures import Limits
from .depth import Depth, floor
from .labels import LINE_HEIGHT, Room, short_number, shortened, text_width
from .marks import boxes
from .scene import Arrow, Cloud, Face, Heatmap, Label, Lines, Panel, Points, Stripes
from .theme import Rgba, Theme
from .viewport import Viewport, project

_CLOUD_CELL = 1.6
_MOST_FOUND = 40
"""Of the points that match a search, so many are named before all others."""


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
    nearness: float = 0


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


def draw(panel: Panel, viewport: Viewport, theme: Theme) -> Drawing:
    drawing = Drawing()
    depth = None if panel.centre is None else Depth(panel, viewport.camera)
    labels: list[Label] = []
    names: list[list[Label]] = []

    def flat(positions: np.ndarray) -> np.ndarray:
        return project(panel, viewport.camera, positions)

    def nearness(mark: object) -> float:
        return float(depth.nearness(np.nanmean(mark.positions, 0))) if depth and isinstance(mark, Face) else 0

    for lines in floor(panel) if depth else ():
        drawing.faces.append(Shape(flat(lines.positions), theme.rgba(lines.colour, lines.opacity), lines.width))
    for mark in sorted(panel.marks, key=nearness):
        match mark:
            case Cloud():
                drawing.pictures.append(_density(flat(mark.positions), viewport, theme))
            case Heatmap():
                _draw_heatmap(drawing, mark, viewport, theme)
            case Stripes() if mark.current is not None:
                stripe = boxes(*mark.edges(mark.current), *viewport.limits[2:], "accent")
                drawing.faces.append(Shape(stripe.positions, theme.rgba("accent", 0.1)))
            case Face():
                face = depth.lit(mark) if depth else mark
                drawing.faces.append(Shape(flat(face.positions), theme.rgba(face.colour, face.opacity)))
            case Lines():
                layer = drawing.faces if mark.colour == "grid" else drawing.strokes
                for lines in depth.faded(mark) if depth else [mark]:
                    colour = theme.rgba(lines.colour, lines.opacity)
                    layer.append(Shape(flat(lines.positions), colour, lines.width, lines.dashed))
            case Arrow():
                drawing.strokes += _arrow(flat(np.stack([mark.start, mark.end])), mark, viewport, theme)
            case Label():
                labels.append(replace(mark, position=flat(mark.position[None])[0]))
            case Points():
                drawing.dots += _dots(mark, flat(mark.positions), depth, theme)
                names.append(_point_labels(drawing, labels, mark, flat(mark.positions), viewport, theme))
    drawing.dots.sort(key=lambda dots: dots.nearness)
    in_turns = [label for label in chain(*zip_longest(*names)) if label]
    _draw_labels(drawing, labels, in_turns, viewport, theme)
    return drawing


def _dots(mark: Points, flat: np.ndarray, depth: Depth | None, theme: Theme) -> list[Dots]:
    """The points, in groups that share a colour and a slice of depth."""
    drawn = np.isfinite(flat).all(1)
    colours = np.array(mark.colours if len(mark.colours) else [mark.colour] * len(flat), dtype=str)
    groups = []
    for near, indices in depth.slices(mark.positions) if depth else [(0.0, np.arange(len(flat)))]:
        indices = indices[drawn[indices]]
        grown, strength = (0.72 + 0.56 * near, 0.55 + 0.45 * near) if depth else (1, 1)
        for colour in np.unique(colours[indices]).tolist():
            positions, rgba = flat[indices[colours[indices] == colour]], theme.rgba(colour, mark.opacity * strength)
            groups.append(Dots(positions, rgba, mark.size * grown, mark.hollow, near))
    return groups


def _point_labels(
    drawing: Drawing, labels: list[Label], mark: Points, flat: np.ndarray, viewport: Viewport, theme: Theme
) -> list[Label]:
    """Ring the points that stand out, add the labels that must show, and return those that may."""
    ringed = []
    if mark.named and any(viewport.sought):
        ringed = [index for index, text in enumerate(mark.labels) if viewport.sought.matches(text)]
    if ringed:
        drawing.dots.append(Dots(flat[ringed], theme.rgba("ink"), mark.size + 7, True, 2))
    if not mark.labels:
        return []

    def label(index: int) -> Label:
        return Label(flat[index], mark.labels[index], mark.colours[index] if len(mark.colours) else mark.colour)

    shown = {label.text for label in labels} if viewport.pinned else set()
    pinned = {text: index for index, text in enumerate(mark.labels if viewport.pinned else ()) if text not in shown}
    first = dict.fromkeys([*ringed[:_MOST_FOUND], *(pinned[text] for text in viewport.pinned if text in pinned)])
    labels += map(label, first)
    return [label(index) for index in range(len(flat)) if index not in first] if mark.named else []


def _density(positions: np.ndarray, viewport: Viewport, theme: Theme) -> Picture:
    columns, rows = (max(1, int(side / _CLOUD_CELL)) for side in viewport.size)
    scale = (viewport.scale * (columns, rows) / viewport.size).astype(np.float32)
    # Points out of view gather in a border, which is cut off.
    x, y = (
        ((positions[:, axis] - np.float32(viewport.origin[axis])) * scale[axis] + 1).clip(0, count + 1).astype(np.int32)
        for axis, count in enumerate((columns, rows))
    )
    cells = np.bincount(y * (columns + 2) + x, minlength=(rows + 2) * (columns + 2))
    counts = cells.reshape(rows + 2, columns + 2)[1:-1, 1:-1]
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
            number = short_number(mark.values[place]) if np.isfinite(value) else ""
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


def _draw_labels(drawing: Drawing, labels: list[Label], names: list[Label], viewport: Viewport, theme: Theme) -> None:
    """Every one of the `labels`, at the end of a line if need be, and as many of the `names` as have room."""
    if not (labels or names):
        return
    room = Room(viewport.size)
    for shape in drawing.strokes:
        room.avoid_path(viewport.to_pixels(shape.positions), 1.5 * shape.colour[3] * (shape.width or 2))
    for dots in drawing.dots:
        room.avoid_points(viewport.to_pixels(dots.positions), dots.colour[3] * (dots.size / 6) ** 2)

    def write(centre: np.ndarray, text: str, colour: str) -> None:
        drawing.texts.append(Text(viewport.from_pixels(centre), text, theme.text(colour), theme.rgba("ground", 0.72)))

    for label in labels:
        anchor, text = viewport.to_pixels(label.position), shortened(label.text, 40)
        if (centre := room.place(anchor, text, label.centred)) is not None:
            half = np.array([text_width(text), LINE_HEIGHT]) / 2
            nearest = anchor.clip(centre - half, centre + half)
            if np.hypot(*(nearest - anchor)) > 14:
                leader = viewport.from_pixels(np.stack([anchor, nearest]))
                drawing.strokes.append(Shape(leader, theme.rgba(label.colour, 0.7), 0.8))
            write(centre, text, label.colour)
    if names:
        texts = [shortened(name.text) for name in names]
        for index, centre in room.name(viewport.to_pixels(np.array([name.position for name in names])), texts):
            write(centre, texts[index], names[index].colour)
