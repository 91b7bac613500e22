"""Cosines between concept vectors, beside the user's tree, the control, and the tree that the model implies."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.cluster import hierarchy as clustering
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import squareform
from torch import Tensor

from ...concepts.hierarchy import Hierarchy
from ...geometry.relations import pair_cosines
from ...measures.relations import control_vectors
from ...measures.study import Study
from ..context import Context, NothingToShow
from ..marks import named_rows, separated, xy
from ..scene import Axis, Heatmap, Key, Lines, Mark, Panel, Pick, Points, Row, Scene, Table

_MOST_CONCEPTS = 2000


def build(context: Context) -> Scene:
    study = context.study
    branch = context.chosen or context.branch()
    ids = study.with_vectors(branch)
    if not 2 <= len(ids) <= _MOST_CONCEPTS:
        raise NothingToShow(f"Select a branch with 2 to {_MOST_CONCEPTS:,} concepts that have at least 3 tokens.")
    cosines, distances = _cosines(study.vectors(ids)), tree_distances(study.hierarchy, ids)
    if context.other:
        title, other = context.other
        theirs = ids if other.hierarchy is study.hierarchy else other.hierarchy.order[:_MOST_CONCEPTS]
        beside = _cosines(other.vectors(theirs))
    else:
        title, other, theirs = f"Control: {context.control}", study, ids
        drawn = control_vectors(study, ids, study.settings.control)
        inner = {id: drawn.stand_ins[id] for id in ids if drawn.stand_ins and study.hierarchy.children(id)}
        beside = _cosines(torch.cat(list((drawn.own | inner).values())))

    within = set(ids)
    leaves = [at for at, id in enumerate(ids) if within.isdisjoint(study.hierarchy.children(id))]
    leaves = leaves if len(leaves) > 1 else list(range(len(ids)))
    among = np.ix_(leaves, leaves)
    tree, agreement = implied_tree(cosines[among], distances[among])
    if agreement is None:
        sentence = "Your tree is flat here, so it has no nesting for the model's tree to agree with."
    else:
        sentence = f"The model's tree of the leaves agrees with yours at {agreement:.2f} (cophenetic correlation)"
        rival = implied_tree(beside[among], distances[among])[1] if theirs is ids else None
        sentence += "." if rival is None else f", against {rival:.2f} for the second heatmap."
    sentence += " A parent is near its children in any tree, because it holds their words."
    if len(ids) < len(branch):
        sentence += f" {len(branch) - len(ids)} without a vector are left out."
    names = [study.name(id) for id in ids]
    return Scene(
        [
            _heatmap(f"Cosines ({study.settings.fit} fit)", study, ids, cosines, "tree"),
            _heatmap(title, other, theirs, beside, "tree" if theirs is ids else ""),
            _heatmap("Nearness in your tree, 1 / (1 + distance)", study, ids, 1 / (1 + distances), "tree"),
            _dendrogram(study, [ids[at] for at in leaves], tree),
        ],
        sentence,
        Table(("concept", *names), [Row((name, *row)) for name, row in zip(names, cosines.tolist())]),
        [Key("−1", "bad", "band"), Key("0", "ground", "band"), Key("+1", "accent", "band")],
    )


def _cosines(vectors: Tensor) -> np.ndarray:
    return pair_cosines(vectors).cpu().numpy()


def tree_distances(hierarchy: Hierarchy, ids: Sequence[str]) -> np.ndarray:
    """The fewest edges between concepts. Separate trees meet at an unseen root."""
    place: dict[str | None, int] = {id: at for at, id in enumerate([*hierarchy.lineage(*ids), None])}
    links = [(place[parent], at) for id, at in place.items() if id for parent in hierarchy[id].parents or (None,)]
    graph = coo_array((np.ones(len(links)), np.array(links, dtype=np.int32).T), shape=(len(place), len(place)))
    wanted = [place[id] for id in ids]
    return shortest_path(graph.tocsr(), directed=False, unweighted=True, indices=wanted)[:, wanted]


def implied_tree(cosines: np.ndarray, distances: np.ndarray) -> tuple[np.ndarray, float | None]:
    """Average linkage on cosine distance, and the correlation of its merge heights with the user's distances."""
    tree = clustering.linkage(squareform(1 - np.nan_to_num(cosines), checks=False).clip(0), "average")
    heights, users = clustering.cophenet(tree), squareform(distances, checks=False)
    return tree, float(np.corrcoef(heights, users)[0, 1]) if np.ptp(heights) > 0 and np.ptp(users) > 0 else None


def _heatmap(title: str, study: Study, ids: Sequence[str], values: np.ndarray, link: str) -> Panel:
    names = [study.name(id) for id in ids]
    edge = len(ids) - 0.5
    mark = Heatmap(values, names, names, picks=[Pick("select", id) for id in ids])
    return Panel(
        title,
        [mark],
        (-0.5, edge, -edge, 0.5),
        Axis("the same concepts, in the same order", ()),
        named_rows(names)[0],
        link=link,
    )


def _dendrogram(study: Study, ids: Sequence[str], tree: np.ndarray) -> Panel:
    order = clustering.leaves_list(tree)
    x, y = [0.0] * len(ids), (-np.argsort(order)).tolist()
    brackets = []
    for left, right, height in ((int(row[0]), int(row[1]), row[2]) for row in tree):
        brackets.append([(x[left], y[left]), (height, y[left]), (height, y[right]), (x[right], y[right])])
        x.append(height)
        y.append((y[left] + y[right]) / 2)
    marks: list[Mark] = [Lines(separated(brackets), "muted", 1.2 if len(ids) < 60 else 0.4)]
    by_colour: dict[str, list[int]] = {}
    for at, id in enumerate(ids):
        by_colour.setdefault(study.colour(id), []).append(at)
    for colour, own in by_colour.items():
        labels, picks = [study.name(ids[at]) for at in own], [Pick("select", ids[at]) for at in own]
        marks.append(
            Points(xy(0, [y[at] for at in own]), colour, 7 if len(ids) < 40 else 3, labels=labels, picks=picks)
        )
    axis, heights = named_rows([study.name(ids[at]) for at in order])
    return Panel(
        "The tree that the model implies", marks, (-0.04, max(x) * 1.05 + 0.01, *heights), Axis("1 − cosine"), axis
    )
