"""The swap's numbers, against whole passes with a plain hook."""

from dataclasses import replace

import numpy as np
import pytest
import shrunk
import torch
import toys
from users_of_concepts import lists, plant

from conceptlens.engine import InputError, Task, open_project
from conceptlens.engine.base.errors import Cancelled
from conceptlens.engine.concepts.examples import Example
from conceptlens.engine.concepts.hierarchy import Concept, Hierarchy
from conceptlens.engine.measures.use import batches
from conceptlens.engine.measures.use.experiment import Experiment
from conceptlens.engine.measures.use.question import ask
from conceptlens.engine.measures.use.swaps import swap_everywhere
from conceptlens.engine.measures.use.training import adjusted_p_values, train
from conceptlens.engine.models.model import Model

PAIR = ("joy", "sadness")
ANSWERS = ("bliss and the zzq", "grief, at last")


def model_of(module, layers=3):
    return Model("tiny", plant(module), toys.tokenizer().backend_tokenizer, layers, True, start_token=0)


def whole_pass(model, text, letters, layer, addend=0):
    """The log-probabilities, and the mean state of the tokens of these letters, to which `addend` is added."""
    encoding, seen = model.tokenizer.encode(text), []
    position = sorted(set(map(encoding.char_to_token, letters)))

    def add(_, args, named):
        states = (args[0] if args else named["hidden_states"]).clone()
        stream = states if model.stream is None else states[model.stream]
        seen.append(stream[0, position].mean(0))
        stream[0, position] += addend
        return ((states, *args[1:]), named) if args else (args, {**named, "hidden_states": states})

    with model.blocks[layer].register_forward_pre_hook(add, with_kwargs=True):
        logits = model.module(input_ids=torch.tensor([encoding.ids]), use_cache=False).logits[0]
    return logits.log_softmax(1), encoding.ids, seen[0]


def naive_recovered(model, experiment, prompt, answers, layer):
    def placed(item):
        start, end = (prompt.index("{word}") + edge for edge in item.span or (0, len(item.text)))
        every = experiment.opening.setup.pooling == "mean"
        return prompt.replace("{word}", item.text), range(start if every else end - 1, end)

    def score(item, addend):
        text, letters = placed(item)
        start, totals = len(model.tokenizer.encode(text)), []
        for answer in answers:
            shares, ids, _ = whole_pass(model, f"{text} {answer}", letters, layer, addend)
            totals.append(sum(float(shares[at - 1, ids[at]]) for at in range(start, len(ids))))
        return totals[1] - totals[0]

    def sides(cases, number):
        return [sum(own := [number(case.item) for case in cases if case.side == side]) / len(own) for side in (0, 1)]

    first, second = sides(experiment.trained, lambda item: whole_pass(model, *placed(item), layer)[2])
    low, high = sides(experiment.held, lambda item: score(item, 0))
    up = np.mean([score(case.item, second - first) for case in experiment.held if case.side == 0]) - low
    down = high - np.mean([score(case.item, first - second) for case in experiment.held if case.side == 1])
    return high - low, (up + down) / 2 / (high - low)


def assert_as_whole_passes(model, project, prompt, answers, layers=(1,)):
    experiment = Experiment(model, ask(project, PAIR, prompt, answers, held_out=4), Task())
    *_, found = experiment.results([experiment.swap(layer) for layer in range(model.layers)])
    for layer in layers:
        gap, recovered = naive_recovered(model, experiment, prompt, answers, layer)
        assert experiment.opening.behaviour.gap == pytest.approx(gap, abs=1e-4)
        assert found[layer].recovered * gap == pytest.approx(recovered * gap, abs=1e-4)
        assert abs(recovered * gap) > 1e-3


def small(**changes):
    return open_project({id: lists()[id][:8] for id in PAIR} | changes)


@pytest.mark.parametrize("family", ["llama", "gpt2", "gemma3n", "mamba"])
def test_a_swap_equals_whole_passes(family):
    assert_as_whole_passes(model_of(toys.make_model(family)), small(), "Here is a list: {word},", ANSWERS)


@pytest.mark.parametrize("family", ["gpt_oss", "qwen3_5", "qwen4", "llama4"])
def test_in_experts_hybrids_and_wrappers(family):
    model = model_of(shrunk.make(family), shrunk.LAYERS)
    assert_as_whole_passes(model, small(), "Here is a list: {word},", ("bliss", "grief"))


@pytest.mark.parametrize("pooling", ["last", "mean"])
def test_phrases_and_answers_that_start_alike(user, pooling):
    project = small(joy=[f"a zq{at} {word}" for at, word in enumerate(lists()["joy"][:8])])
    assert_as_whole_passes(
        toys.load(user), project.with_settings(pooling=pooling), "{word} is", ("the bliss", "the grief"), (0, 1)
    )


def test_texts_with_marked_spans_in_several_batches(user, monkeypatch):
    def concept(id):
        words = enumerate(lists()[id][:8])
        texts = [
            Example(f"{'so ' * at}{word} now{' then' * (at % 3)}.", (3 * at, 3 * at + len(word))) for at, word in words
        ]
        return Concept(id, id).listing(texts)

    monkeypatch.setattr(batches, "_CPU_BATCH_BYTES", 1_500_000)
    project = replace(small(), hierarchy=Hierarchy(map(concept, PAIR)))
    assert_as_whole_passes(toys.load(user), project, "Read: {word} It is", ANSWERS, (0, 1))


def test_the_default_score_is_the_other_held_out_words_logits(user):
    model, prompt = toys.load(user), "Here is a list: {word},"
    experiment = Experiment(model, ask(small(), PAIR), Task())
    swap, words = experiment.swap(1), [(case.item.text, case.side) for case in experiment.held]
    *_, (found,) = experiment.results([swap])

    def score(word, addend):
        shares = whole_pass(model, prompt.format(word=word), [len(prompt.format(word=word)) - 2], 1, addend)[0][-1]
        tokens = [
            [model.tokenizer.encode(f"a {w}").ids[-1] for w, own in words if own == side and w != word]
            for side in (0, 1)
        ]
        return float(shares[tokens[1]].mean() - shares[tokens[0]].mean()), shares.exp()

    moved = np.mean(
        [(1 - 2 * side) * (score(w, (1 - 2 * side) * swap.addend)[0] - score(w, 0)[0]) for w, side in words]
    )
    assert found.recovered * experiment.opening.behaviour.gap == pytest.approx(moved, abs=1e-4)
    for example in found.examples:
        word = example.prompt[len("Here is a list: ") : -1]
        for stage, addend in (("before", 0), ("after", (1 - 2 * example.side) * swap.addend)):
            top = score(word, addend)[1].topk(5)
            assert [token.token for token in example.likeliest(stage)] == [
                model.tokenizer.decode([id]) for id in top[1]
            ]
            assert [getattr(token, stage) for token in example.likeliest(stage)] == pytest.approx(top[0], rel=1e-3)


@pytest.mark.parametrize("pooling", ["last", "mean"])
def test_the_gradient_predicts_a_small_swap(user, pooling):
    project = open_project(
        {id: [f"{word} zq{id[0]}{at}" if at % 2 else word for at, word in enumerate(lists()[id])] for id in PAIR},
        pooling=pooling,
    )
    experiment = Experiment(toys.load(user), ask(project, PAIR), Task())
    swaps = [swap._replace(addend=swap.addend / 100) for swap in map(experiment.swap, range(3))]
    *_, found = experiment.results(swaps)
    predicted = [float(experiment.gradient[swap.layer] @ swap.addend) for swap in swaps]
    assert [layer.recovered for layer in found] == pytest.approx(predicted, rel=0.03, abs=1e-6)


def test_redealt_training_words_pass_at_some_layer_one_time_in_twenty(user):
    model, question, random = toys.load(user), ask(open_project(lists()), PAIR), np.random.default_rng(0)
    experiment, passed = Experiment(model, question, Task()), []
    for trial in range(200):
        sides = random.permutation([case.side for case in experiment.trained])
        cases = [case._replace(side=side) for case, side in zip(experiment.trained, sides)]
        trained = train(model, question.prompt, cases, experiment.gradient, trial, Task())
        passed.append(min(adjusted_p_values((experiment.gradient * trained.difference).sum(1), trained.null)) <= 0.05)
    assert 0.01 <= np.mean(passed) <= 0.09


def test_little_memory_gives_the_same_numbers_and_too_little_a_refusal(user, monkeypatch):
    model, question = toys.load(user), ask(open_project("emotions"), PAIR, held_out=5)

    def numbers(free):
        monkeypatch.setattr(batches, "free_memory", lambda _: free)
        experiment = Experiment(model, question, Task())
        *_, layers = experiment.results([experiment.swap(layer) for layer in range(3)])
        shares = [token.after for layer in layers for example in layer.examples for token in example.next_tokens]
        return np.hstack([shares, *([x.recovered, x.decodable, x.p, *x.recovered_interval, *x.null] for x in layers)])

    assert numbers(60_000) == pytest.approx(numbers(10**10), abs=1e-4)
    with pytest.raises(InputError, match=r"The gradient of .* needs .* for one prompt"):
        numbers(1000)


def test_the_curve_fills_in_and_can_be_cancelled(user, monkeypatch):
    monkeypatch.setattr("conceptlens.engine.measures.use.experiment._CPU_TOKENS_A_PASS", 1)
    model, question, seen = toys.load(user), ask(open_project(lists()), PAIR, held_out=11), []

    def watch(so_far):
        seen.append(so_far)
        if len(getattr(so_far, "layers", ())) == 2:
            task.cancel()

    with pytest.raises(Cancelled):
        swap_everywhere(model, question, task := Task(on_preview=watch), None, None)
    assert [(len(each.layers), each.verdict) for each in seen[1:]] == [(0, None), (1, None), (2, None)]
    whole = swap_everywhere(model, question, Task(), None, None)
    assert whole.verdict == "used" and replace(whole.layers[1], examples=()) == seen[-1].layers[1]
    assert swap_everywhere(model, question, Task(on_preview=pytest.fail), None, None) is whole
