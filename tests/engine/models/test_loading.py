"""Loading a whole model."""

import json

import pytest
import torch
import toys
import transformers
from transformers.integrations.accelerate import check_and_set_device_map

from conceptlens.engine import Settings, Task
from conceptlens.engine.models import loading


def test_a_config_cannot_name_code_to_run(tmp_path):
    folder = toys.save_model(tmp_path, "llama")[0]
    (tmp_path / "code.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = json.loads((tmp_path / "config.json").read_text())
    config |= {"auto_map": {"AutoModelForCausalLM": "code.Model"}, "attn_implementation": "not_built_in"}
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert toys.load(folder).module.config._attn_implementation == "eager"
    assert not (tmp_path / "ran").exists()


def test_no_kernel_from_the_hub_is_used(tiny_llama):
    assert not toys.load(tiny_llama).module.use_kernels


def test_a_model_goes_straight_to_its_card(tiny_llama, monkeypatch):
    def stop(folder, **options):
        raise SystemExit(options["device_map"])

    monkeypatch.setattr(loading, "free_memory", lambda _: 10**10)
    monkeypatch.setattr(transformers.AutoModelForCausalLM, "from_pretrained", stop)
    with pytest.raises(SystemExit, match="cuda:1"):
        loading.load_model(Settings(model=tiny_llama).space, torch.device("cuda:1"), Task())
    assert check_and_set_device_map(torch.device("cuda:1"))  # which needs accelerate


def test_a_device_with_and_without_its_index_is_one_device(tiny_llama):
    spec = Settings(model=tiny_llama).space
    first, second = (loading.load_model(spec, torch.device(name), Task()) for name in ("cpu", "cpu:0"))
    assert first is second
