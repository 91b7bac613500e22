"""A relation's cosine at every concept of a branch, among the paper's two controls."""

from typing import TYPE_CHECKING

import numpy as np

from ..marks import rule, span, xy
from ..scene import Axis, Key, Mark, Panel, Pick, Points, Row, Scene, Table

if TYPE_CHECKING:
    from ...measures.views.whole_tree import WholeTree

_KEYS = (Key("observed", "accent"), Key("random parent", "caution", "ring"), Key("shuffled rows", "muted", "ring"))


def typical(cosines: np.ndarray) -> str:
    """The median distance from zero."""
    return f"{np.nanmedian(np.abs(cosines)):.2f}" if np.isfinite(cosines).any() else "undefined"


def series_scene(result: "WholeTree", answer: str, sentence: str, columns: int) -> Scene:
    heights = span([[-0.1, 0.1], *(values for series in result.series for values in series[3:])])
    panels, rows = [], []
    for name, children, labels, *cosines in result.series:
        title, count = f"{name} ({result.fit} fit)", len(children)
        limits, picks = (-0.7, count - 0.3, *heights), [Pick("select", child.id) for child in children]
        marks: list[Mark] = [rule(limits)]
        for key, values in reversed(list(zip(_KEYS, cosines))):
            size = 7 if count < 60 else 3.5
            marks.append(Points(xy(range(count), values), key.colour, size, key.style == "ring", 0.85, labels, picks))
        across = Axis("concepts, in tree order", [(place, child.name) for place, child in enumerate(children)])
        panels.append(Panel(title, marks, limits, across, Axis("cosine"), link=str(count)))
        rows += [Row((title, *cells)) for cells in zip(labels, *(values.tolist() for values in cosines))]
    table = Table(("panel", "relation", "observed", "random-parent", "shuffled"), rows)
    return Scene(panels, sentence, table, _KEYS, columns, answer=answer)


def draw(result: "WholeTree") -> Scene:
    observed, random_parent, shuffled = map(typical, result.series[0][3:])
    answer = f"The typical cosine is {observed} from zero, against {random_parent} under a random parent."
    sentence = (
        f"Those are medians of relation a. With shuffled rows it is {shuffled}. Neither control keeps what the words "
        "have in common, so a gap does not show that the categories are right: the verdicts test that. Select a "
        "concept to zoom to its subtree."
    )
    return series_scene(result, answer, sentence, columns=1)
