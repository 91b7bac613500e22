"""Scenes that no measure made: buttons, passages and each kind of option."""

from dataclasses import replace

import numpy as np
import pytest
from gui_steps import Key, Modifier
from PySide6.QtGui import QFontMetrics, QTextDocumentFragment
from PySide6.QtWidgets import QComboBox

from conceptlens.engine import open_project
from conceptlens.engine.concepts import edits
from conceptlens.engine.measures.views.options import Option
from conceptlens.engine.scenes.hits import Hit
from conceptlens.engine.scenes.labels import text_width
from conceptlens.engine.scenes.scene import Button, Edit, Panel, Passage, Pick, Points, Row, Scene, Span, Strip, Table
from conceptlens.gui.document import Document
from conceptlens.gui.views.painting import canvas_font
from conceptlens.gui.views.panel_view import PanelView
from conceptlens.gui.views.view_area import ViewArea
from conceptlens.gui.widgets.style import theme

PANEL = Panel("", [Points(np.zeros((1, 2)), "ink", labels=["trout"], named=True)], (-1, 1, -1, 1))


@pytest.fixture
def shown(qtbot):
    document = Document()
    document.open(open_project("animals"))
    qtbot.addWidget(view := ViewArea(document, QComboBox()))
    view.resize(720, 540)
    view.show()
    return document, view


def test_a_button_applies_its_edit_once_and_never_to_a_later_tree(qtbot, shown):
    document, view = shown
    button = Button("Add", Edit("Add a concept", lambda hierarchy: edits.add_concept(hierarchy, "new", None)))
    scene = Scene([PANEL], answer="Add it.", buttons=[button])
    document.set_scene(scene)
    for _ in range(2):
        view.answer.buttons[0].click()
    assert document.undo_stack.count() == 1
    document.set_scene(scene)
    view.answer.buttons[0].click()
    assert len(document.hierarchy.roots) == 3


def test_streamed_text_stays_text_and_moves_nothing_under_it(qtbot, shown):
    document, view = shown
    places = set()
    for length in (1, 40, 400):
        spans = [Span(" <b>  a" * length), Span(" joy", "good")]
        document.set_scene(Scene([PANEL], passages=[[Passage("<i>", spans, "Today")] * 4], partial=True))
        qtbot.wait(20)
        places.add((view.passages.cards[3], view.canvas.geometry().getRect()))
        read = QTextDocumentFragment.fromHtml(view.passages.cards[3].text.text()).toPlainText()
        assert read == f"Today{spans[0].text} joy"
    assert len(places) == 1


def test_options_of_every_kind(qtbot, shown):
    document, view = shown
    options = (Option("prompts", "Prompts", "lines", "a"), Option("seed", "Seed", "whole", "", advanced=True))
    document.set_scene(scene := Scene([PANEL], options=options))
    prompts, seed = view.options.editors.values()
    assert prompts.toPlainText() == "a"
    prompts.selectAll()
    qtbot.keyClicks(prompts, "b")
    qtbot.keyClick(prompts, Key.Key_Return, Modifier.ShiftModifier)
    document.set_scene(replace(scene, options=(*options, Option("more", "More", "flag", "no"))))
    qtbot.keyClicks(prompts, "c\r")
    assert document.figure.options == {"prompts": "b\nc"} and not seed.isVisible()
    view.options.more.click()
    qtbot.keyClicks(seed, "7\r")
    assert document.figure.options["seed"] == "7" and seed.isVisible()


def test_beside_shows_only_where_it_is_used(shown):
    document, view = shown
    for uses in ("", "any", ""):
        document.set_scene(Scene([PANEL], uses_beside=uses))
        assert view.options.findChild(QComboBox).isVisible() == bool(uses)


def test_a_word_is_picked_and_sought_without_a_new_scene(qtbot, shown):
    document, view = shown
    document.set_scene(Scene([PANEL]))
    with qtbot.waitSignal(document.word_picked) as picked:
        view.canvas.panels[0].picked.emit(Hit("trout", Pick("word", "fish", "trout")))
    document.seek(part="TRO")
    view.canvas.grab()
    assert picked.args == ["fish", "trout"] and document.scene_is_current
    assert [dots.hollow for dots in view.canvas.panels[0]._marks.drawing.dots] == [False, True]


@pytest.mark.parametrize("name", ["mammal", "WOMAN", "mmmmmmmm", "0.25", "illicit"])
def test_an_axis_leaves_room_for_its_widest_name(qapp, name):
    assert QFontMetrics(canvas_font()).horizontalAdvance(name) <= text_width(name)


def test_long_cells_and_captions_fit_a_small_window(qtbot, shown):
    document, view = shown
    words = "cats, dogs, wolves, rabbits, squirrels, elephants"
    table = Table(("Source", "AUC, random words", "Promotes", "Suppresses"), [Row(("LDA", 0.5, words, words))], True)
    document.set_scene(Scene([PANEL], "A long caveat. " * 60, table))
    qtbot.wait(20)
    assert not view.table.horizontalScrollBar().isVisible() and view.table.rowHeight(0) > 30
    height = view.sentence.height()
    view.sentence.more.click()
    qtbot.waitUntil(lambda: view.sentence.height() > 2 * height)


def test_an_answer_that_is_out_of_date_is_greyed(qtbot, shown):
    document, view = shown
    document.set_scene(scene := Scene([PANEL], answer="Used."))
    document.select("plant")
    qtbot.waitUntil(lambda: not view.answer.isEnabled())
    document.set_scene(scene)
    assert view.answer.isEnabled()


@pytest.mark.parametrize("null", [[0.5, 0.5], [0.5, np.nan], [np.nan]])
def test_a_strip_paints_though_its_null_has_no_spread(shown, null):
    document, view = shown
    strip = Strip("0.50", 0.5, np.array(null, np.float32), "good", {})
    document.set_scene(Scene(table=Table(("cosine",), [Row((strip,))], shown=True)))
    picture = view.table.viewport().grab().toImage()
    assert theme().good in {picture.pixelColor(x, 10).name() for x in range(60)}


@pytest.mark.parametrize(("high", "pixels"), [(0.17, 110), (0.45, 100), (32, 600)])
def test_the_numbers_of_an_axis_stand_apart(qtbot, high, pixels):
    qtbot.addWidget(view := PanelView())
    axis = view.plotItem.getAxis("bottom")
    step, values = axis.tickValues(-high / 8, high, pixels)[0]
    assert len(values) >= 2 and step / (1.125 * high) * pixels > text_width("0.15")
    assert axis.tickStrings([-step], 1, step)[0].startswith("−")


def test_no_axis_is_left_with_one_number(qtbot):
    qtbot.addWidget(view := PanelView())
    axis = view.plotItem.getAxis("bottom")
    for high in np.geomspace(0.1, 1, 25):
        for pixels in range(60, 200, 10):
            assert len(axis.tickValues(-high / 8, high, pixels)[0][1]) >= 2, (high, pixels)
