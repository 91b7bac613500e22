"""The map from a model's coordinates to the space in which angles mean something, and the two maps back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ..errors import InputError
from ..geometry.estimators import shrinkage
from ..geometry.linalg import gram, lower_strips, mirrored, precise, staggered
from ..task import Task

ReadRows = Callable[[int, int], Tensor]
CHUNK_ROWS = 2048
_NUISANCE_WEIGHT = 100
_LEAST_SHRINKAGE = 0.5
"""Ledoit and Wolf's weight, about 0.05, best estimates the covariance. Its inverse then magnifies noise."""


@dataclass(frozen=True)
class Whitening:
    """g = W (row − mean), with W the symmetric inverse root of the rows' covariance."""

    mean: Tensor
    matrix: Tensor | None = None
    """W, or None for the identity."""
    axes: Tensor | None = None
    variances: Tensor | None = None
    """The covariance's eigenvectors (as rows) and eigenvalues, without those at the noise floor."""
    of_states: bool = False
    """The rows are hidden states. Otherwise they are unembedding rows, which read states."""

    @property
    def rank(self) -> int:
        return len(self.mean if self.variances is None else self.variances)

    def centred_only(self) -> Self:
        return replace(self, matrix=None, axes=None, variances=None)

    def apply(self, rows: Tensor) -> Tensor:
        return self.for_rows(rows - self.mean)

    def for_rows(self, vectors: Tensor) -> Tensor:
        """W v: its product with a centred row equals g · v."""
        return vectors if self.matrix is None else vectors @ self.matrix

    def as_row(self, vectors: Tensor) -> Tensor:
        """W⁻¹ v: the difference of rows that whitens to v."""
        if self.axes is None or self.variances is None:
            return vectors
        return (vectors @ self.axes.T * self.variances.sqrt()) @ self.axes

    def reader(self, vectors: Tensor) -> Tensor:
        """The model-coordinate vector whose product with a hidden state scores that state along v."""
        return self.for_rows(vectors) if self.of_states else self.as_row(vectors)

    def addend(self, vectors: Tensor) -> Tensor:
        """The model-coordinate vector that, added to a hidden state, moves that state by v."""
        return self.as_row(vectors) if self.of_states else self.for_rows(vectors)

    def from_reader(self, vectors: Tensor) -> Tensor:
        return self.as_row(vectors) if self.of_states else self.for_rows(vectors)

    def from_addend(self, vectors: Tensor) -> Tensor:
        return self.for_rows(vectors) if self.of_states else self.as_row(vectors)

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: value.cpu().numpy() for name, value in vars(self).items() if isinstance(value, Tensor)}


def fit_whitening(read: ReadRows, count: int, device: torch.device, task: Task) -> Whitening:
    """Whiten a matrix in one pass over its chunks, without ever holding it.

    Chunks are multiplied in float32 and summed in float64. All-float32 is wrong by 7e-3 in GPT-2's cosines.
    """
    starts = range(0, count, max(32, count // 16))
    pilot = torch.cat([read(start, min(start + 32, count)) for start in starts])
    shift = pilot.to(device).float().nan_to_num(0, 0, 0).mean(0)
    width = len(shift)
    total = precise(torch.zeros_like(shift))
    strips = lower_strips(width, device)
    blocks = [total.new_zeros(width - strip.start, len(total[strip])) for strip in strips]
    buffer = staggered(CHUNK_ROWS, width, shift)
    for start in task.each("Whitening", range(0, count, CHUNK_ROWS)):
        stored = read(start, min(start + CHUNK_ROWS, count))
        chunk = buffer[: len(stored)].copy_(stored.to(device)).sub_(shift)
        total += precise(chunk.sum(0))
        for strip, block in zip(strips, blocks):
            block += precise(chunk[:, strip.start :].T @ chunk[:, strip])
    scatter = total.new_empty(width, width)
    for strip, block in zip(strips, blocks):
        scatter[strip.start :, strip] = block
    del blocks
    if not scatter.diagonal().isfinite().all():
        raise InputError("The matrix holds NaN or infinite values, so its weights are damaged. Get a fresh copy.")
    offset = total / count
    covariance = mirrored(scatter).div_(count).addr_(offset, offset, alpha=-1)
    mean = precise(shift) + offset
    # A row-centred matrix kept in 16 bits has a direction that holds nothing but rounding error.
    rounding = torch.finfo(pilot.dtype).eps ** 2 / 12 * float((covariance.diagonal() + mean.square()).mean())
    task.report("Whitening")
    return _from_covariance(mean, covariance, rounding, device)


def fit_shrunk_whitening(states: Tensor, kinds: np.ndarray) -> Whitening:
    """For a sample of hidden states, too small for its plain covariance, which is therefore shrunk.

    Each coordinate is standardised first. A few of them are hundreds of times larger than the rest, and
    would otherwise set the shrinkage target for all. The directions in which the `kinds` of state differ
    (by their number of tokens) are played down, so that length alone does not make a list coherent.
    """
    centred = precise(states) - precise(states).mean(0)
    scale = centred.std(0).clamp_min(1e-30)
    standard = centred / scale
    scatter = gram(standard.T)
    weight, variance = shrinkage(standard.square().sum(1), scatter.square().sum(), *standard.shape)
    weight = weight.clamp_min(_LEAST_SHRINKAGE)
    correlation = scatter * ((1 - weight) / len(states))
    correlation.diagonal().add_(weight * variance)
    covariance = correlation * scale * scale[:, None]
    offsets = torch.stack([centred[kinds == kind].mean(0) * np.mean(kinds == kind) ** 0.5 for kind in np.unique(kinds)])
    covariance.addmm_(offsets.T, offsets, alpha=_NUISANCE_WEIGHT)
    return replace(_from_covariance(precise(states).mean(0), covariance, 0, states.device, 1e-12), of_states=True)


def _from_covariance(
    mean: Tensor, covariance: Tensor, rounding: float, device: torch.device, resolution: float = 2e-7
) -> Whitening:
    """`resolution` is the smallest eigenvalue, relative to the largest, that the products could resolve."""
    variances, columns = torch.linalg.eigh(covariance)
    dropped = int((variances <= max(rounding, resolution * float(variances[-1]), 1e-30)).sum())
    if dropped == len(variances):
        raise InputError("All the rows of the matrix are the same, so it has no geometry. Choose another model.")
    variances = variances[dropped:].float().to(device)
    axes = columns.T[dropped:].float().contiguous().to(device)
    return Whitening(mean.float().to(device), gram((axes * variances[:, None] ** -0.25).T), axes, variances)
