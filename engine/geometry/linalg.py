"""Small pieces of linear algebra that the rest shares."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor

_STRIP = 128
_LEAST_FOR_ONEDNN = 50_000_000
"""Multiplications. Fewer would not repay the millisecond that each new shape costs."""


def precise(tensor: Tensor) -> Tensor:
    """In float64, which on Apple's GPUs means on the CPU."""
    return (tensor.cpu() if tensor.device.type == "mps" else tensor).double()


def unit(vectors: Tensor, out: Tensor | None = None) -> Tensor:
    """Scaled to length 1. A zero vector stays zero."""
    return torch.nn.functional.normalize(vectors, dim=-1, eps=1e-20, out=out)


def lower_strips(width: int, device: torch.device) -> list[slice]:
    """Strips of columns that cover the lower half of a symmetric product. A GPU does better with fewer."""
    step = _STRIP if device.type == "cpu" else 16 * _STRIP
    return [slice(start, start + step) for start in range(0, width, step)]


def mirrored(lower: Tensor) -> Tensor:
    """The symmetric matrix with this lower triangle, made in place."""
    for strip in lower_strips(len(lower), lower.device):
        corner = lower[strip, strip]
        corner.copy_(corner.tril() + corner.tril(-1).T)
        lower[strip, strip.stop :] = lower[strip.stop :, strip].T
    return lower


def staggered(count: int, width: int, like: Tensor) -> Tensor:
    """An empty matrix whose rows are not a power of two apart, which would crowd its columns out of the cache."""
    return like.new_empty(count, width + 16)[:, :width]


def suits_onednn(tensor: Tensor) -> bool:
    return tensor.device.type == "cpu" and tensor.dtype == torch.float32 and torch.backends.mkldnn.is_available()


def onednn_linear(rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """rows @ weight.T + bias, on AMD's processors in half the time of torch's default BLAS.

    This is the operator that torch.compile uses. It has no gradient, and on a strided matrix it would crawl.
    """
    return torch.ops.mkldnn._linear_pointwise(rows.contiguous(), weight.contiguous(), bias, "none", [], "")


def row_products(rows: Tensor, others: Tensor) -> Tensor:
    """rows @ others.mT, for two matrices or two batches of them, by whichever library is quicker at this size."""
    if rows.shape[-2:].numel() * others.shape[-2] < _LEAST_FOR_ONEDNN or rows.requires_grad or not suits_onednn(rows):
        return rows @ others.mT
    return onednn_linear(rows, others) if rows.ndim == 2 else torch.stack(list(map(onednn_linear, rows, others)))


def gram(rows: Tensor) -> Tensor:
    """rows @ rows.T, in about half the time: only the lower part is multiplied."""
    if len(rows) <= 2 * _STRIP:
        return rows @ rows.T
    lower = rows.new_empty(len(rows), len(rows))
    for strip in lower_strips(len(rows), rows.device):
        lower[strip.start :, strip] = row_products(rows[strip.start :], rows[strip])
    return mirrored(lower)


def scatter_of(chunks: Iterable[Tensor], like: Tensor) -> Tensor:
    """XᵀX, for the X whose rows come in these chunks and are as wide as `like`."""
    lower = like.new_zeros(len(like), len(like))
    for chunk in chunks:
        columns = chunk.T.contiguous()
        for strip in lower_strips(len(lower), like.device):
            lower[strip.start :, strip] += row_products(columns[strip.start :], columns[strip])
    return mirrored(lower)


def symmetric_power(values: Tensor, axes: Tensor, power: float) -> Tensor:
    """A power of the symmetric matrix with these eigenvalues and eigenvectors (as columns), in float32."""
    return gram(axes.float() * (values ** (power / 2)).float())


def conjugate_gradients(system: Callable[[Tensor], Tensor], target: Tensor, tolerance: float = 3e-5) -> Tensor:
    """The x with system(x) = target, for a positive definite system, or for each of a batch of them."""

    def dot(one: Tensor, other: Tensor) -> Tensor:
        return one @ other if one.ndim == 1 else (one * other).sum(-1, keepdim=True)

    solution, residual, direction = torch.zeros_like(target), target.clone(), target.clone()
    size = first = dot(residual, residual)
    for step in range(10 * target.shape[-1]):
        if step % 4 == 0 and (size <= tolerance**2 * first).all():  # looking makes a GPU wait
            break
        image = system(direction)
        length = size / dot(direction, image).clamp_min(1e-37)
        solution.addcmul_(length, direction)
        residual.addcmul_(length, image, value=-1)
        size, previous = dot(residual, residual), size
        direction = torch.addcmul(residual, size / previous.clamp_min(1e-37), direction)
    return solution


def orthonormal(vectors: Tensor) -> Tensor:
    """Gram-Schmidt: axis i is the part of vector i that the earlier ones lack, or zero if there is none."""
    axes = torch.zeros_like(vectors)
    for index, vector in enumerate(vectors):
        rest = vector - axes.T @ (axes @ vector)
        if rest.norm() > 1e-4 * vector.norm():
            axes[index] = unit(rest)
    return axes


def principal_axes(rows: Tensor, count: int) -> tuple[Tensor, float]:
    """The top axes of the centred rows, each signed by its furthest row, and their share of the variance."""
    centred = precise(rows - rows.mean(0))
    left, spread, right = torch.linalg.svd(centred, full_matrices=False)
    signs = left.gather(0, left.abs().argmax(0, keepdim=True)).sign().T
    axes = (right * signs * (spread > 1e-6 * spread[0])[:, None])[:count]
    share = spread[:count].square().sum() / spread.square().sum().clamp_min(1e-30)
    return torch.nn.functional.pad(axes, (0, 0, 0, count - len(axes))).to(rows), float(share)
