"""The tree's marks, its one-line answer, its repair, and a pasted outline."""

import pytest
from gui_steps import Modifier, rows_shown, show
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from conceptlens.engine.concepts import edits
from conceptlens.gui.concepts import tree_view
from conceptlens.gui.concepts.tree_answer import TreeAnswer
from conceptlens.gui.views.answer_row import AnswerRow
from conceptlens.gui.widgets.style import theme, use_theme


def mark(window, *path):
    return window.concepts.tree.concepts.index_of(["organism", *path]).siblingAtColumn(2).data()


@pytest.fixture
def wrong(window):
    window.document.edit("Move", lambda hierarchy: edits.move(hierarchy, [("animal", "fish")], "plant"))
    window.settle()
    return window


@pytest.mark.parametrize("where", ["tree", "view"])
def test_one_click_repairs_a_wrong_branch_and_undo_takes_it_back(qtbot, wrong, where):
    document, answer = wrong.document, wrong.findChild(TreeAnswer)
    assert mark(wrong, "plant", "fish") == "✕ misplaced → animal" and "fish under animal" in answer.line.text()
    if where == "tree":
        qtbot.mouseClick(answer.button, Qt.MouseButton.LeftButton, Modifier.NoModifier)
    else:
        document.follow(show(wrong, "verdicts").buttons[0].does)
    assert not answer.button.isEnabled()  # its move belongs to the tree as it was
    wrong.settle()
    assert mark(wrong, "animal", "fish") == "◕ distinct, exploratory"
    assert answer.line.text() == "The model shares this hierarchy (exploratory)." and answer.button.isHidden()
    document.undo_stack.undo()
    assert document.hierarchy["fish"].parents == ("plant",) and not document.hierarchy["fish"].exploratory


def test_the_best_parent_is_marked_while_a_branch_is_dragged(wrong, monkeypatch):
    seen = []
    monkeypatch.setattr(tree_view, "start_drag", lambda *_: seen.extend([mark(wrong, "animal"), mark(wrong, "plant")]))
    wrong.document.select("fish")
    wrong.concepts.tree.startDrag(Qt.DropAction.MoveAction)
    assert ["fits" in text for text in (*seen, mark(wrong, "animal"))] == [True, False, False]


def test_a_pasted_outline_keeps_its_nesting(window):
    tree = window.concepts.tree
    window.document.select("cereal")
    QGuiApplication.clipboard().setText("wheat\nrye")
    assert not tree.paste_outline()
    QGuiApplication.clipboard().setText("warm\n\twet\n\t\trice\n\tdry\n\t\tmillet\n\t\tteff\ncool\n\trye")
    assert tree.paste_outline()
    hierarchy = window.document.hierarchy
    assert list(rows_shown(tree.concepts)["organism"]["plant"]["cereal"]) == ["warm", "cool"]
    assert hierarchy.children("warm") == ["wet", "dry"] and hierarchy["dry"].words == ("millet", "teff")


def test_the_dots_of_both_answers_follow_the_theme(wrong):
    tones = wrong.document.analysis.answer.tone, wrong.document.scene.tone
    for name in ("dark", "light"):
        use_theme(name)
        for answer, tone in zip((wrong.findChild(TreeAnswer), wrong.findChild(AnswerRow)), tones):
            picture = answer.grab().toImage()
            colours = {picture.pixelColor(x, y).name() for x in range(20) for y in range(picture.height())}
            assert theme().hex(tone) in colours
