"""From a space's working axes to the paper's, in which vectors are handed out and saved.

The two differ by a rotation, so no length, angle or verdict depends on it. Finding it takes an eigendecomposition,
which therefore waits until someone wants coordinates.
"""

from pathlib import Path

import numpy as np
import torch

from ..base.task import Task
from ..geometry.linalg import gram, precise, symmetric_power
from ..models.device import with_cpu_fallback
from . import store
from .whitening import Whitening


class SymmetricBasis:
    """The axes in which the whitener is the symmetric inverse root of the covariance."""

    def __init__(self, whitening: Whitening, folder: Path | None) -> None:
        self.mean = whitening.mean.cpu().numpy()
        self._device = whitening.mean.device
        self._folder = folder
        self._factor: np.ndarray | None = None
        """The covariance's Cholesky factor, or None where the working axes are these already."""
        self._whitener: np.ndarray | None = None
        if whitening.triangular and whitening.inverse is not None:
            self._factor = whitening.inverse.cpu().numpy()
        elif whitening.matrix is not None:
            self._whitener = whitening.matrix.cpu().numpy()

    def whitener(self, task: Task) -> np.ndarray:
        if self._whitener is None:
            self._whitener = np.eye(len(self.mean), dtype=np.float32) if self._factor is None else self._found(task)
        return self._whitener

    def express(self, vectors: np.ndarray, task: Task) -> np.ndarray:
        """The same vectors along these axes: back to the model's coordinates, and whitened again."""
        return vectors if self._factor is None else vectors @ self._factor @ self.whitener(task)

    def _found(self, task: Task) -> np.ndarray:
        def inverse_root(device: torch.device) -> store.Arrays:
            task.report("Turning the vectors to the paper's axes")
            variances, axes = torch.linalg.eigh(gram(precise(torch.as_tensor(self._factor, device=device)).T))
            return {"whitener": symmetric_power(variances, axes, -0.5).cpu().numpy()}

        def build() -> store.Arrays:
            return with_cpu_fallback(inverse_root, self._device, task)

        if not (self._folder and self._folder.is_dir()):  # an analysis may outlive its cache entry
            return build()["whitener"]
        return store.cached(self._folder / "basis.h5", lambda out: out.add(build()), task)["whitener"]
