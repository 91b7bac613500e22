"""The one memory budget."""

import gc
import weakref

import numpy as np
import pytest
from cachetools import LRUCache

from conceptlens.engine import Figure, Session, Task, open_project
from conceptlens.engine.base import memory
from conceptlens.engine.base.memory import Owner, remembered
from conceptlens.engine.views import view_scene


@pytest.fixture
def counted():
    calls = []
    return remembered(lambda *arguments: calls.append(arguments[-1]) or np.zeros(1000)), calls


def test_a_result_is_kept_by_its_arguments_content(counted, tmp_path):
    compute, calls = counted
    (file := tmp_path / "f").write_text("one")
    for _ in range(2):
        compute(Task(), ["a", ["b"]])
        compute(file)
    assert len(calls) == 2
    file.write_text("other")
    assert compute.known(file) is None and compute.known(Task(), ["a", ["c"]]) is None


def test_only_new_items_are_computed():
    asked = []
    squares = remembered(lambda items: asked.append(items) or [item**2 for item in items])
    assert squares.each([1, 2]) == [1, 4] and squares.each([3, 2, 3]) == [9, 4, 9]
    assert asked == [[1, 2], [3]]


def test_the_oldest_goes_when_the_budget_is_spent(counted, monkeypatch):
    monkeypatch.setattr(memory, "_cache", LRUCache(20_000, getsizeof=lambda entry: entry.size))
    compute, _ = counted
    for number in range(3):
        compute(number)
    assert [compute.known(number) is None for number in range(3)] == [True, False, False]


def test_a_result_goes_with_its_owner():
    result = weakref.ref(remembered(lambda _: np.zeros(3))(owner := Owner()))
    assert result() is not None
    del owner
    assert result() is None


def test_no_view_keeps_a_dropped_space_alive(planted):
    gc.disable()
    try:
        study = Session("cpu").study(open_project("animals", model=planted), Task())
        for view in ("verdicts", "simplex", "orthogonality", "projection", "opposites", "variants", "directions"):
            assert view_scene(study, Figure(view=view)).panels
        space = weakref.ref(study.base_space)
        del study
        assert space() is None
    finally:
        gc.enable()
