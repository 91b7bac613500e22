import pytest

from conceptlens.engine.concepts.importers.draft import Choices
from conceptlens.engine.concepts.sources import load


@pytest.fixture
def home(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    (tmp_path / "list.json").write_text('{"animal": ["beast"], "bird": ["n01", "n02"]}')
    return tmp_path


def test_the_file_of_names_may_start_with_a_tilde(home):
    (home / "names.txt").write_text("n01 owl\nn02 hen\n")
    assert load("~/list.json", Choices(names="~/names.txt")).project.hierarchy["bird"].words == ("owl", "hen")


def test_the_graph_may_start_with_a_tilde(home):
    (home / "links.txt").write_text("animal bird\n")
    assert load("~/list.json", Choices(graph="~/links.txt")).project.hierarchy["bird"].parents == ("animal",)
