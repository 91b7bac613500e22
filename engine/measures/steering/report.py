"""How well a steering vector worked, on examples and prompts that did not shape it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ...base.memory import remembered
from ...base.task import Task
from ...concepts.words import Word
from ...models.generation import adding
from ...models.model import Model
from ...models.resuming import Addition
from ...models.runner import head, run
from .gauge import Gauge
from .prompts import NEUTRAL, PROMPTS, Frame
from .scores import Effect, NextWords, Score, likelihoods, words_after
from .split import Split

_PROMPTS_A_WORD = 4
"""Where each word after each prompt is a text to run."""


class Outcome(NamedTuple):
    """What one way of changing the model did."""

    effect: Effect | None
    """None where a side has no example to measure."""
    kl: float | None
    changes: tuple[float, ...]
    """In the mean logit of each list of words, less the vocabulary's: the two sides, then any others."""


@dataclass(frozen=True)
class Report:
    steered: Outcome
    random: Outcome
    prompted: Outcome


@remembered
def report(
    model: Model, layer: int, addends: Tensor, split: Split, others: tuple[tuple[Word, ...], ...],
    asking: Frame, task: Task,
) -> Report:  # fmt: skip
    """`addends` has the steering vector and the random one. `asking` holds the plain request."""

    def scored(frame: Frame) -> Score:
        if split.by_logits:
            return words_after(model, frame, PROMPTS, [*split.reporting, *others])
        return likelihoods(model, frame, PROMPTS[-_PROMPTS_A_WORD:], split.reporting)

    task.report("Measuring how well it worked")
    plain, additions = Frame(asking.chat), [Addition(layer, addend) for addend in addends]
    neutral = Gauge(model, [plain.reading(model, text) for text in NEUTRAL], task)
    kls = [*map(neutral.kl, additions), None]
    if not all(split.reporting):
        return Report(*(Outcome(None, kl, ()) for kl in kls))
    score, asked = scored(plain), scored(asking)
    gauge = Gauge(model, score.readings, task)
    unsteered = gauge.values(score)
    changes = [gauge.values(score, addition) - unsteered for addition in additions]
    changes.append(Gauge(model, asked.readings, task, steered=False).values(asked) - unsteered)
    tables = [score.tables(change) if isinstance(score, NextWords) else [] for change in changes]
    means = [tuple(float(table.mean()) for table in each) for each in tables]
    return Report(*map(Outcome, map(score.effect, changes), kls, means))


@remembered
def next_logits(model: Model, ids: tuple[int, ...], layer: int, addends: Tensor) -> np.ndarray:
    """After one prompt: without steering, and with each of `addends`."""
    additions = [None, *(Addition(layer, addend) for addend in addends)]
    states = run(model, [ids] * len(additions), adding(additions)).last_hidden_state[:, -1]
    return head(model, states).cpu().numpy()


@remembered
def logit_changes(model: Model, layer: int, addend: Tensor, task: Task) -> np.ndarray:
    """What the addition does to each token's logit, on average after the test prompts."""
    task.preview("Running the model…")
    frame = Frame(model.chat is not None)
    gauge = Gauge(model, [frame.reading(model, text, len(text)) for text in PROMPTS], task)
    return (gauge.mean_logits(Addition(layer, addend)) - gauge.mean_logits(None)).cpu().numpy()
