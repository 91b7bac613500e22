"""The disk cache, and the spaces that a session keeps open."""

import gc
import json
import os
import shutil
import subprocess
import sys
import weakref

import h5py
import numpy as np
import pytest
import torch
import toys

from conceptlens.engine import InputError, Session, Settings, Task, open_project
from conceptlens.engine.models.cache import cache_entries, models_on_disk, remove_entry
from conceptlens.engine.spaces import store


def open_space(model, session=None):
    return (session or Session("cpu")).space(Settings(model=str(model)).space, Task())


def assert_reads(folder, model):
    expected = model.get_output_embeddings().weight[: len(toys.tokenizer())]
    assert torch.equal(open_space(folder).matrix.float(), expected.float())


def test_a_session_lets_go_of_old_models(tiny_llama, tmp_path):
    session, spaces = Session("cpu"), []
    for number in range(5):
        project = open_project("emotions", model=str(shutil.copytree(tiny_llama, tmp_path / str(number))))
        spaces.append(weakref.ref(session.space(project.settings.space, Task())))
        session.analyse(project)
        gc.collect()  # so that it grows old, as in a long sweep
    open_space(tiny_llama, session)
    assert [space() is None for space in spaces] == [True, True, True, False, False]


def test_changed_weights_are_never_served_stale(tmp_path):
    session, weights = Session("cpu"), tmp_path / "model.safetensors"
    before, stamp = open_space(toys.save_model(tmp_path, "llama")[0], session).matrix.clone(), weights.stat()
    folder, model = toys.save_model(tmp_path, "llama", seed=1)
    os.utime(weights, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert not torch.equal(open_space(folder, session).matrix, before)
    assert_reads(folder, model)


@pytest.mark.parametrize("damage", ["truncate", "empty", "overwrite"])
def test_a_damaged_cache_is_rebuilt(tiny_llama, empty_cache, damage):
    expected = open_space(tiny_llama).matrix.clone()
    file = next(empty_cache.rglob("*.h5"))
    data = file.read_bytes()
    file.unlink()
    third = len(data) // 3
    file.write_bytes(
        {"truncate": data[:third], "empty": b"", "overwrite": data[:third] + bytes(99) + data[third + 99 :]}[damage]
    )
    assert torch.equal(open_space(tiny_llama).matrix, expected)


def test_a_cache_of_another_layout_is_rebuilt(planted, empty_cache):
    expected = open_space(planted).matrix.clone()
    file = next(empty_cache.rglob("*.h5"))
    with store.writing(file) as out:
        out.add({"rows": np.zeros((3, 3))})
    with h5py.File(file, "r+") as opened:
        opened.attrs["layout"] -= 1
    assert torch.equal(open_space(planted).matrix, expected)


def test_two_processes_build_one_entry_at_once(planted, empty_cache):
    arguments = [sys.executable, "-m", "conceptlens.main", "analyse", "animals", "--model", planted, "--json"]
    runs = [subprocess.Popen(arguments, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (json.loads(run.communicate()[0]) for run in runs)
    assert first == second
    assert len(cache_entries()) == 1


def test_the_cache_is_listed_and_emptied(tiny_llama, empty_cache, command):
    open_space(tiny_llama)
    (entry,) = json.loads(command("cache", "--json")[1])
    assert entry["model"] == tiny_llama and entry["size"] > 100_000 and tiny_llama in models_on_disk()
    assert command("cache", "--remove", "another")[0] == 2
    assert json.loads(command("cache", "--remove", tiny_llama, "--json")[1]) == []


def test_an_entry_that_windows_holds_open_stays_whole(tiny_llama, empty_cache, monkeypatch):
    def held(*_):
        raise PermissionError(13, "The process cannot access the file")

    open_space(tiny_llama)
    (entry,) = cache_entries()
    monkeypatch.setattr(os, "rename", held)
    with pytest.raises(InputError, match=r"are open.*Close"):
        remove_entry(entry)
    assert cache_entries() == [entry]
