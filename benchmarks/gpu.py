"""Each kind of work on the GPU, checked against the CPU and timed. Needs no Qt and no network.

python benchmarks/gpu.py [--small]

The model has the shape of Gemma 2 2B, and random weights. `--small` tries the script itself, with or without a GPU.
"""

import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from harness import HERE, lemmas, save_matrix, synthetic_project

from conceptlens.engine import Session, Settings, Task
from conceptlens.engine.base.errors import Cancelled
from conceptlens.engine.models.device import available_devices, unused_card
from conceptlens.engine.models.loading import load_model

sys.path.append(str(HERE.parent / "tests"))
from device_work import TINY, WORK, numbers_of, save_model, worst_gap

LARGE = {
    "hidden_size": 2304,
    "intermediate_size": 9216,
    "num_hidden_layers": 26,
    "num_attention_heads": 8,
    "head_dim": 256,
}
TOLERANCE = 0.01
"""Rounding moves a number by about 1e-5, but can swap two ranks, which moves an AUC or a p by a step."""
SECONDS = 480
"""What is not done by then fails, so that the whole check ends within ten minutes."""


def steps(session: Session, folder: Path, layer: int, task: Task) -> dict[str, Callable[[], Any]]:
    """In this order, each finds in the cache only what a user would have there by then."""
    model = str(folder / "model")

    def concepts() -> dict[str, Any]:
        project = synthetic_project([word for word in lemmas() if word.isalpha()][:20_000], 40, 14, 60)
        analysis = session.analyse(project.with_settings(model=str(folder / "matrix.npy")), task)
        return {"norms": torch.tensor([concept.norm for concept in analysis.concepts.values()]).numpy()}

    def load() -> None:
        loaded = load_model(Settings(model=model).space, session.device, task)
        print(f"The model runs on {loaded.device} in {loaded.module.dtype}.", flush=True)

    work = {name: partial(numbers_of, name, session, model, layer, task) for name in WORK}
    return {"601 concepts": concepts, "loading": load, **work}


def run_on(device: str, folder: Path, layer: int, task: Task) -> dict[str, tuple[float, Any]]:
    """Each step's seconds and numbers. Reading the numbers waits for the device to finish."""
    os.environ["CONCEPTLENS_CACHE"], results = tempfile.mkdtemp(dir=folder), {}
    for name, step in steps(Session(device), folder, layer, task).items():
        start = time.perf_counter()
        try:
            numbers = step()
        except Cancelled:
            break
        results[name] = time.perf_counter() - start, numbers
    return results


def main(small: bool) -> int:
    device, sizes, task = available_devices()[0], TINY if small else LARGE, Task(on_notice=print)
    if device == "cpu" and not small:
        sys.exit(unused_card() or "There is no GPU here. `--small` tries this script on the CPU alone.")
    (deadline := threading.Timer(SECONDS, task.cancel)).daemon = True
    deadline.start()
    with tempfile.TemporaryDirectory() as name:
        folder, layer = Path(name), sizes["num_hidden_layers"] * 2 // 3
        save_model(folder / "model", 0 if small else 256_000, device, **sizes)
        rows, width = (20_000, 64) if small else (256_000, 2048)
        save_matrix(folder / "matrix.npy", rows, width, [word for word in lemmas() if word.isalpha()])
        ours, reference = (run_on(place, folder, layer, task) for place in (device, "cpu"))
    print(f"\n| work | {device} | cpu | ratio | largest difference |\n| --- | --- | --- | --- | --- |")
    agrees = len(reference) == len(WORK) + 2
    for step, (slow, expected) in reference.items():
        fast, found = ours[step]
        gap, field = worst_gap(found, expected) if expected else (0, "")
        agrees &= gap <= TOLERANCE
        wrong = f", in {field}: TOO LARGE" * (not gap <= TOLERANCE)
        print(f"| {step} | {fast:.2f} s | {slow:.2f} s | {slow / fast:.1f}x | {gap:.0e}{wrong} |")
    if task.cancelled:
        print(f"The rest was not done within {SECONDS} s.")
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main("--small" in sys.argv))
