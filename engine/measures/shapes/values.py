"""A number attached to each example, predicted from held-out vectors and set against shuffled values."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from torch import Tensor

from ...base.memory import remembered
from ...base.seeds import generator
from ...base.task import Task
from ...concepts.words import Word
from ...geometry.statistics import p_value, q_values
from ...spaces.space import Space
from ..verdicts.outcomes import Outcome
from ..verdicts.table import DRAWS
from . import SHAPE_LEVEL
from .ridge import Factored, factor, predict

FOLDS = 5
LEAST_VALUED = 8
"""Groups, that is: each fold's fit then has six."""
MOST_VALUED = 10_000
_FEW_DRAWS, _FEW_DRAWS_ABOVE = 199, 1000


@dataclass(frozen=True)
class Regression:
    """The held-out test of one value. The arrays have an entry for each example that was used."""

    test: Outcome
    """Its effect is R² over all the held-out predictions together."""
    interval: tuple[float, float]
    """A 95% bootstrap interval of R², over groups."""
    chance: float
    """R² is below this in 95% of shuffles."""
    true: np.ndarray = field(repr=False)
    predicted: np.ndarray = field(repr=False)
    folds: np.ndarray = field(repr=False)
    shuffled_true: np.ndarray = field(repr=False)
    shuffled_predicted: np.ndarray = field(repr=False)
    """The control: the first shuffle of the values, and the same regression's predictions for it."""


def dealt_folds(groups: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each example's fold. Groups are numbered from 0, and are never split."""
    return random.permutation(groups.max() + 1)[groups] % FOLDS


def shuffles(groups: np.ndarray, draws: int, random: np.random.Generator) -> np.ndarray:
    """Orders of the examples in which a group's values move together, and are shuffled inside it."""
    keys = random.permuted(np.tile(np.arange(groups.max() + 1), (draws, 1)), axis=1)[:, groups]
    orders = np.empty(keys.shape, dtype=np.int64)
    orders[:, np.argsort(groups, kind="stable")] = np.argsort(keys + random.random(keys.shape), axis=1)
    return orders


def factored_folds(rows: Tensor, folds: np.ndarray, task: Task) -> list[Factored]:
    inside = [torch.as_tensor(folds == fold, device=rows.device) for fold in range(FOLDS)]
    return [factor(rows[~held], rows[held]) for held in task.each("Preparing the regression", inside)]


def regress(
    factors: Sequence[Factored], folds: np.ndarray, groups: np.ndarray, values: np.ndarray,
    random: np.random.Generator, task: Task, least_draws: int = 0,
) -> Regression:  # fmt: skip
    orders = shuffles(groups, max(least_draws, DRAWS if len(values) <= _FEW_DRAWS_ABOVE else _FEW_DRAWS), random)
    scale = np.abs(values).max()  # first, so that squares cannot overflow
    mean, deviation = (values / scale).mean(), (values / scale).std()
    standard = (values / scale - mean) / deviation
    targets = torch.as_tensor(np.vstack([standard, standard[orders]]).T).to(factors[0].left)
    predictions = torch.empty_like(targets)
    for fold in task.each("Predicting shuffled values", range(FOLDS)):
        held = torch.as_tensor(folds == fold, device=targets.device)
        predictions[held] = predict(factors[fold], targets[~held])
    errors = (predictions - targets).square()
    scores = 1 - errors.mean(0).cpu().numpy().astype(float)
    effect, p = float(scores[0]), p_value(float(scores[0]), scores[1:])
    real, shuffled = (predictions[:, :2].T.cpu().numpy().astype(float) * deviation + mean) * scale
    interval = _interval(errors[:, 0].cpu().numpy(), standard, groups, random)
    test = Outcome(effect, scores[1:], p, effect, p, passed=p <= SHAPE_LEVEL and effect > 0)
    return Regression(
        test, interval, float(np.percentile(scores[1:], 95)), values, real, folds, values[orders[0]], shuffled
    )


def _interval(
    errors: np.ndarray, values: np.ndarray, groups: np.ndarray, random: np.random.Generator
) -> tuple[float, float]:
    sums = np.array([np.bincount(groups, terms) for terms in (errors, values**2, values, None)])
    error, square, total, count = sums @ random.poisson(size=(sums.shape[1], 200))
    spread = square - total**2 / count.clip(min=1)
    low, high = np.percentile(1 - error[spread > 1e-9] / spread[spread > 1e-9], [2.5, 97.5])
    return float(low), float(high)


@remembered
def _factored(space: Space, task: Task, words: tuple[Word, ...], folds: tuple[int, ...]) -> list[Factored]:
    return factored_folds(space.word_vectors(words), np.array(folds), task)


@remembered
def value_test(
    space: Space, seed: int, task: Task, words: tuple[Word, ...], groups: tuple[int, ...], values: tuple[float, ...],
    least_draws: int,
) -> Regression:  # fmt: skip
    """The regression of one value. Two of the same words share folds and shuffles, so that they make a map."""
    random, numbered = generator(seed, "values", (word.text for word in words)), np.array(groups)
    folds = dealt_folds(numbered, random)
    factors = _factored(space, task, words, tuple(folds.tolist()))
    return regress(factors, folds, numbered, np.array(values), random, task, least_draws)


def wants_more_draws(test: Outcome) -> bool:
    """Whether it beat every shuffle, and failed in its family only because they were too few."""
    return not test.passed and test.effect > max(0, test.null.max())


def adjusted(regressions: Sequence[Regression]) -> list[Regression]:
    """The values of one concept as a family: each passes on its q-value."""
    rates = q_values(np.array([regression.test.p for regression in regressions])).tolist()
    return [
        replace(fit, test=replace(fit.test, q=q, passed=fit.test.passed and q <= SHAPE_LEVEL))
        for fit, q in zip(regressions, rates)
    ]
