"""Results files, and writing when the disk says no."""

import copy
import errno
import os
import resource
import shutil
import subprocess
import sys

import h5py
import numpy as np
import pytest
import torch
from toys import words_of

from conceptlens.engine import Figure, InputError, Session, analyse, open_project, plot, save_results, to_json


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


@pytest.fixture
def writers(planted):
    analysis = analyse("animals", model=planted)
    return {
        "p.json": analysis.project.save,
        "r.h5": lambda path: save_results(analysis, path),
        "r.csv": lambda path: save_results(analysis, path),
        "f.pdf": lambda path: plot(analysis.project, Figure(), path),
    }


def test_a_write_that_fails_midway_leaves_the_earlier_file(writers, tmp_path):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    for name, write in writers.items():
        write(path := tmp_path / name)
        earlier = path.read_bytes()
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(earlier) // 2, before[1]))
        try:
            with pytest.raises(InputError, match=f"Cannot write .*{name}"):
                write(path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)
        assert path.read_bytes() == earlier
    assert {path.name for path in tmp_path.iterdir()} == set(writers)


@pytest.mark.parametrize(
    ("number", "message"), [(errno.ENOSPC, "disk is full"), (errno.EROFS, "read-only"), (errno.EACCES, "permission")]
)
def test_the_systems_refusal_is_explained(writers, tmp_path, monkeypatch, empty_cache, planted, number, message):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(os, "fsync", refuse)
    for name, write in {
        **writers,
        "cache": lambda _: Session("cpu").analyse(open_project("animals", model=planted)),
    }.items():
        with pytest.raises(InputError, match=message):
            write(tmp_path / name)


def test_a_file_that_another_program_holds_is_left_alone(writers, tmp_path):
    writers["r.h5"](path := tmp_path / "r.h5")
    holder = f"import h5py; file = h5py.File({str(path)!r}, 'a'); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", holder], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with pytest.raises(InputError, match="open in another program"):
            writers["r.h5"](path)
        other.communicate(b"\n")
    assert open_project(path).name == "Animals"


KILLED = """
import os, shutil, signal, sys, random, time, itertools
from pathlib import Path
import torch
torch.set_num_threads(1)  # OpenMP's threads do not survive a fork
from conceptlens.engine import *
from conceptlens.engine.scenes.painter import save_figure
from conceptlens.engine.spaces.cache import cache_root
from conceptlens.engine.spaces.unembedding import open_unembedding
from xml.etree import ElementTree
import h5py

model, folder = sys.argv[1], Path(sys.argv[2])
analysis, scene = analyse("animals", model=model), plot("animals", Figure(), folder / "f.svg", model=model)
open_space = lambda: open_unembedding(analysis.project.settings.space, torch.device("cpu"), Task())
rows = open_space().matrix.clone()
steps = [
    lambda: analysis.project.save(folder / "p.json"),
    lambda: save_results(analysis, folder / "r.h5"),
    lambda: save_figure(scene, Figure(), folder / "f.svg"),
    lambda: (next(cache_root().rglob("unembedding.h5")).unlink(), open_space()),
]
took = []
for step in steps:
    began = time.perf_counter()
    step()
    took.append(time.perf_counter() - began)
dice = random.Random(0)
for kill in range(100):
    if not (child := os.fork()):
        while True:
            steps[kill % 4]()
    time.sleep(dice.uniform(0.005, 0.01 + 1.5 * took[kill % 4]))
    os.kill(child, signal.SIGKILL)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL
    assert open_project(folder / "p.json") == open_project(folder / "r.h5") == analysis.project
    with h5py.File(folder / "r.h5") as file:
        assert len(file["tests/related/null_start"]) == 13
    ElementTree.parse(folder / "f.svg")
    assert torch.equal(open_space().matrix, rows)
print("whole after", kill + 1)
"""


def test_kill_at_100_random_moments(planted, tmp_path, empty_cache):
    run = subprocess.run([sys.executable, "-c", KILLED, planted, tmp_path], capture_output=True, text=True, timeout=300)
    assert run.stdout == "whole after 100\n", run.stderr
