"""Running out of memory is never called damage."""

import errno

import numpy as np
import pytest
import torch
import toys
import transformers

from conceptlens.engine import InputError, analyse
from conceptlens.engine.base.exhaustion import is_out_of_memory
from conceptlens.engine.models import checkpoint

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
