"""Adding a direction to a model's state, against plain hooks."""

import numpy as np
import pytest
import torch
import toys
from safetensors.torch import load_file

from conceptlens.engine import InputError, Inputs, Session, Task, analyse, open_project, steer
from conceptlens.engine.measures.directions import steering
from conceptlens.engine.measures.directions.bench import find_direction
from conceptlens.engine.measures.directions.steering import Steerer

PROMPT = "The joy of the"
BACKGROUND = tuple(toys.ordinary_words()[::10])


def make_steerer(folder, source="contrast", inputs=None, **settings):
    session, project = Session("cpu"), open_project("emotions", model=folder, **settings)
    study, vocabulary = (session.study(project, Task()), session.study(project.with_settings(layer=None), Task()))
    return Steerer(study, vocabulary, find_direction(study, "joy", source, inputs or Inputs("sadness")), PROMPT)


def plain_logits(model, module, addend, before=False):
    if before:
        hook = module.register_forward_pre_hook(lambda _, args: (args[0] + addend, *args[1:]))
    else:
        hook = module.register_forward_hook(lambda _, __, output: output + addend)
    with torch.no_grad(), hook:
        return model(torch.tensor([toys.tokenizer().encode(PROMPT)])).logits[0, -1, : len(toys.tokenizer())]


def test_the_logit_change_is_alpha_g_dot_v_plus_a_constant(tiny_llama, monkeypatch):
    steerer, model = make_steerer(tiny_llama), toys.make_model("llama")
    steered, unsteered = (
        plain_logits(model, model.model.norm, alpha * steerer.direction.addend) for alpha in (-1.5, 0)
    )
    change, space = steered - unsteered, steerer.direction.space
    assert torch.allclose(
        change - change.mean(), -1.5 * space.cloud(steerer.direction.working_vector[None])[:, 0], atol=1e-3
    )
    steerer.logits(1)
    monkeypatch.setattr(steering, "run", None)  # the slider needs no new pass
    assert torch.allclose(steerer.logits(-1.5)[:2], torch.stack([unsteered, steered]), atol=1e-3)


def test_soft_capping_is_applied(tmp_path):
    folder, model = toys.save_model(tmp_path, "gemma2", final_logit_softcapping=2.0)
    steerer = make_steerer(folder)
    assert torch.allclose(
        steerer.logits(2)[1], plain_logits(model, model.model.norm, 2 * steerer.direction.addend), atol=1e-3
    )


def test_an_exported_direction_steers_a_layer_in_plain_transformers(tiny_llama, tmp_path):
    steerer, model = make_steerer(tiny_llama, layer=1, background=BACKGROUND), toys.make_model("llama")
    steerer.direction.save(tmp_path / "d.safetensors")
    saved = load_file(tmp_path / "d.safetensors")
    assert float(saved["add"] @ saved["read"]) == pytest.approx(1, abs=1e-3)
    assert torch.allclose(
        steerer.logits(4)[1], plain_logits(model, model.model.layers[1], 4 * saved["add"], before=True), atol=1e-4
    )


def test_contrastive_prompts_give_the_difference_of_their_states(tiny_llama):
    inputs = Inputs(toward_prompts=("The joy",), away_prompts=("The grief",))
    direction = make_steerer(tiny_llama, "prompts", inputs, layer=2, background=BACKGROUND).direction
    with torch.no_grad():
        toward, away = (
            toys.make_model("llama")(
                torch.tensor([toys.tokenizer().encode(text)]), output_hidden_states=True
            ).hidden_states[2][0, -1]
            for text in ("The joy", "The grief")
        )
    assert float(torch.cosine_similarity(direction.addend, toward - away, dim=0)) == pytest.approx(1, abs=1e-3)


def test_steer_reports_each_concepts_mean_change(tiny_llama):
    result = steer("emotions", "joy", "sadness", alpha=2, prompt=PROMPT, model=tiny_llama)
    means, vectors = (analyse("emotions", model=tiny_llama, estimator=name, verdicts=False) for name in ("mean", "lda"))
    contrast = vectors["joy"].vector - vectors["sadness"].vector
    expected = {name: 2 * float(means[name].vector @ contrast / np.linalg.norm(contrast)) for name in means.concepts}
    assert result.logit_change == pytest.approx(expected, abs=1e-3)
    assert np.allclose(result.direction.vector, contrast / np.linalg.norm(contrast), atol=1e-4)
    assert result.continuations["steered"] != result.continuations["without"]


def test_an_encoder_cannot_be_steered(tmp_path):
    with pytest.raises(InputError, match="causal"):
        make_steerer(toys.save_model(tmp_path, "bert")[0])
