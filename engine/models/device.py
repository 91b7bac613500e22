"""Which processor does the maths."""

import os
import re
import subprocess
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from ..base.errors import InputError
from ..base.exhaustion import OUT_OF_MEMORY, is_out_of_memory
from ..base.task import Task

CPU = torch.device("cpu")
_GET_TORCH = "Install the build of torch that pytorch.org gives for it."


def _cards() -> dict[str, bool]:
    """Each CUDA device, and whether torch has kernels for it. torch calls a card available either way."""
    if not torch.cuda.is_available():
        return {}
    found = (re.fullmatch(r"(sm|compute)_(\d+)(\d)[a-z]?", name) for name in torch.cuda.get_arch_list())
    built = [(match[1], int(match[2]), int(match[3])) for match in found if match]

    def runs(card: tuple[int, int]) -> bool:
        """A binary serves the later cards of its generation, and PTX all later cards. AMD's builds list neither."""
        return not built or any(
            (major, minor) <= card and (kind == "compute" or major == card[0]) for kind, major, minor in built
        )

    return {
        f"cuda:{index}": runs(torch.cuda.get_device_capability(index)) for index in range(torch.cuda.device_count())
    }


def available_devices() -> list[str]:
    """Best first."""
    gpus = [name for name, runs in _cards().items() if runs]
    return [*gpus, *(["mps"] if torch.backends.mps.is_available() else []), "cpu"]


def unused_card() -> str | None:
    """If the machine has an NVIDIA card and torch can use none, the reason and the cure. It may take a second."""
    if any((cards := _cards()).values()) or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return None
    if cards:
        return f"The {torch.cuda.get_device_name(0)} is unused: this torch has no kernels for it. {_GET_TORCH}"
    try:
        query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
        name = subprocess.run(query, capture_output=True, text=True, check=True, timeout=5).stdout.splitlines()[0]
    except (OSError, subprocess.SubprocessError, IndexError):
        return None
    if torch.version.cuda is None:
        return f"The {name} is unused: this torch is built for the CPU alone. {_GET_TORCH}"
    return f"The {name} is unused: torch cannot start CUDA {torch.version.cuda} on it. Update the card's driver."


def choose_device(name: str = "auto") -> torch.device:
    devices = available_devices()
    name = {"auto": devices[0], "cuda": "cuda:0", "mps:0": "mps"}.get(name.lower(), name.lower())
    if name not in devices:
        reason = name.startswith("cuda") and unused_card()
        raise InputError(
            f"There is no device “{name}” here. Choose from: auto, {', '.join(devices)}. {reason or ''}".strip()
        )
    torch.set_float32_matmul_precision("highest")  # TF32 would cost three digits of every cosine
    return torch.device(name)


class _OneCallAtATime(TorchFunctionMode):
    _turn = threading.RLock()

    def __torch_function__(self, function: Callable, _: Any, args: tuple = (), kwargs: dict | None = None) -> Any:
        with self._turn:
            return function(*args, **(kwargs or {}))


def taking_turns(device: torch.device) -> AbstractContextManager:
    """For any thread that works on `device`. Apple's GPUs have one command buffer, which two threads would corrupt."""
    return _OneCallAtATime() if device.type == "mps" else nullcontext()


def with_cpu_fallback[T](work: Callable[[torch.device], T], device: torch.device, task: Task) -> T:
    """Do `work` on `device`. If a GPU's memory runs out, do it again on the CPU, and say so."""
    try:
        with taking_turns(device):
            return work(device)
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        if device == CPU:
            raise InputError(OUT_OF_MEMORY) from error
    task.on_notice(f"The memory of {device} ran out, so the work goes on on the CPU.")
    return with_cpu_fallback(work, CPU, task)
