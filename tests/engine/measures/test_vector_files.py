"""Vectors from other tools, and the check that they were made for this model and layer."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
import toys
from safetensors.torch import save_file

from conceptlens.engine import InputError, Inputs, Session, Task, open_project, score_directions
from conceptlens.engine.measures.directions.bench import find_direction
from conceptlens.engine.measures.directions.inputs import read_vectors, vectors_file
from conceptlens.engine.spaces.space import SpaceInfo

SPACE = SpaceInfo("google/gemma-2-2b", "c0ffee" * 6, 6, 26, 100, 8, 8, "cpu")
DECODER, ENCODER = torch.randn(2, 8, 8, generator=torch.Generator().manual_seed(0))
"""Square, so that no shape gives a transposition away."""


def sae_lens(folder, **config):
    save_file({"W_dec": DECODER.clone(), "W_enc": ENCODER.T.contiguous()}, folder / "sae_weights.safetensors")
    (folder / "cfg.json").write_text(json.dumps(config))
    return folder


def sparsify(folder, hook="layers.5"):
    (folder := folder / hook).mkdir()
    tensors = {"W_dec": DECODER.clone(), "encoder.weight": ENCODER.clone(), "b_dec": torch.zeros(8)}
    save_file(tensors, folder / "sae.safetensors")
    (folder / "cfg.json").write_text('{"d_in": 8, "k": 2}')
    return folder


def gemma_scope(folder, release="gemma-scope-2b-pt-res"):
    (folder := folder / release / "layer_5/width_16k/average_l0_68").mkdir(parents=True)
    np.savez(folder / "params.npz", W_dec=DECODER.numpy(), W_enc=ENCODER.T.numpy(), threshold=np.ones(8))
    return folder


MAKERS = {
    "SAELens 1": lambda folder: sae_lens(folder, hook_point="blocks.6.hook_resid_pre"),
    "SAELens 5": lambda folder: sae_lens(folder, hook_name="blocks.5.hook_resid_post", model_name="gemma-2-2b"),
    "SAELens 6": lambda folder: sae_lens(folder, metadata={"hook_name": "blocks.5.hook_resid_post"}),
    "sparsify": sparsify,
    "Gemma Scope": gemma_scope,
}


def read(folder, role="add", **changes):
    return read_vectors(vectors_file(str(folder)), role, replace(SPACE, **changes))


@pytest.mark.parametrize("maker", MAKERS)
def test_an_autoencoder_is_read_at_its_own_layer_only(tmp_path, maker):
    folder = MAKERS[maker](tmp_path)
    assert torch.equal(read(folder), DECODER) and torch.equal(read(folder, "read"), ENCODER)
    for layer in (5, 7, None):
        with pytest.raises(InputError, match="Choose layer 6"):
            read(folder, layer=layer)


@pytest.mark.parametrize("maker", ["SAELens 5", "Gemma Scope"])
def test_an_autoencoder_of_another_hub_model_is_refused(tmp_path, maker):
    folder = MAKERS[maker](tmp_path)
    with pytest.raises(InputError, match="of gemma-2-2b, and this is google/gemma-2-2b-it"):
        read(folder, model="google/gemma-2-2b-it")
    assert torch.equal(read(folder, model="models/mine", revision=None), DECODER)


def test_transformer_lens_has_its_own_name_for_gpt2(tmp_path):
    assert torch.equal(read(sae_lens(tmp_path, model_name="gpt2-small"), model="openai-community/gpt2"), DECODER)


def test_only_the_residual_stream_is_a_layer(tmp_path):
    mlp = sparsify(tmp_path, "layers.5.mlp")
    assert torch.equal(read(mlp), DECODER)
    for folder, role in ((mlp, "read"), (gemma_scope(tmp_path, "gemma-scope-2b-pt-att"), "add")):
        with pytest.raises(InputError, match="is no layer's state"):
            read(folder, role)
    with pytest.raises(InputError, match="before the final norm"):
        read(sparsify(tmp_path, "layers.25"), layer=26)


@pytest.mark.parametrize("name", ["cfg.json", "params.npz"])
def test_a_damaged_file_is_named(tmp_path, name):
    folder = sae_lens(tmp_path) if name == "cfg.json" else gemma_scope(tmp_path)
    (folder / name).write_bytes((folder / name).read_bytes()[:-1][:200])
    with pytest.raises(InputError, match=f"{name} is not a"):
        read(folder)


def test_a_direction_of_another_revision_is_refused(tmp_path):
    about = {"model": SPACE.model, "revision": SPACE.revision, "layer": "6"}
    save_file({"add": DECODER[0].clone()}, tmp_path / "d.safetensors", about)
    assert torch.equal(read(tmp_path / "d.safetensors"), DECODER[:1])
    with pytest.raises(InputError, match="at c0ffeec0, and this is google/gemma-2-2b at abababab"):
        read(tmp_path / "d.safetensors", revision="ab" * 20)


def test_a_saved_direction_serves_only_its_own_model_and_layer(tiny_llama, tmp_path):
    study = Session("cpu").study(open_project("emotions", model=tiny_llama), Task())
    find_direction(study, "joy", "mean", Inputs()).save(tmp_path / "joy.safetensors")
    inputs = Inputs(vectors=str(tmp_path / "joy.safetensors"))
    assert "file" in score_directions("emotions", "joy", inputs=inputs, model=tiny_llama).scores
    with pytest.raises(InputError, match="of layer 3, and this is layer 1"):
        score_directions("emotions", "joy", inputs=inputs, model=tiny_llama, layer=1)
    other = toys.save_model(tmp_path / "other", "llama", seed=1)[0]
    with pytest.raises(InputError, match=r"are of .*llama.*, and this is .*other"):
        score_directions("emotions", "joy", inputs=inputs, model=other)
