"""Each stated limit is held: one more is refused, and the limit itself is not."""

from itertools import pairwise

import pytest

from conceptlens.engine import Concept, Hierarchy, InputError, Project, analyse, open_project
from conceptlens.engine.base import limits


def from_file(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return open_project(tmp_path / name)


def chain(count):
    ids = [f"c{number}" for number in range(count)]
    return Hierarchy([Concept(ids[0], ids[0]), *(Concept(id, id, (parent,)) for parent, id in pairwise(ids))])


TABLE = "word,category\ndog,pets\ncat,pets\ncow,farm"
"""12 cells, since the end of a row counts as one."""
OF_SIZE = {
    "CONCEPTS": lambda count, _: Hierarchy(Concept(f"c{number}", "c") for number in range(count)),
    "WORDS": lambda count, _: open_project({"a": [f"w{'x' * number}" for number in range(count)]}),
    "DEPTH": lambda count, _: chain(count),
    "WORD_LENGTH": lambda count, _: open_project({"w" * count: ["dog"]}),
    "CELLS": lambda count, tmp_path: from_file(tmp_path, "t.csv", TABLE + "," * (count - 12)),
    "FILE_BYTES": lambda count, tmp_path: from_file(tmp_path, "t.txt", "w" * count),
}


@pytest.mark.parametrize("limit", OF_SIZE)
def test_one_past_a_limit_is_refused(limit, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, 12)
    OF_SIZE[limit](12, tmp_path)
    with pytest.raises(InputError, match=r"\b12\b"):
        OF_SIZE[limit](13, tmp_path)


def test_a_dense_graph_is_refused_before_a_model_is_opened(tmp_path):
    levels = [[f"c{level}.{number}" for number in range(100)] for level in range(3)]
    concepts = [Concept(id, id, tuple(above)) for above, level in pairwise([[], *levels]) for id in level]
    with pytest.raises(InputError, match=f"The limit is {limits.LINKS:,} edges"):
        analyse(Project(hierarchy=Hierarchy(concepts)), model=str(tmp_path / "no-such-model"))
