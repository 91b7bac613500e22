"""The one thing that an analysis sees of a model."""

import copy
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import torch
from torch import Tensor

from ..geometry.batches import set_sums
from ..geometry.linalg import unit
from ..memo import Memo
from ..settings import Forms, Product
from ..task import Task
from ..words import Match, Word
from .basis import SymmetricBasis
from .lexicon import readable
from .whitening import Whitening

T = TypeVar("T")

_WHITENED_BYTES = 600_000_000


@dataclass(frozen=True)
class SpaceInfo:
    model: str
    revision: str | None
    """The hub commit. A folder or a matrix has none."""
    layer: int | None
    layers: int
    """How many the model has. A plain matrix has none."""
    rows: int
    width: int
    rank: int
    device: str
    weight_bytes: int = 0
    """The size of the whole hub model, which a layer needs."""


def project_rows(rows: Tensor, axes: Tensor) -> Tensor:
    """rows @ axes.T, for rows that are stored narrow or on disk: they are widened a cacheful at a time."""
    step = max(1, (2**18 if axes.device.type == "cpu" and len(axes) < 32 else 2**23) // rows.shape[1])
    products = axes.new_empty(len(rows), len(axes))
    buffer = axes.new_empty(min(step, len(rows)), rows.shape[1])
    for start in range(0, len(rows), step):
        stored = rows[start : start + step].to(axes.device)
        wide = stored if stored.dtype == axes.dtype else buffer[: len(stored)].copy_(stored)
        torch.mm(wide, axes.T, out=products[start : start + step])
    return products


class Space(ABC):
    """Words to rows, and a whitening for them.

    `matrix` holds the rows that are there for any project: the vocabulary, or a layer's background.
    """

    def __init__(
        self, info: SpaceInfo, matrix: Tensor, labels: Sequence[str], whitening: Whitening, folder: Path | None
    ) -> None:
        self.info = info
        self.matrix = matrix
        self.labels = labels
        self.folder = folder
        """Where what is derived from this space may be cached."""
        self.product: Product = "causal"
        self.is_current: Callable[[], bool] = lambda: True
        """False once the local files that it was read from have changed."""
        self._start_afresh(whitening)

    def _start_afresh(self, whitening: Whitening) -> None:
        self.whitening = whitening
        self.device = whitening.mean.device
        self.memo = Memo()
        self._derived: dict[Hashable, tuple[object, Any]] = {}
        self._lock = threading.Lock()
        self._forget_whitened()

    @abstractmethod
    def match(self, texts: Sequence[str], forms: Forms, task: Task) -> dict[str, Match]:
        """Each word's tokens, or the reason that it has none."""

    @abstractmethod
    def background(self, forms: Forms, task: Task) -> list[Word]:
        """The space's own words, capitalised ones and numbers too."""

    def rows(self, ids: np.ndarray) -> Tensor:
        """In the model's own coordinates."""
        return self.matrix.index_select(0, torch.as_tensor(ids)).to(self.device).float()

    def label(self, id: int) -> str:
        return readable(self.labels[id])

    def for_words(self, texts: Sequence[str]) -> Self:
        """This space as it should be used for these words."""
        return self

    def background_lacks(self, words: Sequence[Word]) -> str | None:
        """The kind of word that the background needs more of, before it can be a fair null for these."""
        return None

    def with_product(self, product: Product) -> Self:
        if product == "causal":
            return self

        def other() -> Any:
            space = copy.copy(self)
            space._start_afresh(self.whitening.centred_only())
            space.product = product
            return space

        return self.derived(product, other)

    @property
    def basis(self) -> SymmetricBasis:
        return self.derived("basis", lambda: SymmetricBasis(self.whitening, self.folder))

    def derived(self, name: Hashable, build: Callable[[], T], version: object = None) -> T:
        """One of the few large things that are built once for this space. Only its latest `version` is kept."""
        kept = self._derived.get(name)
        if kept is None or kept[0] != version:
            kept = self._derived[name] = version, build()
        return kept[1]

    def _forget_whitened(self) -> None:
        self._table = torch.empty(0, self.info.width, device=self.device)
        self._slots = np.full(len(self.matrix), -1)
        self._filled = 0

    def table(self, ids: np.ndarray) -> tuple[Tensor, np.ndarray]:
        """A table of whitened rows, and each id's place in it. A row is whitened once, when first used."""
        with self._lock:
            if self._filled * self.info.width * 4 > _WHITENED_BYTES and (self._slots_of(ids) < 0).any():
                self._forget_whitened()
            missing = np.unique(ids[self._slots_of(ids) < 0])
            needed = self._filled + len(missing)
            if needed > len(self._table):
                grown = self._table.new_empty(needed + needed // 2 + 1024, self.info.width)
                grown[: self._filled] = self._table[: self._filled]
                self._table = grown
            for start in range(0, len(missing), 2048):
                chunk = missing[start : start + 2048]
                self._table[self._filled : self._filled + len(chunk)] = self.whitening.apply(self.rows(chunk))
                self._slots[chunk] = np.arange(self._filled, self._filled + len(chunk))
                self._filled += len(chunk)
            return self._table, self._slots[ids]

    def _slots_of(self, ids: np.ndarray) -> np.ndarray:
        if (short := int(ids.max(initial=0)) + 1 - len(self._slots)) > 0:
            self._slots = np.pad(self._slots, (0, short), constant_values=-1)
        return self._slots[ids]

    def whitened(self, ids: Sequence[int]) -> Tensor:
        table, slots = self.table(np.asarray(ids, dtype=np.int64))
        return table[slots]

    def word_vectors(self, words: Sequence[Word]) -> Tensor:
        """The mean of each word's whitened tokens, scaled to length 1."""
        ids, sizes = token_lists(words)
        table, slots = self.table(ids)
        return unit(set_sums(table, slots, sizes))

    def cloud(self, axes: Tensor, step: int = 1) -> Tensor:
        """Every `step`th row of `matrix` along whitened axes. Moving the axes is cheaper than whitening the rows."""
        moved = self.whitening.as_weights(axes)
        return project_rows(self.matrix[::step], moved) - moved @ self.whitening.mean


def token_lists(words: Sequence[Word]) -> tuple[np.ndarray, np.ndarray]:
    """All the words' tokens, one word after another, and how many each has."""
    ids = np.fromiter(chain.from_iterable(word.tokens for word in words), dtype=np.int64)
    return ids, np.fromiter((len(word.tokens) for word in words), dtype=np.int64)
