"""Statistics of whole sets of unit vectors: which set lies with which."""

from itertools import combinations
from math import comb

import numpy as np
import torch
from torch import Tensor

_NOISE_KEPT = 0.25
"""Without any, the direction of a set that has little in common would be mostly noise, and very long."""


def true_lengths(squares: Tensor, sizes: Tensor) -> Tensor:
    """The length that a set's mean would have with very many members, from the squared length of its sum.

    The mean of a few vectors is long with noise, so its unit direction is further from everything than a large set's.
    """
    within = ((squares - sizes) / (sizes * (sizes - 1)).clamp_min(1)).clamp(0, 1)
    return (within + _NOISE_KEPT * (1 - within) / sizes.clamp_min(1)).sqrt()


def set_cosines(sums: Tensor, sizes: Tensor, shared: Tensor) -> Tensor:
    """The cosines between the sets' directions. `shared` counts the members of both, which say nothing."""
    scale = sizes * true_lengths(sums.square().sum(1), sizes)
    return (sums @ sums.T - shared) / (scale * scale[:, None])


def fits_without(products: Tensor, shared: Tensor, own: tuple[Tensor, Tensor], other: tuple[Tensor, Tensor]) -> Tensor:
    """For each row's set, its members' mean product with the direction of each column's set, less those it shares.

    `products` are between the sums, and `own` and `other` hold the sums' squared lengths and the sizes. It is exact
    where the row's set is inside or outside the column's, and otherwise takes the shared members to be typical.
    """
    (square, size), (other_square, other_size) = (part[:, None] for part in own), other
    share, left = shared / size, other_size - shared
    rest_square = other_square - 2 * share * products + share.square() * (square - size) + shared
    return (products - share * square) / (size * left.clamp_min(1) * true_lengths(rest_square, left))


def placements(sums: Tensor, sizes: Tensor, samples: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
    """For triples of sets x, A and B: the mean of x · (Â − B̂), and the variance that one member of each adds to it.

    `samples` holds some members of each set, padded where not `present`. The variances are by the delta method.
    """
    means = sums / sizes[..., None]
    lengths = true_lengths(sums[:, 1:].square().sum(2), sizes[:, 1:])[..., None]
    own, directions = means[:, :1], means[:, 1:] / lengths
    fits = (own * directions).sum(2, keepdim=True)
    gradients = torch.cat([directions[:, :1] - directions[:, 1:], (own - fits * directions) / lengths], 1)
    influences, counts = (samples @ gradients[..., None])[..., 0], present.sum(2, keepdim=True)
    centred = (influences - (influences * present).sum(2, keepdim=True) / counts) * present
    return (fits[:, 0] - fits[:, 1]).flatten(), centred.square().sum(2) / (counts[..., 0] - 1)


def group_deals(own: int, total: int, draws: int, generator: np.random.Generator) -> np.ndarray:
    """Masks of `own` of `total` places: the first ones, and then every other choice, or `draws` random ones."""
    masks = np.tile(np.arange(total) < own, (min(comb(total, own), draws + 1), 1))
    if comb(total, own) > draws + 1:
        generator.permuted(masks[1:], axis=1, out=masks[1:])
    else:
        masks[:] = False
        np.put_along_axis(masks, np.array(list(combinations(range(total), own))), True, axis=1)
    return masks


def groupings(cosines: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
    """For each mask: the chance that one of the chosen is nearer another than an outsider, and their mean cosine.

    With cosines in place of ranks, three of a tight family and a stranger would beat a true but loose family. Nearness
    is the cosine less half of the other's mean cosine (as in Conneau et al., 2018), since some sets are near all.
    """
    count, own = len(cosines), masks[0].sum()
    typical = (cosines.sum(0) - cosines.diagonal()) / (count - 1)
    others = (cosines - typical / 2).fill_diagonal_(-torch.inf)
    ordered = others.sort().values
    ranks = (torch.searchsorted(ordered, others) + torch.searchsorted(ordered, others, right=True) - 3) / 2
    pairs = torch.stack([ranks, cosines]).to(masks) * (1 - torch.eye(count, device=masks.device))
    mean_rank, mean_cosine = ((masks @ pairs) * masks).sum(2) / (own * (own - 1))
    return (mean_rank - (own - 2) / 2) / (count - own), mean_cosine


def pair_deals(pairs: np.ndarray, count: int, draws: int, generator: np.random.Generator) -> np.ndarray:
    """Orders of `count` places that each bring other `pairs` together. The first is the order as it is.

    Where there are few, these are all of them, since each is as likely as any other.
    """
    orders = np.tile(np.arange(count), (draws + 1, 1))
    generator.permuted(orders[1:], axis=1, out=orders[1:])
    marks = generator.integers(0, 2**63, count, np.uint64)
    prints = [(marks[order[pairs[0]]] * marks[order[pairs[1]]]).sum() for order in orders]
    return orders[np.sort(np.unique(prints, return_index=True)[1])]
