"""The GPU beside the CPU, on a synthetic 256,000 × 2,048 matrix. Needs no Qt and no network."""

import os
import tempfile
import time
from functools import partial
from pathlib import Path

import torch
from harness import best_of, lemmas, save_matrix, synthetic_project

from conceptlens.engine import Session, Task
from conceptlens.engine.models.device import available_devices
from conceptlens.engine.spaces.whitening import fit_whitening


def whiten(matrix: torch.Tensor, device: torch.device) -> float:
    """Includes the transfer. Reading a value waits for the device to finish."""
    return float(fit_whitening(lambda start, stop: matrix[start:stop], len(matrix), device, Task()).mean[0])


def main() -> None:
    words = [word for word in lemmas() if word.isalpha()]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CONCEPTLENS_CACHE"] = folder
        save_matrix(path := Path(folder) / "matrix.npy", 256_000, 2048, words)
        project = synthetic_project(words, 40, 14, 60).with_settings(model=str(path))
        for name in dict.fromkeys([available_devices()[0], "cpu"]):
            session = Session(name)
            session.analyse(synthetic_project(words, 2, 2, 9).with_settings(model=str(path)))  # fills the cache
            matrix = session.space(project.settings.space, Task()).matrix.clone()
            whitening = best_of(1 if name == "cpu" else 3, partial(whiten, matrix, session.device))
            start = time.perf_counter()
            count = len(session.analyse(project).concepts)
            print(
                f"{name}: whitening {whitening:.2f} s; "
                f"{count} concepts with verdicts {time.perf_counter() - start:.2f} s"
            )


if __name__ == "__main__":
    main()
