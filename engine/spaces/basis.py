"""From a space's working axes to the paper's, in which vectors are handed out and saved.

The two differ by a rotation, so no length, angle or verdict depends on it. Finding it takes an eigendecomposition,
which therefore waits until someone wants coordinates.
"""

from pathlib import Path

import numpy as np
import torch

from ..geometry.linalg import gram, precise
from ..task import Task
from . import store
from .device import with_cpu_fallback
from .whitening import Whitening


class SymmetricBasis:
    """The axes in which the whitener is the symmetric inverse root of the covariance."""

    def __init__(self, whitening: Whitening, folder: Path | None) -> None:
        self.mean = whitening.mean.cpu().numpy()
        self._matrix = None if whitening.matrix is None else whitening.matrix.cpu().numpy()
        self._needs_turning = whitening.triangular
        self._device = whitening.mean.device
        self._folder = folder
        self._arrays: store.Arrays | None = None

    def whitener(self, task: Task) -> np.ndarray:
        if self._needs_turning:
            return self._prepared(task)["whitener"]
        return np.eye(len(self.mean), dtype=np.float32) if self._matrix is None else self._matrix

    def express(self, vectors: np.ndarray, task: Task) -> np.ndarray:
        """The same vectors along these axes."""
        return vectors @ self._prepared(task)["rotation"] if self._needs_turning else vectors

    def _prepared(self, task: Task) -> store.Arrays:
        def build() -> store.Arrays:
            task.report("Turning the vectors to the paper's axes")
            return with_cpu_fallback(self._polar_factors, self._device, task)

        if self._arrays is None:
            # An analysis may outlive its cache entry, or be read on another machine.
            folder = self._folder if self._folder and self._folder.is_dir() else None
            self._arrays = store.cached(folder / "basis.h5", lambda out: out.add(build()), task) if folder else build()
        return self._arrays

    def _polar_factors(self, device: torch.device) -> store.Arrays:
        """The rotation Q and the symmetric W with F Q = W, for the working whitener F."""
        matrix = precise(torch.as_tensor(self._matrix, device=device))
        squares, axes = torch.linalg.eigh(gram(matrix))
        rotation = (matrix.T @ axes * squares**-0.5).float() @ axes.T.float()
        whitener = gram((axes * squares**0.25).float())
        return {"rotation": rotation.cpu().numpy(), "whitener": whitener.cpu().numpy()}
