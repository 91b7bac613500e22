import pytest
import torch
import toys

from conceptlens.engine import InputError, Session, Settings, Task, analyse, open_project
from conceptlens.engine.base.errors import Cancelled
from conceptlens.engine.concepts.wordnet import WordNet
from conceptlens.engine.measures.verdicts.background import background_of
from conceptlens.engine.models import cache
from conceptlens.engine.models import loading as models
from conceptlens.engine.models.extraction import extract
from conceptlens.engine.spaces import layer, states

WORDS = [*toys.words_of("emotions", "joy")[:20], "polar bear", "a very long phrase indeed", "狗"]
BACKGROUND = tuple(toys.ordinary_words()[::10])


@pytest.fixture
def seen(monkeypatch, empty_cache):
    """The entries of each run of the model."""
    runs, extract = [], states.extract_batches
    monkeypatch.setattr(
        states, "extract_batches", lambda model, words, *rest: runs.append(words) or extract(model, words, *rest)
    )
    return runs


def filled(model, depth, words=WORDS, task=None):
    found = states.States(Settings(model=model, layer=depth).space, torch.device("cpu"), Task())
    states.fill([found], words, task or Task())
    return found.of(words)


def test_a_shallower_layer_needs_no_run(tiny_llama, seen):
    filled(tiny_llama, 3)
    shallow = filled(tiny_llama, 1)
    assert len(seen) == 1
    assert torch.equal(shallow, extract(toys.load(tiny_llama), WORDS, [1], "The {word}", "last", int).states[1])


def test_spare_layers_stay_within_their_budget(tiny_llama, empty_cache, seen, monkeypatch):
    for module in (states, cache):
        monkeypatch.setattr(module, "SPARE_BYTES", 200_000)
    words = toys.ordinary_words()
    for start in range(0, 2000, 200):
        filled(tiny_llama, 3, words[start : start + 200])
    filled(tiny_llama, 3, words[2000:2500])  # too many for every layer
    assert 100_000 < sum(path.stat().st_size for path in empty_cache.rglob("spare/*.h5")) <= 200_000
    seen.clear()
    filled(tiny_llama, 3, words[:2500])
    filled(tiny_llama, 2, words[1800:2000])
    assert not seen


def test_states_in_bfloat16_are_never_served_as_exact(tmp_path, seen, monkeypatch):
    folder, model = toys.save_model(tmp_path / "model", "llama")
    for _ in range(2):
        notices = []
        models._loaded.clear()
        monkeypatch.setattr(models, "free_memory", lambda _: 3 * model.num_parameters())
        rough = filled(folder, 2, task=Task(on_notice=notices.append))
        assert "bfloat16" in notices[0] and len(seen) == 1
    models._loaded.clear()
    monkeypatch.setattr(models, "free_memory", lambda _: 10**10)
    exact = model(torch.tensor([toys.tokenizer().encode(f"The {WORDS[0]}")]), output_hidden_states=True).hidden_states
    assert torch.allclose(filled(folder, 2)[0], exact[2][0, -1], atol=1e-6)
    assert not torch.allclose(rough[0], exact[2][0, -1], atol=1e-6)


def test_an_edit_runs_the_model_on_the_new_words_alone(tiny_llama, seen):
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
        toys.load(toys.save_model(tmp_path, "llama")[0])


def test_a_cancelled_run_stops_between_batches_and_resumes(tiny_llama, seen):
    task, reports = Task(), []

    def cancel_on_the_third(progress):
        reports.append(progress)
        if sum(each.done > 0 for each in reports) == 3:
            task.cancel()

    task.on_progress = cancel_on_the_third
    with pytest.raises(Cancelled):
        filled(tiny_llama, 1, toys.ordinary_words(), task)
    assert 0 < reports[-1].done < reports[-1].total / 4
    filled(tiny_llama, 1, toys.ordinary_words())
    assert len(seen[1]) <= len(seen[0]) - reports[-1].done


def test_the_first_picture_does_not_wait_for_the_words_that_only_verdicts_need(tiny_llama, seen):
    project, session = open_project("emotions", model=tiny_llama, layer=2), Session("cpu")
    session.analyse(project, verdicts=False)
    early = sum(map(len, seen))
    session.analyse(project)
    assert early < 2000 + len(project.hierarchy.words) and 4900 < sum(map(len, seen)) < 3000 + early


def test_a_layers_whitening_and_decoys_are_read_from_disk(tiny_llama, seen, monkeypatch):
    def related():
        edges = Session("cpu").analyse(open_project("emotions", model=tiny_llama, layer=2)).edges
        return [(edge.related.observed, edge.related.p) for edge in edges.values()]

    first = related()
    seen.clear()
    monkeypatch.setattr(layer, "fit_shrunk_whitening", None)
    monkeypatch.setattr(WordNet, "gather", None)
    assert related() == first and not seen


def test_a_cached_background_outlives_the_spare_states_that_it_was_made_from(tiny_llama, empty_cache):
    def control():
        study = Session("cpu").study(open_project("emotions", model=tiny_llama, layer=1), Task())
        background = background_of(study)
        return study.space.word_vectors([background.word(place) for place in range(9)]), background.vectors[:9]

    control()
    for path in empty_cache.glob("v1/*/states-*/*.h5"):
        path.unlink()
    found, cached = control()
    assert torch.allclose(found, cached.float(), atol=1e-3)
