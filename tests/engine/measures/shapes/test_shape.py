"""A concept's shape, through the API, the view and the command."""

import json
from dataclasses import replace

import h5py
import numpy as np
import pytest
import safetensors.numpy
from toys import ordinary_words

from conceptlens.engine import (
    Concept,
    Figure,
    Hierarchy,
    InputError,
    Project,
    Settings,
    Task,
    plot,
    shape,
    value_direction,
)
from conceptlens.engine.api.projects import study_of
from conceptlens.engine.concepts import edits
from conceptlens.engine.concepts.examples import Example
from conceptlens.engine.measures.shapes.ends import with_value_ends
from conceptlens.engine.measures.shapes.summary import shape_scores
from conceptlens.engine.scenes.scene import Lines, Points

RANDOM = np.random.default_rng(0)
WORDS = RANDOM.permutation([word for word in ordinary_words() if word.isalpha() and word.islower()])[:2000].tolist()
RING, ROW, PLACES = WORDS[:12], WORDS[12:48], WORDS[48:108]
SPOTS = RANDOM.normal(size=(60, 3))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A ring of words, six children in a row, and places with two true values and a random one."""
    path, angle = tmp_path_factory.mktemp("shapes") / "matrix.npy", np.arange(12) * np.pi / 6
    rows = np.random.default_rng(1).normal(size=(len(WORDS), 64))
    rows[:12, :2] += 9 * np.c_[np.cos(angle), np.sin(angle)]
    rows[12:48, 2:4] += np.c_[np.repeat(np.linspace(-12, 12, 6), 6), np.full(36, 9)]
    rows[48:108, 4:6] += 5 * SPOTS[:, :2]
    np.save(path, rows.astype(np.float32))
    path.with_suffix(".txt").write_text("\n".join(WORDS), "utf-8")
    names = ("lat", "lon", "luck")
    concepts = [
        Concept("ring", "ring", words=tuple(RING)),
        Concept("row", "row"),
        *(Concept(f"c{n}", f"c{n}", ("row",), tuple(ROW[6 * n : 6 * n + 6])) for n in range(6)),
        Concept("places", "places").listing(Example(w, values=tuple(zip(names, s))) for w, s in zip(PLACES, SPOTS)),
    ]
    return Project("shapes", Hierarchy(concepts), Settings(model=str(path), forms="exact"))


def listing(project, id, entries):
    return replace(project, hierarchy=Hierarchy(c.listing(entries) if c.id == id else c for c in project.hierarchy))


def scene_of(project, concept, **options):
    return plot(project, Figure(view="shape", selection=concept, options=options))


def marks(panel, kind):
    return [mark for mark in panel.marks if isinstance(mark, kind)]


def test_a_reorder_changes_the_verdict_and_not_the_picture(project):
    listed, mixed = shape(project, "ring"), shape(listing(project, "ring", RING[::5] + RING[1::2] + RING), "ring")
    assert (listed.best, mixed.best) == ("circle", None) and "lie on a circle" in listed.answer
    rows = [mixed.words.texts.index(word) for word in RING]
    assert np.array_equal(listed.words.positions, mixed.words.positions[rows])


def test_a_word_that_is_left_out_keeps_its_place_and_is_named(project):
    gapped = listing(project, "ring", [*RING[:3], "no such", "nor this", *RING[5:]])
    found = shape(gapped, "ring")
    assert found.best == "circle" and found.path.places.tolist() == [0, 1, 2, *range(5, 12)]
    assert "Left out: no such, nor this" in found.sentence
    assert [line.dashed for line in marks(scene_of(gapped, "ring").panels[0], Lines)] == [False, True]


def test_a_parent_is_tested_on_its_children_and_coloured_by_them(project):
    found, scene = shape(project, "row"), scene_of(project, "row", dimensions="3")
    assert (found.path.of, found.best, found.order.tested) == ("children", "line", 6)
    points = marks(scene.panels[0], Points)[-1]
    assert len(set(points.colours)) == 6 and points.positions.shape == (36, 3)
    assert {(pick.key, pick.value) for pick in points.picks} == {(f"c{n // 6}", word) for n, word in enumerate(ROW)}
    assert scene.panels[1].title.startswith("Control")


def test_words_that_neighbouring_children_share_make_no_order(project):
    children = [Concept(f"c{n}", f"c{n}", ("row",), tuple(WORDS[200 + 8 * n : 212 + 8 * n])) for n in range(10)]
    assert shape(replace(project, hierarchy=Hierarchy([Concept("row", "row"), *children])), "row").best is None


def test_values_are_tested_and_two_make_a_map(project):
    found = shape(project, "places")
    assert {name: test.passed for name, test in found.values.items()} == {"lat": True, "lon": True, "luck": False}
    assert list(shape(project, "places", "LUCK").values) == ["luck"]
    real, control = scene_of(project, "places").panels
    assert (real.x.title, real.y.title) == ("lon", "lat")
    for panel, agrees in ((real, True), (control, False)):
        points = marks(panel, Points)[-1]
        true = SPOTS[[PLACES.index(label) for label in points.labels], 1]
        assert (np.corrcoef(true, points.positions[:, 0])[0, 1] > 0.6) == agrees
    assert scene_of(project, "places", value="luck").tone == "bad"


def test_one_true_value_among_many_gets_the_shuffles_that_it_needs(project, monkeypatch):
    monkeypatch.setattr("conceptlens.engine.measures.shapes.values.DRAWS", 99)
    numbers = np.c_[SPOTS[:50, 0], np.random.default_rng(3).normal(size=(50, 5))]
    many = listing(project, "places", [Example(w, values=tuple(zip("abcdef", n))) for w, n in zip(PLACES, numbers)])
    assert [name for name, test in shape(many, "places").values.items() if test.passed] == ["a"]


def test_the_log_scale_finds_a_value_of_many_magnitudes(project):
    sized = listing(project, "places", [Example(w, values=(("size", 1e4**s),)) for w, s in zip(PLACES, SPOTS[:, 0])])
    assert "try the log scale" in shape(sized, "places").sentence
    assert shape(sized, "places", log=True).values["size"].effect > 0.5


@pytest.mark.parametrize(
    ("entries", "reason"),
    [
        ([Example(word, values=(("v", n),)) for n, word in enumerate(PLACES[:3])], "needs 8 words"),
        ([Example(word, values=(("v", 1),)) for word in PLACES], "the same value"),
        ([Example(word, group="g", values=(("v", n),)) for n, word in enumerate(PLACES)], "a group is never split"),
        ([Example(PLACES[0], values=(("v", 1),))], "needs 8 words"),
    ],
)
def test_what_cannot_be_tested_says_why_and_is_still_drawn(project, entries, reason):
    changed = listing(project, "places", entries)
    assert shape(changed, "places").values == {"v": None}
    scene = scene_of(changed, "places")
    assert reason in scene.sentence and scene.panels


def test_bad_requests_name_the_cause(project):
    with pytest.raises(InputError, match="It has: lat, lon, luck"):
        shape(project, "places", "height")
    with pytest.raises(InputError, match="no words that this space can use"):
        shape(listing(project, "ring", ["no such"]), "ring")


def test_scores_for_other_spaces_are_those_of_the_view(project):
    scores, found = shape_scores(study_of(project, "cpu", Task()), "places"), shape(project, "places")
    assert scores["line"].effect == found.line.effect and scores["lat"].effect == found.values["lat"].effect
    assert scores["lat"].chance < scores["lat"].low < scores["lat"].effect < scores["lat"].high


def test_a_value_rises_along_its_direction(project):
    direction = value_direction(project, "places", "lat")
    scores = np.load(project.settings.model)[48:108] @ direction.addend.numpy()
    assert np.corrcoef(scores, SPOTS[:, 0])[0, 1] > 0.9


@pytest.mark.parametrize(
    ("values", "high", "low"),
    [([1, 2, 3, 4, 5, 6], [4, 5], [0, 1]), ([0, 0, 0, 0, 0, 1], [5], [0, 1, 2, 3, 4]), ([0, 1, 1, 1, 1, 2], [5], [0])],
)
def test_the_ends_of_a_value_become_two_concepts(project, values, high, low):
    valued = listing(project, "places", [Example(word, values=(("v", v),)) for word, v in zip(PLACES, values)])
    ended, *ids = with_value_ends(valued, "places", "v")
    assert [sorted(map(PLACES.index, ended.hierarchy[id].words)) for id in ids] == [high, low]


def test_texts_have_shapes_too(tiny_llama):
    texts = [Example(f"It took {n} days, they said.", values=(("days", n),)) for n in range(10, 22)]
    hierarchy = edits.add_words(Hierarchy([Concept("a", "a")]), "a", texts)
    found = shape(Project("texts", hierarchy, Settings(model=tiny_llama)), "a")
    assert found.noun == "texts" and found.order.tested == len(found.regressions["days"].texts) == 12


def test_the_command_prints_and_saves(project, command, tmp_path):
    project.save(file := tmp_path / "project.json")
    ring = json.loads(command("shape", file, "--concept", "ring", "--json")[1])
    assert ring["best"] == "circle" and ring["circle"]["effect"] > ring["line"]["effect"] and ring["values"] == {}
    places = json.loads(command("shape", file, "--concept", "places", "--value", "lat,luck", "--json")[1])
    assert [test["p"] < 0.01 for test in places["values"].values()] == [True, False]

    def saving(name, *flags):
        return command("shape", file, "--concept", "places", "--out", tmp_path / name, *flags)

    assert "For lat, in 60 words" in saving("results.h5")[1]
    with h5py.File(tmp_path / "results.h5") as results:
        assert b"ridge regression" in results["methods"][()] and "regressions" in results["views/0/result"]
    assert "Name it with --value" in saving("lat.safetensors")[2]
    assert saving("lat.safetensors", "--value", "lat")[0] == saving("lat.svg", "--value", "lat")[0] == 0
    assert safetensors.numpy.load_file(tmp_path / "lat.safetensors")["read"].shape == (64,)
    assert "predicted lat" in (tmp_path / "lat.svg").read_text("utf-8")


@pytest.mark.real
def test_the_example_shows_all_three_on_a_real_model():
    months, numbers, countries = (
        shape("shapes", id, model="openai-community/gpt2") for id in ("months", "numbers", "countries")
    )
    assert (months.best, numbers.best, countries.best) == ("circle", "line", None)
    assert all(test.passed for test in countries.values.values())
