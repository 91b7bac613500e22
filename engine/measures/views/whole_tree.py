"""Relations a and d for every node of a branch, against the paper's two controls."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.errors import NothingToShow
from ..relations import Relation, control_vectors, many_cosines, relations_under
from ..study import Study
from .options import ViewOptions, option
from .results import Named
from .selection import CENTRED, branch, named

_FITS = {"split": "Split, as in the paper", "whole": "Whole"}
_CLAIMS = {"a": "parent ⊥ child − parent", "d": "parent − grandparent ⊥ child − parent"}
_QUICK_CONCEPTS = 50


class Options(ViewOptions):
    fit: str = option("Fit", "In the split fit a parent's words no longer contain its child's.", "split", choices=_FITS)


class Series(NamedTuple):
    """One kind of relation, for each concept that has it."""

    title: str
    children: tuple[Named, ...]
    relations: tuple[str, ...]
    observed: np.ndarray
    random_parent: np.ndarray
    shuffled: np.ndarray


@dataclass(frozen=True)
class WholeTree:
    series: tuple[Series, ...]
    fit: str
    kind: str = "a"
    """The relation that the first series holds."""


def branch_relations(study: Study, selection: str) -> tuple[list[str], dict[str, list[Relation]]]:
    ids = branch(study, selection)
    ids = study.with_vectors(ids) if study.reads_texts else ids
    if not (relations := relations_under(study, ids)):
        raise NothingToShow("Select a concept that has children." + f" {CENTRED}" * study.reads_texts)
    return ids, relations


def series_of(title: str, study: Study, ids: Sequence[str], relations: Sequence[Relation]) -> Series:
    if len(ids) > _QUICK_CONCEPTS:
        study.task.preview(f"Fitting {len(ids):,} concepts and their controls…")
    real, with_random_parents, shuffled = (study.in_step(title, step, 3) for step in range(3))
    return Series(
        title,
        tuple(named(study, relation.second.head) for relation in relations),
        tuple(relation.text(study) for relation in relations),
        many_cosines(relations, dict(zip(ids, real.vectors(ids)))),
        control_vectors(with_random_parents, ids, "random-parent").first_cosines(relations),
        control_vectors(shuffled, ids, "shuffled").first_cosines(relations),
    )


def measure(study: Study, options: Options) -> WholeTree:
    ids, relations = branch_relations(study, options.selection)
    fitted = study.varied(fit=options.fit)
    series = (series_of(f"Relation {kind}: {_CLAIMS[kind]}", fitted, ids, own) for kind, own in relations.items())
    return WholeTree(tuple(series), options.fit)
