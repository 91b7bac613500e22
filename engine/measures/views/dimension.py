"""The cosines of a branch's relations, to set against those of random vectors in as many dimensions."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...base.errors import NothingToShow
from ..relations import Relation, Term, control_vectors, many_cosines, relations_under
from ..study import Study
from .options import ViewOptions
from .selection import CENTRED, branch, control_title


class Options(ViewOptions):
    BESIDE = "control"


class Group(NamedTuple):
    name: str
    vectors: tuple[str, ...]
    cosines: np.ndarray
    control: np.ndarray


@dataclass(frozen=True)
class Dimension:
    dimension: int
    band: float
    """95% of pairs of random vectors have a cosine within this of zero."""
    groups: tuple[Group, ...]
    angles: np.ndarray
    """The cosines of all the relations."""
    fit: str
    control: str


def measure(study: Study, options: Options) -> Dimension:
    ids = study.with_vectors(branch(study, options.selection))
    within, under = set(ids), relations_under(study, ids)
    if not under:
        raise NothingToShow(
            "Select a parent whose children have at least 3 tokens each." + f" {CENTRED}" * study.reads_texts
        )
    neighbours = [
        (parent, *pair)
        for parent in ids
        for pair in pairwise(filter(within.__contains__, study.hierarchy.children(parent)))
    ]
    kinds = {
        "relation a": under["a"],
        "relation b": [Relation("b", Term(parent), Term(second, first)) for parent, first, second in neighbours],
        "relation d": under.get("d"),
        "next siblings": [Relation("", Term(first), Term(second)) for _, first, second in neighbours],
    }
    vectors, drawn = dict(zip(ids, study.vectors(ids))), control_vectors(study, ids, study.settings.control)
    groups = tuple(
        Group(name, tuple(each.text(study) for each in own), many_cosines(own, vectors), drawn.first_cosines(own))
        for name, own in kinds.items()
        if own
    )
    angles = np.concatenate([group.cosines for group in groups if group.name.startswith("relation")])
    rank = study.space.whitening.rank
    return Dimension(rank, 2 / rank**0.5, groups, angles[np.isfinite(angles)], study.settings.fit, control_title(study))
