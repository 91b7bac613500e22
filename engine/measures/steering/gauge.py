"""Some texts, run once as they are and then with one addition after another."""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
import torch
from torch import Tensor

from ...base.task import Task
from ...models.model import Model
from ...models.resuming import Addition, Resumable, Text
from ...models.runner import head
from .prompts import Reading
from .scores import Score

_ROWS_OF_LOGITS = 128


class Gauge:
    def __init__(self, model: Model, readings: Sequence[Reading], task: Task, steered: bool = True) -> None:
        """Texts that will never be `steered` share their opening."""
        self._model, self._readings, self._task = model, readings, task
        self._texts = [Text(ids, 0 if steered else start) for ids, start in readings]
        self._runs = Resumable(model, self._texts, check=task.check)
        self._latest: dict[bool, tuple[Addition | None, Tensor]] = {}

    def _logits(self, addition: Addition | None) -> Iterator[Tensor]:
        """At each position that is read, some rows at a time, and without the head's rows of padding."""
        self._task.check()
        latest = self._latest.get(addition is None)
        if latest and latest[0] is addition:
            yield latest[1]
            return
        finals = self._runs.finals([addition])[0] if addition else self._runs.states[-1]
        places = (
            slice(start - first, len(ids) - first) for (ids, start), (_, first) in zip(self._readings, self._texts)
        )
        chunks = torch.cat([states[place] for states, place in zip(finals, places)]).split(_ROWS_OF_LOGITS)
        for states in chunks:
            logits = head(self._model, states)[:, : self._model.tokenizer.get_vocab_size()]
            if len(chunks) == 1:
                self._latest[addition is None] = addition, logits
            yield logits

    def values(self, score: Score, addition: Addition | None = None) -> np.ndarray:
        rows = (slice(start, start + _ROWS_OF_LOGITS) for start in count(0, _ROWS_OF_LOGITS))
        return score.pooled(np.concatenate(list(map(score.values, self._logits(addition), rows))))

    def mean_logits(self, addition: Addition | None) -> Tensor:
        return torch.cat(list(self._logits(addition))).mean(0)

    def kl(self, addition: Addition) -> float:
        """KL(unsteered ‖ steered) of the next token, in nats a token."""
        pairs = zip(self._logits(None), self._logits(addition), strict=True)
        logs = ((before.log_softmax(1), after.log_softmax(1)) for before, after in pairs)
        return max(0.0, float(torch.cat([(before.exp() * (before - after)).sum(1) for before, after in logs]).mean()))

    def surprise(self) -> list[float]:
        """For each text, the unsteered model's mean loss on its tokens after `start`."""
        targets = torch.tensor([token for ids, start in self._readings for token in (*ids[start + 1 :], 0)])
        losses = torch.cat([
            torch.nn.functional.cross_entropy(logits, wanted.to(logits.device), reduction="none")
            for logits, wanted in zip(self._logits(None), targets.split(_ROWS_OF_LOGITS), strict=True)
        ])  # fmt: skip
        return [float(own[:-1].mean()) for own in losses.split([len(ids) - start for ids, start in self._readings])]
