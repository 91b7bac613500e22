import pytest
import torch
import toys

from conceptlens.engine import InputError, Session, Settings, Task, analyse, open_project
from conceptlens.engine.base.errors import Cancelled
from conceptlens.engine.models import loading as models
from conceptlens.engine.models.extraction import extract
from conceptlens.engine.spaces import states

WORDS = [*toys.words_of("emotions", "joy")[:20], "polar bear", "a very long phrase indeed", "狗"]
BACKGROUND = tuple(toys.ordinary_words()[::10])


def load(folder):
    return models.load_model(Settings(model=folder).space, torch.device("cpu"), Task())


def test_an_edit_runs_the_model_on_the_new_words_alone(tiny_llama, empty_cache, monkeypatch):
    seen = []
    monkeypatch.setattr(
        states, "extract", lambda model, words, *rest: seen.append(words) or extract(model, words, *rest)
    )
    settings = {"model": tiny_llama, "layer": 2, "background": BACKGROUND}
    first = Session("cpu").analyse(open_project({"a": WORDS}, **settings))
    assert first["a"].found == len(WORDS)
    seen.clear()
    Session("cpu").analyse(open_project({"a": [*WORDS, "sea otter"]}, **settings))
    assert seen == [["sea otter"]]


def test_a_word_scores_the_same_in_or_out_of_the_background(tiny_llama):
    lists = {"a": WORDS[:10], "b": WORDS[10:]}
    outside = tuple(word for word in BACKGROUND if word not in WORDS)
    first, second = (
        analyse(lists, model=tiny_llama, layer=2, background=words) for words in (outside, (*outside, *WORDS))
    )
    assert second["a"].norm == pytest.approx(first["a"].norm, rel=1e-3)
    assert [fit.typicality for fit in second.fits["a"].values()] == pytest.approx(
        [fit.typicality for fit in first.fits["a"].values()], abs=1e-3
    )


@pytest.mark.parametrize("kind", ["words of several tokens", "single-token words"])
def test_coherence_is_untested_where_length_alone_would_give_it(tiny_llama, kind):
    words = {True: [], False: []}
    for word in toys.ordinary_words()[::4]:
        words[(len(toys.tokenizer().encode(f"The {word}")) > 3) == (kind == "words of several tokens")].append(word)
    lists = {"unlike": words[True][:240:12], "like": words[False][1:240:12]}
    analysis = analyse(lists, model=tiny_llama, layer=1, background=tuple(words[False][:240]))
    assert analysis["unlike"].verdict.coherent is None and f"more {kind}" in analysis["unlike"].verdict.sentence
    assert analysis["like"].verdict.label == "incoherent"


def test_refusals(tiny_llama, planted, tmp_path, monkeypatch):
    for settings, message in (
        ({"layer": 9}, "layers 0 to 3"),
        ({"layer": 1, "template": "no slot"}, "exactly once"),
        ({"layer": 1, "model": planted}, "no layers"),
        ({"layer": 1, "background": ("a", "b")}, "at least 150"),
    ):
        with pytest.raises(InputError, match=message):
            analyse("emotions", **{"model": tiny_llama, **settings})
    monkeypatch.setattr(models, "free_memory", lambda _: 100_000)
    with pytest.raises(InputError, match=r"needs 0\.\d MB of memory, and 0\.1 MB is free"):
        load(toys.save_model(tmp_path, "llama")[0])


def test_cancel_works_between_batches(tiny_llama, empty_cache):
    task, reports = Task(), []

    def cancel_on_the_third(progress):
        reports.append(progress)
        if sum("Running" in each.message for each in reports) == 3:
            task.cancel()

    task.on_progress = cancel_on_the_third
    with pytest.raises(Cancelled):
        states.fill(
            [states.States(Settings(model=tiny_llama, layer=1).space, torch.device("cpu"), task)],
            toys.ordinary_words(),
            task,
        )
    assert reports[-1].done < reports[-1].total / 4
