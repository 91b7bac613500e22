"""A layer's hidden states as a space, in which every word and phrase has a vector."""

import json
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..base.errors import InputError
from ..base.memory import remembered
from ..base.seeds import digest
from ..base.settings import Forms, SpaceSpec
from ..base.shipped import read_compressed
from ..base.task import Task
from ..concepts.words import Match, Word
from ..models.cache import SPARE, trim_spare_files
from ..models.extraction import why_unread
from . import store
from .space import Space, token_lists
from .states import States, fill
from .whitening import Whitening, fit_shrunk_whitening

_LEAST_BACKGROUND = 100
_LEAST_OF_A_KIND = 100
_FAIR_SHARE = 1 / 3
_CLOUD_WORDS = 1000


class _Lists(NamedTuple):
    """A background in two parts. Whitening shrinks the words that it was fitted on, so those are never tested."""

    whitening: list[str]
    tested: list[str]

    @property
    def cloud(self) -> list[str]:
        """As many of the tested words as a picture needs. The rest are run when a test first wants them."""
        return self.tested[:: max(1, len(self.tested) // _CLOUD_WORDS)]


@cache
def _english() -> _Lists:
    return _Lists(**json.loads(read_compressed("layer-background.json.xz")))


def _background(states: States) -> _Lists:
    """The project's background or the English one, whose whitening words are thinned to about the layer's width."""
    if not (spec := states.spec).background:
        whitening, tested = _english()
        return _Lists(whitening[:: max(1, len(whitening) // max(1000, states.width))], tested)
    words = sorted(set(spec.background))
    if len(words) < 1.5 * _LEAST_BACKGROUND:
        raise InputError(
            f"A layer needs at least 150 background words, and the list has {len(words)}. Thousands are best."
        )
    halves = [[word for word in words if int(digest(word.casefold()), 16) % 2 == side] for side in (0, 1)]
    return _Lists(*halves)


class LayerSpace(Space):
    """A word is one row. The cloud's come first, then the other tested words, then a project's as they are met."""

    def __init__(self, states: States, lists: _Lists, device: torch.device) -> None:
        self._states, self._tested = states, lists.tested
        self._derived = states.folder / SPARE / f"layer-{states.layer}-{digest(*lists)}"
        self._whitening_words, cloud = self._known(lists.whitening), self._known(lists.cloud)
        if min(len(self._whitening_words), len(cloud)) < _LEAST_BACKGROUND / 4:
            raise InputError(f"The tokenizer of {states.spec.model} knows too few background words. Supply others.")
        long = sum(states.lengths[word] > 1 for word in self._whitening_words)
        enough = min(_LEAST_OF_A_KIND, _FAIR_SHARE * len(self._whitening_words))
        self._lacks_long, self._lacks_short = long < enough, len(self._whitening_words) - long < enough
        labels = list(dict.fromkeys([*cloud, *lists.tested]))
        self._ids = {word: id for id, word in enumerate(labels)}
        self._numbering = threading.Lock()
        matrix = states.of(cloud)
        info = states.info(len(labels), matrix.shape[1])
        super().__init__(info, matrix, labels, Whitening.centring(matrix.mean(0).to(device)), None)

    def _known(self, words: list[str]) -> list[str]:
        return [word for word in words if self._states.lengths[word] > 0]

    def for_words(self, texts: Sequence[str]) -> Space:
        """Whitened without the project's own words, so that a word scores the same wherever else it is listed."""
        own = {text.casefold() for text in texts}
        shared = frozenset(word for word in self._whitening_words if word.casefold() in own)
        if len(shared) > len(self._whitening_words) / 2:  # a project as wide as WordNet leaves nothing else
            shared = frozenset()
        return _whitened_without(self, shared)

    def whitened_without(self, left_out: frozenset[str]) -> Space:
        def fit(out: store.Writer) -> None:
            words = [word for word in self._whitening_words if word not in left_out]
            kinds = np.array([min(self._states.lengths[word], 4) + 4 * (" " in word) for word in words])
            out.add(fit_shrunk_whitening(self._states.of(words).to(self.device), kinds).arrays())
            trim_spare_files()

        folder = self._derived / digest(sorted(left_out))
        arrays = store.cached(folder / "whitening.h5", fit, Task())
        space = self.rewhitened(replace(Whitening.from_arrays(arrays, self.device), of_states=True))
        space.folder = folder
        space.info = replace(self.info, rank=space.whitening.rank)
        return space

    def background_lacks(self, words: Sequence[Word]) -> str | None:
        """The kind of word that the background has too few of: beside single tokens, any longer words look alike."""
        long = sum(self._states.lengths[word.text] > 1 for word in words) / len(words)
        if self._lacks_long and long > _FAIR_SHARE:
            return "words of several tokens"
        return "single-token words" if self._lacks_short and 1 - long > _FAIR_SHARE else None

    def match(self, texts: Sequence[str], forms: Forms, task: Task) -> dict[str, Match]:
        fill([self._states], texts, task)
        matches = {}
        with self._numbering:
            for text in texts:
                if reason := why_unread(self._states.lengths[text]):
                    matches[text] = Match(Word(text, ()), reason=reason)
                    continue
                if text not in self._ids:
                    self._ids[text] = len(self.labels)
                    self.labels.append(text)  # type: ignore[attr-defined]
                matches[text] = Match(Word(text, (self._ids[text],)), (text,))
        return matches

    def background(self, forms: Forms, task: Task) -> list[Word]:
        fill([self._states], self._tested, task)
        return [Word(word, (self._ids[word],)) for word in self._known(self._tested)]

    def ordinary_rows(self, task: Task) -> np.ndarray:
        return token_lists(self.background("exact", task))[0]

    def rows(self, ids: np.ndarray) -> Tensor:
        words = [self.labels[id] for id in ids.tolist()]
        fill([self._states], words, Task())  # a cached background names words that have not been read from disk
        return self._states.of(words).to(self.device)

    def label(self, id: int) -> str:
        return self.labels[id]


_whitened_without = remembered(LayerSpace.whitened_without)


def open_layer(spec: SpaceSpec, device: torch.device, task: Task) -> LayerSpace:
    lists = _background(states := States(spec, device, task))
    fill([states], [*lists.whitening, *lists.cloud], task)
    return LayerSpace(states, lists, device)


def background_words(states: States, tested: bool) -> list[str]:
    """The words that it takes to open a layer and, with `tested`, to test against random words."""
    lists = _background(states)
    return [*lists.whitening, *(lists.tested if tested else lists.cloud)]
