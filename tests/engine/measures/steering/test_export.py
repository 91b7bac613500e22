"""The exported files, read as their users read them."""

import json

import gguf
import pytest
import torch
import toys
from safetensors import safe_open

from conceptlens.engine import InputError, steer

PROMPT = "The joy of the"


def likeliest(model):
    with torch.no_grad():
        logits = model(torch.tensor([toys.tokenizer().encode(PROMPT)])).logits[0, -1, : len(toys.tokenizer())]
    return float(logits.softmax(0).max())


def test_the_gguf_steers_as_shown_when_added_to_the_output_of_its_block(deep, command, tmp_path):
    path = tmp_path / "joy.gguf"
    flags = ("--model", deep[0], "--toward", "joy", "--away", "fear", "--prompt", PROMPT, "--length", 2)
    shown = json.loads(command("steer", "emotions", *flags, "--strength", -2, "--out", path, "--json")[1])
    assert {"layer", "alpha", "effect", "kl", "wrong_way"} < shown.keys() and "prompted" in shown["continuations"]
    file = gguf.GGUFReader(path)
    (tensor,) = file.tensors
    block = deep[1].model.layers[int(tensor.name.removeprefix("direction."))]
    with block.register_forward_hook(lambda _, __, output: output + torch.tensor(tensor.data)):
        assert likeliest(deep[1]) == pytest.approx(shown["next_tokens"][0]["steered"], rel=1e-3)
    about = {name: file.fields[f"conceptlens.{name}"].contents() for name in ("model", "layer", "concept", "source")}
    assert about == {"model": deep[0], "layer": shown["layer"], "concept": "joy", "source": "difference"}
    assert file.fields["conceptlens.alpha"].contents() == pytest.approx(shown["alpha"])
    assert file.fields["general.architecture"].contents() == "controlvector"


@pytest.mark.parametrize("alpha", [None, 3])
def test_the_lines_that_are_shown_apply_the_safetensors(deep, tmp_path, alpha):
    result, path = (
        steer("emotions", "joy", "fear", prompt=PROMPT, alpha=alpha, length=1, model=deep[0]),
        tmp_path / "it's.safetensors",
    )
    result.direction.save(path)
    exec(result.direction.usage(path), made := {})
    assert likeliest(made["model"]) == pytest.approx(result.next_tokens[0]["steered"], rel=1e-3)
    with safe_open(path, "pt") as file:
        assert float(file.get_tensor("add") @ file.get_tensor("read")) == pytest.approx(1, abs=1e-3)
        assert (float(file.metadata()["alpha"]), int(file.metadata()["layer"])) == (result.alpha, result.layer)


@pytest.mark.parametrize("given", [{"alpha": 1}, {"layer": 1}])
def test_a_layer_that_llama_cpp_cannot_reach_is_refused_and_the_old_file_kept(deep, tmp_path, given):
    (path := tmp_path / "v.gguf").write_text("earlier")
    with pytest.raises(InputError, match="only at layers 2 to 5"):
        steer("emotions", "joy", "fear", length=1, model=deep[0], **given).direction.save(path)
    assert path.read_text() == "earlier"
