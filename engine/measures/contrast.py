"""Two sides of examples set against each other, with every score held out by group."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from ..base.memory import remembered
from ..base.seeds import generator
from ..concepts.words import Word, units_of
from .study import merged_words

MOST_EXAMPLES = 500
"""A side's share of a test. More would hardly narrow an interval, and the cost grows with their square."""
LEAST_GROUPS = 5


@dataclass(frozen=True, eq=False)
class Contrast:
    words: tuple[Word, ...]
    """A group's members stand together, and the groups in a random order."""
    first: np.ndarray
    """Which of them are on the first side."""
    groups: np.ndarray
    """The number of each one's group, counted from 0. An example without one is a group by itself."""

    @classmethod
    def between(cls, first: Sequence[Word], second: Sequence[Word], seed: int, most: int = MOST_EXAMPLES) -> "Contrast":
        """Of merged words that are on one side only. Large sides are sampled, by whole groups where those are small."""
        own = set(first)
        units = units_of([*first, *second])
        random = generator(seed, "contrast", (unit[0].text for unit in units))
        share, room = max(1, most // min(len(units) or 1, 2 * LEAST_GROUPS)), [most, most]
        taken = []
        for unit in (units[place] for place in random.permutation(len(units))):
            members = [unit[place] for place in random.permutation(len(unit))] if len(unit) > share else unit
            sides = [[word for word in members if (word in own) == side][:share] for side in (True, False)]
            if all(len(side) <= left for side, left in zip(sides, room)):
                room = [left - len(side) for side, left in zip(sides, room)]
                taken.append([*sides[0], *sides[1]])
        words = tuple(chain.from_iterable(taken))
        groups = np.repeat(np.arange(len(taken)), [len(members) for members in taken])
        return cls(words, np.array([word in own for word in words], bool), groups)

    @classmethod
    def against_siblings(
        cls, own: Sequence[Word], siblings: Sequence[Word], seed: int, most: int = MOST_EXAMPLES
    ) -> "Contrast":
        """Words that both sides have, in any form, are left out."""
        return _against(tuple(own), tuple(siblings), seed, most)

    @property
    def testable(self) -> bool:
        return min(len(set(self.groups[side])) for side in (self.first, ~self.first)) >= LEAST_GROUPS

    @property
    def apart(self) -> np.ndarray:
        """For every two examples, whether they are in different groups."""
        return self.groups[:, None] != self.groups

    def scores(self, products: Tensor) -> Tensor:
        """Each example along the difference of the two sides' means, both taken without its own group."""
        first = torch.as_tensor(self.first[None]).to(products)
        return self.scores_between(products, first, 1 - first)[0]

    def scores_between(self, products: Tensor, first: Tensor, second: Tensor) -> Tensor:
        """The same for each row of these masks of the two sides."""
        apart = torch.as_tensor(self.apart).to(products)
        across, groups = products * apart, torch.as_tensor(self.groups, device=products.device)

        def mean_products(side: Tensor) -> Tensor:
            alone = self.groups[-1] == len(self.groups) - 1
            in_group = side if alone else torch.zeros_like(side).index_add_(1, groups, side)[:, groups]
            return side @ across / (side.sum(1, keepdim=True) - in_group).clamp_min(1)

        return mean_products(first) - mean_products(second)

    def deals(self, draws: int, random: np.random.Generator) -> np.ndarray:
        """The first side as it is, and then under each draw.

        Labels are swapped within a group that is on both sides. The other groups are dealt whole.
        """
        sizes, in_first = np.bincount(self.groups), np.bincount(self.groups, self.first)
        whole = np.flatnonzero((in_first == 0) | (in_first == sizes))
        sides = np.zeros((draws, len(sizes)), bool)
        sides[:, whole] = random.permuted(np.tile(in_first[whole] > 0, (draws, 1)), axis=1)
        dealt = sides[:, self.groups]
        mixed = np.flatnonzero(~np.isin(self.groups, whole))
        within = np.argsort(self.groups[mixed] + random.random((draws, len(mixed))), axis=1)
        dealt[:, mixed] = self.first[mixed][within]
        return np.vstack([self.first, dealt])

    def distances(self, products: Tensor, deals: np.ndarray) -> np.ndarray:
        """For each deal, the squared distance between the sides' means, from the products across groups alone."""
        apart, masks = (torch.as_tensor(each, device=products.device).to(products) for each in (self.apart, deals))
        across = products * apart
        toward_first = masks @ across
        within_first, with_first = (toward_first * masks).sum(1), toward_first.sum(1)
        sums = torch.stack([within_first, with_first - within_first, across.sum() - 2 * with_first + within_first])
        in_first = np.add.reduceat(deals, np.flatnonzero(np.diff(self.groups, prepend=-1)), axis=1, dtype=int)
        in_second = np.bincount(self.groups) - in_first
        sides = [(in_first, in_first), (in_first, in_second), (in_second, in_second)]
        counts = np.stack([one.sum(1) * other.sum(1) - (one * other).sum(1) for one, other in sides])
        return np.array([1, -2, 1]) @ (sums.cpu().numpy() / counts.clip(1))


@remembered
def _against(own: tuple[Word, ...], siblings: tuple[Word, ...], seed: int, most: int) -> Contrast:
    merged = merged_words(tuple(sorted({*own, *siblings})))
    first, second = merged.places(own), merged.places(siblings)
    return Contrast.between(merged.at(first - second), merged.at(second - first), seed, most)
