"""The same texts run again and again with a change at some layer, without the work that the change leaves alone.

That work is every position before the change, kept as keys and values, and every block below it, kept as states.
"""

import copy
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..base.exhaustion import is_out_of_memory
from ..base.memory import remembered
from .model import Model
from .packing import shared_length
from .runner import Intervention, run

_PLAIN_CACHES = {"DynamicLayer", "DynamicSlidingWindowLayer"}
"""Recurrent and convolutional layers keep a state that cannot be padded and repeated."""


class Text(NamedTuple):
    ids: tuple[int, ...]
    first: int
    """The first position that may be changed."""


class Addition(NamedTuple):
    layer: int
    addend: Tensor
    """Broadcast to texts × positions × width, with the positions counted from each text's `first`."""


class Resumable:
    """A batch of texts of a causal model. Its results are texts × positions × width, from each text's `first` on.

    Positions past a text's end hold nothing of use. A model that cannot resume gives the same results by whole passes.
    """

    def __init__(
        self, model: Model, texts: Sequence[Text], gradient: bool = False, check: Callable[[], None] = lambda: None,
        trial: bool = False,
    ) -> None:  # fmt: skip
        """`check` is called at every block, to cancel by raising. `trial` resumes without asking if the model can."""
        self._model, self._texts, self._check = model, texts, check
        self._checks = [Intervention(layer, lambda _: check()) for layer in range(model.layers)]
        self.length = max(len(text.ids) - text.first for text in texts)
        self.resumes = (trial or can_resume(model)) and self._keep_prefixes()
        self._seen: list[Tensor] = []

        def keep(states: Tensor) -> Tensor:
            self._seen.append(states.requires_grad_() if gradient else states)
            return self._seen[-1]

        self._final = self._pass(list(range(len(texts))), [(layer, keep) for layer in range(model.layers)])
        self.states = [states.detach() for states in (*self._seen, self._final)]
        """At every layer, unchanged."""

    def _tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(values, device=self._model.device)

    def _keep_prefixes(self) -> bool:
        """Run what all the texts start with once, then the rest of their prefixes, padded on its left."""
        prefixes = [list(text.ids[: text.first]) for text in self._texts]
        shared = shared_length(prefixes)
        longest = max(map(len, prefixes))
        padding = [longest - len(prefix) for prefix in prefixes]
        self._mask = self._tensor(
            [[1] * shared + [0] * n + [1] * (longest - shared - n + self.length) for n in padding]
        )
        lasts = self._tensor([[len(text.ids) - 1] for text in self._texts])
        self._positions = (self._mask.cumsum(1) - 1).clamp_min(0).minimum(lasts)
        self._cache: Any = None
        if shared:
            self._cache = getattr(run(self._model, [prefixes[0][:shared]], self._checks, use_cache=True), "cache", None)
            if not self._is_plain():
                return False
            self._cache.batch_repeat_interleave(len(prefixes))
        if longest > shared:
            ids = [[0] * n + prefix[shared:] for n, prefix in zip(padding, prefixes)]
            mask, positions = self._mask[:, :longest], self._positions[:, shared:longest]
            inputs: dict[str, Any] = {"attention_mask": mask, "position_ids": positions}
            output = run(self._model, ids, self._checks, cache=self._cache, use_cache=True, **inputs)
            self._cache = getattr(output, "cache", None)
        return not longest or self._is_plain()

    def _is_plain(self) -> bool:
        """Whether the cache can be padded: a sliding window would count the padding as distance."""
        return all(
            type(layer).__name__ in _PLAIN_CACHES and getattr(layer, "sliding_window", math.inf) > self._mask.shape[1]
            for layer in getattr(self._cache, "layers", [None])
        )

    def _pass(self, rows: list[int], changes: Sequence[tuple[int, Callable]], start: int = 0) -> Tensor:
        """The final states of these texts. A change sees and returns the positions from `first` on."""
        texts, picked = [self._texts[row] for row in rows], self._tensor(rows)
        if not self.resumes:
            longest = max(text.first for text in texts) + self.length
            ids = [[*text.ids, *[0] * (longest - len(text.ids))] for text in texts]
            columns = self._tensor([list(range(text.first, text.first + self.length)) for text in texts])
            places = self._tensor(range(len(texts)))[:, None], columns
            placed = [Intervention(*change, places) for change in changes]
            return run(self._model, ids, [*placed, *self._checks]).last_hidden_state[places]
        ids = [[*text.ids[text.first :], *[0] * self.length][: self.length] for text in texts]
        inputs = {"attention_mask": self._mask[picked], "position_ids": self._positions[picked, -self.length :]}
        if self._cache is not None:
            inputs |= {"cache": _selected(self._cache, picked), "use_cache": True}  # type: ignore[dict-item]
        interventions = [*(Intervention(*change) for change in changes), *self._checks]
        return run(self._model, ids, interventions, None, start, **inputs).last_hidden_state

    def gradient(self, score: Callable[[Tensor], Tensor], positions: Tensor | None = None) -> Tensor:
        """The gradient of a score of the final states, as blocks × texts × width. Once only.

        It is taken at each text's `first` position, or summed over a mask of texts × positions.
        """
        for states in self._seen:
            states.register_hook(lambda _, check=self._check: check())
        found = torch.autograd.grad(score(self._final), self._seen)
        self._seen, self._final = [], self.states[-1]
        if positions is None:
            return torch.stack([layer[:, 0].float() for layer in found])
        return torch.stack([(layer.float() * positions[..., None]).sum(1) for layer in found])

    def finals(self, additions: Sequence[Addition]) -> Tensor:
        """The final states after each addition alone, as additions × texts × positions × width.

        One pass makes them all, from the lowest of their layers, so give neighbouring layers together.
        """
        count, start = len(self._texts), min(addition.layer for addition in additions) if self.resumes else 0

        def add(place: int, addend: Tensor, states: Tensor) -> Tensor:
            states = states.clone()
            states[place * count : (place + 1) * count] += addend.to(states.dtype)
            return states

        changes: list[tuple[int, Callable]] = [(start, lambda _: self.states[start].repeat(len(additions), 1, 1))]
        changes += [(layer, partial(add, place, addend)) for place, (layer, addend) in enumerate(additions)]
        return self._pass(list(range(count)) * len(additions), changes, start).unflatten(0, (len(additions), count))


@remembered
def can_resume(model: Model) -> bool:
    """Whether a resumed pass equals a whole one, by trial: some families pass on more than states, or count padding."""
    texts, last = [Text((10, 11, 12, 13), 2), Text((10, 20, 21, 22, 23, 24, 25), 5)], model.layers - 1
    if model.stream is not None:
        return False
    try:
        trial = Resumable(model, texts, trial=True)
        resumed = trial.finals([Addition(last, torch.zeros(1, device=model.device))])[0, 0]
    except (RuntimeError, ValueError, LookupError, TypeError, AttributeError) as error:
        if is_out_of_memory(error):
            raise
        return False
    plain = run(model, [texts[0].ids]).last_hidden_state[0, texts[0].first :].float()
    tolerance = max(1e-4, 4 * torch.finfo(resumed.dtype).eps)
    return trial.resumes and bool((resumed - plain).norm() <= tolerance * plain.norm())


def _selected(cache: Any, rows: Tensor) -> Any:
    """A cache of these texts, which a pass may extend without touching the original."""
    chosen = copy.copy(cache)
    chosen.layers = [copy.copy(layer) for layer in cache.layers]
    chosen.batch_select_indices(rows)
    return chosen
