"""Every concept as one set of words, for the tests that deal whole branches."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from ...base.memory import remembered
from ...concepts.hierarchy import Hierarchy
from ...concepts.words import Word
from ...geometry.batches import sums_of
from ...geometry.branches import fits_without, set_cosines
from ..study import Study, merged_words
from .table import LEAST_WORDS


@dataclass(frozen=True)
class Branches:
    hierarchy: Hierarchy
    words: tuple[Word, ...]
    """The project's merged words, in a random order: the first few of any set are a fair sample of it."""
    place: Mapping[str, int]
    """Each usable entry's place among them."""
    members: Mapping[str, np.ndarray]
    """Each concept's places, sorted, its descendants' included."""
    row: Mapping[str, int]
    sums: Tensor
    """Of each concept's unit vectors, by `row`."""
    has_groups: bool

    def testable(self, ids: Sequence[str], least: int = LEAST_WORDS) -> list[str]:
        """Those with enough words, in an order that is random and depends on their words alone."""
        large = (id for id in ids if len(self.members[id]) >= least)
        return sorted(large, key=lambda id: (zlib.crc32(self.members[id].tobytes()), id))

    def parents(self) -> list[str]:
        return self.testable([id for id in self.hierarchy.order if self.hierarchy.children(id)])

    def sums_and_sizes(self, ids: Sequence[str]) -> tuple[Tensor, Tensor]:
        sums = self.sums[[self.row[id] for id in ids]]
        return sums, sums.new_tensor([len(self.members[id]) for id in ids])

    def shared(self, rows: Sequence[str], columns: Sequence[str]) -> Tensor:
        """How many words each of `rows` has in common with each of `columns`."""
        from scipy.sparse import csr_array

        def holds(ids: Sequence[str]) -> csr_array:
            places = np.concatenate([self.members[id] for id in ids])
            ends = np.cumsum([0, *(len(self.members[id]) for id in ids)])
            return csr_array((np.ones(len(places), np.float32), places, ends), (len(ids), len(self.words)))

        return torch.as_tensor((holds(rows) @ holds(columns).T).toarray(), device=self.sums.device)

    def cosines(self, ids: Sequence[str]) -> Tensor:
        return set_cosines(*self.sums_and_sizes(ids), self.shared(ids, ids))

    def fits(self, ids: Sequence[str], homes: Sequence[str]) -> np.ndarray:
        """How well each concept's words go with each home's other words. −∞ where those are too few."""
        (sums, sizes), (home_sums, home_sizes) = self.sums_and_sizes(ids), self.sums_and_sizes(homes)
        shared, own, other = self.shared(ids, homes), sums.square().sum(1), home_sums.square().sum(1)
        fits = fits_without(sums @ home_sums.T, shared, (own, sizes), (other, home_sizes))
        return fits.masked_fill_(home_sizes - shared < LEAST_WORDS, -torch.inf).cpu().numpy()

    def under(self, hierarchy: Hierarchy, changed: Sequence[str], vectors: Tensor) -> "Branches":
        """The same words in another hierarchy, in which only the `changed` concepts hold others."""
        members = dict(self.members)
        for id in sorted(changed, key=hierarchy.depth.__getitem__, reverse=True):
            own = np.array([self.place[text] for text in hierarchy[id].words if text in self.place], np.int64)
            members[id] = np.unique(np.concatenate([own, *(members[child] for child in hierarchy.children(id))]))
        sums = self.sums.clone()
        if changed and self.words:
            sums[[self.row[id] for id in changed]] = sums_of(vectors, [members[id] for id in changed])
        return replace(self, hierarchy=hierarchy, members=members, sums=sums)


@remembered
def branches_of(study: Study) -> Branches:
    hierarchy, merged = study.hierarchy, merged_words(study.words_of(study.hierarchy.roots))
    keys = [zlib.crc32(word.text.encode(), study.settings.seed) for word in merged.words]
    order = np.argsort(keys, kind="stable").tolist()
    words, rank = tuple(merged.words[place] for place in order), np.argsort(order).tolist()
    place = {text: rank[position] for text, position in merged.position.items()}
    vectors = study.space.word_vectors(words)
    row = {id: number for number, id in enumerate(hierarchy.order)}
    sums = vectors.new_zeros(len(row), vectors.shape[1])
    empty = Branches(hierarchy, words, place, {}, row, sums, any(word.group for word in words))
    return empty.under(hierarchy, hierarchy.order, vectors)


def sole_root(hierarchy: Hierarchy) -> str | None:
    """The concept that holds all the others, if there is one. To hang from it says nothing."""
    return hierarchy.roots[0] if len(hierarchy.roots) == 1 else None


def is_flat(hierarchy: Hierarchy) -> bool:
    """No parent has a sibling, so no branch could hang elsewhere."""
    families = map(hierarchy.children, (None, *hierarchy.order))
    return not any(len(family) > 1 and any(map(hierarchy.children, family)) for family in families)
