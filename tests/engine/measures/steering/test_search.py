"""The choice of a layer and a strength, and what is reported of it."""

import numpy as np
import pytest
import torch
import toys

from conceptlens.engine import InputError, Session, Task, open_project, steer
from conceptlens.engine.concepts.words import merge_variants
from conceptlens.engine.measures.steering import search
from conceptlens.engine.measures.steering.prompts import CHOOSING, NEUTRAL, PROMPTS
from conceptlens.engine.measures.steering.scores import _effect
from conceptlens.engine.measures.steering.split import dealt, sides_of
from conceptlens.engine.scenes.steering_words import caveats, judgement


@pytest.fixture(scope="module")
def result(deep):
    return steer("emotions", "joy", "sadness", model=deep[0], length=4)


def split_of(folder, source="emotions", toward="joy", away=("sadness",)):
    study = Session("cpu").study(open_project(source, model=folder), Task())
    return dealt(sides_of(study, toward, away), 0)


def kl(before, after):
    return torch.nn.functional.kl_div(after.log_softmax(1), before.softmax(1), reduction="none").sum(1)


def difference(change, sides):
    toward, away = (np.mean([float(change[list(word.tokens)].mean()) for word in side]) for side in sides)
    return toward - away


def test_the_choice_has_the_largest_effect_of_the_fluent_settings_within_the_budget(result):
    tried, chosen, budget = result.details.search
    assert {setting.layer for setting in tried} == {2, 3, 4, 5}
    allowed = [setting for setting in tried if setting.kl <= budget and setting.fluent is not False]
    assert chosen == max(allowed, key=lambda setting: setting.effect) and chosen.fluent
    assert 0.8 * budget < chosen.kl <= budget
    assert (result.layer, result.alpha) == (chosen.layer, chosen.alpha)


def test_the_direction_is_the_mean_difference_of_the_fitted_words_alone(deep, result):
    def state(word):
        ids = torch.tensor([toys.tokenizer().encode(f"The {word.text}")])
        return deep[1](ids, output_hidden_states=True).hidden_states[result.layer][0, -1].detach()

    toward, away = (torch.stack(list(map(state, side))).mean(0) for side in split_of(deep[0]).fitted)
    assert torch.allclose(result.direction.addend, toward - away, atol=1e-4)


def test_the_report_is_what_plain_hooks_give_on_other_words_and_prompts(deep, result, plain_logits):
    folder, model = deep
    steering, reporting = (result.layer, result.alpha * result.direction.addend), split_of(folder).reporting
    moved, asked = (
        [difference(changed(prompt)[-1] - plain_logits(model, prompt)[-1], reporting) for prompt in PROMPTS]
        for changed in (
            lambda prompt: plain_logits(model, prompt, *steering),
            lambda prompt: plain_logits(model, f"Write about joy.\n\n{prompt}"),
        )
    )
    assert (result.effect, result.prompted_effect) == pytest.approx((np.mean(moved), np.mean(asked)), abs=1e-3)
    assert result.wrong_way == np.mean(np.array(moved) < 0)
    divergences = [kl(plain_logits(model, text)[1:], plain_logits(model, text, *steering)[1:]) for text in NEUTRAL]
    assert result.kl == pytest.approx(float(torch.cat(divergences).mean()), rel=1e-3)
    assert list(result.siblings) == ["anger", "fear", "surprise", "disgust"]
    assert not {*PROMPTS, *NEUTRAL} & {*CHOOSING}


def test_the_printed_setting_can_be_given_again(deep, result):
    setting = {"layer": result.layer, "alpha": result.alpha, "using": "difference", "temperature": 0.9}
    again = steer("emotions", "joy", "sadness", model=deep[0], length=4, **setting)
    assert (again.effect, again.continuations, again.details.search) == (result.effect, result.continuations, None)


def test_a_given_layer_is_kept_and_only_the_strength_is_chosen(deep):
    tried = steer("emotions", "joy", "sadness", model=deep[0], layer=1, budget=0.05, length=1).details.search
    assert {setting.layer for setting in tried.tried} == {1} and 0.04 < tried.chosen.kl <= 0.05


def test_a_setting_whose_text_repeats_is_passed_over(deep, result, monkeypatch):
    def looping_at_the_best_layer(model, starts, *rest):
        written = generate(model, starts, *rest)
        return [[7, 8] * 10 if s.addition.layer == result.layer else own for s, own in zip(starts, written)]

    generate = search.generate
    monkeypatch.setattr(search, "generate", looping_at_the_best_layer)
    found = steer("emotions", "joy", "sadness", model=deep[0], budget=0.351, length=1).details.search
    assert found.chosen.layer != result.layer and found.chosen.fluent
    assert any(setting.fluent is False and setting.effect > found.chosen.effect for setting in found.tried)


def test_it_says_so_if_no_setting_is_fluent(deep, monkeypatch):
    monkeypatch.setattr(search, "generate", lambda _, starts, *__: [[7] * 20] * len(starts))
    assert "No setting" in caveats(steer("emotions", "joy", "sadness", model=deep[0], budget=0.352, length=1).details)


def test_a_random_model_is_not_said_to_be_steered(result):
    assert result.interval[0] < 0 < result.interval[1]
    assert judgement(result.details) == ("Steering toward joy has no clear effect.", "bad")


def test_the_interval_covers_the_truth_when_words_and_prompts_both_vary():
    random = np.random.default_rng(0)

    def covers():
        prompts = random.normal(0, 1, (12, 1))
        effect = _effect(2 + prompts + random.normal(0, 1, 4), np.zeros((12, 1)) + random.normal(0, 2, 8))
        return effect.low < 2 < effect.high

    assert 0.93 < np.mean([covers() for _ in range(1500)]) < 0.975


def test_no_word_or_form_of_one_is_in_two_parts(tiny_llama):
    words = toys.words_of("emotions", "joy")
    source = {"a": [*words, "walk", "walked", "walks", "shared"], "b": [*toys.words_of("emotions", "fear"), "shared"]}
    fitted, choosing, reporting, _ = split_of(tiny_llama, source, "a", ["b"])
    every = [word for part in (fitted, choosing, reporting) for side in part for word in side]
    assert len(merge_variants(every).words) == len(every) and "shared" not in {word.text for word in every}
    assert len(reporting.toward) > len(choosing.toward) > 3


@pytest.mark.parametrize(
    ("source", "away", "message"),
    [
        ({"a": ["joy", "glee"], "b": ["grief", "woe", "gloom"]}, "b", "3 examples"),
        ({"a": ["joy", "glee", "fun"], "b": ["joy", "glee", "fun"]}, "b", "needs examples"),
        ({"a": ["joy", "glee", "fun"]}, "a", "two different"),
    ],
)
def test_sides_that_cannot_be_contrasted_are_refused(tiny_llama, source, away, message):
    with pytest.raises(InputError, match=message):
        steer(source, "a", away, model=tiny_llama)


@pytest.mark.parametrize(("source", "against"), [("emotions", "its siblings"), (None, "ordinary words")])
def test_a_concept_alone_is_steered_against_its_siblings_or_ordinary_words(tiny_llama, source, against):
    alone = steer(source or {"joy": toys.words_of("emotions", "joy")}, "joy", model=tiny_llama, length=1)
    assert alone.details.away.name == against and alone.interval[0] < alone.effect < alone.interval[1]


@pytest.mark.real
def test_a_real_model_is_steered_and_re_dealt_lists_are_not():
    model = "distilbert/distilgpt2"
    real = steer("emotions", "joy", "sadness", model=model, length=4)
    assert real.interval[0] > 2 and real.kl < 0.4 and real.wrong_way == 0 and abs(real.random_effect) < 1
    words = sorted(toys.words_of("emotions", "joy") + toys.words_of("emotions", "sadness"))
    dealt_lists = steer({"a": words[::2], "b": words[1::2]}, "a", "b", model=model, length=1)
    assert judgement(dealt_lists.details)[1] == "bad"
