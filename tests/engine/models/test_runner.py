"""The runner, against each family's own forward pass."""

import numpy as np
import pytest
import torch
import toys
import transformers

from conceptlens.engine.base.errors import Cancelled
from conceptlens.engine.base.task import Task
from conceptlens.engine.models.linear import use_onednn
from conceptlens.engine.models.model import Model
from conceptlens.engine.models.resuming import Addition, Resumable, Text
from conceptlens.engine.models.runner import Intervention, head, run

IDS = [[0, 40, 41, 42, 43], [0, 50, 51, 52, 53]]
SIZE = {"vocab_size": 100, "bos_token_id": 0, "eos_token_id": 1, "pad_token_id": 1}
OTHERS = {
    "opt": lambda: transformers.OPTConfig(
        hidden_size=32, ffn_dim=48, num_hidden_layers=3, num_attention_heads=2, word_embed_proj_dim=32, **SIZE
    ),
    "bloom": lambda: transformers.BloomConfig(hidden_size=32, n_layer=3, n_head=2, **SIZE),
    "gptj": lambda: transformers.GPTJConfig(n_embd=32, n_layer=3, n_head=2, rotary_dim=8, **SIZE),
}
CAUSAL = ["llama", "qwen2", "qwen3", "gemma2", "gemma3", "gemma3n", "pythia", "gpt2", "mamba", *OTHERS]


def tiny(family):
    torch.manual_seed(0)
    if family in OTHERS:
        module = transformers.AutoModelForCausalLM.from_config(OTHERS[family]()).eval()
    else:
        module = toys.make_model(family)
    return Model(family, module, None, 3, True)


@pytest.mark.parametrize("family", CAUSAL)
def test_a_change_at_some_positions_equals_a_plain_hook(family):
    model, addend = tiny(family), torch.linspace(-1, 1, 32)

    def add(_, args):
        states = args[0].clone()
        (states[0] if family == "gemma3n" else states)[:, 2] += addend
        return states, *args[1:]

    plain = model.module(torch.tensor(IDS)).logits[:, -1]
    with model.blocks[1].register_forward_pre_hook(add):
        expected = model.module(torch.tensor(IDS)).logits[:, -1]
    final = run(model, IDS, [Intervention(1, lambda states: states + addend, np.s_[:, 2])]).last_hidden_state
    assert torch.allclose(head(model, final[:, -1]), expected, atol=1e-5)
    assert not torch.equal(plain, expected)
    assert torch.equal(model.module(torch.tensor(IDS)).logits[:, -1], plain)  # nothing is left behind


def test_a_pass_ends_at_its_stop():
    model, seen = tiny("llama"), []
    assert run(model, IDS, [Intervention(layer, seen.append) for layer in range(4)], stop=1) is None
    expected = model.module(torch.tensor(IDS), output_hidden_states=True).hidden_states[:2]
    assert torch.equal(torch.stack(seen), torch.stack(expected))


@pytest.mark.parametrize("family", CAUSAL)
def test_some_rows_of_the_head_equal_those_of_the_whole(family):
    model, tokens = tiny(family), torch.tensor([7, 3, 90])
    finals = run(model, IDS).last_hidden_state
    expected = model.module(torch.tensor(IDS)).logits
    assert torch.allclose(head(model, finals, tokens), expected[..., tokens], atol=1e-5)
    assert torch.allclose(head(model, finals), expected, atol=1e-5)


TEXTS = [Text((0, 30, 40, 41, 42), 2), Text((0, 30, 50, 51, 52, 53, 54), 5), Text((0, 30, 31, 60, 61, 62), 3)]


def whole_pass(model, text, layer, addend):
    change = Intervention(layer, lambda states: states + addend, np.s_[:, text.first :])
    return run(model, [text.ids], [change]).last_hidden_state[0, text.first :]


def assert_resumes_as_whole_passes(model, texts):
    additions = [Addition(layer, torch.randn(32)) for layer in (1, 2, 3)]
    runs = Resumable(model, texts)
    for group in (additions, additions[1:2], additions[2:], [Addition(0, torch.randn(32))]):
        for addition, finals in zip(group, runs.finals(group)):
            for text, found in zip(texts, finals):
                expected = whole_pass(model, text, *addition)
                assert torch.allclose(found[: len(expected)], expected, atol=1e-4)
    return runs


@pytest.mark.parametrize("family", CAUSAL)
def test_resuming_equals_whole_passes(family):
    model = tiny(family)
    assert assert_resumes_as_whole_passes(model, TEXTS).resumes == (family not in ("gemma3n", "mamba"))
    assert_resumes_as_whole_passes(model, [text._replace(first=0) for text in TEXTS])


def test_padding_is_not_counted_into_a_sliding_window():
    model = Model("gemma2", toys.make_model("gemma2", sliding_window=9), None, 3, True)
    assert_resumes_as_whole_passes(model, [*TEXTS, Text(tuple(range(12)), 10)])


@pytest.mark.parametrize("family", ["llama", "gpt2", "gemma3n", "mamba"])
def test_the_gradient_equals_that_of_a_whole_pass(family):
    model, weights = tiny(family), torch.randn(32)
    use_onednn(model.module)
    found = Resumable(model, TEXTS * 2, gradient=True).gradient(lambda finals: (finals[:, 1] @ weights).sum())
    for row, text in enumerate(TEXTS):
        for layer in range(3):
            addend = torch.zeros(len(text.ids) - text.first, 32, requires_grad=True)
            (whole_pass(model, text, layer, addend)[1] @ weights).backward()
            assert torch.allclose(found[layer, row], addend.grad[0], atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("family", ["llama", "mamba"])
def test_a_pass_and_its_gradient_can_be_cancelled_at_any_block(family):
    model, task = tiny(family), Task()
    blocks, runs = list(model.blocks), Resumable(model, TEXTS, gradient=True, check=task.check)
    with model.blocks[1].register_forward_hook(lambda *_: task.cancel()), pytest.raises(Cancelled):
        runs.finals([Addition(1, torch.ones(32))])
    with pytest.raises(Cancelled):
        runs.gradient(torch.sum)
    assert list(model.blocks) == blocks
