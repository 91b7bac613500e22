"""Results files, and writing when the disk says no."""

import copy
import json
import shutil
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest
import torch
from toys import words_of

from conceptlens.engine import Session, analyse, open_project, save_results, to_json
from conceptlens.engine.concepts import edits


def test_a_round_trip_gives_the_same_numbers(planted, tmp_path):
    analysis = analyse("animals", model=planted, seed=3, fit="split")
    save_results(analysis, tmp_path / "r.h5")
    assert open_project(tmp_path / "r.h5") == analysis.project
    with h5py.File(tmp_path / "r.h5") as file:
        again = Session("cpu").analyse(open_project(tmp_path / "r.h5"))
        assert np.allclose(file["concepts/vector"], [result.vector for result in again.concepts.values()], atol=1e-4)
        assert file["tests/distinct/p"][1:].tolist() == [c["distinct"]["p"] for c in to_json(again)["concepts"][1:]]


def test_plain_h5py_can_check_the_numbers(planted, tmp_path):
    names = ["a/b", "$x$", "<b>", "=1+1", "狗"]
    lists = {name: [*words_of("nonsense", f"random {at}"), "xqz"] for at, name in enumerate(names, 1)}
    save_results(analyse(lists, model=planted, estimator="mean"), tmp_path / "r.h5")
    with h5py.File(tmp_path / "r.h5") as file:
        file.visititems(lambda name, item: None if item.attrs["description"] else pytest.fail(name))
        assert list(file["concepts/name"].asstr()[1:]) == names
        assert sum(map(bool, file["words/left_out"])) == 5
        tokens = file["tokens/id"][file["words/concept"][:][file["tokens/word"]] == 1]
        whitened = (np.load(planted)[np.unique(tokens)] - file["space/mean"]) @ file["space/whitener"]
        assert np.allclose(whitened.mean(0), file["concepts/vector"][1], atol=1e-4)
        test = file["tests/distinct"]
        null = test["null"][test["null_start"][1] : test["null_start"][2]]
        assert test["p"][1] == ((null >= test["observed"][1]).sum() + 1) / 1000


def test_coordinates_are_found_only_on_request_and_then_kept(planted, empty_cache, monkeypatch):
    factorised, eigh = [], torch.linalg.eigh
    monkeypatch.setattr(torch.linalg, "eigh", lambda matrix: factorised.append(len(matrix)) or eigh(matrix))
    first, second = (Session("cpu").analyse(open_project("animals", model=planted)) for _ in range(2))
    to_json(first)
    assert factorised == []
    assert np.array_equal(first["bird"].vector, second["bird"].vector)
    assert np.allclose(first.whitener, second.whitener.T)
    assert factorised == [first.space.width]


def test_an_analysis_outlives_its_cache(planted, empty_cache):
    analysis = Session("cpu").analyse(open_project("animals", model=planted, estimator="mean"))
    shutil.rmtree(empty_cache)
    tokens = sorted({token for word in words_of("animals", "bird") for token in analysis.matches[word].word.tokens})
    expected = (np.load(planted)[tokens] - analysis.mean).mean(0) @ analysis.whitener
    assert np.allclose(copy.deepcopy(analysis)["bird"].vector, expected, atol=1e-4)
    assert not empty_cache.exists()


@pytest.mark.parametrize("product", ["causal", "euclidean"])
def test_a_concept_without_a_vector_is_saved_as_nan(planted, tmp_path, product):
    analysis = analyse({"a": words_of("animals", "bird"), "b": ["xqz"]}, model=planted, product=product)
    save_results(analysis, tmp_path / "r.h5")
    with h5py.File(tmp_path / "r.h5") as file:
        assert np.isnan(file["concepts/vector"][:]).all(1).tolist() == [False, False, True]
        assert np.allclose(file["concepts/vector"][1], analysis["a"].vector, atol=1e-5)
    assert analysis["b"].vector is None


def test_a_word_that_fits_better_names_the_concept(planted, tmp_path):
    lists = {"mammal": [*words_of("animals", "mammal"), "salmon"], "old": words_of("animals", "fish")[1:]}
    project = open_project(lists, model=planted)
    analysis = analyse(replace(project, hierarchy=edits.rename(project.hierarchy, "old", "fish")))
    save_results(analysis, tmp_path / "r.h5")
    with h5py.File(tmp_path / "r.h5") as file:
        assert set(file["words/fits_better"].asstr()) == {"", "fish"}
    assert {word["fits_better"] for word in to_json(analysis)["concepts"][1]["used"]} == {None, "fish"}


def test_results_of_the_last_release_open_whole_and_say_which_verdicts_changed(planted, monkeypatch, recwarn):
    monkeypatch.chdir(Path(planted).parent)  # the file names its matrix as planted.npy
    old = Path(__file__).parents[2] / "fixtures" / "results-1.h5"
    with pytest.warns(UserWarning, match="results-1.h5 differ from today's: a was “distinct” and is “ungrouped"):
        analysis = analyse(old)
    with h5py.File(old) as file:
        assert np.allclose(file["concepts/norm"], [result.norm for result in analysis.concepts.values()], rtol=1e-4)
        assert list(file["words/text"].asstr()) == analysis.project.hierarchy.words
    analyse(old, seed=1)
    assert not recwarn


def test_each_text_has_its_vector_and_views_have_their_numbers(tiny_llama, tmp_path, command):
    out = tmp_path / "r.h5"
    flags = "--model", tiny_llama, "--estimator", "mean", "--view", "verdicts", "--out", out, "--json"
    status, printed, _ = command("analyse", "facts", *flags)
    assert status == 0 and json.loads(printed)["views"][0]["view"] == "verdicts"
    with h5py.File(out) as file:
        own = file["words/vector"][file["words/concept"][:] == 1]
        whitened = (own - file["space/mean"]) @ file["space/whitener"]
        assert np.allclose(whitened.mean(0), file["concepts/vector"][1], atol=1e-3)
        assert file["views/0/view"].asstr()[()] == "verdicts" and "Each text was" in file["methods"].asstr()[()]
