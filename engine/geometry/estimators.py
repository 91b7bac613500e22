"""A concept's vector from its tokens. Each estimator takes many sets of rows at once.

`rows` is n × d, a set lists row numbers, and the result has one vector a set.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..base.registry import ESTIMATORS
from .batches import Sets, like_sized, padded, products_within, renumbered, sizes_of, sums_of
from .linalg import conjugate_gradients, gram, precise, scatter_of, unit

MIN_TOKENS = 3
_MOST_BATCHED_TOKENS = 500
_MOST_REFINEMENTS = 4
_HARDEST_ITERATED = 200
"""A bound on the condition number, past which iteration in float32 would keep fewer than five digits."""
MOST_POOLED_ROWS = 8000
"""The products between so many take 256 MB."""


class _Scatter(NamedTuple):
    """XᵀX for a set's centred rows."""

    members: np.ndarray
    mean: Tensor
    matrix: Tensor


def estimator_named(name: str) -> Callable[[Tensor, Sets], Tensor]:
    return ESTIMATORS[name].load(__package__)


def mean(rows: Tensor, sets: Sets) -> Tensor:
    return sums_of(rows, sets) / sizes_of(sets, rows)[:, None]


def lda(rows: Tensor, sets: Sets) -> Tensor:
    """ℓ = (u · m) u with u ∝ Σ⁻¹m, for the mean m and Ledoit-Wolf covariance Σ (Park et al., 2024).

    A large set costs less if the one before it is part of it.
    """
    means = mean(rows, sets)
    directions = torch.empty_like(means)
    most, scatter = min(rows.shape[1], _MOST_BATCHED_TOKENS), None
    if pooled := _draws_from_a_pool(sets, rows.shape[1]):
        directions[pooled] = _solve_in_pool(rows, [sets[index] for index in pooled])
    others = sorted(set(range(len(sets))).difference(pooled))
    if few := [index for index in others if len(sets[index]) <= most]:
        directions[few] = _solve_among_tokens(rows, [sets[index] for index in few])
    for index in others:
        if len(members := sets[index]) > most:
            if len(members) < rows.shape[1]:
                directions[index] = _solve_wide(torch.cat([*_centred(rows, members, means[index])]), means[index])
            else:
                scatter = _grown(scatter, rows, members, means[index])
                directions[index] = _solve_tall(rows, scatter)
    directions = unit(directions)
    return (directions * means).sum(1, keepdim=True) * directions


def shrinkage(norms: Tensor, frobenius: Tensor, count: Tensor | int, width: int) -> tuple[Tensor, Tensor]:
    """Ledoit and Wolf's weight s and target variance μ, in Σ = (1 − s) XᵀX / n + s μ I.

    `norms` holds the centred rows' squared lengths, and `frobenius` is ‖XᵀX‖² = ‖XXᵀ‖².
    """
    variance = norms.sum(-1) / (count * width)
    moment = frobenius / count**2
    distance = moment / width - variance**2
    noise = (norms.square().sum(-1) / count - moment) / (count * width)
    return (noise / distance.clamp_min(1e-300)).clamp(0, 1), variance


def _ridge(norms: Tensor, frobenius: Tensor, count: Tensor | int, width: int, scale: Tensor) -> Tensor:
    """The r with Σ ∝ XᵀX + r I, or infinity where ℓ is the mean: at s = 0, s = 1, and for identical rows."""
    weight, variance = shrinkage(norms, frobenius, count, width)
    usable = (weight > 1e-7) & (weight < 1) & (variance * width > 1e-6 * scale)
    return torch.where(usable, count * weight * variance / (1 - weight), torch.inf)


def _centred(rows: Tensor, members: np.ndarray, mean: Tensor) -> Iterator[Tensor]:
    """A set's centred rows, a chunk at a time. Fresh memory for all of them would cost more than gathering twice."""
    for chunk in torch.as_tensor(members, device=rows.device).split(1024 if rows.device.type == "cpu" else 65536):
        yield rows.index_select(0, chunk).sub_(mean)


def _grown(part: _Scatter | None, rows: Tensor, members: np.ndarray, mean: Tensor) -> _Scatter:
    """A set's scatter. If it holds all of `part`, as a parent does its child, only its other rows are multiplied."""
    if part is None or not np.isin(part.members, members).all():
        return _Scatter(members, mean, scatter_of(_centred(rows, members, mean), mean))
    others, shift = scatter_of(_centred(rows, members[~np.isin(members, part.members)], mean), mean), part.mean - mean
    return _Scatter(members, mean, others.add_(part.matrix).addr_(shift, shift, alpha=len(part.members)))


def _ridge_solver(lengths: Tensor, products: Tensor, mean: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
    """The ridge r, and what solves (products / r + I) x = target by iteration. `lengths` are the centred rows'."""
    frobenius = precise(torch.linalg.vector_norm(products, dim=1)).square().sum()
    ridge = _ridge(precise(lengths).square(), frobenius, len(lengths), len(mean), precise(mean @ mean)).to(mean)
    return ridge, partial(conjugate_gradients, lambda vector: vector @ products / ridge + vector)


def _solve_wide(centred: Tensor, mean: Tensor) -> Tensor:
    """A multiple of Σ⁻¹m for a large set with fewer rows than dimensions."""
    ridge, among_tokens = _ridge_solver(centred.norm(dim=1), gram(centred), mean)

    def solve(target: Tensor) -> Tensor:
        return target - among_tokens(centred @ target / ridge) @ centred

    return _refined(solve, lambda vector: centred @ vector / ridge @ centred, mean)


def _solve_tall(rows: Tensor, scatter: _Scatter) -> Tensor:
    """As `_solve_wide`, for a set with more rows than dimensions."""
    chunks = partial(_centred, rows, scatter.members, scatter.mean)
    ridge, solve = _ridge_solver(torch.cat([chunk.norm(dim=1) for chunk in chunks()]), scatter.matrix, scatter.mean)
    return _refined(solve, lambda vector: sum(chunk @ vector / ridge @ chunk for chunk in chunks()), scatter.mean)


def _refined(solve: Callable[[Tensor], Tensor], scattered: Callable[[Tensor], Any], mean: Tensor) -> Tensor:
    """The x with x + scattered(x) = mean. Solving for what is left over wins back the digits that float32 loses."""
    solution = solve(mean)
    for _ in range(_MOST_REFINEMENTS):
        left_over = mean - solution - scattered(solution)
        solution = solution + solve(left_over)
        if left_over.norm() < 0.01 * solution.norm():  # a solve errs by up to a thousandth of what it is given
            break
    return solution


def _solve_among_tokens(rows: Tensor, sets: Sets) -> Tensor:
    """Σ⁻¹m ∝ m − Xᵀ (XXᵀ + r I)⁻¹ X m, which never forms a d × d matrix."""
    used, local = renumbered(sets)
    ids = torch.as_tensor(used, device=rows.device)
    # A control's draws reuse the same few rows, so one product serves them all.
    shared = gram(rows[ids]) if len(used) ** 2 < min(sum(len(s) ** 2 for s in sets), MOST_POOLED_ROWS**2) else None
    width = rows.shape[1] if shared is None else len(used)
    directions = rows.new_empty(len(sets), rows.shape[1])
    for batch in like_sized(sets, lambda size: size * width, rows.device):
        places, present = padded([local[index] for index in batch], rows.device)
        members = ids[places]
        if shared is not None:
            products = products_within(shared, places)
        elif len(batch) == 1:
            products = gram(rows[members[0]])[None]
        else:
            tokens = torch.nn.functional.embedding(members, rows)
            products = tokens @ tokens.mT
        weights = _token_weights(precise(products), precise(present), rows.shape[1]).to(rows)
        directions[batch] = torch.nn.functional.embedding_bag(members, rows, per_sample_weights=weights, mode="sum")
    return directions


def _draws_from_a_pool(sets: Sets, width: int) -> list[int]:
    """The sets that are too large to factorise quickly, if they are many and use the same rows again and again."""
    large = [index for index, members in enumerate(sets) if 100 < len(members) < width]
    if len(large) <= 50:
        return []
    pool = len(np.unique(np.concatenate([sets[index] for index in large])))
    return large if pool <= MOST_POOLED_ROWS and 2 * pool**2 < sum(len(sets[index]) ** 2 for index in large) else []


def _solve_in_pool(rows: Tensor, sets: Sets) -> Tensor:
    """As `_solve_among_tokens`, but by iteration, on blocks of the pool's products that are never centred or copied."""
    used, local = renumbered(sets)
    pool = torch.nn.functional.pad(rows[torch.as_tensor(used, device=rows.device)], (0, 0, 0, 1))  # padding is zero
    shared, weights = gram(pool), rows.new_zeros(len(sets), len(pool))
    batches, widest = list(like_sized(local, lambda size: size**2, rows.device)), max(map(len, sets))
    # Fresh memory for each block would cost as much as filling it.
    strips, blocks = rows.new_empty(widest, len(pool)), rows.new_empty(max(map(len, batches)) * widest**2)
    for batch in batches:
        places, present = padded([local[index] for index in batch], rows.device)
        places, size = places.masked_fill(~present, len(used)), places.shape[1]
        products = blocks[: len(batch) * size**2].view(-1, size, size)
        for block, own in zip(products, places):
            torch.gather(torch.index_select(shared, 0, own, out=strips[:size]), 1, own.expand_as(block), out=block)
        own_weights = _iterated_weights(products, present.to(rows), rows.shape[1])
        weights[batch] = weights[batch].scatter_add(1, places, own_weights)
    return weights @ pool


def _iterated_weights(products: Tensor, present: Tensor, width: int) -> Tensor:
    """What `_token_weights` gives, for products that are zero at the padding."""
    count = present.sum(1, keepdim=True)
    share = present / count

    def centred(values: Tensor) -> Tensor:
        return (values - (values * share).sum(1, keepdim=True)) * present

    with_mean = (share[:, None] @ products)[:, 0]
    sizes, means, mask = precise(count[:, 0]), precise(with_mean), precise(present)
    mean_square = means.sum(1) / sizes
    norms = (precise(products.diagonal(dim1=1, dim2=2)) - 2 * means + mean_square[:, None]) * mask
    squares = precise(torch.linalg.vector_norm(products, dim=2)).square().sum(1)
    frobenius = squares - 2 * sizes * means.square().sum(1) + (sizes * mean_square).square()
    ridge = _ridge(norms, frobenius, sizes, width, mean_square).to(products)[:, None]
    if (squares.sqrt().to(ridge) > _HARDEST_ITERATED * ridge[:, 0]).any():
        return _token_weights(precise(products), mask, width).to(products)
    scale, averaging = (present / ridge)[:, None], share[:, :, None]

    def system(vectors: Tensor) -> Tensor:
        image = torch.bmm(vectors, products)
        return torch.addcmul(vectors, image.sub_(torch.bmm(image, averaging)), scale)

    return share - centred(conjugate_gradients(system, (centred(with_mean) / ridge)[:, None], 1e-6)[:, 0])


def _token_weights(products: Tensor, present: Tensor, width: int) -> Tensor:
    """Σ⁻¹m as a weighted sum of each set's tokens, from the products between them. Overwrites `products`."""
    count = present.sum(1)
    share = present / count[:, None]
    with_mean = (products @ share[:, :, None])[:, :, 0]
    mean_square = (with_mean * share).sum(1)
    offsets = with_mean - mean_square[:, None]
    kernel = products.sub_(with_mean[:, :, None]).sub_(offsets[:, None, :])
    kernel.mul_(present[:, :, None]).mul_(present[:, None, :])
    frobenius = torch.linalg.matrix_norm(kernel).square()
    ridge = _ridge(kernel.diagonal(dim1=1, dim2=2), frobenius, count, width, mean_square)
    system = kernel.div_(ridge[:, None, None])
    system.diagonal(dim1=1, dim2=2).add_(1)
    target = (offsets * present / ridge[:, None])[:, :, None]
    factor, failed = torch.linalg.cholesky_ex(system)
    solved = torch.cholesky_solve(target, factor)[:, :, 0]
    # The factorisation fails only where s is zero to within rounding, and there ℓ is the mean.
    solved = torch.where(failed[:, None] > 0, 0, solved)
    return share - solved + share * solved.sum(1, keepdim=True)
