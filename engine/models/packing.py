"""Many texts as few tokens: batches in which a prefix that texts share is run once, and nothing is padded far.

A *packed* row is a prefix tree, written out depth first. Each token keeps its position in its own text and attends
only to the tokens before it there, so its state is what it would be in that text alone.
"""

import inspect
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
import torch

from ..base.exhaustion import is_out_of_memory
from .model import Model
from .runner import Intervention, run

Ids = tuple[int, ...]
_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 1024, 8192
_MOST_PADDING = 0.2
_ROW_TOKENS = 128
"""Attention costs the square of a row's length."""
_LEAST_SAVING = 100
"""In tokens: about what it costs to find out whether a model can read packed rows."""
_WINDOWS = ("sliding_window", "window_size", "attention_chunk_size", "max_position_embeddings")


class Row(NamedTuple):
    ids: list[int]
    paths: dict[int, Sequence[int]]
    """For each text in the row, by its number, where its tokens lie."""


class Batch(NamedTuple):
    rows: list[Row]

    @property
    def width(self) -> int:
        return max(len(row.ids) for row in self.rows)

    def inputs(self, model: Model) -> dict[str, Any]:
        """The arguments of `runner.run`."""
        ids = np.zeros((len(self.rows), self.width), np.int64)
        for line, row in zip(ids, self.rows):
            line[: len(row.ids)] = row.ids
        if all(len(row.paths) == 1 for row in self.rows):
            filled = np.arange(self.width) < np.array([[len(row.ids)] for row in self.rows])
            return {"ids": ids, "attention_mask": torch.as_tensor(filled, device=model.device).long()}
        positions, seen = np.zeros_like(ids), np.tile(np.eye(self.width, dtype=bool), (len(ids), 1, 1))
        for number, row in enumerate(self.rows):
            for path in row.paths.values():
                positions[number, path] = np.arange(len(path))
                seen[number][np.ix_(path, path)] = True
        hidden = torch.as_tensor(~np.tril(seen)[:, None], device=model.device)
        mask = hidden.to(model.module.dtype) * torch.finfo(model.module.dtype).min
        return {"ids": ids, "position_ids": torch.as_tensor(positions, device=model.device), "attention_mask": mask}


def batches(model: Model, texts: dict[int, Ids], layer: int) -> list[Batch]:
    """The texts in batches: packed where that saves tokens and the model allows it, otherwise by like length.

    They come shuffled, so that the share of the texts that are done is also the share of the time.
    """
    budget = _CPU_BATCH_TOKENS if model.device.type == "cpu" else _GPU_BATCH_TOKENS
    found: list[Batch] = []
    if model.causal and texts:
        window = min(filter(None, [2 * budget, *(getattr(model.body.config, key, None) for key in _WINDOWS)]))
        fitting = {number: ids for number, ids in texts.items() if len(ids) <= window}
        shared, longest = shared_length(list(fitting.values())), max(map(len, fitting.values()), default=0)
        rows = _packed(fitting, min(window, max(_ROW_TOKENS, 8 * shared, 2 * longest)))
        saving = sum(map(len, fitting.values())) * 0.9 - sum(len(row.ids) for row in rows)
        if saving > _LEAST_SAVING and _reads_packed_rows(model, layer):
            found += _in_batches(rows, budget)
            texts = {number: ids for number, ids in texts.items() if number not in fitting}
    found += _in_batches([Row(list(ids), {number: range(len(ids))}) for number, ids in texts.items()], budget)
    return [found[place] for place in np.random.default_rng(0).permutation(len(found))]


def shared_length(texts: Sequence[Sequence[int | str]]) -> int:
    """How many tokens, or characters, they all start with."""
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, zip(*texts)))


def _in_batches(rows: list[Row], budget: int) -> list[Batch]:
    found: list[Batch] = []
    for row in sorted(rows, key=lambda row: -len(row.ids)):
        width = len(found[-1].rows[0].ids) if found else 0
        if not found or width * (len(found[-1].rows) + 1) > budget or len(row.ids) < (1 - _MOST_PADDING) * width:
            found.append(Batch([]))
        found[-1].rows.append(row)
    return found


def _packed(texts: dict[int, Ids], width: int) -> list[Row]:
    rows: list[Row] = []
    previous: Ids = ()
    path: list[int] = []
    for number, ids in sorted(texts.items(), key=lambda text: text[1]):
        shared = shared_length([previous, ids])
        if not rows or len(rows[-1].ids) + len(ids) - shared > width:
            rows.append(Row([], {}))
            shared = 0
        row, previous = rows[-1], ids
        path = row.paths[number] = [*path[:shared], *range(len(row.ids), len(row.ids) + len(ids) - shared)]
        row.ids.extend(ids[shared:])
    return rows


def _reads_packed_rows(model: Model, layer: int) -> bool:
    """Whether packing keeps the states, by trial: recurrent layers and distance biases ignore masks and positions."""
    kinds = set(getattr(model.body.config, "layer_types", None) or ())
    attends = kinds <= {"full_attention", "sliding_attention", "chunked_attention"}
    if not (attends and "position_ids" in inspect.signature(model.body.forward).parameters):
        return False
    texts, found = {0: tuple(range(100, 112)), 1: (100, 120, 121)}, list[torch.Tensor]()
    read = Intervention(layer, lambda states: found.append(states[0, -1].float()))
    try:
        run(model, interventions=[read], stop=layer, **Batch(_packed(texts, _ROW_TOKENS)).inputs(model))
    except (RuntimeError, ValueError, IndexError) as error:
        if is_out_of_memory(error):
            raise
        return False
    run(model, [texts[1]], [read], stop=layer)
    tolerance = max(1e-4, 4 * torch.finfo(model.module.dtype).eps)
    return bool((found[0] - found[1]).norm() <= tolerance * found[1].norm())
