"""Cosines between concept vectors, beside the user's tree, the control, and the tree that the model implies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from scipy.cluster import hierarchy as clustering
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import squareform
from torch import Tensor

from ...base.errors import NothingToShow
from ...concepts.hierarchy import Hierarchy
from ...geometry.relations import pair_cosines
from ..relations import control_vectors
from ..study import Study
from .form import Form
from .options import ViewOptions, option
from .results import Named
from .selection import branch, control_title, examples_noun, named, other_study

_MOST_CONCEPTS = 2000
_PANELS = {"cosines": "Cosines", "trees": "Your tree and the model's", "all": "Both"}


class Options(ViewOptions):
    BESIDE = "any"

    show: str = option("Show", "Which panels.", "all", choices=_PANELS)

    @classmethod
    def settle(cls, form: Form) -> None:
        if not form.strict:  # in the window, four panels leave no room for the names
            form.default("show", "cosines")


class Cosines(NamedTuple):
    title: str
    concepts: tuple[Named, ...]
    values: np.ndarray


@dataclass(frozen=True)
class Similarity:
    own: Cosines
    beside: Cosines
    tree_distances: np.ndarray
    leaves: tuple[Named, ...]
    linkage: np.ndarray
    """The tree of the leaves that the model implies, in SciPy's form."""
    agreement: float | None
    """Its cophenetic correlation with the user's tree. None where that is flat."""
    agreement_beside: float | None
    left_out: int
    examples: str
    show: str


def measure(study: Study, options: Options) -> Similarity:
    wanted = options.concepts or branch(study, options.selection)
    ids = study.with_vectors(wanted)
    if not 2 <= len(ids) <= _MOST_CONCEPTS:
        raise NothingToShow(f"Select a branch with 2 to {_MOST_CONCEPTS:,} concepts that have at least 3 tokens.")
    own = _cosines(f"Cosines ({study.settings.fit} fit)", study, ids, study.vectors(ids))
    if second := other_study(study, options.beside):
        title, other = second
        theirs = ids if other.hierarchy is study.hierarchy else other.hierarchy.order
        if len(theirs) > _MOST_CONCEPTS:
            raise NothingToShow(f"{title} has over {_MOST_CONCEPTS:,} concepts. Choose another second panel.")
        beside = _cosines(title, other, theirs, other.vectors(theirs))
    else:
        drawn = control_vectors(study, ids, study.settings.control)
        inner = {id: drawn.stand_ins[id] for id in ids if drawn.stand_ins and study.hierarchy.children(id)}
        beside = _cosines(f"Control: {control_title(study)}", study, ids, torch.cat(list((drawn.own | inner).values())))

    within, distances = set(ids), tree_distances(study.hierarchy, ids)
    leaves = [place for place, id in enumerate(ids) if within.isdisjoint(study.hierarchy.children(id))]
    leaves = leaves if len(leaves) > 1 else list(range(len(ids)))
    among = np.ix_(leaves, leaves)
    linkage, agreement = implied_tree(own.values[among], distances[among])
    rival = implied_tree(beside.values[among], distances[among])[1] if beside.concepts == own.concepts else None
    named_leaves = tuple(own.concepts[place] for place in leaves)
    return Similarity(
        own,
        beside,
        distances,
        named_leaves,
        linkage,
        agreement,
        rival,
        len(wanted) - len(ids),
        examples_noun(study),
        options.show,
    )


def _cosines(title: str, study: Study, ids: Sequence[str], vectors: Tensor) -> Cosines:
    return Cosines(title, tuple(named(study, id) for id in ids), pair_cosines(vectors).cpu().numpy())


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
