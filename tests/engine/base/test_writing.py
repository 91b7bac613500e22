"""Every file is written whole or not at all."""

import errno
import os
import resource
import subprocess
import sys

import pytest

from conceptlens.engine import Figure, InputError, Session, analyse, open_project, plot, save_results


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
from conceptlens.engine.base.files import write_bytes
from conceptlens.engine.figures import figure_content
from conceptlens.engine.models.cache import cache_root
from conceptlens.engine.spaces.unembedding import open_unembedding
from xml.etree import ElementTree
import gguf, h5py, json

model, folder = sys.argv[1], Path(sys.argv[2])
analysis, scene = analyse("animals", model=model), plot("animals", Figure(), folder / "f.svg", model=model)
open_space = lambda: open_unembedding(analysis.project.settings.space, torch.device("cpu"), Task())
rows = open_space().matrix.clone()
vector = steer("emotions", "joy", "sadness", model=sys.argv[3], layer=2, length=1).direction
steps = [
    lambda: analysis.project.save(folder / "p.json"),
    lambda: save_results(analysis, folder / "r.h5"),
    lambda: write_bytes(folder / "f.svg", figure_content(scene, Figure(), "svg", Task())),
    lambda: [plot("animals", Figure(view="dimension"), folder / name, model=model) for name in ("n.json", "n.h5")],
    lambda: vector.save(folder / "v.gguf"),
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
            steps[kill % len(steps)]()
    time.sleep(dice.uniform(0.005, 0.01 + 1.5 * took[kill % len(steps)]))
    os.kill(child, signal.SIGKILL)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL
    assert open_project(folder / "p.json") == open_project(folder / "r.h5") == analysis.project
    with h5py.File(folder / "r.h5") as file:
        assert len(file["tests/related/null_start"]) == 13
    ElementTree.parse(folder / "f.svg")
    with h5py.File(folder / "n.h5") as file:
        assert len(file["result"]) and json.loads((folder / "n.json").read_bytes())["result"]
    assert gguf.GGUFReader(folder / "v.gguf").tensors[0].data.any()
    assert torch.equal(open_space().matrix, rows)
print("whole after", kill + 1)
"""


def test_kill_at_100_random_moments(planted, tiny_llama, tmp_path, empty_cache):
    run = subprocess.run(
        [sys.executable, "-c", KILLED, planted, tmp_path, tiny_llama], capture_output=True, text=True, timeout=300
    )
    assert run.stdout == "whole after 100\n", run.stderr
