"""Coherent: do a concept's words share a direction? And is that direction its own?"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...base.memory import remembered
from ...base.task import Task
from ...concepts.words import Word, numbered, shuffled
from ...geometry.batches import Sets, padded, sizes_of, sums_of
from ...geometry.linalg import unit
from ...geometry.statistics import coherence_effects, left_out_cosines, mean_cosine, p_value
from ...spaces.space import Space, project_rows
from ..study import Study
from .background import Background, background_of, sample_of
from .correction import corrected
from .outcomes import Finding, Outcome
from .spelling import spelling_effects, spelling_vectors
from .suggestions import without_pieces
from .table import DRAWS, LEAST_COHERENCE, MANY_DRAWS
from .usable import large_enough

BROAD_EXCESS = 8
_SUGGESTIONS = 24
_SPELLED_BACKGROUND = 400
_BATCH = 64


class Coherence(NamedTuple):
    outcome: Outcome
    size: int
    excess: int
    """By how many the other words that fit as well as its better half outnumber that half."""
    spelling: float
    """The effect that spelling alone reaches."""
    suggestions: tuple[str, ...]

    @property
    def qualifiers(self) -> tuple[str, ...]:
        spelled = self.spelling >= max(0.9, self.outcome.effect - 0.05)
        return ("broad",) * (self.excess > BROAD_EXCESS) + ("spelling",) * spelled


def findings(study: Study) -> dict[str, Finding]:
    words = large_enough(study)
    found = {id: Finding(untested=why) for id in words if (why := _unfair_background(study, words[id]))}
    if not (fair := [id for id in words if id not in found]):
        return found
    background, seed = background_of(study), study.settings.seed
    results = dict(zip(fair, coherences.each(study.space, background, seed, study.task, [words[id] for id in fair])))

    def with_more_draws(id: str) -> Outcome:
        outcome = results[id].outcome
        null = background.null(results[id].size, MANY_DRAWS, seed, study.task)
        return replace(outcome, null=null, p=p_value(outcome.observed, null))

    outcomes = corrected({id: results[id].outcome for id in fair}, lambda ids: {id: with_more_draws(id) for id in ids})
    suggestions = without_pieces(study, {id: results[id].suggestions for id in fair})
    for id, outcome in outcomes.items():
        passed = outcome.passed and outcome.effect >= LEAST_COHERENCE
        qualifiers = results[id].qualifiers if passed else ()
        found[id] = Finding(replace(outcome, passed=passed), qualifiers=qualifiers, suggestions=suggestions[id])
    return found


def _unfair_background(study: Study, words: Sequence[Word]) -> str | None:
    """Why the background is no null for these words. Against English words, any list in another language passes."""
    if not (study.settings.english or study.settings.background):
        return "it needs a background in this language"
    kind = study.space.background_lacks(words)
    return kind and f"it needs more {kind} in the background"


@remembered
def coherences(
    space: Space, background: Background, seed: int, task: Task, word_sets: Sequence[tuple[Word, ...]]
) -> list[Coherence]:
    """The test of each set of merged words, before the correction."""
    batches = [word_sets[start : start + _BATCH] for start in range(0, len(word_sets), _BATCH)]
    return [
        coherence
        for batch in task.each("Testing coherence", batches)
        for coherence in _measure_batch(space, background, seed, task, batch)
    ]


@remembered
def _spelled_sample(background: Background, seed: int) -> Tensor:
    places = sample_of(background, seed)[0][:_SPELLED_BACKGROUND]
    return spelling_vectors([background.texts[place] for place in places], background.vectors.device)


def _measure_batch(
    space: Space, background: Background, seed: int, task: Task, word_sets: Sequence[tuple[Word, ...]]
) -> list[Coherence]:
    tested = [shuffled(words, seed, "coherent")[: background.largest_test] for words in word_sets]
    words, sets = numbered(tested)
    vectors = space.word_vectors(words)
    sums = sums_of(vectors, sets)
    observed = mean_cosine(sums, sizes_of(sets, sums))
    outside = np.ones((len(sets), len(background.texts)), dtype=bool)
    for row, own in zip(outside, word_sets):
        row[background.places(own)] = False

    places, others = sample_of(background, seed)
    wanted = _mask(outside[:, places], space.device)
    effects = coherence_effects(vectors, sets, others, wanted)
    spelled = places[:_SPELLED_BACKGROUND]
    spelling = spelling_effects(tested, _spelled_sample(background, seed), _mask(outside[:, spelled], space.device))
    task.check()

    nearness = project_rows(background.vectors, unit(sums)).T.contiguous()
    nearness.masked_fill_(torch.as_tensor(~outside, device=sums.device), -2)
    as_good = (nearness > _better_halves(vectors, sets, sums)[:, None]).sum(1)
    nearest = nearness.topk(_SUGGESTIONS).indices

    results = []
    numbers = (each.tolist() for each in (observed, effects, as_good, spelling, nearest))
    for own, whole, is_outside, cosine, effect, crowd, by_spelling, near in zip(sets, word_sets, outside, *numbers):
        null = background.null(len(own), DRAWS, seed, task)
        outcome = Outcome(cosine, null, p_value(cosine, null), effect)
        suggestions = tuple(background.texts[place] for place in near if is_outside[place])
        results.append(Coherence(outcome, len(own), crowd - (len(whole) + 1) // 2, by_spelling, suggestions))
    return results


def _mask(outside: np.ndarray, device: torch.device) -> Tensor:
    """The background words to measure each concept against. One that holds them all still gets the last."""
    outside[:, -1] |= ~outside.any(1)
    return torch.as_tensor(outside, device=device)


def _better_halves(vectors: Tensor, sets: Sets, sums: Tensor) -> Tensor:
    """For each set, the mean fit of the half of its words that fit best, each left out of the direction."""
    places, present = padded(sets, vectors.device)
    fits = left_out_cosines((sums @ vectors.T).gather(1, places), sums.square().sum(1, keepdim=True))
    ranked = fits.masked_fill_(~present, -2).sort(descending=True).values
    half = 2 * torch.arange(places.shape[1], device=places.device) < present.sum(1, keepdim=True)
    return (ranked * half).sum(1) / half.sum(1)
