"""The experiment: is there a behaviour, and does swapping the two concepts move it?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...base.errors import InputError
from ...base.seeds import generator
from ...base.task import Task
from ...geometry.statistics import auc, auc_interval
from ...models.model import Model
from ..verdicts.table import LEVEL
from .batches import Batch, plan
from .cases import DEALS, hold_out, in_prompt, side_means, split
from .examples import examples_of, shown_rows
from .outcome import LEAST_HELD, REAL_SHARE, Layer, Setup, Use
from .question import Question
from .scores import Answers, OtherCases, Score, behaviour_of
from .training import Trained, adjusted_p_values, train

_CPU_TOKENS_A_PASS, _GPU_TOKENS_A_PASS = 192, 2048
"""Swaps share a pass until it has so many. More would be no quicker on a CPU, and would delay the curve."""


class Axis(NamedTuple):
    """A direction: adding `addend` to a state raises its product with `reader` by 1."""

    addend: Tensor
    reader: Tensor


class Swap(NamedTuple):
    layer: int
    addend: Tensor
    """Added to the first concept's cases, and taken from the second's."""
    reader: Tensor
    """Points from the first concept to the second."""


class Experiment:
    """Making one runs the held-out cases through a causal model as they are, and tests the behaviour."""

    def __init__(self, model: Model, question: Question, task: Task) -> None:
        self._model, self._question, self._task = model, question, task
        prompt, names = question.prompt, (question.sides[0].name, question.sides[1].name)
        answers = Answers(model, prompt, question.answers) if question.answers else None
        self._endings = answers.endings if answers else [()]
        parts, unusable = hold_out(model, question, task, max(map(len, self._endings)))
        self.held, self._standing, self.trained = parts
        self._sides = np.array([case.side for case in self.held])
        self._plan = plan(model, self.held, self._endings)
        task.report("Running the held-out examples")
        first_rows, *other_rows = self._plan
        self._only_batch = None if other_rows else Batch(model, self.held, first_rows, self._endings, task, True)

        unchanged = torch.cat([batch.unchanged for batch in self._batches("Running the held-out examples")], 1)
        unchanged = unchanged[:, np.argsort(np.concatenate(self._plan)).tolist()]
        if not unchanged.isfinite().all():
            raise InputError(f"{model.name} gives NaN for this prompt, so its weights are damaged. Get a fresh copy.")
        self._lasts = unchanged[0, :, 0]
        if answers:
            answers.unchanged = answers.of(unchanged, ()).cpu().numpy()
        self._score: Score = answers or OtherCases(model, prompt, self.held, self._lasts, self._standing)

        first, second = (tuple(case.item.label for case in self.held if case.side == side) for side in (0, 1))
        seconds = sum(case.side for case in self.trained)
        setup = Setup(
            prompt=prompt.text,
            chat=prompt.chat,
            pooling=prompt.pooling,
            read_there=any(case.position + case.tokens == len(case.ids) for case in self.held),
            answers=question.answers,
            texts=self.held[0].item.span is not None,
            listed=(len(question.sides[0].items), len(question.sides[1].items)),
            held_out=(first, second),
            trained=(len(self.trained) - seconds, seconds),
            shared=question.shared,
            unusable=tuple(item.label for item in unusable),
        )
        self.opening = Use(names, behaviour_of(self._score, self.held, question.seed), setup, model.name, model.layers)
        """The result before any swap."""

    def _batches(self, message: str, gradient: bool = False) -> Iterator[Batch]:
        """One at a time, each run afresh, unless a single batch holds all the cases."""
        for rows in self._task.each(message, self._plan):
            yield self._only_batch or Batch(self._model, self.held, rows, self._endings, self._task, gradient)

    @cached_property
    def gradient(self) -> Tensor:
        """At each layer, of the share of the gap that a swap recovers."""
        shares = (abs(side_means(self._sides)) / (2 * self.opening.behaviour.gap)).astype(np.float32)
        parts = (
            torch.from_numpy(shares[batch.rows]) @ batch.gradient(self._score.of).cpu()
            for batch in self._batches("Taking the gradient", gradient=True)
        )
        return sum(parts, torch.zeros(()))

    @cached_property
    def _training(self) -> Trained:
        question = self._question
        return train(self._model, question.prompt, self.trained, self.gradient, question.seed, self._task)

    @cached_property
    def _side_contrast(self) -> tuple[Score, float] | str:
        """The score and the gap of the parent against its siblings, or why there are none."""
        model, question = self._model, self._question
        if question.family is None:
            return "the two have no common parent with a sibling"
        parent, rivals = question.family
        usable = in_prompt(model, question.prompt, rivals.items, 1, self._task)
        held, more, _ = split(usable, question.most_held, question.seed)
        if len(held) < LEAST_HELD:
            return f"there are too few examples beside {parent}"
        planned = self._task.each("Running the parent's siblings", plan(model, held, [()]))
        batches = (Batch(model, held, rows, [()], self._task) for rows in planned)
        lasts = {row: last for batch in batches for row, last in zip(batch.rows, batch.unchanged[0, :, 0])}
        cases = [*(case._replace(side=0) for case in self.held), *(held[row] for row in lasts)]
        standing = [*(case._replace(side=0) for case in self._standing), *more]
        score = OtherCases(model, question.prompt, cases, torch.stack([*self._lasts, *lasts.values()]), standing)
        if not (behaviour := behaviour_of(score, cases, question.seed)).passed:
            return f"this prompt does not tell {parent} from {rivals.name}"
        return score, behaviour.gap

    def with_side_contrast(self, result: Use) -> Use:
        """With the names of the contrast that should be left alone, or with why there is none."""
        if isinstance(self._side_contrast, str) or (family := self._question.family) is None:
            return replace(result, no_side_effect=str(self._side_contrast))
        return replace(result, side_contrast=(family[0], family[1].name))

    def swap(self, layer: int, axis: Axis | None = None) -> Swap:
        """The training cases' mean difference or, with an axis, the part of it that lies along the axis."""
        difference = self._training.difference[layer]
        if axis is None:  # read in standard units, as a few coordinates are hundreds of times larger than the rest
            return Swap(layer, difference, difference / self._training.variance[layer].clamp_min(1e-12))
        distance = axis.reader.cpu() @ difference
        return Swap(layer, distance * axis.addend.cpu(), distance.sign() * axis.reader.cpu())

    def results(self, swaps: Sequence[Swap], examples: bool = True) -> Iterator[tuple[Layer, ...]]:
        """What the swaps do, after each pass. Until the last, some are missing or rest on fewer cases."""
        device, found = self._model.device, dict[int, Layer]()
        scores = [(self._score, self.opening.behaviour.gap)]
        scores += [] if isinstance(self._side_contrast, str) else [self._side_contrast]
        moved, along = np.zeros((len(swaps), len(scores), len(self.held))), np.zeros((len(swaps), len(self.held)))
        shown = shown_rows(self.held)
        lasts = self._lasts.new_zeros(len(swaps), len(shown), self._lasts.shape[1])
        effects = [float(self.gradient[swap.layer] @ swap.addend) for swap in swaps]
        p_values, done = adjusted_p_values(effects, self._training.null[[swap.layer for swap in swaps]]), list[int]()
        for number, batch in enumerate(self._batches("Swapping")):
            done += batch.rows
            befores = [score.of(batch.unchanged, batch.rows) for score, _ in scores]
            step = max(1, (_CPU_TOKENS_A_PASS if device.type == "cpu" else _GPU_TOKENS_A_PASS) // batch.tokens)
            for start in range(0, len(swaps), step):
                self._task.report("Swapping", number + 1 - (1 - start / len(swaps)) ** 2, len(self._plan))
                group = slice(start, start + step)
                finals = batch.swapped([(swap.layer, swap.addend.to(device)) for swap in swaps[group]])
                for kind, (before, (score, gap)) in enumerate(zip(befores, scores)):
                    moved[group, kind, batch.rows] = (score.of(finals, batch.rows) - before).cpu().numpy() / gap
                for row in set(shown) & set(batch.rows):
                    lasts[group, shown.index(row)] = finals[:, 0, batch.rows.index(row), 0]
                for place, swap in enumerate(swaps[group], start):
                    along[place, batch.rows] = (batch.states(swap.layer).cpu() @ swap.reader).numpy()
                    if len(set(self._sides[done])) == 2:
                        found[place] = self._layer(swap.layer, moved[place], along[place], p_values[place], done)
                yield tuple(found.values())
        if examples:
            cases, prompt = [self.held[row] for row in shown], self._question.prompt
            each = examples_of(self._model, prompt, cases, self._lasts[shown], lasts)
            yield tuple(replace(layer, examples=own) for layer, own in zip(found.values(), each))

    def _layer(self, layer: int, moved: np.ndarray, along: np.ndarray, p: float, rows: Sequence[int]) -> Layer:
        members = [np.array(sorted(row for row in rows if self._sides[row] == side)) for side in (0, 1)]
        random = generator(self._question.seed, "use intervals")
        first, second = (random.choice(own, (DEALS, len(own))) for own in members)
        scores, (shares, *side) = self._score.dealt(self._sides), moved
        gaps = (scores[second].mean(1) - scores[first].mean(1)) / self.opening.behaviour.gap
        decodable = auc(torch.tensor(along[members[1]]), torch.tensor(along[members[0]]))
        recovered = float(shares[members[0]].mean() - shares[members[1]].mean()) / 2
        interval = _middle((shares[first].mean(1) - shares[second].mean(1)) / (2 * gaps.clip(1e-2)))
        return Layer(
            layer=layer,
            decodable=decodable,
            decodable_interval=auc_interval(decodable, *map(len, members)),
            recovered=recovered,
            recovered_interval=interval,
            null=_middle(self._training.null[layer]),
            p=p,
            side_effect=float(np.mean([abs(side[0][own].mean()) for own in members])) if side else None,
            used=p <= LEVEL and recovered >= REAL_SHARE and interval[0] > 0,
        )


def _middle(draws: np.ndarray) -> tuple[float, float]:
    low, high = np.quantile(draws, [0.025, 0.975]).tolist()
    return low, high
