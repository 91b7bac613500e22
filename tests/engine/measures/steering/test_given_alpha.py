"""Steering by a given α, in whitened units, against plain hooks."""

import numpy as np
import pytest
import torch
import toys

from conceptlens.engine import InputError, Inputs, analyse, steer

PROMPT = "The joy of the"
BACKGROUND = tuple(toys.ordinary_words()[::10])


def test_each_concepts_logits_change_by_alpha_g_dot_v(tiny_llama):
    result = steer("emotions", "joy", "sadness", alpha=2, prompt=PROMPT, model=tiny_llama)
    means, vectors = (analyse("emotions", model=tiny_llama, estimator=name, verdicts=False) for name in ("mean", "lda"))
    contrast = vectors["joy"].vector - vectors["sadness"].vector
    expected = {name: 2 * float(means[name].vector @ contrast / np.linalg.norm(contrast)) for name in means.concepts}
    assert result.logit_change == pytest.approx(expected, abs=1e-3)
    assert np.allclose(result.direction.vector, contrast / np.linalg.norm(contrast), atol=1e-4)
    assert (result.layer, result.alpha, result.details.search) == (3, 2, None)


@pytest.mark.parametrize("layer", [None, 1])
def test_the_text_is_24_greedy_tokens(tiny_llama, layer):
    result = steer("emotions", "joy", alpha=-9, prompt=PROMPT, model=tiny_llama, layer=layer, background=BACKGROUND)
    model, ids = toys.make_model("llama", suppress_tokens=None), torch.tensor([toys.tokenizer().encode(PROMPT)])
    module = model.lm_head if layer is None else model.model.layers[layer]
    padding = list(range(len(toys.tokenizer()), model.config.vocab_size))
    with module.register_forward_pre_hook(lambda _, args: (args[0] - 9 * result.direction.addend, *args[1:])):
        written = model.generate(ids, max_new_tokens=24, do_sample=False, suppress_tokens=padding)[0]
    assert PROMPT + result.continuations["steered"] == toys.tokenizer().decode(written, skip_special_tokens=True)
    assert result.continuations["steered"] != result.continuations["without"]


def test_soft_capping_is_applied(tmp_path, plain_logits):
    folder, model = toys.save_model(tmp_path, "gemma2", final_logit_softcapping=2.0)
    result = steer("emotions", "joy", "sadness", alpha=2, prompt=PROMPT, length=1, model=folder)
    expected = plain_logits(model, PROMPT, 3, 2 * result.direction.addend)[-1].softmax(0)
    assert result.next_tokens[0]["steered"] == pytest.approx(float(expected.max()), rel=1e-3)


def test_contrastive_prompts_give_the_difference_of_their_states(tiny_llama):
    inputs = Inputs(toward_prompts=("The joy",), away_prompts=("The grief",))
    settings = {"model": tiny_llama, "layer": 2, "background": BACKGROUND}
    direction = steer("emotions", "joy", alpha=1, using="prompts", inputs=inputs, length=1, **settings).direction
    with torch.no_grad():
        ids = (torch.tensor([toys.tokenizer().encode(text)]) for text in ("The joy", "The grief"))
        toward, away = (
            toys.make_model("llama")(each, output_hidden_states=True).hidden_states[2][0, -1] for each in ids
        )
    assert float(torch.cosine_similarity(direction.addend, toward - away, dim=0)) == pytest.approx(1, abs=1e-3)


def test_an_encoder_cannot_be_steered(tmp_path):
    with pytest.raises(InputError, match="causal"):
        steer("emotions", "joy", model=toys.save_model(tmp_path, "bert")[0])
