"""How a figure's choices become a view's options."""

from dataclasses import replace

import pytest

from conceptlens.engine import Figure, Hierarchy, InputError, Session, Task, open_project
from conceptlens.engine.base.registry import VIEWS
from conceptlens.engine.measures.views.form import Form
from conceptlens.engine.measures.views.options import ViewOptions, option
from conceptlens.engine.views import OpenView, view_scene


class Options(ViewOptions):
    held_out: bool = option("Hold out", "A flag.", True)
    size: int = option("Size", "A whole number.", 3, low=1, high=9)
    alpha: float | None = option("α", "Automatic when empty.", None)
    kind: str = option("Kind", "A choice.", "a", choices={"a": "First", "b": "Second"})
    prompt: str = option("Prompt", "A text.", "Hello")
    row: str = option("Row", "Set by a click.", kind="click")


@pytest.fixture(scope="module")
def study(planted):
    return Session("cpu").study(open_project("animals", model=planted), Task())


def form_of(study, strict=True, **options):
    return Form(Options, study, Figure(options=options), strict, strict)


def test_one_declaration_gives_the_values_and_the_widgets(study):
    form = form_of(study, **{"held-out": "no", "size": "7", "alpha": "", "kind": "Second", "prompt": "", "row": "2"})
    options = form.fill()
    assert (options.held_out, options.size, options.alpha, options.kind) == (False, 7, None, "b")
    assert (options.prompt, options.row, options.selection) == ("", "2", "organism")
    assert [(each.key, each.kind, each.value) for each in form.offered] == [
        ("held-out", "flag", "no"), ("size", "whole", "7"), ("alpha", "number", ""), ("kind", "choice", "b"),
        ("prompt", "text", ""),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": "10"}, "size.*9"),
        ({"alpha": "nan"}, "alpha.*finite"),
        ({"kind": "c"}, "a, b"),
        ({"x": ""}, "no option x"),
    ],
)
def test_a_bad_option_is_named(study, options, message):
    with pytest.raises(InputError, match=message):
        form_of(study, **options).fill()


def test_in_the_window_a_choice_left_over_takes_the_default(study):
    assert form_of(study, strict=False, kind="c", x="").fill().kind == "a"


def test_a_view_with_nothing_to_show_still_offers_the_options_that_put_it_right(study):
    scene = view_scene(study, Figure(view="opposites", options={"first": "bird", "second": "bird"}), strict=False)
    assert not scene.panels and "different" in scene.sentence
    assert [(each.key, each.value) for each in scene.options] == [("first", "bird"), ("second", "bird")]


def test_a_typed_name_wins_over_an_old_id_and_a_saved_id_over_a_name(study):
    swap = {"bird": "fish", "fish": "bird"}
    renamed = Hierarchy([each._replace(name=swap.get(each.id, each.name)) for each in study.hierarchy])
    figure = Figure(view="opposites", selection="bird", concepts=("bird",), options={"first": "bird", "second": "tree"})

    def meant(strict, saved=()):
        project = replace(study.project, hierarchy=renamed, figures=saved)
        options = OpenView(Session("cpu").study(project, Task()), figure, strict).form.fill()
        return {options.selection, *options.concepts, options.first}

    assert meant(strict=True) == {"fish"}
    assert meant(strict=False) == meant(strict=True, saved=(figure,)) == {"bird"}


@pytest.mark.parametrize("view", VIEWS)
def test_every_option_is_explained(view):
    for declared in VIEWS[view].measuring().Options.declared().values():
        assert declared.title and declared.help
