"""The continuations: their sampling, their template, their marks, and how they stream."""

import re
import sys
from collections import Counter

import pytest
import torch
import toys

from conceptlens.engine import InputError, Task, steer
from conceptlens.engine.base.errors import Cancelled
from conceptlens.engine.measures.steering import writing
from conceptlens.engine.models.generation import Sampling, Start, generate
from conceptlens.engine.models.resuming import Addition


def texts(result):
    return {(text.prompt, text.run, text.strength): text.text for text in result.details.continuations}


@pytest.mark.parametrize("family", ["llama", "gpt2", "gemma2", "mamba"])
def test_a_text_in_a_batch_is_what_it_would_be_alone(tmp_path, family):
    model = toys.load(toys.save_model(tmp_path, family)[0])
    vector = torch.linspace(-1, 1, 32)
    starts = [Start((5, 6, 7, 8, 9), Addition(1, vector)), Start((20, 21), Addition(2, -vector), 1), Start((20, 21))]
    together = generate(model, starts, Sampling(6, 0.02), lambda _: None)
    assert together == [generate(model, [start], Sampling(6, 0.02), lambda _: None)[0] for start in starts]


def test_tokens_are_drawn_from_the_softmax_at_the_temperature(deep, plain_logits):
    starts = [Start(tuple(toys.tokenizer().encode("The")), draws=number) for number in range(600)]
    drawn = Counter(tuple(tokens) for tokens in generate(toys.load(deep[0]), starts, Sampling(1, 0.15), lambda _: None))
    likeliest = (plain_logits(deep[1], "The")[-1] / 0.15).softmax(0).topk(3)
    assert 0.1 < likeliest.values[0] < 0.9
    assert [drawn[token,] / 600 for token in likeliest.indices.tolist()] == pytest.approx(likeliest.values, abs=0.06)


def test_unlikely_tokens_are_never_drawn(deep, plain_logits):
    starts = [Start(tuple(toys.tokenizer().encode("The")), draws=number) for number in range(100)]
    drawn = {token for tokens in generate(toys.load(deep[0]), starts, Sampling(1, 5, 0, 0.5), len) for token in tokens}
    probabilities = plain_logits(deep[1], "The")[-1].softmax(0)
    assert drawn == set((probabilities >= probabilities.max() / 2).nonzero()[:, 0].tolist())


def test_the_usual_prompt_leaves_the_model_to_pick_a_sibling(chatty):
    result = steer("emotions", "joy", "fear", length=1, model=chatty[0])
    assert result.details.continuations[0].prompt == "Pick one emotion, and tell me about it."


def test_strengths_and_prompts_stand_side_by_side_and_share_their_draws(deep):
    shared = {"model": deep[0], "length": 8, "prompt": ["The day", "A much longer one"]}
    several = texts(steer("emotions", "joy", "sadness", also=[-2, 0], **shared))
    assert len(several) == 12
    for prompt in shared["prompt"]:
        assert several[prompt, "steered", 0] == several[prompt, "without", 0] != several[prompt, "steered", 1]
    backward = steer("emotions", "joy", "sadness", strength=-2, **shared)
    assert backward.continuations["steered"] == several["The day", "steered", -2]
    assert backward.alpha < 0 and backward.details.request == "Write about sadness."
    reseeded = steer("emotions", "joy", "sadness", strength=-2, text_seed=1, **shared)
    assert reseeded.alpha == backward.alpha and reseeded.continuations["steered"] != backward.continuations["steered"]


@pytest.mark.parametrize(
    ("raw", "run", "shown"),
    [
        (False, "without", "<s>user: The day</s>assistant: "),
        (False, "prompted", "<s>user: The day Write about joy.</s>assistant: "),
        (True, "without", "<s>The day"),
        (True, "prompted", "<s>Write about joy.\n\nThe day"),
    ],
)
def test_a_chat_model_is_prompted_through_its_template(chatty, plain_logits, raw, run, shown):
    result = steer("emotions", "joy", "fear", prompt="The day", temperature=0, length=1, raw=raw, model=chatty[0])
    expected = plain_logits(chatty[1], shown, special=False)[-1].argmax()
    assert result.continuations[run] == toys.tokenizer().decode(expected)


def test_words_are_marked_in_any_form_and_never_inside_others():
    phrases = writing.phrases_to_mark(frozenset({"mouse", "sea lion", "ant", "weep"}), frozenset({"lion"}))
    text = "Mice and sea lions wept; a lion wants plants."
    assert [(text[start:end], toward) for start, end, toward in writing.marks_in(text, phrases)] == [
        ("Mice", True), ("sea lions", True), ("wept", True), ("lion", False),
    ]  # fmt: skip


def test_text_comes_before_the_search_and_grows_before_the_report(deep, monkeypatch):
    monkeypatch.setattr(writing, "_SECONDS_A_PREVIEW", 0)
    seen = []
    result = steer("emotions", "anger", "fear", model=deep[0], length=9, task=Task(on_preview=seen.append))
    seen = [part for part in seen if not isinstance(part, str)]
    assert seen[0].continuations[0].text and seen[0].search is None
    assert any(part.search and not part.search.chosen for part in seen) and not any(part.report for part in seen)
    steered = list(dict.fromkeys(part.steered[0].text for part in seen if part.layer))
    assert len(steered) > 6 and all(result.continuations["steered"].startswith(text) for text in steered)


def test_cancel_stops_the_writing_and_leaves_no_hook(deep):
    def cancel_at_the_third_token(progress):
        steps.append(progress[:2])
        if steps[-1] == ("Writing", 3):
            task.cancel()

    steps, task = [], Task(cancel_at_the_third_token)
    with pytest.raises(Cancelled):
        steer("emotions", "joy", "sadness", model=deep[0], length=500, task=task)
    assert steps[-1] == ("Writing", 3)
    assert not any(block._forward_pre_hooks for block in toys.load(deep[0]).blocks)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"prompt": "the " * 600}, "The prompt has"),
        ({"prompt": list("abcdefghi")}, "up to 8"),
        ({"also": range(9)}, "up to 4"),
        ({"also": [float("inf")]}, "up to 4"),
        ({"length": 0}, "length"),
        ({"temperature": -1}, "temperature"),
        ({"strength": float("nan")}, "ordinary size"),
        ({"layer": 7}, "no layer 7"),
    ],
)
def test_bad_options_are_named(deep, given, message):
    with pytest.raises(InputError, match=message):
        steer("emotions", "joy", "sadness", model=deep[0], **given)


def test_a_terminal_shows_the_texts_side_by_side(deep, command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "150")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    flags = ("--model", deep[0], "--toward", "joy", "--prompt", "[red]x\x1b[2J", "--length", 3, "--also=-1")
    status, shown, _ = command("steer", "emotions", *flags)
    assert status == 0 and re.search("Unsteered.+Steered × −1.+Steered × 1.+Random.+Plain", shown)
    assert "[red]x" in shown and "\x1b[2J" not in shown
