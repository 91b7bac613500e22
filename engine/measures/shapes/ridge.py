"""Ridge regression for many targets at once, each with the penalty that leave-one-out error prefers.

It gives what scikit-learn's `RidgeCV(alphas, alpha_per_target=True)` does. The rows are factored once, so that a
thousand shuffles of the values cost only matrix products.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from ...geometry.linalg import gram, precise

PENALTIES = (0.01, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 1000.0)
"""For rows of length 1, the best is about the ratio of the variance that is unexplained to that which is explained."""


class Factored(NamedTuple):
    """Training rows, centred, as U S Vᵀ."""

    left: Tensor
    """U"""
    variances: Tensor
    """S²"""
    held_out: Tensor
    """The rows to predict, centred alike, times V S."""


def factor(rows: Tensor, held_out: Tensor) -> Factored:
    mean = rows.mean(0)
    rows, held_out = rows - mean, held_out - mean
    few = len(rows) <= rows.shape[1]
    variances, axes = torch.linalg.eigh(precise(gram(rows if few else rows.T.contiguous())))
    kept = variances > max(1e-7 * float(variances[-1]), 1e-10)
    variances, axes = variances[kept].to(rows), axes[:, kept].to(rows)
    if few:
        return Factored(axes, variances, held_out @ rows.T @ axes)
    return Factored(rows @ axes / variances.sqrt(), variances, held_out @ axes * variances.sqrt())


def _solved(factored: Factored, targets: Tensor) -> Tensor:
    """(S² + penalty)⁻¹ Uᵀ y for each centred column y, under its best penalty."""
    left, variances, _ = factored
    along = left.T @ targets
    penalties = targets.new_tensor(PENALTIES)
    kept = variances / (variances + penalties[:, None])
    leverages = kept @ left.square().T + 1 / len(left)
    errors = [
        torch.addmm(targets, left, along * share[:, None], alpha=-1).div_(1 - leverage[:, None]).square_().sum(0)
        for share, leverage in zip(kept, leverages)
    ]
    return along / (variances[:, None] + penalties[torch.stack(errors).argmin(0)])


def predict(factored: Factored, targets: Tensor) -> Tensor:
    """The held-out rows' values, for each column of the training rows' `targets`."""
    mean = targets.mean(0)
    return factored.held_out @ _solved(factored, targets - mean) + mean


def weights(rows: Tensor, values: Tensor) -> Tensor:
    """The coefficients of the fit to all the rows."""
    factored = factor(rows, rows[:0])
    return (rows - rows.mean(0)).T @ (factored.left @ _solved(factored, (values - values.mean())[:, None]))[:, 0]
