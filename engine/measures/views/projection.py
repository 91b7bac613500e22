"""Held-out projection: does a vector fitted on 70% of a concept's words reach the rest?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.errors import NothingToShow
from ...base.memory import remembered
from ...base.seeds import generator
from ...base.settings import Settings
from ...base.task import Task
from ...concepts.words import Word, split_words, tokens_of
from ...spaces.space import Space
from ..controls import Sample
from ..relations import one_draw
from ..study import Study, estimate, merged_words
from .form import Form
from .options import ViewOptions, option
from .results import Named
from .selection import branch, control_title, examples_noun, more_words, named, other_study, own_title

_SPLITS = {"word": "By word", "token": "By token, as in the paper (leaks)"}
_RANDOM_TOKENS = 1000


class Options(ViewOptions):
    BESIDE = "any"

    split: str = option("Split", "By token, dog is fitted and Dogs is held out.", "word", choices=_SPLITS)

    @classmethod
    def settle(cls, form: Form) -> None:
        if form.study.reads_texts:
            form.choose("split", {"word": "By text"})
            form.hide("split")


class Side(NamedTuple):
    title: str
    concepts: tuple[Named, ...]
    projections: np.ndarray
    """g · ℓ / ‖ℓ‖² for each concept: (fitted, held-out, random) × (mean, standard deviation)."""
    median_leaf: float | None
    """How far the median leaf's held-out words reach."""


@dataclass(frozen=True)
class Projections:
    sides: tuple[Side, Side]
    split: str
    beside_redealt: bool
    examples: str


def measure(study: Study, options: Options) -> Projections:
    ids, by_token = options.concepts or branch(study, options.selection), options.split == "token"
    ids = study.with_vectors(ids) if study.reads_texts else ids

    def side(title: str, within: Study, ids: Sequence[str], sample: Sample | None = None) -> Side:
        space, words = (sample.space, sample.words) if sample else (within.space, within.words)
        values = np.array(_project.each(space, study.settings, by_token, study.task, [tuple(words[id]) for id in ids]))
        leaves = [
            row[1, 0] for id, row in zip(ids, values) if not within.hierarchy.children(id) and np.isfinite(row[1, 0])
        ]
        return Side(title, tuple(named(within, id) for id in ids), values, float(np.median(leaves)) if leaves else None)

    if not ids or not np.isfinite((real := side(own_title(study), study, ids)).projections[:, 1, 0]).any():
        raise NothingToShow(f"No concept here has enough words to hold some out. {more_words(study)}")
    if second := other_study(study, options.beside):
        title, other = second
        beside = side(title, other, ids if other.hierarchy is study.hierarchy else other.hierarchy.order)
    else:
        beside = side(f"Control: {control_title(study)}", study, ids, one_draw(study, ids))
    return Projections(
        (real, beside), options.split, not second and study.settings.control == "redealt", examples_noun(study)
    )


@remembered
def _project(
    space: Space, settings: Settings, by_token: bool, task: Task, word_sets: Sequence[tuple[Word, ...]]
) -> list[np.ndarray]:
    splits = []
    for words in task.each("Splitting the words", word_sets):
        merged = merged_words(words).words
        units = [Word(space.label(token), (token,)) for token in tokens_of(merged)] if by_token else merged
        splits.append([tokens_of(part) for part in split_words(units, settings.seed)])
    vectors = estimate(space, settings.estimator, [fitted for fitted, _ in splits], task)
    random = generator(settings.seed, "random tokens").permutation(len(space.matrix))[:_RANDOM_TOKENS].tolist()
    result = np.full((len(word_sets), 3, 2), np.nan)
    for row, vector, token_sets in zip(result, vectors, splits):
        for cell, tokens in zip(row, (*token_sets, random)):
            if len(tokens) and vector.any():
                values = space.whitened(tokens) @ vector / (vector @ vector)
                cell[:] = float(values.mean()), float(values.std(correction=0))
    return list(result)
