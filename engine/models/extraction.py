"""Words to hidden states, with no more work than they need.

The pass stops at the last wanted layer and skips the head. Words of equal length share a batch, so nothing
is padded, and a causal model reads the template's prefix once.
"""

import copy
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from itertools import islice, takewhile
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from .model import Model

MOST_TOKENS = 256
_BATCH_TOKENS = {"cpu": 256}
"""Small on a CPU, where a batch is also how long Cancel takes."""
_GPU_BATCH_TOKENS = 8192


class _Reached(Exception):
    """The last wanted layer has been read."""


class _Shape(NamedTuple):
    length: int
    first: int
    last: int
    """The word's tokens are `first` to `last`."""


class Extracted(NamedTuple):
    states: dict[int, Tensor]
    """By layer, one row a word."""
    lengths: np.ndarray
    """Each word's number of tokens: 0 if the tokenizer does not know it, and −1 if it is too long."""


def extract(
    model: Model,
    words: Sequence[str],
    layers: Sequence[int],
    template: str,
    pooling: str,
    report: Callable[[int], None],
) -> Extracted:
    before, after = template.split("{word}")
    encodings = model.tokenizer.encode_batch([before + word + after for word in words])
    special = {id for id, token in model.tokenizer.get_added_tokens_decoder().items() if token.special}
    limit = min(MOST_TOKENS, getattr(model.module.config, "max_position_embeddings", None) or MOST_TOKENS)
    lengths = np.zeros(len(words), dtype=np.int64)
    ids: dict[int, list[int]] = {}
    shapes: dict[_Shape, list[int]] = {}
    for row, (word, encoding) in enumerate(zip(words, encodings)):
        own = [
            at
            for at, (start, end) in enumerate(encoding.offsets)
            if end > len(before) and start < len(before) + len(word)
        ]
        if len(encoding.ids) > limit:
            lengths[row] = -1
        elif own and special.isdisjoint(encoding.ids[at] for at in own):
            lengths[row] = len(own)
            ids[row] = encoding.ids[: own[-1] + 1] if model.causal else encoding.ids
            shapes.setdefault(_Shape(len(ids[row]), own[0], own[-1]), []).append(row)

    width = model.module.get_input_embeddings().weight.shape[1]
    states: dict[int, Tensor] = {}
    shared, cache = _shared_prefix(model, list(ids.values()), min((shape.first for shape in shapes), default=0))
    budget, done = _BATCH_TOKENS.get(model.device.type, _GPU_BATCH_TOKENS), 0
    for shape, rows in shapes.items():
        step = max(1, budget // (shape.length - shared))
        wanted = slice((shape.first if pooling == "mean" else shape.last) - shared, shape.last + 1 - shared)
        for batch in (rows[start : start + step] for start in range(0, len(rows), step)):
            report(done)
            for layer, pooled in _run(model, [ids[row][shared:] for row in batch], cache, layers, wanted).items():
                if layer not in states:
                    states[layer] = torch.zeros(len(words), pooled.shape[1])
                states[layer][batch] = pooled.cpu()
            done += len(batch)
    return Extracted(states or {layer: torch.zeros(len(words), width) for layer in layers}, lengths)


def _run(model: Model, ids: list[list[int]], cache: Any, layers: Sequence[int], wanted: slice) -> dict[int, Tensor]:
    pooled = {}

    def keep(layer: int, states: Tensor) -> None:
        pooled[layer] = states[:, wanted].float().mean(1)
        if layer == max(layers):
            raise _Reached

    with ExitStack() as taps, suppress(_Reached):
        for layer in layers:
            taps.enter_context(model.tapping(layer, partial(keep, layer)))
        options = {"use_cache": False} if model.causal else {}
        if cache is not None:
            options = {"cache": copy.deepcopy(cache), "use_cache": True}
            options["cache"].batch_repeat_interleave(len(ids))  # type: ignore[attr-defined]
        model.body(input_ids=torch.tensor(ids, device=model.device), **options)
    return pooled


def _shared_prefix(model: Model, ids: list[list[int]], most: int) -> tuple[int, Any]:
    """How many tokens all the texts start with, and the model's cache for them."""
    same = takewhile(lambda column: len(set(column)) == 1, islice(zip(*ids), most))
    prefix = [column[0] for column in same] if model.causal and len(ids) > 16 else []
    if not prefix:
        return 0, None
    with model.lock, torch.inference_mode():
        output = model.body(input_ids=torch.tensor([prefix], device=model.device), use_cache=True)
    cache = getattr(output, "cache", None)
    # Recurrent and convolutional layers keep a state that cannot be repeated for a batch.
    plain = {"DynamicLayer", "DynamicSlidingWindowLayer"}
    kinds = {type(layer).__name__ for layer in getattr(cache, "layers", ())}
    return (len(prefix), cache) if kinds and kinds <= plain else (0, None)
