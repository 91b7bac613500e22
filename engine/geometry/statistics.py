"""Permutation tests and effect sizes on unit vectors."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from .batches import Sets, flattened, renumbered, sizes_of, sums_of
from .linalg import precise, row_products

SCORED_MEMBERS = 100
_TIE = 1e-6


def auc(positive: Tensor, negative: Tensor) -> float:
    """The chance that a positive outranks a negative. Ties count half."""
    ordered, positive = negative.sort().values, positive.contiguous()
    below = torch.searchsorted(ordered, positive) + torch.searchsorted(ordered, positive, right=True)
    return int(below.sum()) / (2 * len(positive) * len(negative))


def mid_ranks(scores: ArrayLike) -> np.ndarray:
    """How many of all the scores lie below each one, with half of those that equal it, itself included.

    Importing scipy.stats for its ranks would take most of a second.
    """
    _, places, counts = np.unique(scores, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[places].reshape(np.shape(scores))


def welch_freedom(variances: np.ndarray, counts: np.ndarray) -> float:
    """The degrees of freedom of a sum of independent means, from each one's variance and its sample's size."""
    return float(variances.sum() ** 2 / (variances**2 / (counts - 1)).sum())


def p_value(observed: float, null: np.ndarray) -> float:
    """(k + 1) / (B + 1). A draw that equals the observed value but for rounding counts against it."""
    return (int((null >= observed - _TIE).sum()) + 1) / (len(null) + 1)


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's adjustment."""
    order = np.argsort(p_values)
    scaled = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return adjusted.clip(max=1)


def mean_cosine(sums: Tensor, counts: Tensor | int) -> Tensor:
    """The mean cosine between different unit vectors, from their sum."""
    return (sums.square().sum(-1) - counts) / (counts * (counts - 1))


def left_out_cosines(along: Tensor, square: Tensor, inside: Tensor | int = 1) -> Tensor:
    """A unit vector's cosine with a sum of them, without itself if it is `inside`.

    `along` is its product with the whole sum, and `square` is that sum's with itself.
    """
    return (along - inside) / (square - inside * (2 * along - 1)).clamp_min(1e-12).sqrt()


def coherence_effects(rows: Tensor, sets: Sets, background: Tensor, wanted: Tensor) -> Tensor:
    """For each set, the AUC with which a left-out member outranks the background along the others' direction.

    `wanted` has a mask of the background for each set. All the members set the direction, and the first 100
    are scored.
    """
    totals = sums_of(rows, sets)
    used, local = renumbered([members[:SCORED_MEMBERS] for members in sets])
    places, owners = flattened(local, rows.device)
    scored = rows.index_select(0, torch.as_tensor(used, device=rows.device))
    cosines = row_products(scored, background).index_select(0, places)
    margins = row_products(totals, background).index_select(0, owners).neg_().add_(cosines)
    margins += (scored @ totals.T)[places, owners][:, None] - 1
    signs = torch.nn.functional.hardshrink(margins, _TIE).sign_()
    leads = (signs.new_zeros(wanted.shape).index_add_(0, owners, signs) * wanted).sum(1)
    return 0.5 + precise(leads) / precise(2 * sizes_of(local, rows) * wanted.sum(1))


def running_mean_cosines(rows: Tensor, draws: Tensor) -> Tensor:
    """Column n is the mean cosine of the first n rows of each draw: one pass gives the null of every size."""
    lengths = torch.zeros(draws.shape[1] + 1, len(draws), device=rows.device)
    sums = lengths.new_zeros(len(draws), rows.shape[1])
    stored, wide = rows.new_empty(sums.shape), torch.empty_like(sums)
    for column, row in zip(draws.T.contiguous(), lengths[1:]):
        sums += wide.copy_(torch.index_select(rows, 0, column, out=stored))
        torch.linalg.vector_norm(sums, dim=1, out=row)
    sizes = torch.arange(len(lengths), device=rows.device)
    return (lengths.T.square() - sizes) / (sizes * (sizes - 1)).clamp_min(1)


class Deals(NamedTuple):
    """Random orders of the same places, from which a deal of any fewer can be read. The first is not shuffled."""

    orders: Tensor
    ranks: Tensor

    @classmethod
    def draw(cls, places: int, draws: int, generator: np.random.Generator, device: torch.device) -> "Deals":
        orders = np.tile(np.arange(places, dtype=np.int16), (draws + 1, 1))
        ranks = orders.copy()
        generator.permuted(orders[1:], axis=1, out=orders[1:])
        np.put_along_axis(ranks, orders, orders[:1], axis=1)
        return cls(torch.as_tensor(orders, device=device), torch.as_tensor(ranks, device=device))

    def masks(self, present: Tensor, chosen: Tensor) -> Tensor:
        """For each set and each draw, a mask of `chosen` of the places that are `present`, which come first."""
        counts, wanted = (each.short()[:, None, None] for each in (present.sum(1), chosen))
        met = (self.orders < counts).cumsum(2, dtype=torch.int16)
        last = torch.searchsorted(met, wanted.expand(-1, len(self.orders), 1).contiguous())
        return (self.ranks[:, : present.shape[1]] <= last.short()).logical_and_(present[:, None])


def mean_distances(cosines: Tensor, present: Tensor, masks: Tensor) -> Tensor:
    """The mean cosine within A, plus that within B, less twice that between: their means' squared distance.

    Each set has its `cosines`, which are zero where it is not `present`, and a mask of A for each draw.
    """
    pairs = cosines - torch.diag_embed(cosines.diagonal(dim1=1, dim2=2))
    in_a = masks[:, :1].sum(2)
    in_b = present.sum(1, keepdim=True) - in_a
    toward_a = row_products(masks, pairs)
    with_a = toward_a.sum(2)
    within_a = toward_a.mul_(masks).sum(2)
    between = with_a - within_a
    within_b = pairs.sum((1, 2))[:, None] - within_a - 2 * between
    return within_a / (in_a * (in_a - 1)) + within_b / (in_b * (in_b - 1)) - 2 * between / (in_a * in_b)


def separation_effects(cosines: Tensor, sides: Tensor) -> Tensor:
    """The AUC of each word's cosine with A's direction minus that with B's, the word itself left out.

    Each set has its `cosines`, and in `sides` a mask of A and one of B.
    """
    along = sides @ cosines
    with_a, with_b = left_out_cosines(along, (along * sides).sum(2, keepdim=True), sides).unbind(1)
    scores = with_a - with_b
    leads = sides[:, :1] @ (scores[:, :, None] - scores[:, None]).sign_() @ sides[:, 1:].mT
    return 0.5 + precise(leads.flatten()) / precise(2 * sides.sum(2).prod(1))


def class_separation(scores: np.ndarray, labels: np.ndarray, generator: np.random.Generator) -> tuple[float, float]:
    """The mean AUC of each class against the rest, on its own column of `scores`, and its permutation p-value."""
    dealt = np.vstack([labels, generator.permuted(np.tile(labels, (199, 1)), axis=1)])
    aucs = []
    for label, count in zip(*np.unique(labels, return_counts=True)):
        ranks = mid_ranks(scores[:, label])
        aucs.append(((dealt == label) @ ranks - count**2 / 2) / (count * (len(labels) - count)))
    means = np.mean(aucs, axis=0)
    return float(means[0]), p_value(means[0], means[1:])


def auc_interval(value: float, positives: int, negatives: int) -> tuple[float, float]:
    """Newcombe's 95% score interval. Unlike a bootstrap, it does not collapse at an AUC of 1."""
    theta = np.append(np.linspace(0, 1, 2001), value)
    pairs = ((positives + negatives) / 2 - 1) * ((1 - theta) / (2 - theta) + theta / (1 + theta))
    inside = theta[(theta - value) ** 2 <= 1.96**2 * theta * (1 - theta) * (1 + pairs) / (positives * negatives)]
    return float(inside.min()), float(inside.max())
