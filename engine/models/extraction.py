"""Words and texts to hidden states. A pass stops at the last wanted layer and the last wanted token, with no head."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..base.errors import InputError
from ..base.settings import CHAT
from ..geometry.batches import sizes_of, sums_of
from .chat import in_chat
from .families import layer_widths
from .model import Model
from .packing import Ids, batches
from .runner import Intervention, run

Entry = str | tuple[str, int, int]
"""A word, or a text with the start and end of the span to read."""
MOST_TOKENS = 2048
UNKNOWN, TOO_LONG = 0, -1
_ENTRIES_A_STEP = 500


class Extracted(NamedTuple):
    places: list[int]
    """Which of the entries these are."""
    states: dict[int, Tensor]
    """By layer, one row an entry."""
    lengths: np.ndarray
    """How many tokens each entry's span has, or UNKNOWN or TOO_LONG. The row of such an entry is zero."""


def why_unread(length: int) -> str:
    too_long = f"longer than {MOST_TOKENS:,} tokens, or than the model reads"
    return {UNKNOWN: "unknown to the tokenizer", TOO_LONG: too_long}.get(length, "")


def extract(
    model: Model, entries: Sequence[Entry], layers: Sequence[int], template: str, pooling: str, report: Callable
) -> Extracted:
    """All the entries, in their order. `report` is told how many are done."""
    whole = joined(list(extract_batches(model, entries, layers, template, pooling, report)))
    order = np.argsort(whole.places)
    return Extracted(
        sorted(whole.places), {layer: rows[order] for layer, rows in whole.states.items()}, whole.lengths[order]
    )


def joined(parts: Sequence[Extracted]) -> Extracted:
    states = {layer: torch.cat([part.states[layer] for part in parts]) for layer in parts[0].states}
    places = [place for part in parts for place in part.places]
    return Extracted(places, states, np.concatenate([part.lengths for part in parts]))


def extract_batches(
    model: Model, entries: Sequence[Entry], layers: Sequence[int], template: str, pooling: str, report: Callable
) -> Iterator[Extracted]:
    """A batch at a time, in the order that is quickest."""
    lengths = np.zeros(len(entries), np.int64)
    texts: dict[int, Ids] = {}
    read: dict[int, slice] = {}
    for place, (length, ids, wanted) in enumerate(tokenised(model, entries, template, pooling, lambda: report(0))):
        lengths[place] = length
        if length > 0:
            texts[place], read[place] = ids, wanted
    unread = np.flatnonzero(lengths <= 0).tolist()
    if done := len(unread):
        zeros = {layer: torch.zeros(done, layer_widths(model)[layer]) for layer in layers}
        yield Extracted(unread, zeros, lengths[unread])

    def pool(pooled: dict[int, Tensor], tokens: list[np.ndarray], layer: int, states: Tensor) -> None:
        sums = sums_of(states.flatten(0, 1).float(), tokens)
        pooled[layer] = sums / sizes_of(tokens, sums)[:, None]

    def tell(done: int, _: Tensor) -> None:
        report(done)

    for batch in batches(model, texts, max(layers)):
        starts = range(0, len(batch.rows) * batch.width, batch.width)
        tokens = {
            place: start + np.array(path[read[place]])
            for start, row in zip(starts, batch.rows)
            for place, path in row.paths.items()
        }
        pooled: dict[int, Tensor] = {}
        readers = [Intervention(layer, partial(pool, pooled, list(tokens.values()), layer)) for layer in layers]
        # Reporting at every block lets Cancel act within a batch.
        readers += [Intervention(layer, partial(tell, done)) for layer in range(max(layers) + 1)]
        run(model, interventions=readers, stop=max(layers), **batch.inputs(model))
        done += len(tokens)
        yield Extracted(list(tokens), {layer: rows.cpu() for layer, rows in pooled.items()}, lengths[list(tokens)])


def _context(model: Model) -> int:
    """The most tokens that are read. RoBERTa's first positions are kept for padding."""
    reserved = getattr(getattr(model.body, "embeddings", None), "padding_idx", None)
    stated = getattr(model.body.config, "max_position_embeddings", None) or 0
    return min(MOST_TOKENS, stated - (0 if reserved is None else reserved + 1)) if stated > 0 else MOST_TOKENS


def _wrapped(model: Model, template: str, entry: Entry) -> tuple[str, int, int]:
    """The entry in its template, and where its span then lies."""
    text, start, end = (entry, 0, len(entry)) if isinstance(entry, str) else entry
    if template == CHAT:
        return in_chat(model, text, start, end)
    before, after = template.split("{word}", 1)
    return before + text + after, len(before) + start, len(before) + end


def tokenised(
    model: Model, entries: Sequence[Entry], template: str, pooling: str, check: Callable[[], None]
) -> Iterator[tuple[int, Ids, slice]]:
    """For each entry: its span's length, the tokens to run, and which of them to read.

    `pooling` is the span's "last" token, its "mean", or the "end" of the template, where a chat model's reply starts.
    """
    limit = _context(model)
    if (length := len(model.tokenizer.encode(_wrapped(model, template, "a")[0]))) > limit:
        raise InputError(f"The template has {length:,} tokens, and {model.name} is read up to {limit:,}. Shorten it.")
    special = {id for id, token in model.tokenizer.get_added_tokens_decoder().items() if token.special}
    for step in range(0, len(entries), _ENTRIES_A_STEP):
        check()
        part = entries[step : step + _ENTRIES_A_STEP]
        spans = [_wrapped(model, template, entry) for entry in part]
        encodings = model.tokenizer.encode_batch([text for text, _, _ in spans], add_special_tokens=template != CHAT)
        for entry, (_, start, stop), encoding in zip(part, spans, encodings):
            ids = encoding.ids
            own = [place for place, (first, end) in enumerate(encoding.offsets) if end > start and first < stop]
            # A sentence can bear a rare unknown character, and a word cannot.
            if not own or ids[own[-1]] in special or sum(ids[place] in special for place in own) > len(own) / 10:
                yield UNKNOWN, (), slice(0)
                continue
            last = len(ids) - 1 if pooling == "end" else own[-1]
            first, end = own[0] if pooling == "mean" else last, last + 1
            ids = ids[:end] if model.causal else ids
            # The state at a causal model's first position is a huge outlier, whatever the token. Words of one
            # token and of several must be read alike, so any word that starts there is moved.
            if model.causal and model.start_token is not None and (own[0] if isinstance(entry, str) else first) == 0:
                ids, first, end = [model.start_token, *ids], first + 1, end + 1
            yield len(own) if len(ids) <= limit else TOO_LONG, tuple(ids), slice(first, end)
