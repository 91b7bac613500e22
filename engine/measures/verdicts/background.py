"""Ordinary words in a space, against which a concept's words are judged. Built once, and cached."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ...base.errors import InputError
from ...base.memory import Owner, remembered
from ...base.seeds import digest, generator
from ...base.settings import Forms
from ...base.task import Task
from ...concepts.words import Word, merge_variants
from ...geometry.batches import set_sums
from ...geometry.linalg import unit
from ...geometry.statistics import running_mean_cosines
from ...spaces import store
from ...spaces.space import Space, token_lists
from ..study import Study

MOST_WORDS = 300
"""A longer list is tested on a sample of this size."""
_LEAST_BACKGROUND = 50
_SAMPLE = 1000
_CHUNK = 1024
_EDITION = 2
"""Raise it when a word comes to stand for other tokens, so that cached backgrounds are built again."""


class Background(Owner):
    """A space's ordinary words and their vectors. The first `plain` are in lower case; names and numbers follow."""

    def __init__(self, space: Space, key: str, find_words: Callable[[], tuple[list[Word], int]], task: Task) -> None:
        self._folder = space.folder
        self._key = key

        def build() -> store.Arrays:
            words, plain = find_words()
            ids, sizes = token_lists(words)
            return {
                "texts": store.pack([word.text for word in words]),
                "tokens": ids,
                "sizes": sizes,
                "plain": np.array([plain]),
                "vectors": _unit_vectors(space, words, task),
            }

        arrays = self.cached("words", build, task)
        self.texts: list[str] = store.unpack(arrays["texts"])
        self.plain = int(arrays["plain"][0])
        self.vectors = store.to_tensor(arrays["vectors"]).to(space.device)
        """Unit vectors, in float16: that moves a cosine by about 1e-5."""
        self._tokens = arrays["tokens"]
        self._ends = np.cumsum(arrays["sizes"])
        self.largest_test = min(MOST_WORDS, self.plain // 2)

    def cached(self, name: str, build: Callable[[], store.Arrays], task: Task) -> store.Arrays:
        if self._folder is None:
            return build()
        path = self._folder / f"{name}-{self._key}.h5"
        return store.cached(path, lambda out: out.add(build()), task)

    def word(self, place: int) -> Word:
        start = self._ends[place - 1] if place else 0
        return Word(self.texts[place], tuple(self._tokens[start : self._ends[place]].tolist()))

    @cached_property
    def _owner(self) -> np.ndarray:
        """The background word of each token, or -1. The last entry stands for all higher ids."""
        owner = np.full(int(self._tokens.max()) + 2, -1)
        owner[self._tokens[::-1]] = np.repeat(np.arange(len(self._ends)), np.diff(self._ends, prepend=0))[::-1]
        return owner

    def places(self, words: Iterable[Word]) -> np.ndarray:
        """The background words that share a token with any of these."""
        owners = self._owner[token_lists(list(words))[0].clip(max=len(self._owner) - 1)]
        return np.unique(owners[owners >= 0])

    def draw(self, count: int, seed: int) -> np.ndarray:
        return generator(seed, "background").permutation(self.plain)[:count]

    def null(self, size: int, draws: int, seed: int, task: Task) -> np.ndarray:
        """The mean cosine of `size` random words, in each of `draws` draws."""
        return np.array(_nulls(self, draws, seed, task)[size])


@remembered
def sample_of(background: Background, seed: int) -> tuple[np.ndarray, Tensor]:
    """The places and vectors of the words that an effect is measured against."""
    places = background.draw(_SAMPLE, seed)
    return places, background.vectors[places].float()


@remembered
def _nulls(background: Background, draws: int, seed: int, task: Task) -> np.ndarray:
    def build() -> store.Arrays:
        random, vectors = generator(seed, f"coherence {draws}"), background.vectors
        picks = [random.choice(background.plain, background.largest_test, replace=False) for _ in range(draws)]
        blocks = torch.as_tensor(np.stack(picks), device=vectors.device).split(1024)
        tables = [running_mean_cosines(vectors, block) for block in task.each("Drawing random words", blocks)]
        return {"null": torch.cat(tables).T.contiguous().cpu().numpy()}

    return background.cached(f"null-{seed}-{draws}", build, task)["null"]


def _unit_vectors(space: Space, words: list[Word], task: Task) -> np.ndarray:
    """Sums each word's rows before whitening them, and keeps none of the whitened rows."""
    vectors = torch.empty(len(words), space.info.width, dtype=torch.float16)
    for start in task.each("Preparing the background words", range(0, len(words), _CHUNK)):
        ids, sizes = token_lists(words[start : start + _CHUNK])
        centred = space.rows(ids).sub_(space.whitening.mean)
        sums = set_sums(centred, np.arange(len(ids)), sizes)
        vectors[start : start + _CHUNK] = unit(space.whitening.from_row(sums)).half().cpu()
    return vectors.numpy()


def background_of(study: Study) -> Background:
    return _background(study.space, study.settings.word_forms, study.settings.background, study.task)


@remembered
def _background(space: Space, forms: Forms, listed: tuple[str, ...], task: Task) -> Background:
    # A layer's own rows already are the project's background.
    supplied = listed if space.info.layer is None else ()
    key = digest(_EDITION, space.product, space.whitening.triangular, forms, sorted(supplied))

    def find_words() -> tuple[list[Word], int]:
        if supplied:
            matches = space.match(supplied, forms, task).values()
            words = list(merge_variants(match.word for match in matches if match.word.tokens).words)
        else:
            words = sorted(space.background(forms, task), key=lambda word: not word.text.islower())
        if len(words) < _LEAST_BACKGROUND:
            raise InputError(
                f"The background has only {len(words)} usable words in {space.info.model}, and the tests need "
                f"{_LEAST_BACKGROUND}. Supply a longer list; a few thousand words are best."
            )
        lower = sum(word.text.islower() for word in words)
        return words, len(words) if listed or lower < len(words) / 10 else lower

    return Background(space, key, find_words, task)
