"""The runner, against each family's own forward pass."""

import numpy as np
import pytest
import torch
import toys
import transformers

from conceptlens.engine.models.model import Model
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
