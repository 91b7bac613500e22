"""The hierarchy, its edits and its file."""

import json
from pathlib import Path

import pytest
from toys import words_under

from conceptlens.engine import Concept, Hierarchy, InputError, Project, open_project
from conceptlens.engine.concepts import recovery
from conceptlens.engine.concepts.sources import example_names
from conceptlens.engine.concepts.wordnet import wordnet


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3, "anything": 1}, "newer ConceptLens"),
        ({"concepts": [{"id": "a"}, {"id": "a"}]}, "Two concepts"),
        ({"concepts": [{"id": "a", "parents": ["b"]}]}, "does not exist"),
        ({"concepts": [{"id": "a", "parents": ["b"]}, {"id": "b", "parents": ["a"]}]}, "own ancestor"),
        ({"concepts": [{"id": "a", "wrods": ["x"]}]}, "wrods"),
        ({"concepts": [{"id": "a", "colour": "red;"}]}, "colour"),
        ({"settings": {"estimator": "os:system"}}, "choose from lda"),
        ({"concepts": [{"id": str(at), "parents": [str(at - 1)] * (at > 0)} for at in range(5000)]}, "100 levels"),
    ],
)
def test_a_bad_project_names_the_cause_and_is_left_alone(tmp_path, change, message):
    text = json.dumps({"format": 1, "concepts": [], **change})
    (path := tmp_path / "p.json").write_text(text)
    with pytest.raises(InputError, match=message):
        open_project(path)
    assert path.read_text() == text


@pytest.mark.parametrize("name", example_names())
def test_each_example_saves_and_reopens_unchanged(tmp_path, name):
    project = open_project(name)
    project.save(tmp_path / "p.json")
    assert open_project(tmp_path / "p.json") == project
    assert len(project.hierarchy.roots) == (3 if name == "shapes" else 1)  # its lists are unrelated


def test_this_releases_files_still_open():
    fixtures = Path(__file__).parents[2] / "fixtures"
    project, results = open_project(fixtures / "format-1.json"), open_project(fixtures / "format-1.h5")
    assert project == results
    assert project.hierarchy["both"] == Concept(
        "both", "狗 <b>", ("land", "sea"), ("seal", "otter", "NA"), "#009e73", True
    )
    assert (project.settings.seed, project.excluded, project.figures[0].camera.azimuth) == (7, ("Dogs",), 30)


def test_a_wordnet_subtree_loses_no_word():
    net = wordnet()
    assert net.search("dog")[0].name == "dog.n.01"
    shallow, deep = net.subtree("vertebrate.n.01", 1, 100), net.subtree("vertebrate.n.01", 4, 20)
    assert {"mammal.n.01", "bird.n.01"} <= set(shallow.children("vertebrate.n.01")) and len(deep) > len(shallow)
    assert set(shallow.words) == set(deep.words)
    assert set(words_under(shallow, "mammal.n.01")) == set(words_under(deep, "mammal.n.01")) >= {"dog", "polar bear"}


def test_only_a_dead_windows_work_is_offered(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    project, journal = Project("mine", Hierarchy([Concept("a", "a")])), recovery.Journal(pytest.fail)
    journal.keep(project)
    journal._writer.submit(int).result()
    assert recovery.abandoned() == []
    journal._lock.release()
    assert [unsaved.project for unsaved in recovery.abandoned()] == [project]
    journal.close()
    assert recovery.abandoned() == []
