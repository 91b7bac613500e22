"""The paper's angles and simplices. A zero vector stands for a concept that has none."""

import torch
from torch import Tensor

from .linalg import gram, orthonormal, precise, principal_axes, unit


def cosines(first: Tensor, second: Tensor) -> Tensor:
    """Their cosines, with NaN where either is zero, so that an undefined angle never reads as a right one."""
    defined = first.any(-1) & second.any(-1)
    return torch.where(defined, (unit(first) * unit(second)).sum(-1).clamp(-1, 1), torch.nan)


def pair_cosines(vectors: Tensor) -> Tensor:
    """The cosines between all the vectors, with NaN for one that is zero."""
    defined = vectors.any(1)
    return torch.where(defined & defined[:, None], gram(unit(vectors)).clamp(-1, 1), torch.nan)


def difference(head: Tensor, tail: Tensor) -> Tensor:
    """head − tail, or zero where either is missing or they are equal to within rounding."""
    offset = head - tail
    apart = offset.norm(dim=-1) > 1e-5 * head.norm(dim=-1)
    return offset * (head.any(-1) & tail.any(-1) & apart)[..., None]


def without(vectors: Tensor, direction: Tensor) -> Tensor:
    axis = unit(direction)
    return difference(vectors, (vectors @ axis)[..., None] * axis + 1e-30)


def edge_lengths(vertices: Tensor) -> Tensor:
    """The length of every edge of a simplex, or of each in a batch."""
    first, second = torch.triu_indices(vertices.shape[-2], vertices.shape[-2], 1, device=vertices.device)
    centred = vertices - vertices.mean(-2, keepdim=True)
    return torch.cdist(centred, centred)[..., first, second]


def edge_spread(vertices: Tensor) -> Tensor:
    """The edge lengths' standard deviation over their mean: 0 for a regular simplex."""
    lengths = edge_lengths(vertices)
    return torch.where(vertices.any(-1).all(-1), lengths.std(-1, correction=0) / lengths.mean(-1), torch.nan)


def _within_simplex(vertices: Tensor, vector: Tensor) -> Tensor:
    """The part of a vector that lies along the simplex."""
    sides = precise(vertices[1:] - vertices[0])
    weights = torch.linalg.pinv(sides @ sides.T, rtol=1e-9, hermitian=True) @ (sides @ precise(vector))
    return (weights @ sides).to(vector)


def normal_foot(vertices: Tensor) -> Tensor:
    """The point of the simplex's plane that is nearest the origin."""
    return vertices[0] - _within_simplex(vertices, vertices[0])


def angle_to_simplex(vertices: Tensor, vector: Tensor) -> float:
    """In degrees. The paper expects 90 for the parent."""
    return float(torch.rad2deg(torch.acos(_within_simplex(vertices, unit(vector)).norm().clamp(max=1))))


def simplex_axes(vertices: Tensor) -> tuple[Tensor, float]:
    """Three axes on which to draw the vertices, and the share of their variance that these show.

    The first vertex sets the orientation, so that a control is drawn the same way up.
    """
    centred = vertices - vertices.mean(0)
    if len(vertices) == 3:
        return orthonormal(torch.stack([centred[0], centred[1], vertices[0]])), 1.0
    if len(vertices) == 4:
        return orthonormal(centred[:3])[[1, 2, 0]], 1.0
    return principal_axes(vertices, 3)
