"""The one thing that an analysis sees of a model."""

import copy
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ..base.memory import Owner, remembered
from ..base.settings import Forms, Product
from ..base.task import Task
from ..concepts.examples import Example
from ..concepts.words import Match, Word
from ..geometry.batches import set_sums
from ..geometry.linalg import row_products, unit
from .basis import SymmetricBasis
from .lexicon import readable
from .whitening import Whitening

_whitening_rows = threading.Lock()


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
        products[start : start + step] = row_products(wide, axes)
    return products


class Space(Owner, ABC):
    """Words to rows, and a whitening for them.

    `matrix` holds the rows that are there for any project: the vocabulary, or a sample of a layer's background.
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
        self.whitening = whitening
        self.device = whitening.mean.device

    @property
    def nbytes(self) -> int:
        """What it adds to the space that it was made from, whose rows it shares."""
        return 4 * self.info.width * (len(self.matrix) if self.folder is None else 1) + 8 * self.info.width**2

    @abstractmethod
    def match(self, texts: Sequence[str], forms: Forms, task: Task) -> dict[str, Match]:
        """Each word's tokens, or the reason that it has none."""

    @abstractmethod
    def background(self, forms: Forms, task: Task) -> list[Word]:
        """The space's own words, capitalised ones and numbers too."""

    def ordinary_rows(self, task: Task) -> np.ndarray:
        """The ids of all the rows that are there for any project. A layer's `matrix` holds only some of them."""
        return np.arange(len(self.matrix))

    def rows(self, ids: np.ndarray) -> Tensor:
        """In the model's own coordinates."""
        return self.matrix.index_select(0, torch.as_tensor(ids)).to(self.device).float()

    def label(self, id: int) -> str:
        return readable(self.labels[id])

    def for_words(self, texts: Sequence[str]) -> "Space":
        """This space as it should be used for these words."""
        return self

    def for_examples(self, examples: Sequence[Example], task: Task) -> "Space":
        """As `for_words`, in a space that reads marked spans too."""
        return self.for_words([example.text for example in examples])

    def background_lacks(self, words: Sequence[Word]) -> str | None:
        """The kind of word that the background needs more of, before it can be a fair null for these."""
        return None

    def rewhitened(self, whitening: Whitening, product: Product = "causal") -> Self:
        """The same rows under another whitening."""
        space = copy.copy(self)
        space.whitening, space.product = whitening, product
        return space

    def with_product(self, product: Product) -> "Space":
        return self if product == "causal" else _euclidean(self)

    @property
    def basis(self) -> SymmetricBasis:
        return _basis(self)

    def table(self, ids: np.ndarray) -> tuple[Tensor, np.ndarray]:
        """A table of whitened rows, and each id's place in it. A row is whitened once, when first used."""
        with _whitening_rows:
            whitened = _whitened_so_far(self)
            table, slots, filled = whitened["rows"]
            if (short := int(ids.max(initial=0)) + 1 - len(slots)) > 0:
                slots = np.pad(slots, (0, short), constant_values=-1)
            missing = np.unique(ids[slots[ids] < 0])
            needed = filled + len(missing)
            if needed > len(table):
                table, full = table.new_empty(needed + needed // 2 + 1024, self.info.width), table
                table[:filled] = full[:filled]
            for start in range(0, len(missing), 2048):
                chunk = missing[start : start + 2048]
                table[filled + start : filled + start + len(chunk)] = self.whitening.apply(self.rows(chunk))
            slots[missing] = np.arange(filled, needed)
            whitened["rows"] = table, slots, needed
            return table, slots[ids]

    def whitened(self, ids: Sequence[int]) -> Tensor:
        table, slots = self.table(np.asarray(ids, dtype=np.int64))
        return table[slots]

    def word_vectors(self, words: Sequence[Word]) -> Tensor:
        """The mean of each word's whitened tokens, scaled to length 1."""
        ids, sizes = token_lists(words)
        table, slots = self.table(ids)
        sums = set_sums(table, slots, sizes)
        return unit(sums, out=sums)

    def cloud(self, axes: Tensor, step: int = 1) -> Tensor:
        """Every `step`th row of `matrix` along whitened axes. Moving the axes is cheaper than whitening the rows."""
        moved = self.whitening.as_weights(axes)
        return project_rows(self.matrix[::step], moved) - moved @ self.whitening.mean


@remembered
def _euclidean(space: Space) -> Space:
    return space.rewhitened(space.whitening.centred_only(), "euclidean")


@remembered
def _basis(space: Space) -> SymmetricBasis:
    return SymmetricBasis(space.whitening, space.folder)


@remembered
def _whitened_so_far(space: Space) -> dict[str, tuple[Tensor, np.ndarray, int]]:
    """The table, each row's place in it or −1, and how much of it is filled."""
    return {"rows": (torch.empty(0, space.info.width, device=space.device), np.full(len(space.matrix), -1), 0)}


def token_lists(words: Sequence[Word]) -> tuple[np.ndarray, np.ndarray]:
    """All the words' tokens, one word after another, and how many each has."""
    ids = np.fromiter(chain.from_iterable(word.tokens for word in words), dtype=np.int64)
    return ids, np.fromiter((len(word.tokens) for word in words), dtype=np.int64)
