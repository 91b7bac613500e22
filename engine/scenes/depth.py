"""Depth cues for a spatial panel: what is nearer is larger and stronger, faces are lit, and there is a floor."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..concepts.figures import Camera
from .marks import separated
from .scene import Face, Lines, Panel, Points
from .viewport import rotation, skeleton

_SLICES = 6
_LIGHT = np.array([-0.4, 0.6, 0.7]) / np.linalg.norm([-0.4, 0.6, 0.7])
"""From the upper left of the viewer."""
_FLOOR_LINES = 13


class Depth:
    """Nearness to the viewer within one panel, from 0 at the back to 1 at the front."""

    def __init__(self, panel: Panel, camera: Camera) -> None:
        self._axes = rotation(camera)
        marks = (mark.positions for mark in panel.marks if isinstance(mark, Points))
        depths = np.vstack([skeleton(panel), *marks]) @ self._axes[2]
        depths = depths[np.isfinite(depths)]
        self._back, self._span = (float(depths.min()), float(np.ptp(depths)) or 1.0) if len(depths) else (0.0, 1.0)

    def nearness(self, positions: np.ndarray) -> np.ndarray:
        return np.nan_to_num((positions @ self._axes[2] - self._back) / self._span).clip(0, 1)

    def slices(self, positions: np.ndarray) -> list[tuple[float, np.ndarray]]:
        """The positions in a few slices of depth: each one's nearness, and its indices."""
        places = (self.nearness(positions) * (_SLICES - 0.001)).astype(int)
        return [(place / (_SLICES - 1), np.flatnonzero(places == place)) for place in np.unique(places).tolist()]

    def faded(self, lines: Lines) -> list[Lines]:
        """Separate edges, thinner and paler at the back. A path that runs on is left whole."""
        if len(lines.positions) % 3 or not np.isnan(lines.positions[2::3]).all():
            return [lines]
        edges = lines.positions.reshape(-1, 3, 3)[:, :2]
        return [
            replace(
                lines,
                positions=separated(edges[chosen]),
                width=lines.width * (0.7 + 0.7 * near),
                opacity=lines.opacity * (0.35 + 0.65 * near),
            )
            for near, chosen in self.slices(edges.mean(1))
        ]

    def lit(self, face: Face) -> Face:
        """Darker the further it is turned from the light."""
        normal = np.cross(*(face.positions[1:3] - face.positions[0])) if len(face.positions) > 2 else np.zeros(3)
        if not (length := np.linalg.norm(normal)) > 0:
            return face
        return replace(face, opacity=min(1, face.opacity * (1.7 - abs(self._axes @ normal @ _LIGHT) / length)))


def floor(panel: Panel) -> list[Lines]:
    """A grid that fades with distance, level with the lowest of the panel's arrows and faces."""
    positions = skeleton(panel)
    if len(positions) < 2:
        return []
    low, high = positions.min(0), positions.max(0)
    middle, radius = np.array([*(low + high)[:2] / 2, low[2]]), 0.55 * (high - low).max()
    steps = np.linspace(-1, 1, _FLOOR_LINES)
    sides = np.array([[[x, start, 0], [x, end, 0]] for x in steps for start, end in pairwise(steps)])
    sides = np.vstack([sides, sides[..., [1, 0, 2]]])
    rings = (np.linalg.norm(sides.mean(1), axis=1) * 5).astype(int)
    return [
        Lines(separated(sides[rings == ring] * radius + middle), "muted", 0.8, opacity=opacity)
        for ring, opacity in enumerate((0.34, 0.32, 0.27, 0.18, 0.08))
    ]
