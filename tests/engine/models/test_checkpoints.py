"""The rows that are read equal the model's real output weights, in every layout."""

import json
import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import torch
import toys
from safetensors.torch import load_file, save_file

from conceptlens.engine import InputError, Session, Settings, Task

FAMILIES = [
    "llama",
    "qwen2",
    "qwen3",
    "gemma2",
    "gemma3",
    "gemma3n",
    "pythia",
    "gpt2",
    "mamba",
    "bert",
    "roberta",
    "distilbert",
    "t5",
]


def open_space(model, session=None):
    return (session or Session("cpu")).space(Settings(model=str(model)).space, Task())


def assert_reads(folder, model):
    expected = model.get_output_embeddings().weight[: len(toys.tokenizer())]
    assert torch.equal(open_space(folder).matrix.float(), expected.float())


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family(tmp_path, family):
    assert_reads(*toys.save_model(tmp_path, family))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float64, torch.float8_e4m3fn])
def test_each_float_type_in_shards(tmp_path, dtype):
    assert_reads(*toys.save_model(tmp_path, "llama", dtype=dtype, shard="60KB"))
    assert (tmp_path / "model.safetensors.index.json").exists()


def test_bin(tmp_path):
    folder, model = toys.save_model(tmp_path, "pythia")
    (tmp_path / "model.safetensors").unlink()
    torch.save(model.state_dict(), tmp_path / "pytorch_model.bin")
    assert_reads(folder, model)


@pytest.mark.parametrize("layer", [None, 1])
def test_a_bin_that_torch_cannot_read_safely_is_refused_with_the_reason(tmp_path, layer):
    folder, model = toys.save_model(tmp_path, "pythia")
    (tmp_path / "model.safetensors").unlink()
    torch.save(model.state_dict(), tmp_path / "pytorch_model.bin", _use_new_zipfile_serialization=False)
    with pytest.raises(InputError, match=r"before torch 1\.6.*convert it to safetensors"):
        Session("cpu").space(Settings(model=str(folder), layer=layer).space, Task())


class _Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_bin_cannot_run_code(tmp_path, tiny_llama):
    folder = shutil.copytree(tiny_llama, tmp_path / "model", ignore=shutil.ignore_patterns("*.safetensors"))
    torch.save({"lm_head.weight": _Trap(tmp_path / "ran")}, folder / "pytorch_model.bin")
    with pytest.raises(InputError, match="not plain weights"):
        open_space(folder)
    assert not (tmp_path / "ran").exists()


def _rewrite(folder, change):
    weights = {name: tensor.clone() for name, tensor in load_file(folder / "model.safetensors").items()}
    save_file(weights | change(weights["lm_head.weight"]), folder / "model.safetensors")


DAMAGE = {
    "quantised": lambda f: _rewrite(f, lambda _: {"lm_head.weight_scale": torch.ones(1)}),
    "integers": lambda f: _rewrite(f, lambda head: {"lm_head.weight": head.to(torch.int8)}),
    "two possible": lambda f: _rewrite(f, lambda head: {"draft.lm_head.weight": head + 1}),
    "but its tokenizer has": lambda f: _rewrite(f, lambda head: {"lm_head.weight": head[:-100].clone()}),
    "NaN": lambda f: _rewrite(f, lambda head: {"lm_head.weight": head.index_fill(0, torch.tensor([9]), torch.nan)}),
    "changes the head": lambda f: (f / "adapter_config.json").write_text(json.dumps({"modules_to_save": ["lm_head"]})),
    "cut short": lambda f: os.truncate(f / "model.safetensors", 50_000),
    "no tokenizer": lambda f: (f / "tokenizer.json").unlink(),
    "tokenizer of .* cannot be read": lambda f: (f / "tokenizer.json").write_text("{"),
    "config.json .* is damaged": lambda f: (f / "config.json").write_text("[]"),
    "no weights": lambda f: (f / "model.safetensors").unlink(),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_refusals_name_the_cause(tmp_path, tiny_llama, message):
    DAMAGE[message](folder := shutil.copytree(tiny_llama, tmp_path / "model"))
    with pytest.raises(InputError, match=message):
        open_space(folder)


def test_a_classifier_does_not_get_its_input_embedding(tmp_path):
    with pytest.raises(InputError, match="no output head"):
        open_space(toys.save_model(tmp_path, "classifier")[0])


@pytest.mark.parametrize(
    "config",
    [
        {"weight_tying": False},
        {"weight_tying": False, "tie_word_embeddings": True},
        {"share_input_output_layers": False},
        {"untie_embeddings_and_output_weights": True},
        {"model_type": "llama"},  # untied unless it says so
        {"model_type": "never_heard_of"},
    ],
)
def test_the_embedding_is_no_head_unless_tying_is_established(tmp_path, config):
    folder, model = toys.save_model(tmp_path, "gemma2")
    toys.edit_json(tmp_path / "config.json", without=["tie_word_embeddings"])
    assert_reads(folder, model)
    toys.edit_json(tmp_path / "config.json", **config)
    with pytest.raises(InputError, match="no output head"):
        open_space(folder)


def test_olmos_own_layout(tmp_path):
    folder, model = toys.save_model(tmp_path, "llama")
    weights = {"wte": model.model.embed_tokens, "ff_out": model.lm_head, "blocks.0.ff_out": torch.nn.Linear(48, 32)}
    save_file({f"model.transformer.{k}.weight": v.weight for k, v in weights.items()}, tmp_path / "model.safetensors")
    toys.edit_json(tmp_path / "config.json", without=["tie_word_embeddings"], weight_tying=False)
    assert_reads(folder, model)


@pytest.mark.parametrize("name", ["~nosuchuser/x", "x" * 300, "/tmp/" + "x" * 300, "lab/" + "犬" * 80, "a\0b"])
def test_a_name_that_no_model_has(name):
    with pytest.raises(InputError, match=r"no model at|not a folder"):
        open_space(name)


def test_the_longest_legal_names(tmp_path, planted):
    assert_reads(*toys.save_model(tmp_path / ("犬" * 80), "llama"))
    for suffix in (".npy", ".txt"):
        shutil.copy(Path(planted).with_suffix(suffix), tmp_path / ("犬" * 83 + suffix))
    assert open_space(tmp_path / ("犬" * 83 + ".npy")).info.width == toys.WIDTH


@pytest.mark.parametrize("kind", ["npy", "transposed", "h5"])
def test_a_plain_matrix(tmp_path, kind):
    rows, labels = (
        np.random.default_rng(0).standard_normal((50, 6), np.float32),
        [f"▁w{row}" for row in range(49)] + ["ing"],
    )
    path = tmp_path / ("m.h5" if kind == "h5" else "m.npy")
    if kind == "h5":
        with h5py.File(path, "w") as file:
            file["weights"], file["names"] = rows, labels
    else:
        np.save(path, rows.T if kind == "transposed" else rows)
        path.with_suffix(".txt").write_text("\r\n".join(labels) + "\r\n", "utf-8")
    space = open_space(path)
    assert np.array_equal(space.matrix, rows)
    assert [match.word.tokens for match in space.match(["w7", "ing"], "exact", Task()).values()] == [(7,), ()]


def test_labels_that_do_not_fit_are_refused(tmp_path):
    np.save(tmp_path / "m.npy", np.ones((50, 6)))
    (tmp_path / "m.txt").write_text("a\nb\n")
    with pytest.raises(InputError, match="50 × 6, but there are 2 labels"):
        open_space(tmp_path / "m.npy")
