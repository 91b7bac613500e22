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
from ...geometry.batches import Sets, sizes_of, sums_of
from ...geometry.linalg import unit
from ...geometry.statistics import coherence_effects, mean_cosine, p_value
from ...spaces.space import Space, project_rows
from ..study import Study
from .background import Background, background_of, sample_of
from .correction import corrected
from .outcomes import Finding, Outcome
from .spelling import spelling_effects, spelling_vectors
from .suggestions import without_pieces
from .table import DRAWS, LEAST_COHERENCE, MANY_DRAWS
from .usable import large_enough

_NEIGHBOURS = 300
_CLOSEST = 100
_SUGGESTIONS = 24
_SPELLED_BACKGROUND = 400
_BATCH = 64


class Tightness(NamedTuple):
    """The concept's mean cosine, over three others."""

    wide: float
    """That among the 300 non-members nearest its direction."""
    close: float
    """That among the nearest 100."""
    local: float
    """That between a member and its own near neighbours."""

    @property
    def broad(self) -> bool:
        mixed = self.local < 0.3  # each word has far closer company elsewhere, as in a list of everyday things
        crowded = self.local > 0.8 and self.close < 1  # the words are alike, and so are many more, as names are
        return self.wide < 1.25 or mixed or crowded


class Coherence(NamedTuple):
    outcome: Outcome
    size: int
    tightness: Tightness
    spelling: float
    """The effect that spelling alone reaches."""
    suggestions: tuple[str, ...]

    @property
    def qualifiers(self) -> tuple[str, ...]:
        spelled = self.spelling >= max(0.9, self.outcome.effect - 0.05)
        return ("broad",) * self.tightness.broad + ("spelling",) * spelled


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
    """Each set holds merged words."""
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
    effects, cosines, owners = coherence_effects(vectors, sets, others, wanted)
    spelled = places[:_SPELLED_BACKGROUND]
    spelling = spelling_effects(tested, _spelled_sample(background, seed), _mask(outside[:, spelled], space.device))
    task.check()

    nearest = _nearest_outside(background, sums, outside, [max(_NEIGHBOURS, 3 * len(own)) for own in sets])
    rivals = [_mean_cosines(background, parts) for parts in (nearest, [own[:_CLOSEST] for own in nearest])]
    rivals.append(_neighbour_cosines(cosines, owners, wanted))
    tightness = observed[:, None] / torch.stack(rivals, 1).nan_to_num(0, 0, 0).clamp_min(1e-9)

    results = []
    numbers = (each.tolist() for each in (observed, effects, tightness, spelling))
    for own, near, cosine, effect, ratios, by_spelling in zip(sets, nearest, *numbers):
        null = background.null(len(own), DRAWS, seed, task)
        outcome = Outcome(cosine, null, p_value(cosine, null), effect)
        suggestions = tuple(background.texts[place] for place in near[:_SUGGESTIONS].tolist())
        results.append(Coherence(outcome, len(own), Tightness(*ratios), by_spelling, suggestions))
    return results


def _mask(outside: np.ndarray, device: torch.device) -> Tensor:
    """A concept that holds the whole sample of the background is still measured against its last word."""
    outside[:, -1] |= ~outside.any(1)
    return torch.as_tensor(outside, device=device)


def _nearest_outside(background: Background, sums: Tensor, outside: np.ndarray, counts: list[int]) -> Sets:
    """For each concept, so many of the non-members nearest its direction, the nearest first."""
    nearness = project_rows(background.vectors, unit(sums)).T.contiguous()
    nearness.masked_fill_(torch.as_tensor(~outside, device=sums.device), -2)
    available = np.minimum(counts, outside.sum(1))
    order = nearness.topk(int(available.max())).indices.cpu().numpy()
    return [row[:count] for row, count in zip(order, available)]


def _mean_cosines(background: Background, sets: Sets) -> Tensor:
    sums = sums_of(background.vectors, sets).float()
    return mean_cosine(sums, sizes_of(sets, sums))


def _neighbour_cosines(cosines: Tensor, owners: Tensor, wanted: Tensor) -> Tensor:
    """`cosines` are the members' with a sample of the background, of which the top 1% are their neighbours."""
    top = cosines.masked_fill_(~wanted[owners], -2).topk(max(1, cosines.shape[1] // 100)).values
    counts, ranks = (wanted.sum(1, keepdim=True) // 100).clamp_min(1), torch.arange(top.shape[1], device=top.device)
    counted = (ranks >= counts // 5) & (ranks < counts)  # the very nearest are often forms of the same word
    means = top.new_zeros(counted.shape).index_add_(0, owners, top) / owners.bincount()[:, None]
    return (means * counted).sum(1) / counted.sum(1)
