"""What adding a direction to a model's state does to its next token."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...base.errors import InputError
from ...base.memory import remembered
from ...concepts.words import tokens_of
from ...models.generation import generate
from ...models.loading import load_model
from ...models.model import Model
from ...models.runner import Intervention, head, require_causal, run
from ..study import Study
from .bench import random_directions
from .direction import Direction

RUNS = ("without", "steered", "random")
_NEW_TOKENS = 24
_TOP_TOKENS = 6
_MOST_PROMPT_TOKENS = 512


class Effect(NamedTuple):
    """Each array has one entry for each of `RUNS`."""

    next_tokens: list[tuple[str, np.ndarray]]
    probability: dict[str, np.ndarray]
    """By concept id: that the next token is one of the concept's."""
    logit_change: dict[str, np.ndarray]
    """The mean over the concept's tokens, less the vocabulary's mean."""


@remembered
def _final_state(model: Model, ids: tuple[int, ...]) -> Tensor:
    return run(model, [ids]).last_hidden_state[0, -1].clone()


@dataclass
class Steerer:
    """One prompt and one direction, beside a random direction of equal whitened length."""

    study: Study
    vocabulary: Study
    """The same words in the unembedding, where concepts have tokens to be predicted."""
    direction: Direction
    prompt: str

    def __post_init__(self) -> None:
        model, space = self._model(), self.direction.space
        require_causal(model, "Steering")
        self._ids = model.tokenizer.encode(self.prompt).ids
        limit = min(_MOST_PROMPT_TOKENS, getattr(model.module.config, "max_position_embeddings", 10**6) - _NEW_TOKENS)
        if not 0 < len(self._ids) <= limit:
            raise InputError(f"The prompt has {len(self._ids):,} tokens. Give one of 1 to {limit}.")
        random = Direction(random_directions(self.study, 1)[0], space, "random")
        self._addends = torch.stack([0 * random.addend, self.direction.addend, random.addend]).to(model.device)

    def _model(self) -> Model:
        return load_model(self.study.settings.space, self.study.space.device, self.study.task)

    def logits(self, alpha: float) -> Tensor:
        """The next token's logits in each of `RUNS`, without the rows that are only padding."""
        model = self._model()
        if self.direction.layer == model.layers:  # no α needs a new pass
            states = _final_state(model, tuple(self._ids)) + alpha * self._addends
        else:
            states = run(model, [self._ids] * len(RUNS), [self._adding(alpha)]).last_hidden_state[:, -1]
        return head(model, states)[:, : self.vocabulary.space.info.rows]

    def _adding(self, alpha: float) -> Intervention:
        def add(states: Tensor) -> Tensor:
            self.study.task.report("Steering")
            return states + alpha * self._addends[:, None]

        return Intervention(self.direction.layer, add)

    def effect(self, alpha: float, ids: Sequence[str], among: set[str] | None = None) -> Effect:
        """With `among`, only those words' tokens count."""
        logits = self.logits(alpha)
        probabilities = logits.softmax(1).cpu().numpy()
        changes = logits - logits[0]
        centred = (changes - changes.mean(1, keepdim=True)).cpu().numpy()
        top = dict.fromkeys(logits[[1, 0]].topk(_TOP_TOKENS).indices.flatten().tolist())
        tokens = {
            id: list(tokens_of(w for w in self.vocabulary.words[id] if among is None or w.text in among)) for id in ids
        }
        return Effect(
            [(self.vocabulary.space.label(token), probabilities[:, token]) for token in top],
            {id: probabilities[:, own].sum(1) for id, own in tokens.items() if own},
            {id: centred[:, own].mean(1) for id, own in tokens.items() if own},
        )

    def continuations(self, alpha: float) -> list[str]:
        """Greedy, in each of `RUNS`. The direction is added at every position."""
        model = self._model()
        written = generate(model, [self._ids] * len(RUNS), [self._adding(alpha)], _NEW_TOKENS)
        start = len(model.tokenizer.decode(self._ids))
        return [model.tokenizer.decode(row)[start:] for row in written]
