"""One battery over a tiny random model of each current family, saved and loaded as a user's would be."""

import device_work
import pytest
import shrunk
import torch
import toys
import transformers
from safetensors.torch import load_file, save_file

from conceptlens.engine import InputError, Session, Settings, Task
from conceptlens.engine.models.checkpoint import Checkpoint
from conceptlens.engine.models.extraction import extract
from conceptlens.engine.models.generation import Sampling, Start, generate
from conceptlens.engine.models.resuming import Addition, Resumable, Text
from conceptlens.engine.models.runner import head

PLAIN = "llama mistral qwen2 qwen3 gemma2 gemma3_text phi3 olmo3 smollm3 granite cohere2 gpt2 gpt_neox opt bloom falcon"
EXPERTS = "mixtral qwen3_moe gpt_oss deepseek_v3 glm4_moe"
HYBRIDS = "qwen3_next lfm2 nemotron_h mamba2"
WRAPPERS = "gemma3 gemma3n gemma4 qwen3_5 qwen4 qwen3_vl qwen2_5_vl mistral3 llama4 llava smolvlm"
WORDS, TEMPLATE = [*toys.ordinary_words()[:40], "狗<s>"], "The very long list has {word}"


def save(folder, family):
    if family != "gemma3n":
        return shrunk.save(folder, family)[1]
    # Its image tower cannot be built without timm, so this lays the text model out as the wrapper does.
    model, weights = shrunk.save(folder, "gemma3n_text")[1], folder / "model.safetensors"
    tensors = {f"model.language_model.{name}": value for name, value in model.model.state_dict().items()}
    save_file({**tensors, "model.vision_tower.timm_model.conv_stem.conv.weight": torch.ones(2)}, weights)
    config = transformers.Gemma3nConfig(
        text_config=model.config.to_dict(), architectures=["Gemma3nForConditionalGeneration"]
    )
    config.save_pretrained(folder)
    return model


@pytest.mark.parametrize("family", f"{PLAIN} {EXPERTS} {HYBRIDS} {WRAPPERS}".split())
def test_a_family(tmp_path, family):
    reference = save(tmp_path, family).requires_grad_(False)
    stored, weight = Checkpoint(family, tmp_path).head(), reference.get_output_embeddings().weight
    assert torch.equal(stored.read(0, stored.length), weight)

    model, ids = toys.load(tmp_path), toys.tokenizer().encode(TEMPLATE.format(word=WORDS[9]))
    plain = reference(input_ids=torch.tensor([ids]), output_hidden_states=True, use_cache=False)
    layers = [0, 2] if family == "gemma3n" else [0, 2, model.layers]  # it lists its streams, and no final state
    for layer, states in extract(model, WORDS, layers, TEMPLATE, "last", int).states.items():
        expected = plain.hidden_states[layer][0] if family == "gemma3n" else plain.hidden_states[layer]
        assert torch.allclose(states[9], expected[0, -1], atol=1e-4) and not states[-1].any()

    runs = Resumable(model, [Text(tuple(ids), len(ids) - 1)], gradient=True)
    assert torch.allclose(head(model, runs.states[-1])[0, 0], plain.logits[0, -1], atol=1e-4)
    token = int(plain.logits[0, -1].argmin())
    push = runs.gradient(lambda finals: finals[0, 0] @ weight[token])[2, 0]
    push *= 0.2 * runs.states[2].norm() / push.norm()
    steered = head(model, runs.finals([Addition(2, push)]))[0, 0, 0]
    assert steered[token] > plain.logits[0, -1, token]
    everywhere = Addition(2, push)
    first = head(model, Resumable(model, [Text(tuple(ids), 0)]).finals([everywhere]))[
        0, 0, -1, : len(toys.tokenizer())
    ].argmax()
    assert generate(model, [Start(tuple(ids), everywhere)], Sampling(2), lambda _: None)[0][0] == first


@pytest.mark.parametrize("family", ["gemma4", "qwen3_5", "qwen4", "mistral3", "llama4"])
def test_the_views_that_run_a_family(tmp_path, family):
    folder, model = shrunk.save(tmp_path, family)
    device_work.plant_emotions(model)
    model.save_pretrained(folder)
    use, steering = (device_work.numbers_of(name, Session("cpu"), folder, 2) for name in ("use", "steering"))
    assert len(use["use.layers.recovered"]) == shrunk.LAYERS and use["use.layers.recovered"].max() > 0.3
    assert steering["steering.report.steered.effect.mean"] > 0


@pytest.mark.parametrize("family", ["deepseek_v4", "mllama", "git"])
def test_a_family_that_cannot_be_run_is_refused_by_name(tmp_path, family):
    folder = shrunk.save(tmp_path, family)[0]
    with pytest.raises(InputError, match=f"family “{family}”, cannot be run.*Use its unembedding"):
        toys.load(folder)
    assert Session("cpu").space(Settings(model=folder).space, Task()).info.width == 32


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model_type": "home_made"}, "family “home_made”.*never run"),
        ({"quantization_config": {"quant_method": "awq"}}, "quantised with awq.*original"),
    ],
)
def test_a_refusal_comes_before_the_weights_are_downloaded(tmp_path, hub, change, message):
    hub.publish("lab/odd", toys.save_model(tmp_path / "odd", "llama")[0])
    toys.edit_json(tmp_path / "odd/config.json", **change)
    with pytest.raises(InputError, match=message):
        toys.load("lab/odd")
    assert not hub.weight_bytes_sent


def as_fp8(name, tensor):
    if not name.endswith("_proj.weight"):
        return {name: tensor}, tensor
    stored = (tensor * 64).to(torch.float8_e4m3fn)
    scales = torch.full([size // 16 for size in tensor.shape], 1 / 64)
    return {name: stored, f"{name}_scale_inv": scales}, stored.float() / 64


def as_mxfp4(name, tensor):
    """Two codes a byte, the low one first, and a power of two for each 32 inputs."""
    if not name.endswith(("experts.gate_up_proj", "experts.down_proj")):
        return {name: tensor}, tensor
    codes = torch.randint(16, tensor.mT.shape, dtype=torch.uint8)
    values = torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6])[codes.long() % 8] * (1 - 2 * (codes > 7)) / 64
    blocks = (codes[..., ::2] + 16 * codes[..., 1::2]).unflatten(-1, (-1, 16))
    scales = torch.full(blocks.shape[:-1], 127 - 6, dtype=torch.uint8)
    return {f"{name}_blocks": blocks, f"{name}_scales": scales}, values.mT


@pytest.mark.parametrize(
    ("family", "quantise", "config"),
    [
        ("qwen3", as_fp8, {"quant_method": "fp8", "activation_scheme": "dynamic", "weight_block_size": [16, 16]}),
        ("gpt_oss", as_mxfp4, {"quant_method": "mxfp4", "modules_to_not_convert": ["lm_head"]}),
    ],
)
def test_a_quantised_checkpoint_is_run_on_the_values_that_it_stands_for(tmp_path, family, quantise, config):
    reference, stored = shrunk.save(tmp_path, family, intermediate_size=64)[1].requires_grad_(False), {}
    for name, tensor in load_file(tmp_path / "model.safetensors").items():
        parts, meant = quantise(name, tensor.clone())
        stored |= parts
        reference.get_parameter(name).copy_(meant)
    save_file(stored, tmp_path / "model.safetensors")
    toys.edit_json(tmp_path / "config.json", quantization_config=config)
    assert Checkpoint(family, tmp_path).parameter_count() == pytest.approx(reference.num_parameters(), rel=0.02)
    expected = reference(torch.tensor([toys.tokenizer().encode("The joy")]), output_hidden_states=True).hidden_states[3]
    found = extract(toys.load(tmp_path), ["joy"], [3], "The {word}", "last", int).states[3]
    assert torch.allclose(found[0], expected[0, -1], atol=1e-5)
