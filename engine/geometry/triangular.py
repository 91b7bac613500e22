"""Cholesky factors, and other upper triangular matrices."""

import torch
from torch import Tensor

from .linalg import lower_strips


def times_triangular(rows: Tensor, upper: Tensor) -> Tensor:
    """rows @ upper, in about half the time: each strip of columns stops where its zeros start."""
    strips = lower_strips(len(upper), upper.device)
    return torch.cat([rows[..., : strip.stop] @ upper[: strip.stop, strip] for strip in strips], -1)


def triangular_inverse(upper: Tensor) -> Tensor:
    identity = torch.eye(len(upper), dtype=upper.dtype, device=upper.device)
    return torch.linalg.solve_triangular(upper, identity, upper=True)


def eigenvalues_exceed(symmetric: Tensor, floor: float) -> bool:
    """Whether all the eigenvalues are above the floor: just then the matrix, lowered by it, has a Cholesky factor."""
    lowered = symmetric.clone()
    lowered.diagonal().sub_(floor)
    return not torch.linalg.cholesky_ex(lowered, upper=True).info
