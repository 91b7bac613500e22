"""Directions that are found by optimising."""

import torch
from torch import Tensor

from .linalg import conjugate_gradients, gram, precise, unit

_MOST_STEPS = 50
"""Newton's method needs about six."""


def top_component(rows: Tensor) -> Tensor:
    """The first principal axis of the centred rows, on the side of their mean."""
    centred = rows - rows.mean(0)
    if len(rows) < rows.shape[1]:
        axis = torch.linalg.eigh(precise(gram(centred)))[1][:, -1].to(rows) @ centred
    else:
        axis = torch.linalg.eigh(precise(gram(centred.T)))[1][:, -1].to(rows)
    return unit(axis) * (-1 if axis @ rows.mean(0) < 0 else 1)


def logistic_probe(positive: Tensor, negative: Tensor) -> Tensor:
    """The weights of a logistic regression with balanced classes and an L2 penalty of strength C = 1."""
    rows = torch.nn.functional.pad(torch.cat([positive, negative]), (0, 1), value=1)
    labels = (torch.arange(len(rows), device=rows.device) < len(positive)).to(rows)
    balance = len(rows) / 2 * (labels / len(positive) + (1 - labels) / len(negative))
    penalised = torch.nn.functional.pad(torch.ones_like(positive[0]), (0, 1))

    def loss(weights: Tensor) -> Tensor:
        errors = torch.nn.functional.binary_cross_entropy_with_logits(rows @ weights, labels, balance, reduction="sum")
        return errors + (weights * penalised).square().sum() / 2

    def newton_step(weights: Tensor) -> tuple[Tensor, Tensor]:
        """The step to subtract, and about twice what it will gain."""
        chance = (rows @ weights).sigmoid()
        slope = (balance * (chance - labels)) @ rows + weights * penalised
        curvature = balance * chance * (1 - chance)
        step = conjugate_gradients(lambda along: (curvature * (rows @ along)) @ rows + along * penalised, slope)
        return step, step @ slope

    # torch's own optimisers import its compiler, which takes longer than all of a bench's fits.
    weights = torch.zeros_like(penalised)
    for _ in range(_MOST_STEPS):
        current, (step, gain) = loss(weights), newton_step(weights)
        if gain <= 1e-4 * current:
            return (weights - step)[:-1]
        while loss(weights - step) > current:
            step /= 2
        weights = weights - step
    return weights[:-1]
