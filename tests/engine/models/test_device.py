"""Which devices are offered, and what is said of a card that is not."""

import sys
import threading
import time

import pytest
import torch

from conceptlens.engine import InputError, Task
from conceptlens.engine.models.device import available_devices, choose_device, unused_card, with_cpu_fallback

CUDA_13 = ["sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120", "compute_120"]


@pytest.mark.parametrize(
    ("built", "card", "runs"),
    [
        (CUDA_13, (7, 0), False),
        (CUDA_13, (8, 9), True),
        (CUDA_13, (13, 0), True),
        (["sm_50", "sm_90a"], (12, 0), False),
        (["gfx90a"], (9, 0), True),
    ],
)
def test_a_card_without_kernels_is_not_chosen(monkeypatch, built, card, runs):
    answers = {"is_available": True, "device_count": 1, "get_arch_list": built, "get_device_capability": card}
    for name, answer in {**answers, "get_device_name": "V100"}.items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert (choose_device().type == "cuda") == runs == ("cuda:0" in available_devices()) == (unused_card() is None)
    if not runs:
        with pytest.raises(InputError, match=r"V100 is unused.*no kernels.*Install"):
            choose_device("cuda")


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for nvidia-smi is a shell script")
@pytest.mark.parametrize(("cuda", "reason"), [(None, "built for the CPU alone"), ("13.0", "driver")])
def test_a_card_that_torch_does_not_see(tmp_path, monkeypatch, cuda, reason):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert unused_card() is None
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho RTX 4070")
    (tmp_path / "nvidia-smi").chmod(0o755)
    assert "RTX 4070 is unused" in unused_card() and reason in unused_card()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert unused_card() is None


@pytest.mark.parametrize(("device", "most"), [("mps", 1), ("cpu", 2)])
def test_threads_take_turns_on_apples_gpu(device, most):
    inside, counts = [], []

    def slow_call(_):
        inside.append(0)
        time.sleep(0.1)
        counts.append(len(inside))
        return inside.pop()

    arguments = lambda _: torch.zeros(2).apply_(slow_call), torch.device(device), Task()
    threads = [threading.Thread(target=with_cpu_fallback, args=arguments) for _ in range(2)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert max(counts) == most
