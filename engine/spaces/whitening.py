"""The map from a model's coordinates to the space in which angles mean something, and the two maps back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from ..base.errors import InputError
from ..base.task import Task
from ..geometry.estimators import shrinkage
from ..geometry.linalg import gram, lower_strips, mirrored, precise, staggered, symmetric_power
from ..geometry.triangular import eigenvalues_exceed, times_triangular, triangular_inverse

ReadRows = Callable[[int, int], Tensor]
CHUNK_ROWS = 2048
_TENSORS = ("mean", "matrix", "inverse")
_NUISANCE_WEIGHT = 100
_LEAST_SHRINKAGE = 0.5
"""Ledoit and Wolf's weight, about 0.05, best estimates the covariance. Its inverse then magnifies noise."""


@dataclass(frozen=True)
class Whitening:
    """g = (row − mean) F, which has the identity for its covariance.

    Any rotation of F would do as well. `basis.py` turns results to the axes of the symmetric one.
    """

    mean: Tensor
    rank: int
    matrix: Tensor | None = None
    """F, or None for the identity."""
    inverse: Tensor | None = None
    """Below full rank, the pseudo-inverse."""
    triangular: bool = False
    """F is upper triangular. Otherwise it is symmetric."""
    of_states: bool = False
    """The rows are hidden states. Otherwise they are unembedding rows, which read states."""

    @classmethod
    def centring(cls, mean: Tensor) -> "Whitening":
        return cls(mean, len(mean))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], device: torch.device) -> "Whitening":
        mean, matrix, inverse = (torch.from_numpy(arrays[name]).to(device) for name in _TENSORS)
        rank, triangular = arrays["form"].tolist()
        return cls(mean, rank, matrix, inverse, bool(triangular))

    def arrays(self) -> dict[str, np.ndarray]:
        tensors = {name: getattr(self, name).cpu().numpy() for name in _TENSORS}
        return {**tensors, "form": np.array([self.rank, self.triangular])}

    def centred_only(self) -> "Whitening":
        return replace(Whitening.centring(self.mean), of_states=self.of_states)

    def apply(self, rows: Tensor) -> Tensor:
        return self.from_row(rows - self.mean)

    def from_row(self, offsets: Tensor) -> Tensor:
        """A difference of rows, whitened."""
        if self.matrix is None:
            return offsets
        return times_triangular(offsets, self.matrix) if self.triangular else offsets @ self.matrix

    def as_row(self, vectors: Tensor) -> Tensor:
        """The difference of rows that whitens to v."""
        return vectors if self.inverse is None else vectors @ self.inverse

    def as_weights(self, vectors: Tensor) -> Tensor:
        """The weights whose product with a centred row equals g · v."""
        return vectors if self.matrix is None else vectors @ self.matrix.T

    def from_weights(self, weights: Tensor) -> Tensor:
        return weights if self.inverse is None else weights @ self.inverse.T

    def reader(self, vectors: Tensor) -> Tensor:
        """The model-coordinate vector whose product with a hidden state scores that state along v."""
        return self.as_weights(vectors) if self.of_states else self.as_row(vectors)

    def addend(self, vectors: Tensor) -> Tensor:
        """The model-coordinate vector that, added to a hidden state, moves that state by v."""
        return self.as_row(vectors) if self.of_states else self.as_weights(vectors)

    def from_reader(self, vectors: Tensor) -> Tensor:
        return self.from_weights(vectors) if self.of_states else self.from_row(vectors)

    def from_addend(self, vectors: Tensor) -> Tensor:
        return self.from_row(vectors) if self.of_states else self.from_weights(vectors)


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
    wide = precise(states)
    mean = wide.mean(0)
    centred = wide - mean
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
    return replace(_from_covariance(mean, covariance, 0, states.device, 1e-12), of_states=True)


def _from_covariance(
    mean: Tensor, covariance: Tensor, rounding: float, device: torch.device, resolution: float = 2e-7
) -> Whitening:
    """`resolution` is the smallest eigenvalue, relative to the largest, that the products could resolve."""
    mean = mean.float().to(device)

    def noise_floor(largest: Tensor) -> float:
        return max(rounding, resolution * float(largest), 1e-30)

    # At full rank a Cholesky factor whitens as well as the eigenvectors do, and is quicker to find and to apply.
    # The Frobenius norm is at least the largest eigenvalue, so a doubtful case is left to the eigenvectors.
    if eigenvalues_exceed(covariance, noise_floor(torch.linalg.matrix_norm(covariance))):
        factor = torch.linalg.cholesky(covariance, upper=True)
        matrix, inverse = (each.float().contiguous().to(device) for each in (triangular_inverse(factor), factor))
        return Whitening(mean, len(mean), matrix, inverse, triangular=True)
    variances, axes = torch.linalg.eigh(covariance)
    dropped = int((variances <= noise_floor(variances[-1])).sum())
    if dropped == len(variances):
        raise InputError("All the rows of the matrix are the same, so it has no geometry. Choose another model.")
    matrix, inverse = (symmetric_power(variances[dropped:], axes[:, dropped:], power) for power in (-0.5, 0.5))
    return Whitening(mean, len(variances) - dropped, matrix.to(device), inverse.to(device))
