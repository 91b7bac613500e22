"""What one step along a difference of concepts does to each pair's logits."""

from typing import TYPE_CHECKING

import numpy as np

from ..marks import named_rows, rule, segments, span, xy
from ..scene import Axis, Key, Mark, Panel, Points, Row, Scene, Table

if TYPE_CHECKING:
    from ...measures.views.intervention import Intervention


def draw(result: "Intervention") -> Scene:
    axis, heights = named_rows(result.pairs)
    limits = (*span([[0], *(side.mean + sign * side.deviation for side in result.sides for sign in (-1, 1))]), *heights)
    panels, y = [], -np.arange(len(result.pairs))
    for title, mean, deviation in result.sides:
        marks: list[Mark] = [rule(limits, x=0), segments(mean - deviation, y, mean + deviation, y, "muted", 1.5)]
        marks += [Points(xy(mean, y)[:1], "accent", 10), Points(xy(mean, y)[1:], "ink", 7)]
        x = Axis("change in logit difference")
        panels.append(Panel(f"{title} ({result.fit})", marks, limits, x, axis, link="both"))
    left, right = result.sides
    digits = 2 if result.layer is None else 3
    answer = (
        f"One step along {result.pairs[0]} moves their logits {left.mean[0]:z.{digits}f} apart, "
        f"against {right.mean[0]:z.{digits}f} on the right."
        if np.isfinite(left.mean[0] + right.mean[0])
        else "Too few single-token words are held out to measure the change."
    )
    tokens = f"{'held-out ' * result.held_out}tokens"
    sentence = f"It is measured on their {tokens}. The paper expects no change for the other pairs."
    if result.layer is not None:
        sentence += (
            f" The step is taken at layer {result.layer}, and these are the model's own logits after a set of prompts."
            " One step is small there: the Steering view finds a size that works."
        )
    rows = [Row(cells) for cells in zip(result.pairs, *(part.tolist() for side in result.sides for part in side[1:]))]
    table = Table(("Pair", "Mean", "Deviation", "Second panel's mean", "Second panel's deviation"), rows, shown=True)
    legend = [
        Key("the pair that is moved", "accent"),
        Key("other pairs", "ink"),
        Key("± one standard deviation", "muted", "line"),
    ]
    return Scene(panels, sentence, table, legend, answer=answer)
