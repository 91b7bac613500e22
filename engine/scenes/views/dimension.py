"""The observed cosines over the band that random vectors fill, and how that band narrows with dimension."""

from typing import TYPE_CHECKING

import numpy as np

from ...base.seeds import generator
from ..marks import boxes, named_rows, rule, span, xy
from ..scene import Axis, Face, Key, Label, Lines, Mark, Panel, Points, Row, Scene, Table

if TYPE_CHECKING:
    from ...measures.views.dimension import Dimension


def draw(result: "Dimension") -> Scene:
    band, groups, angles = result.band, result.groups, result.angles
    axis, heights = named_rows([group.name for group in groups])
    limits = (*span([[-3 * band, 3 * band], *(values for group in groups for values in group[2:])]), *heights)
    marks: list[Mark] = [boxes(-width, width, *heights, "muted", 0.22) for width in (band, band / 2)]
    marks.append(rule(limits, x=0))
    rows = []
    for row, (name, labels, observed, control) in enumerate(groups):
        jitter = generator(0, "jitter").uniform(-0.1, 0.1, len(labels)) - row
        marks.append(Points(xy(control, jitter - 0.16), "bad", 6, hollow=True, opacity=0.8))
        marks.append(Points(xy(observed, jitter + 0.16), "accent", 6.5, opacity=0.8, labels=labels))
        rows += [Row((name, *cells)) for cells in zip(labels, observed.tolist(), control.tolist())]
    inside = int((np.abs(angles) <= band).sum())
    return Scene(
        [
            Panel(f"Observed cosines ({result.fit} fit)", marks, limits, Axis("cosine"), axis),
            _funnel(result.dimension, angles),
        ],
        f"In {result.dimension:,} dimensions, 95% of pairs of random vectors have a cosine within ±{band:.3f}. "
        "A right angle is what unrelated vectors give, so it shows nothing by itself.",
        Table(("kind", "vectors", "cosine", "control"), rows),
        [
            Key("observed", "accent"),
            Key(f"control: {result.control}", "bad", "ring"),
            Key("random vectors, ±1/√d and ±2/√d", "muted", "band"),
        ],
        answer=f"{inside} of these {len(angles)} angles are as square as those between random vectors.",
    )


def _funnel(dimension: int, angles: np.ndarray) -> Panel:
    powers = np.linspace(2, max(14, np.log2(dimension) + 1), 80)
    deviation, here = 2 ** (-powers / 2), np.log2(dimension)
    marks: list[Mark] = [
        Face(np.vstack([xy(powers, width * deviation), xy(powers, -width * deviation)[::-1]]), "muted", 0.22)
        for width in (1, 2)
    ]
    marks += [
        Lines(xy(here, [-1, 1]), "muted", 1, dashed=True),
        Points(xy(here, angles) if len(angles) else np.empty((0, 2)), "accent", 6, opacity=0.6),
        Label(np.array([here, 0.6]), f"this space, d = {dimension:,}"),
    ]
    ticks = [(float(power), f"{2**power:,}") for power in range(2, int(powers[-1]) + 1, 2)]
    return Panel(
        "The band narrows as d grows",
        marks,
        (1.8, powers[-1] + 1.5, -1, 1),
        Axis("dimensions, d", ticks),
        Axis("cosine"),
    )
