"""What adding a direction to a model's state does to its next token."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...base.errors import InputError
from ...base.memory import remembered
from ...base.settings import SpaceSpec
from ...base.task import Task
from ...concepts.words import tokens_of
from ...models.head import text_config
from ...models.loading import load_model
from ...models.model import Model
from ...spaces.space import Space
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


def _forward(model: Model, layer: int, ids: Sequence[int], addends: Tensor) -> Tensor:
    batch = torch.tensor([ids] * len(addends), device=model.device)
    with model.tapping(layer, lambda states: states + addends[:, None].to(states.dtype)):
        return model.module(input_ids=batch, logits_to_keep=1).logits[:, -1].float()


@remembered
def _linear_head(
    space: Space, spec: SpaceSpec, ids: tuple[int, ...], addends: Tensor, task: Task
) -> tuple[Tensor, Tensor, Callable[[Tensor], Tensor]] | None:
    """The head is linear in the final state, so no α needs a new pass. Checked against one that does."""
    model, states = load_model(spec, space.device, task), list[Tensor]()
    with model.tapping(model.layers, lambda found: states.append(found[0, -1].clone())):
        model.module(input_ids=torch.tensor([ids], device=model.device), logits_to_keep=1)
        head = model.module.get_output_embeddings()
        raw = head(states[0]).float()
        slopes = (addends.to(head.weight.dtype) @ head.weight.T).float()
    config = text_config(model.module.config.to_dict())
    scale = (config.get("logit_scale") or 1) / (config.get("logits_scaling") or 1)
    cap = config.get("final_logit_softcapping")

    def finish(logits: Tensor) -> Tensor:
        return cap * torch.tanh(scale * logits / cap) if cap else scale * logits

    exact = _forward(model, model.layers, ids, addends[1:2])[0]
    tolerance = max(1e-4, 4 * torch.finfo(head.weight.dtype).eps) * (1 + float(exact.abs().max()))
    return (raw, slopes, finish) if (finish(raw + slopes[1]) - exact).abs().max() <= tolerance else None


@dataclass
class Steerer:
    """One prompt and one direction, beside a random direction of equal whitened length."""

    study: Study
    vocabulary: Study
    """The same words in the unembedding, where concepts have tokens to be predicted."""
    direction: Direction
    prompt: str
    _at_final: tuple[Tensor, Tensor, Callable[[Tensor], Tensor]] | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        model, space = self._model(), self.direction.space
        if not model.causal:
            raise InputError(f"{model.name} does not predict a next token. Steering needs a causal language model.")
        self._ids = model.tokenizer.encode(self.prompt).ids
        limit = min(_MOST_PROMPT_TOKENS, getattr(model.module.config, "max_position_embeddings", 10**6) - _NEW_TOKENS)
        if not 0 < len(self._ids) <= limit:
            raise InputError(f"The prompt has {len(self._ids):,} tokens. Give one of 1 to {limit}.")
        random = Direction(random_directions(self.study, 1)[0], space, "random")
        self._addends = torch.stack([0 * random.addend, self.direction.addend, random.addend]).to(model.device)
        if self.direction.layer == model.layers:
            self._at_final = _linear_head(
                space, self.study.settings.space, tuple(self._ids), self._addends, self.study.task
            )

    def _model(self) -> Model:
        return load_model(self.study.settings.space, self.study.space.device, self.study.task)

    def logits(self, alpha: float) -> Tensor:
        """The next token's logits in each of `RUNS`, without the rows that are only padding."""
        if self._at_final:
            raw, slopes, finish = self._at_final
            logits = finish(raw + alpha * slopes)
        else:
            self.study.task.check()
            logits = _forward(self._model(), self.direction.layer, self._ids, alpha * self._addends)
        return logits[:, : self.vocabulary.space.info.rows]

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
        model, addends = self._model(), alpha * self._addends[:, None]
        ids = torch.tensor([self._ids] * len(RUNS), device=model.device)

        def steer(states: Tensor) -> Tensor:
            self.study.task.report("Continuing the prompt")
            return states + addends.to(states.dtype)

        with model.tapping(self.direction.layer, steer):
            options = {"do_sample": False, "num_beams": 1, "repetition_penalty": 1.0, "max_new_tokens": _NEW_TOKENS}
            written = model.module.generate(input_ids=ids, attention_mask=torch.ones_like(ids), **options)
        start = len(model.tokenizer.decode(self._ids))
        return [model.tokenizer.decode(row)[start:] for row in written.tolist()]
