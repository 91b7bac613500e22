"""Heatmaps of cosines, the user's tree, and the dendrogram that the model implies."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.cluster.hierarchy import leaves_list

from ...measures.views.results import Named
from ..labels import signed
from ..marks import named_rows, separated, xy
from ..scene import Axis, Heatmap, Lines, Panel, Pick, Points, Row, Scene, Table

if TYPE_CHECKING:
    from ...measures.views.similarity import Similarity

_MOST_NAMED_COLUMNS = 60
"""Of more, only a few names would fit, and they would take a third of the height."""
_CAVEATS = {
    "words": "A parent is near its children in any tree, because it holds their words.",
    "texts": "Texts are centred on their mean, which pushes their concepts apart and leaves the root no vector.",
}


def draw(result: "Similarity") -> Scene:
    own, beside = result.own, result.beside
    # The diagonal is always 1, and would leave the other cells pale.
    cosines = np.abs(np.concatenate([side.values[np.triu_indices(len(side.values), 1)] for side in (own, beside)]))
    reach = float(np.ceil(20 * np.quantile(np.nan_to_num(cosines), 0.95)).clip(1, 20) / 20)
    nearness = 1 / (1 + result.tree_distances)
    names = [concept.name for concept in own.concepts]
    answer, sentence = _agreement(result)
    panels = [
        _heatmap(*own, reach, "cosine", "tree"),
        _heatmap(*beside, reach, "cosine", "tree" if beside.concepts == own.concepts else ""),
        _heatmap("Nearness in your tree, 1 / (1 + distance)", own.concepts, nearness, 1, "", "tree"),
        _dendrogram(result.leaves, result.linkage),
    ]
    return Scene(
        {"cosines": panels[:2], "trees": panels[2:]}.get(result.show, panels),
        f"{sentence} {_CAVEATS[result.examples]}"
        + f" Left out for want of a vector: {result.left_out}." * bool(result.left_out),
        Table(("concept", *names), [Row((name, *row)) for name, row in zip(names, own.values.tolist())]),
        answer=answer,
    )


def _agreement(result: "Similarity") -> tuple[str, str]:
    """The answer, and the same with its method."""
    if result.agreement is None:
        if len(result.leaves) == 2:
            (first, second), cosine = result.leaves, 1 - result.linkage[0, 2]
            return f"{first.name} and {second.name} have cosine {signed(cosine)}.", "Two concepts make no tree."
        places = np.array([result.own.concepts.index(leaf) for leaf in result.leaves])
        first, second = (result.own.concepts[place].name for place in places[result.linkage[0, :2].astype(int)])
        sentence = "Your tree is flat here, so it has no nesting for the model's tree to agree with."
        return f"To the model, {first} and {second} are the most alike.", sentence
    rival = (
        "" if result.agreement_beside is None else f" For the second heatmap it is {signed(result.agreement_beside)}."
    )
    return (
        f"The model's grouping matches yours at {signed(result.agreement).lstrip('+')} out of 1.",
        f"That is the cophenetic correlation of its tree of the leaves with yours.{rival}",
    )


def _heatmap(title: str, concepts: Sequence[Named], values: np.ndarray, reach: float, scale: str, link: str) -> Panel:
    names, edge = [concept.name for concept in concepts], len(concepts) - 0.5
    mark = Heatmap(values, names, names, reach, [Pick("select", concept.id) for concept in concepts], scale=scale)
    few = len(names) <= _MOST_NAMED_COLUMNS
    columns = (
        Axis(ticks=list(enumerate(names)), upright=True) if few else Axis("the rows' concepts, in their order", ())
    )
    return Panel(title, [mark], (-0.5, edge, -edge, 0.5), columns, named_rows(names)[0], link=link)


def _dendrogram(leaves: Sequence[Named], linkage: np.ndarray) -> Panel:
    order = leaves_list(linkage)
    x, y = [0.0] * len(leaves), (-np.argsort(order)).tolist()
    brackets = []
    for left, right, height in ((int(row[0]), int(row[1]), row[2]) for row in linkage):
        brackets.append([(x[left], y[left]), (height, y[left]), (height, y[right]), (x[right], y[right])])
        x.append(height)
        y.append((y[left] + y[right]) / 2)
    ids, names, colours = zip(*leaves)
    picks, size = [Pick("select", id) for id in ids], 7 if len(leaves) < 40 else 3
    marks = (
        Lines(separated(brackets), "muted", 1.2 if len(leaves) < 60 else 0.4),
        Points(xy(0, y[: len(leaves)]), "ink", size, labels=names, picks=picks, colours=colours),
    )
    axis, heights = named_rows([names[place] for place in order])
    limits = (-0.04, max(x) * 1.05 + 0.01, *heights)
    return Panel("The tree that the model implies", marks, limits, Axis("1 − cosine"), axis)
