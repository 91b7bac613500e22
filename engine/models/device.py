"""Which processor does the maths."""

from collections.abc import Callable
from typing import TypeVar

import torch

from ..base.errors import InputError
from ..base.exhaustion import OUT_OF_MEMORY, is_out_of_memory
from ..base.task import Task

T = TypeVar("T")
CPU = torch.device("cpu")


def available_devices() -> list[str]:
    """Best first."""
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())] if torch.cuda.is_available() else []
    return [*gpus, *(["mps"] if torch.backends.mps.is_available() else []), "cpu"]


def choose_device(name: str = "auto") -> torch.device:
    devices = available_devices()
    name = {"auto": devices[0], "cuda": "cuda:0"}.get(name.lower(), name.lower())
    if name not in devices:
        raise InputError(f"There is no device “{name}” here. Choose from: auto, {', '.join(devices)}.")
    torch.set_float32_matmul_precision("highest")  # TF32 would cost three digits of every cosine
    return torch.device(name)


def with_cpu_fallback(work: Callable[[torch.device], T], device: torch.device, task: Task) -> T:
    """Do `work` on `device`. If a GPU's memory runs out, do it again on the CPU, and say so."""
    try:
        return work(device)
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        if device == CPU:
            raise InputError(OUT_OF_MEMORY) from error
    task.on_notice(f"The memory of {device} ran out, so the work goes on on the CPU.")
    return with_cpu_fallback(work, CPU, task)
