"""The layer and the strength with the largest effect, within a budget of KL, at which the text stays fluent."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ...base.memory import remembered
from ...base.task import Task
from ...models.generation import Sampling, Start, generate
from ...models.model import Model
from ...models.resuming import Addition
from .gauge import Gauge
from .prompts import CHOOSING, Frame, Reading
from .scores import NextWords, likelihoods
from .split import Split
from .vector import GGUF_LAYERS_FROM
from .writing import distinct_bigrams

_DEPTHS = (6 / 16, 8 / 16, 10 / 16, 12 / 16, 13 / 16, 14 / 16)
"""Earlier layers spend the budget on little effect. In later ones the words are only pushed out."""

_NEAR_BUDGET = (0.85, 1.0)
_MOST_STEPS = 8
_TRIED_TOGETHER, _MOST_ROUNDS, _TRIAL_TOKENS = 3, 3, 20
_TRIAL_TEMPERATURE = 0.7
"""From the whole vocabulary, since cutting off its tail would hide damage."""
_LEAST_DISTINCT = 0.8
_MORE_SURPRISE = 1.0
"""In nats a token: how much harder to predict than the search's own text a fluent one may be."""


@dataclass(frozen=True)
class Setting:
    """One layer and strength, as it did on the search's own text."""

    layer: int
    alpha: float
    effect: float
    kl: float
    fluent: bool | None = None
    """None if no text was written with it."""
    distinct: float | None = None
    """The least share of distinct bigrams in those texts."""


class Search(NamedTuple):
    tried: tuple[Setting, ...]
    chosen: Setting | None
    """None while the search is under way."""
    budget: float


def candidate_layers(layers: int) -> list[int]:
    return sorted({min(max(round(depth * layers), GGUF_LAYERS_FROM), layers - 1) for depth in _DEPTHS})


@remembered
def search(
    model: Model, layers: tuple[int, ...], addends: Tensor, split: Split, frame: Frame, budget: float,
    seed: int, task: Task,
) -> Search:  # fmt: skip
    """`addends` has the direction at each of `layers`, for α = 1. The task's previews are the search so far."""
    readings = tuple(frame.reading(model, text) for text in CHOOSING)
    neutral = Gauge(model, readings, task)
    score = (
        NextWords(readings, split.choosing)
        if split.by_logits
        else likelihoods(model, frame, ["I was thinking about the"], split.choosing)
    )
    scoring = neutral if split.by_logits else Gauge(model, score.readings, task)
    unsteered, directions, tried = scoring.values(score), dict(zip(layers, addends)), list[Setting]()

    def attempt(layer: int, alpha: float) -> Setting:
        addition = Addition(layer, alpha * directions[layer])
        tried.append(
            Setting(layer, alpha, score.effect(scoring.values(score, addition) - unsteered).mean, neutral.kl(addition))
        )
        task.preview(Search(tuple(tried), None, budget))
        return tried[-1]

    alpha = 1.0
    for layer in task.each("Trying layers and strengths", layers):
        steps = [attempt(layer, _rounded(0.7 * alpha))]
        while not _NEAR_BUDGET[0] <= steps[-1].kl / budget <= _NEAR_BUDGET[1] and len(steps) < _MOST_STEPS:
            steps.append(attempt(layer, _next_alpha(steps, float(np.mean(_NEAR_BUDGET)) * budget)))
        alpha = steps[-1].alpha

    task.report("Checking that the text stays fluent")
    most_surprise = float(np.mean(neutral.surprise())) + _MORE_SURPRISE
    prompts = _inviting_prompts(model, frame, split)
    judged: list[Setting] = []
    for _ in range(_MOST_ROUNDS):
        if judged:  # none was fluent
            attempt(judged[0].layer, _rounded(min(s.alpha for s in tried if s.layer == judged[0].layer) / 2))
        untested = [setting for setting in tried if setting.fluent is None]
        within = [setting for setting in untested if setting.kl <= budget] or [min(untested, key=lambda s: s.kl)]
        leaders = sorted(within, key=lambda setting: -setting.effect)[:_TRIED_TOGETHER]
        additions = [Addition(setting.layer, setting.alpha * directions[setting.layer]) for setting in leaders]
        for setting, (distinct, surprise) in zip(leaders, _fluency(model, prompts, additions, seed, task)):
            judged.append(
                replace(setting, fluent=distinct >= _LEAST_DISTINCT and surprise <= most_surprise, distinct=distinct)
            )
            tried[tried.index(setting)] = judged[-1]
        if any(setting.fluent for setting in judged):
            break
    chosen = max(judged, key=lambda s: (s.fluent, 0 if s.fluent else s.distinct, s.effect))
    attempt(chosen.layer, _rounded(1.4 * chosen.alpha))  # so that the curve shows what more would cost
    return Search(tuple(tried), chosen, budget)


def _rounded(alpha: float) -> float:
    """To three digits, so that the α that is printed is the one that was used."""
    return float(f"{alpha:.3g}")


def _next_alpha(steps: Sequence[Setting], wanted: float) -> float:
    """KL grows as a power of α: at first as its square, and then as the last two steps say."""
    alphas, kls = np.log([[step.alpha, max(step.kl, 1e-9)] for step in steps[-2:]]).T
    power = np.clip((kls[1] - kls[0]) / (alphas[1] - alphas[0]), 0.7, 5) if len(set(alphas)) > 1 else 2
    return _rounded(math.exp(alphas[-1] + np.clip((math.log(wanted) - kls[-1]) / power, -3, 3)))


def _inviting_prompts(model: Model, frame: Frame, split: Split) -> list[tuple[int, ...]]:
    """Text runs away where the concept's words are already likely, so that is where it is tried."""
    example = min((word.text for word in split.fitted.toward), key=len)[:60]
    texts = ("Let me tell you about the", f'"{example}" makes me think of')
    return [frame.reading(model, text).ids for text in texts]


def _fluency(
    model: Model, prompts: Sequence[tuple[int, ...]], additions: Sequence[Addition], seed: int, task: Task
) -> list[tuple[float, float]]:
    """For each addition: the least share of distinct bigrams in its texts, and their loss to the unsteered model."""
    starts = [Start(ids, addition, draws) for addition in additions for draws, ids in enumerate(prompts)]
    written = generate(model, starts, Sampling(_TRIAL_TOKENS, _TRIAL_TEMPERATURE, seed), lambda _: task.check())
    readings = [Reading((*start.ids, *tokens), len(start.ids) - 1) for start, tokens in zip(starts, written)]
    surprise = np.nan_to_num(Gauge(model, readings, task, steered=False).surprise(), nan=math.inf)
    distinct = np.reshape([distinct_bigrams(tokens) for tokens in written], (len(additions), -1))
    return list(zip(distinct.min(1).tolist(), surprise.reshape(distinct.shape).mean(1).tolist()))
