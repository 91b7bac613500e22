"""What lies under the pointer."""

from typing import NamedTuple

import numpy as np

from .scene import Cloud, Heatmap, Panel, Pick, Points, Stripes
from .viewport import Viewport, project

_REACH = 9
"""How near the pointer must be to a point, in pixels."""


class Hit(NamedTuple):
    text: str
    pick: Pick | None = None
    pin: str = ""
    """The label that a click pins, where it has nothing else to do."""


def hit(panel: Panel, viewport: Viewport, position: tuple[float, float]) -> Hit | None:
    """A marked point wins over the cloud, cell or stripe around it."""

    def nearest(positions: np.ndarray) -> tuple[float, int]:
        flat = project(panel, viewport.camera, positions)
        scale = viewport.scale.tolist()
        squares = np.nan_to_num(sum(((flat[:, a] - position[a]) * scale[a]) ** 2 for a in (0, 1)), nan=np.inf)
        return float(squares.min()) ** 0.5, int(squares.argmin())

    telling = [mark for mark in panel.marks if isinstance(mark, Points) and (mark.labels or mark.tips)]
    if telling:
        distance, index, points = min(((*nearest(mark.positions), mark) for mark in telling), key=lambda each: each[0])
        if distance <= _REACH:
            pick, pin = points.picks[index] if points.picks else None, points.labels[index] if points.labels else ""
            return Hit((points.tips or points.labels)[index], pick, pin)
    for mark in panel.marks:
        if isinstance(mark, Cloud) and (found := nearest(mark.positions))[0] <= _REACH:
            return Hit(mark.label(found[1] * mark.step))
        if isinstance(mark, Heatmap):
            row, column = round(-position[1]), round(position[0])
            if 0 <= row < len(mark.rows) and 0 <= column < len(mark.columns):
                value = mark.values[row, column]
                text = f"{mark.rows[row]} × {mark.columns[column]}: {f'{value:.3f}' if np.isfinite(value) else 'none'}"
                return Hit(text, mark.picks[column] if mark.picks else None)
        if isinstance(mark, Stripes) and len(mark.x):
            index = int(np.abs(np.subtract(mark.x, position[0])).argmin())
            left, right = mark.edges(index)
            if left <= position[0] <= right:
                return Hit(mark.tips[index], mark.picks[index] if mark.picks else None)
    return None
