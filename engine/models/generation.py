"""Writing several texts at once, each with its own addition to the model's states."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .model import Model
from .resuming import Addition
from .runner import Intervention, applying


class Start(NamedTuple):
    """A prompt, and what is added at every position of it and of its continuation."""

    ids: tuple[int, ...]
    addition: Addition | None = None
    draws: int = 0
    """Texts with the same number are sampled with the same random draws, so only their logits set them apart."""


class Sampling(NamedTuple):
    length: int
    temperature: float = 0
    """At 0, always the likeliest token."""
    seed: int = 0
    least_share: float = 0
    """Min-p: a token is never drawn if its probability is under this share of the likeliest one's."""


def adding(additions: Sequence[Addition | None]) -> list[Intervention]:
    """The interventions that give each text of a batch its own addition."""
    interventions = []
    for layer, like in dict(filter(None, additions)).items():
        addends = torch.stack([each.addend if each and each.layer == layer else 0 * like for each in additions])
        interventions.append(Intervention(layer, addends[:, None].add))
    return interventions


def generate(
    model: Model, starts: Sequence[Start], sampling: Sampling, watch: Callable[[list[list[int]]], None]
) -> list[list[int]]:
    """Each continuation, without the token that ends it. `watch` sees them all after every token."""
    longest, size = max(len(start.ids) for start in starts), model.tokenizer.get_vocab_size()
    ids = torch.tensor([[0] * (longest - len(start.ids)) + list(start.ids) for start in starts], device=model.device)
    mask = torch.tensor([[0] * (longest - len(s.ids)) + [1] * len(s.ids) for s in starts], device=model.device)
    stated = model.module.generation_config.eos_token_id
    endings = set() if stated is None else set(np.ravel(stated).tolist())
    randoms = {start.draws: np.random.default_rng([sampling.seed, start.draws]) for start in starts}
    written: list[list[int]] = [[] for _ in starts]
    ended = [False] * len(starts)

    def choose(_: Tensor, logits: Tensor) -> Tensor:
        """The largest of the logits plus Gumbel noise is a sample from their softmax."""
        scores = logits[:, :size]  # any further rows are padding
        if sampling.temperature:
            noise = {number: random.gumbel(size=scores.shape[1]) for number, random in randoms.items()}
            rows = np.array([noise[start.draws] for start in starts], np.float32)
            if sampling.least_share:
                floor = scores.amax(1, keepdim=True) + math.log(sampling.least_share)
                scores = scores.masked_fill(scores < floor, -math.inf)
            scores = scores + sampling.temperature * torch.from_numpy(rows).to(scores.device)
        chosen = scores.argmax(1, keepdim=True)
        for row, token in enumerate(chosen[:, 0].tolist()):
            ended[row] |= token in endings
            written[row] += [] if ended[row] else [token]
        watch(written)
        return torch.zeros_like(logits).scatter(1, chosen, 1)

    plain = {"do_sample": False, "num_beams": 1, "repetition_penalty": 1.0, "no_repeat_ngram_size": 0}
    with applying(model, adding([start.addition for start in starts])):
        model.module.generate(
            input_ids=ids, attention_mask=mask, max_new_tokens=sampling.length, logits_processor=[choose], **plain
        )
    return written
