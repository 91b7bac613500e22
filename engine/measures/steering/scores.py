"""How far a model leans toward some examples, read from its logits."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import stdtrit
from torch import Tensor

from ...concepts.words import Word
from ...geometry.statistics import welch_freedom
from ...models.model import Model
from ...models.packing import shared_length
from .prompts import Frame, Reading

_MOST_CONTEXT, _MOST_SCORED = 128, 32
"""In tokens, of one text."""


class Effect(NamedTuple):
    """How much more the first side's examples rose than the second's."""

    mean: float
    low: float
    high: float
    """The 95% interval, over both the examples and the prompts. NaN if they are too few."""
    cases: np.ndarray
    """The same for each prompt or, of texts, for each pair or text."""


@dataclass(frozen=True)
class NextWords:
    """Each word's logit, less the vocabulary's mean, at each position that is read. A word is its forms' mean."""

    readings: tuple[Reading, ...]
    lists: tuple[tuple[Word, ...], ...]

    def values(self, logits: Tensor, _: slice) -> np.ndarray:
        words = [word for words in self.lists for word in words]
        sizes = np.array([len(word.tokens) for word in words])
        own = logits[:, [token for word in words for token in word.tokens]] - logits.mean(1, keepdim=True)
        return np.add.reduceat(own.cpu().numpy(), np.cumsum(sizes) - sizes, 1) / sizes

    def pooled(self, values: np.ndarray) -> np.ndarray:
        return values

    def tables(self, values: np.ndarray) -> list[np.ndarray]:
        """For each list, prompts × words."""
        return np.split(values, np.cumsum([len(words) for words in self.lists])[:-1], 1)

    def effect(self, changes: np.ndarray) -> Effect:
        return _effect(*self.tables(changes)[:2])


@dataclass(frozen=True)
class Likelihoods:
    """Each text's mean log-probability a token."""

    readings: tuple[Reading, ...]
    targets: tuple[int, ...]
    """The token that follows each position that is read."""
    shapes: tuple[tuple[int, int], ...]
    """Of each side's table. Pairs are its rows, and other examples its columns."""

    def values(self, logits: Tensor, rows: slice) -> np.ndarray:
        targets = torch.tensor(self.targets[rows], device=logits.device)
        return logits.log_softmax(1).gather(1, targets[:, None])[:, 0].cpu().numpy()

    def pooled(self, values: np.ndarray) -> np.ndarray:
        sizes = np.array([len(reading.ids) - reading.start for reading in self.readings])
        return np.add.reduceat(values, np.cumsum(sizes) - sizes) / sizes

    def effect(self, changes: np.ndarray) -> Effect:
        toward, away = map(np.reshape, np.split(changes, [np.prod(self.shapes[0])]), self.shapes)
        effect = _effect(toward, away)
        alone = np.concatenate([toward[0] - away.mean(), toward.mean() - away[0]])
        return effect if len(toward) > 1 else effect._replace(cases=alone)


Score = NextWords | Likelihoods


def _effect(toward: np.ndarray, away: np.ndarray) -> Effect:
    """From two tables of prompts × examples. The interval is Welch's, with a term for each thing that was sampled."""
    cases = toward.mean(1) - away.mean(1)
    samples = [sample for sample in (cases, toward.mean(0), away.mean(0)) if len(sample) > 1]
    mean, variances = float(cases.mean()), np.array([sample.var(ddof=1) / len(sample) for sample in samples], float)
    if not samples:
        return Effect(mean, np.nan, np.nan, cases)
    if not variances.any():
        return Effect(mean, mean, mean, cases)
    freedom = welch_freedom(variances, np.array([len(sample) for sample in samples]))
    margin = float(stdtrit(freedom, 0.975) * variances.sum() ** 0.5)
    return Effect(mean, mean - margin, mean + margin, cases)


def words_after(model: Model, frame: Frame, prompts: Sequence[str], lists: Sequence[Sequence[Word]]) -> NextWords:
    return NextWords(tuple(frame.reading(model, text, len(text)) for text in prompts), tuple(map(tuple, lists)))


def likelihoods(model: Model, frame: Frame, prompts: Sequence[str], sides: Sequence[Sequence[Word]]) -> Likelihoods:
    """Of words after each prompt, of a pair's texts from where they first differ, or else of whole texts."""
    sides = [[word._replace(text=re.sub("[⟦⟧]", "", word.text)) for word in side] for side in sides]  # a span's marks
    groups = [{word.group: word.text for word in side} for side in sides]
    paired = groups[0].keys() == groups[1].keys() and "" not in groups[0] and len(groups[0]) == max(map(len, sides))
    if not sides[0][0].is_text:
        tables = [[[(f"{prompt} {word.text}", len(prompt)) for word in side] for prompt in prompts] for side in sides]
    elif paired:
        shared = {name: shared_length([side[name] for side in groups]) for name in sorted(groups[0])}
        tables = [[[(side[name], length)] for name, length in shared.items()] for side in groups]
    else:
        tables = [[[(word.text, 0) for word in side]] for side in sides]
    readings, targets = [], list[int]()
    for text, after in (cell for table in tables for row in table for cell in row):
        ids, start = frame.reading(model, text, after)
        if start == 0:  # nothing predicts a first token
            ids, start = (model.start_token or 0, *ids), 1
        first, ids = max(0, start - _MOST_CONTEXT), ids[: start + _MOST_SCORED]
        readings.append(Reading(ids[first:-1], start - 1 - first))
        targets += ids[start:]
    return Likelihoods(tuple(readings), tuple(targets), tuple((len(table), len(table[0])) for table in tables))
