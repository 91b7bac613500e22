import numpy as np
import pytest
import torch
import toys
from safetensors.torch import load_file, save_file

from conceptlens.engine import InputError, Inputs, Session, Task, analyse, open_project, score_directions, steer
from conceptlens.engine.directions.bench import find_direction, held_out_words
from conceptlens.engine.directions.steering import Steerer
from conceptlens.engine.directions.training import gather
from conceptlens.engine.words import tokens_of

PROMPT = "The joy of the"
BACKGROUND = tuple(toys.ordinary_words()[::10])


def test_real_directions_score_high_and_random_ones_a_half(planted):
    scores = score_directions("emotions", "joy", "sadness", model=planted).scores
    for source in ("lda", "mean", "probe", "contrast"):
        assert scores[source].against_siblings.auc > 0.95 and scores[source].stability > 0.5
        assert set(scores[source].promotes) <= set(toys.words_of("emotions", "joy"))
    assert set(scores["contrast"].suppresses) <= set(toys.words_of("emotions", "sadness"))
    assert scores["random"].against_random.auc == pytest.approx(0.5, abs=0.04)


def test_nothing_is_fitted_on_the_words_that_score_it(planted, tmp_path):
    """On random lists, any leak would lift the score far above a half."""
    words = toys.ordinary_words()[3::17]
    lists = {"a": words[:100], "b": words[100:200]}
    (tmp_path / "pairs.txt").write_text("\n".join(f"{b} {a}" for a, b in zip(*lists.values())))
    np.save(tmp_path / "d.npy", np.load(planted) - np.load(planted).mean(0))
    inputs = Inputs(pairs=str(tmp_path / "pairs.txt"), vectors=str(tmp_path / "d.npy"), role="read")
    bench = score_directions(lists, "a", "b", inputs, model=planted)
    assert len(bench.scores) == 8 and 0 < bench.pairs_used < 70
    assert all(abs(score.against_siblings.auc - 0.5) < 0.2 for score in bench.scores.values())
    study = Session("cpu").study(open_project(lists, model=planted), Task())
    held = held_out_words(study, ["a", "b"])
    training = gather(study, "a", Inputs("b", inputs.pairs), held, ())
    seen = tokens_of([*training.words, *training.rival, *(word for pair in training.pairs for word in pair)])
    assert set(seen).isdisjoint(tokens_of(study.matches[text].word for text in held))


@pytest.mark.parametrize("role", ["add", "read"])
def test_a_planted_vector_is_found_first_among_16000(planted, tmp_path, role):
    direction = find_direction(
        Session("cpu").study(open_project("emotions", model=planted), Task()), "joy", "mean", Inputs()
    )
    dictionary = torch.randn(16_000, toys.WIDTH, generator=torch.Generator().manual_seed(0))
    dictionary[4321] = 0.01 * (direction.addend if role == "add" else direction.reader)
    tensors = {"W_dec": dictionary, "W_enc": dictionary.T.contiguous(), "b_dec": torch.zeros(toys.WIDTH)}
    save_file(tensors, tmp_path / "sae_weights.safetensors")
    bench = score_directions("emotions", "joy", inputs=Inputs(vectors=str(tmp_path), role=role), model=planted)
    assert bench.matches[0][0] == 4321 and bench.matches[0][1] > 0.95


def test_a_vector_of_the_wrong_width_is_refused_with_both(planted, tmp_path):
    np.save(tmp_path / "v.npy", np.ones(77))
    with pytest.raises(InputError, match=f"width 77, and this space has width {toys.WIDTH}"):
        score_directions("emotions", "joy", inputs=Inputs(vectors=str(tmp_path / "v.npy")), model=planted)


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
    monkeypatch.setattr(steerer, "_forward", None)  # the slider needs no new pass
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
