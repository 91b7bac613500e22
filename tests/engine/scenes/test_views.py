"""Every view as a scene, and as a file."""

import csv
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from toys import words_of

from conceptlens.engine import Camera, Figure, InputError, Session, Task, measure, open_project, plot
from conceptlens.engine.base.registry import CONTROLS, VIEWS
from conceptlens.engine.concepts import edits
from conceptlens.engine.figures import draw_saved_figures
from conceptlens.engine.measures.views import token_plot
from conceptlens.engine.scenes.drawing import draw
from conceptlens.engine.scenes.hits import hit
from conceptlens.engine.scenes.scene import Cloud, Face, Points
from conceptlens.engine.scenes.theme import LIGHT
from conceptlens.engine.scenes.viewport import Viewport, project
from conceptlens.engine.views import view_scene

MATRIX_VIEWS = [view for view in VIEWS if view not in ("compare", "steering", "use", "transfer")]
MAMMALS = words_of("animals", "mammal")
AWKWARD = ["a/b", "$x$", "<b>", "=1+1", "狗"]


def value(scene, panel, measure):
    return next(row.cells[2] for row in scene.table.rows if panel in row.cells[0] and row.cells[1] == measure)


@pytest.mark.parametrize("view", MATRIX_VIEWS)
def test_each_view_exports_its_picture_and_numbers(planted, tmp_path, view):
    for suffix in ("png", "csv"):
        scene = plot(
            "animals", Figure(view=view, selection="animal", width=5, dpi=60), tmp_path / f"f.{suffix}", model=planted
        )
    picture = Image.open(tmp_path / "f.png")
    assert picture.width == 300 and np.asarray(picture).std() > 5
    with (tmp_path / "f.csv").open(encoding="utf-8-sig") as file:
        assert len(list(csv.reader(file))) == len(scene.table.rows) + 1 > 1
    assert "nan" not in scene.sentence.split() and not scene.partial


ODD_PROJECTS = {
    "no usable words": {"a": ["xqz"], "b": []},
    "one leaf": {"a": MAMMALS},
    "an only child": {"a": {"b": MAMMALS}},
    "equal siblings": dict.fromkeys("abcde", MAMMALS[:12]),
    "tiny": {name: MAMMALS[3 * at : 3 * at + 3] for at, name in enumerate("abcde")},
    "mixed": {"a": {"b": MAMMALS[:20], "c": ["xqz"], "d": MAMMALS[20:23]}, "e": MAMMALS[30:], "f": MAMMALS[:40]},
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ODD_PROJECTS)
def test_odd_projects_give_a_picture_or_advice(planted, name):
    session = Session("cpu")
    variants = [{"control": control} for control in CONTROLS] + [{"fit": "split"}]
    for number, settings in enumerate(variants):
        study = session.study(open_project(ODD_PROJECTS[name], model=planted, **settings), Task())
        options = {"plot": ("span", "3d", "pair")[number % 3], "held-out": ("yes", "no")[number % 2]}
        for view in MATRIX_VIEWS:
            selection = study.hierarchy.order[number % len(study.hierarchy)]
            scene = view_scene(study, Figure(view=view, selection=selection, options=options), strict=False)
            assert scene.sentence and "nan" not in scene.text.replace("%", " ").replace("°", " ").split()
            for panel in scene.panels:
                assert np.isfinite(panel.limits).all()
                draw(panel, Viewport(panel.limits, (300, 200), scene.camera), LIGHT)


@pytest.mark.parametrize("beside", ["project:nonsense", "product:euclidean"])
@pytest.mark.parametrize("view", ["simplex", "orthogonality", "projection", "similarity"])
def test_the_second_panel_can_be_another_project_or_product(planted, view, beside):
    scene = plot("animals", Figure(view=view, beside=beside, selection="animal"), model=planted)
    assert scene.panels[1].title.lower().startswith(beside.partition(":")[2])


@pytest.mark.parametrize("count", [3, 4, 6])
def test_held_out_words_separate_only_for_real_categories(planted, count):
    concepts = open_project("emotions").hierarchy.children("emotion")[:count]
    scene = plot("emotions", Figure(view="simplex", concepts=concepts), model=planted)
    assert value(scene, "Emotions", "held-out AUC") > 0.95 and abs(value(scene, "Control", "held-out AUC") - 0.5) < 0.17
    assert "only on the left" in scene.sentence and "199 draws" in scene.sentence
    assert scene.panels[0].limits == scene.panels[1].limits
    assert ("of variance" in scene.panels[0].title) == (count > 4)


def test_the_table_of_relations_agrees_with_the_analysis(planted):
    from conceptlens.engine import analyse

    analysis = analyse("animals", model=planted)
    rows = {
        row.cells[1]: row.cells
        for row in plot("animals", Figure(view="orthogonality", selection="animal"), model=planted).table.rows
    }
    animal, plant, mammal, bird = (analysis[name].vector for name in ("animal", "plant", "mammal", "bird"))
    first, second = animal - plant, bird - mammal
    assert rows["animal − plant ⊥ bird − mammal"][2] == pytest.approx(
        first @ second / np.linalg.norm(first) / np.linalg.norm(second), abs=1e-5
    )
    assert rows["animal ⊥ mammal − animal"][2] == pytest.approx(analysis.edges["animal", "mammal"].cosine_a, abs=1e-5)
    assert rows["animal − organism ⊥ mammal − animal"][2] == pytest.approx(
        analysis.chains["organism", "animal", "mammal"], abs=1e-5
    )
    assert {cells[0] for cells in rows.values()} == set("abcd")


def test_a_member_lies_where_its_row_lies_in_the_cloud_and_hover_names_it(planted):
    scene = plot("animals", Figure(view="simplex"), model=planted)
    panel, viewport = scene.panels[0], Viewport(scene.panels[0].limits, (4000, 4000), Camera(azimuth=70))
    cloud, members = (next(mark for mark in panel.marks if isinstance(mark, kind)) for kind in (Cloud, Points))
    row = next(at for at in range(len(cloud.positions)) if cloud.label(at) == members.labels[0])
    assert np.allclose(cloud.positions[row], members.positions[0], atol=1e-3)
    outlier = int(cloud.positions[:, 2].argmin())
    for position, name in ((members.positions[0], members.labels[0]), (cloud.positions[outlier], cloud.label(outlier))):
        assert hit(panel, viewport, project(panel, viewport.camera, position[None])[0]).text == name


def test_a_sampled_cloud_is_marked_partial_and_names_the_right_rows(planted, monkeypatch):
    monkeypatch.setattr(token_plot, "_INSTANT_NUMBERS", 100_000)
    session = Session("cpu")
    study = session.study(open_project("animals", model=planted), Task())
    figure = Figure(view="orthogonality", options={"plot": "pair"})  # which has no other slow numbers
    full = view_scene(study, figure, show=(previews := []).append)
    [quick] = previews
    sample, cloud = quick.panels[0].marks[0], full.panels[0].marks[0]
    assert quick.partial and not full.partial and sample.step > 1
    assert np.allclose(sample.positions, cloud.positions[:: sample.step], atol=1e-4)


def test_the_split_by_token_leaks(tmp_path):
    """Each word has two nearly equal tokens, and the lists are random."""
    rows = np.random.default_rng(0).standard_normal((1500, 300)).repeat(2, 0)
    np.save(tmp_path / "m.npy", rows + np.random.default_rng(1).normal(0, 0.2, rows.shape))
    words = [f"w{at}" for at in range(1500)]
    (tmp_path / "m.txt").write_text("\n".join(form for word in words for form in (word, word.capitalize())))
    lists = {"a": words[:60:2], "b": words[1:60:2]}
    by_word, by_token = (
        plot(lists, Figure(view="projection", options={"split": split}), model=str(tmp_path / "m.npy"))
        .table.rows[1]
        .cells
        for split in ("word", "token")
    )
    assert by_word[2] == pytest.approx(1, abs=0.01) and abs(by_word[4]) < 0.15 and by_token[4] > 0.4


def test_the_implied_tree_agrees_with_a_planted_one(planted):
    assert measure("animals", Figure(view="similarity"), model=planted).agreement > 0.8


def awkward_project(planted):
    lists = dict(zip(AWKWARD, (words_of("emotions", name) for name in ("joy", "sadness", "anger", "fear", "disgust"))))
    return open_project(lists, model=planted)


def test_names_stay_text_in_svg_and_csv(planted, tmp_path):
    figure = Figure(view="simplex", concepts=AWKWARD, title="$a$ & <i>", pinned=("bliss",))
    plot(awkward_project(planted), figure, tmp_path / "f.svg")
    svg = ElementTree.parse(tmp_path / "f.svg")
    assert {*AWKWARD, figure.title, "bliss"} <= {node.text for node in svg.iterfind(".//{*}text")}
    assert len(svg.findall(".//{*}image")) == 2
    plot(awkward_project(planted), Figure(), tmp_path / "f.csv")
    with (tmp_path / "f.csv").open(encoding="utf-8-sig") as file:
        assert [row["Concept"] for row in csv.DictReader(file)][1:] == ["a/b", "$x$", "<b>", "'=1+1", "狗"]


def test_saved_figures_are_drawn_again_under_safe_names(planted, tmp_path):
    figures = tuple(
        Figure(name=name, view="simplex", concepts=("bird", "fish", last))
        for name, last in (("../a/b", "mammal"), ("..\\a:B", "mammal"), ("gone", "insect"))
    )
    project = replace(open_project("animals", model=planted), figures=figures)
    assert [path.name for path in draw_saved_figures(Session("cpu"), project, tmp_path / "out", "pdf", Task())] == [
        "_a_b.pdf",
        "_a_B-2.pdf",
        "gone.pdf",
    ]
    edited = replace(project, hierarchy=edits.delete(project.hierarchy, [("animal", "insect")]))
    with pytest.raises(InputError, match=r"Drew 2 of 3 .*“gone”.*insect"):
        draw_saved_figures(Session("cpu"), edited, tmp_path / "out", "pdf", Task())


@pytest.mark.parametrize(("selection", "edited"), [("animal", False), ("fish", False), ("fish", True)])
def test_the_bands_of_the_verdicts_are_those_that_the_legend_names(planted, selection, edited):
    project = open_project("animals", model=planted)
    project = replace(project, hierarchy=edits.add_words(project.hierarchy, "bird", ["trout"], edited))
    scene = plot(project, Figure(view="verdicts", selection=selection))
    bands = {mark.colour for mark in scene.panels[0].marks if isinstance(mark, Face)}
    assert bands == {key.colour for key in scene.legend if key.style == "band"}
    assert len(bands) == (selection == "fish") + edited
