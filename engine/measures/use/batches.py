"""Cases as batches of the runner, small enough that memory does not depend on how many there are."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from ...base.errors import InputError, format_bytes
from ...base.task import Task
from ...models.families import layer_widths
from ...models.free_memory import free_memory
from ...models.model import Model
from ...models.resuming import Addition, Resumable, Text, can_resume
from .cases import Case

_CPU_BATCH_CASES, _CPU_BATCH_BYTES = 24, 500_000_000
"""On a CPU a larger batch is no quicker."""
_KEPT_WIDTHS = 32
"""About how many vectors of the model's width a block keeps of each token for the gradient."""
_CACHED_WIDTHS = 4
"""And of a token before the swap: its keys and values, and a pass's copy of them."""


class Batch:
    """Some cases, each with every ending after it. Final states are as `Score.of` takes them."""

    def __init__(
        self,
        model: Model,
        cases: Sequence[Case],
        rows: list[int],
        endings: Sequence[tuple[int, ...]],
        task: Task,
        gradient: bool = False,
    ) -> None:
        self.rows, self._endings = rows, len(endings)
        own = [cases[row] for row in rows]
        texts = [Text(case.ids + ending, case.position) for ending in endings for case in own]
        self._runs = Resumable(model, texts, gradient, task.check)
        self.tokens = len(texts) * self._runs.length
        steps = range(1 + max(map(len, endings)))
        columns = [[len(case.ids) - 1 - case.position + step for step in steps] for case in own]
        self._read = torch.arange(len(own), device=model.device)[:, None], torch.as_tensor(columns, device=model.device)
        swapped = [[float(step < case.tokens) for step in range(self._runs.length)] for case in own]
        self._swapped = torch.as_tensor(swapped * len(endings), device=model.device)
        self._signs = torch.as_tensor([[1.0 - 2 * case.side] for case in own] * len(endings), device=model.device)
        self.unchanged = self._from_the_end(self._runs.states[-1])

    def _from_the_end(self, finals: Tensor) -> Tensor:
        return finals.unflatten(-3, (self._endings, -1))[..., self._read[0], self._read[1], :]

    def states(self, layer: int) -> Tensor:
        """Of each case, where it is swapped."""
        states, swapped = self._runs.states[layer][: len(self.rows)], self._swapped[: len(self.rows), :, None]
        return (states * swapped).sum(1) / swapped.sum(1)

    def gradient(self, score: Callable[[Tensor, Sequence[int]], Tensor]) -> Tensor:
        """Of each case's score, as layers × cases × width."""
        found = self._runs.gradient(lambda finals: score(self._from_the_end(finals), self.rows).sum(), self._swapped)
        return found.unflatten(1, (self._endings, -1)).sum(1)

    def swapped(self, directions: Sequence[tuple[int, Tensor]]) -> Tensor:
        """For each layer and direction: added to the first side's cases, and taken from the second's."""
        weights = (self._signs * self._swapped)[..., None]
        additions = [Addition(layer, weights * direction) for layer, direction in directions]
        return self._from_the_end(self._runs.finals(additions))


def plan(model: Model, cases: Sequence[Case], endings: Sequence[tuple[int, ...]]) -> list[list[int]]:
    """The rows of each batch. The sides take turns, so that any batch tells of both."""
    needed, free = _gradient_bytes(model, cases, endings), free_memory(model.device)
    if needed > free:
        raise InputError(
            f"The gradient of {model.name} needs {format_bytes(needed)} for one prompt, and {format_bytes(free)} is "
            "free. Use a shorter prompt, or a smaller model."
        )
    on_cpu = model.device.type == "cpu"
    most, budget = (_CPU_BATCH_CASES, min(free // 2, _CPU_BATCH_BYTES)) if on_cpu else (len(cases), free // 2)
    by_length = sorted(range(len(cases)), key=lambda row: (len(cases[row].ids) - cases[row].position, row))
    turns = {row: turn for side in (0, 1) for turn, row in enumerate(r for r in by_length if cases[r].side == side)}
    batches: list[list[int]] = [[]]
    for row in sorted(by_length, key=turns.__getitem__):
        grown = [cases[each] for each in (*batches[-1], row)]
        if batches[-1] and (len(grown) > most or len(grown) * _gradient_bytes(model, grown, endings) > budget):
            batches.append([])
        batches[-1].append(row)
    return batches


def _gradient_bytes(model: Model, cases: Sequence[Case], endings: Sequence[tuple[int, ...]]) -> int:
    """For each case of a batch of these, in which all are padded to the longest."""
    vocabulary, width = len(model.body.get_input_embeddings().weight), max(layer_widths(model))
    answer = max(map(len, endings))
    before, after = max(case.position for case in cases), max(len(case.ids) - case.position for case in cases) + answer
    widths = after * _KEPT_WIDTHS + before * (_CACHED_WIDTHS if can_resume(model) else _KEPT_WIDTHS)
    attention = 2 * getattr(model.body.config, "num_attention_heads", 0) * after * (before + after)
    softmax = 2 * (answer + 1) * vocabulary * (len(endings) > 1)
    return 4 * len(endings) * (model.layers * (widths * width + attention) + softmax)
