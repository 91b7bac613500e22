"""How much memory is free, and that running out of it is never called damage."""

import errno
import json
import os
import subprocess
import sys

import numpy as np
import psutil
import pytest
import torch
import toys
import transformers

from conceptlens.engine import InputError, analyse
from conceptlens.engine.base.exhaustion import is_out_of_memory
from conceptlens.engine.models import checkpoint, free_memory

MMAP = RuntimeError("unable to mmap 3422777952 bytes from file <model.safetensors>: Cannot allocate memory (12)")


@pytest.mark.parametrize("allocate", [bytearray, torch.empty, np.empty])
def test_each_librarys_own_error_is_recognised(allocate):
    with pytest.raises((MemoryError, RuntimeError)) as raised:
        allocate(2**55)
    assert is_out_of_memory(raised.value)
    assert not is_out_of_memory(InputError("“out of memory” is not a concept."))


@pytest.mark.parametrize(
    ("owner", "name", "error", "layer"),
    [
        (checkpoint, "safe_open", MMAP, None),
        (checkpoint, "safe_open", MemoryError(), None),
        (np, "memmap", OSError(errno.ENOMEM, "no room"), None),
        (torch.linalg, "cholesky", RuntimeError("DefaultCPUAllocator: can't allocate memory"), None),
        (transformers.AutoModelForCausalLM, "from_pretrained", OSError(errno.ENOMEM, "no room"), 1),
    ],
)
def test_it_is_said_wherever_it_happens(tmp_path, monkeypatch, owner, name, error, layer):
    def fail(*_, **__):
        raise error

    folder = toys.save_model(tmp_path, "llama")[0]
    monkeypatch.setattr(owner, name, fail)
    with pytest.raises(InputError, match="not enough memory"):
        analyse("emotions", model=folder, layer=layer)


@pytest.mark.parametrize(
    ("membership", "folder", "names"),
    [
        ("0::/slurm/job_7/step_0", "slurm/job_7", ("memory.max", "memory.current", "inactive_file")),
        ("0::/", "", ("memory.max", "memory.current", "active_file")),
        (
            "5:cpu:/x\n4:memory:/docker/a",
            "memory",
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_active_file"),
        ),
    ],
)
def test_free_memory_is_that_of_the_container_or_job(tmp_path, monkeypatch, membership, folder, names):
    (tmp_path / "slurm/job_7/step_0").mkdir(parents=True)
    (tmp_path / "slurm/job_7/step_0/memory.max").write_text("max")
    (group := tmp_path / folder).mkdir(exist_ok=True)
    for name, text in {names[0]: "9000", names[1]: "5000", "memory.stat": f"anon 3\n{names[2]} 700"}.items():
        (group / name).write_text(text + "\n")
    (tmp_path / "membership").write_text(membership)
    monkeypatch.setattr(free_memory, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(free_memory, "_GROUPS", tmp_path)
    assert free_memory.free_memory(torch.device("cpu")) == 4700


def test_free_memory_is_that_of_the_dask_worker():
    from distributed import Client

    limit = psutil.Process().memory_info().rss + 10**9
    here = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with Client(n_workers=1, memory_limit=limit, worker_dashboard_address=None, **here) as client:
        assert 5e8 < client.submit(free_memory.free_memory, torch.device("cpu")).result() < 1.1e9


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a process to `ulimit -v`")
def test_the_command_under_ulimit_does_not_call_a_large_model_damaged(tmp_path):
    toys.save_model(tmp_path, "llama")
    rows, file = 2**22, tmp_path / "model.safetensors"
    size = 4 * rows * 512
    header = json.dumps({"lm_head.weight": {"dtype": "F32", "shape": [rows, 512], "data_offsets": [0, size]}}).encode()
    file.write_bytes(len(header).to_bytes(8, "little") + header)
    os.truncate(file, 8 + len(header) + size)  # 8.6 GB of holes
    script = 'ulimit -v 6000000; exec "$0" -m conceptlens.main analyse emotions --model "$1"'
    done = subprocess.run(["sh", "-c", script, sys.executable, tmp_path], capture_output=True, text=True)
    assert done.returncode == 2 and "not enough memory" in done.stderr and "Traceback" not in done.stderr
