"""The part of a panel that is in sight, and how its positions become pixels."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..concepts.figures import Camera, Figure, Limits
from .labels import fitting_ticks, shortened, text_width
from .scene import Arrow, Axis, Face, Label, Panel, Points, Scene

_STRAYS = 0.01
"""The share of a spatial panel's points that may lie beyond each edge, so that one stray word does not shrink it."""


class Sought(NamedTuple):
    """The named points that the user is looking for."""

    part: str = ""
    """Of a label, casefolded."""
    labels: frozenset[str] = frozenset()

    def matches(self, label: str) -> bool:
        return label in self.labels or bool(self.part and self.part in label.casefold())


@dataclass(frozen=True)
class Viewport:
    limits: Limits
    size: tuple[float, float]
    camera: Camera
    pinned: tuple[str, ...] = ()
    sought: Sought = field(default_factory=Sought)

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
    """The limits, widened until a unit is as long on both axes."""
    left, right, bottom, top = limits
    unit = max((right - left) / size[0], (top - bottom) / size[1]) / 2
    x, y = (left + right) / 2, (bottom + top) / 2
    return x - unit * size[0], x + unit * size[0], y - unit * size[1], y + unit * size[1]


@lru_cache(maxsize=4)
def rotation(camera: Camera) -> np.ndarray:
    """Rows: to the right, up, and towards the viewer. The third axis of the data points up."""
    azimuth, elevation = np.radians([camera.azimuth, camera.elevation])
    right = np.array([-np.sin(azimuth), np.cos(azimuth), 0])
    out = np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])
    return np.stack([right, np.cross(out, right), out])


def project(panel: Panel, camera: Camera, positions: np.ndarray) -> np.ndarray:
    """Positions on the screen's plane. There is no perspective, so that lengths can be compared."""
    if panel.centre is None:
        return positions
    screen = rotation(camera)[:2]
    return (screen.astype(positions.dtype) @ positions.T).T - (screen @ panel.centre).astype(positions.dtype)


def skeleton(panel: Panel) -> np.ndarray:
    """The positions of a spatial panel that must stay in sight: its arrows, corners and labels."""
    parts = [np.empty((0, 3))]
    for mark in panel.marks:
        match mark:
            case Arrow():
                parts += [mark.start, mark.end]
            case Face():
                parts.append(mark.positions)
            case Label():
                parts.append(mark.position)
    positions = np.vstack(parts)
    return positions[np.isfinite(positions).all(1)]


def _outline(panel: Panel, camera: Camera) -> np.ndarray:
    dots = np.vstack([np.empty((0, 3)), *(mark.positions for mark in panel.marks if isinstance(mark, Points))])
    dots = project(panel, camera, dots[np.isfinite(dots).all(1)])
    if len(dots) * _STRAYS > 1:
        dots = np.quantile(dots, [_STRAYS, 1 - _STRAYS], axis=0)
    return np.vstack([dots, project(panel, camera, skeleton(panel))])


def panel_limits(scene: Scene, figure: Figure) -> list[Limits]:
    """What each panel shows. Until the user zooms, a spatial one is filled at any angle, on the scale of its link."""
    camera = figure.camera or scene.camera
    outlines: dict[str | int, list[np.ndarray]] = {}
    for index, panel in enumerate(scene.panels):
        if panel.centre is not None and index not in figure.limits:
            outlines.setdefault(panel.link or index, []).append(_outline(panel, camera))

    def filled(panel: Panel, index: int) -> Limits:
        points = np.vstack(outlines[panel.link or index])
        if not len(points) or not (room := 0.07 * float(np.ptp(points, axis=0).max())):
            return panel.limits
        (left, bottom), (right, top) = (points.min(0) - room).tolist(), (points.max(0) + room).tolist()
        return left, right, bottom, top

    return [
        figure.limits.get(index) or (panel.limits if panel.centre is None else filled(panel, index))
        for index, panel in enumerate(scene.panels)
    ]


def column_widths(scene: Scene, columns: int, width: float) -> list[float]:
    """Widths that leave the plots equally wide, though only some columns name their rows."""
    rooms = [0.0] * columns
    for index, panel in enumerate(scene.panels):
        room = min(tick_room(panel.y), width / columns * 0.55) * (panel.centre is None)
        rooms[index % columns] = max(rooms[index % columns], room)
    return [(width - sum(rooms)) / columns + room for room in rooms]


def ticks_for(axis: Axis, viewport: Viewport, horizontal: bool) -> list[tuple[float, str]] | None:
    """The named ticks that have room, or None for a numeric scale."""
    if axis.ticks is None:
        return None
    low, high = viewport.limits[:2] if horizontal else viewport.limits[2:]
    return fitting_ticks(axis.ticks, low, high, viewport.size[0 if horizontal else 1], horizontal and not axis.upright)


def tick_room(axis: Axis) -> float:
    """The length of an axis's longest tick, whichever of them are in view."""
    return 42 if axis.ticks is None else max((text_width(shortened(name)) for _, name in axis.ticks), default=0) + 6
