"""The cosine of two concepts among those of their siblings, in both inner products."""

from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from ...base.numbers import finite
from ..labels import signed
from ..marks import named_rows, rule, segments, span, xy
from ..scene import Axis, Key, Label, Mark, Panel, Points, Row, Scene, Table

if TYPE_CHECKING:
    from ...measures.views.opposites import Opposites

_STAGES = ("as they are", "parent removed")
_MOST_NAMED = 64


def draw(result: "Opposites") -> Scene:
    axis, heights = named_rows(_STAGES)
    limits = (*span([[0], *(part for cosines in result.products for part in cosines[1:])], 0.15), *heights)
    few = len(result.siblings) <= _MOST_NAMED
    names = [", ".join(pair) for pair in combinations(result.siblings, 2)] if few else []
    y, panels, rows = -np.arange(2), [], []
    for product, own, others, means, control in result.products:
        marks: list[Mark] = [rule(limits, x=0), segments(means, y - 0.22, means, y - 0.02, "ink", 2)]
        for stage, values in enumerate(others):
            dots = values if few else values[:: 1 + len(values) // _MOST_NAMED**2]
            marks.append(Points(xy(dots, -stage - 0.12), "muted", 6, opacity=0.5, labels=names))
            marks.append(Label(np.array([own[stage], 0.08 - stage]), signed(own[stage]), "accent"))
            rows.append(Row((product, _STAGES[stage], *(finite(float(part[stage])) for part in (own, means, control)))))
        marks += [Points(xy(control, y + 0.08), "bad", 9, hollow=True), Points(xy(own, y + 0.08), "accent", 11)]
        panels.append(Panel(f"{product.capitalize()} inner product", marks, limits, Axis("cosine"), axis, link="both"))

    _, own, _, means, _ = next(cosines for cosines in result.products if cosines.product == result.product)
    pair = f"{result.first} and {result.second}"
    sentence = (
        f"They have cosine {signed(own[0])} as they are, and {signed(own[1])} with {result.parent or 'all the words'} "
        f"removed, where the average pair of siblings has {signed(means[1])}. Removing a parent pushes any siblings "
        "apart, so only a value well below that average would suggest opposition."
    )
    legend = [
        Key(pair, "accent"),
        Key("pairs of siblings" if few else "a sample of the pairs of siblings", "muted"),
        Key("their average", "ink", "line"),
        Key(f"control: {result.control}", "bad", "ring"),
    ]
    table = Table(("product", "stage", "cosine", "average sibling pair", "control"), rows)
    angle = np.degrees(np.arccos(np.clip(own[0], -1, 1)))
    return Scene(panels, sentence, table, legend, answer=f"{pair} stand at {angle:.0f}°. Opposites would be at 180°.")
