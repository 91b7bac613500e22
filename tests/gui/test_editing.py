from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication
from random_edits import random_edit

from conceptlens.engine import open_project
from conceptlens.engine.concepts import edits
from conceptlens.gui.concepts.word_model import BETTER, TOKENS

Key, Modifier = Qt.Key, Qt.KeyboardModifier


def click_word(qtbot, window, word, column):
    table, words = window.words.table, window.words.words
    index = words.index(next(row for row in range(words.rowCount()) if words.entry(row)[1] == word), column)
    table.scrollTo(index)
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualRect(index).center())


def test_a_hierarchy_from_the_keyboard_alone(qtbot, window):
    document, tree = window.document, window.concepts.tree
    document.select("plant")
    tree.setFocus()
    qtbot.keyClick(tree, Key.Key_Insert)
    qtbot.keyClicks(QApplication.focusWidget(), "pets")
    qtbot.keyClick(QApplication.focusWidget(), Key.Key_Return)
    qtbot.waitUntil(lambda: document.hierarchy[document.selection].name == "pets")
    pets = document.selection
    qtbot.keyClick(tree, Key.Key_Up, Modifier.AltModifier)
    assert document.hierarchy.children("plant")[-2] == pets
    qtbot.keyClick(tree, Key.Key_Right, Modifier.AltModifier)
    assert document.hierarchy[pets].parents == ("vegetable",)
    qtbot.keyClick(tree, Key.Key_Left, Modifier.AltModifier)
    assert document.hierarchy[pets].parents == ("plant",)
    qtbot.keyClick(tree, Key.Key_L, Modifier.ControlModifier)
    qtbot.keyClicks(QApplication.focusWidget(), "dog, cat")
    qtbot.keyClick(QApplication.focusWidget(), Key.Key_Return)
    QGuiApplication.clipboard().setText("hamster\tpony\r\nrabbit")
    qtbot.keyClick(QApplication.focusWidget(), Key.Key_V, Modifier.ControlModifier)
    assert document.hierarchy[pets].words == ("dog", "cat", "hamster", "pony", "rabbit")
    window.settle()
    assert document.analysis[pets].verdict.coherent.passed
    qtbot.keyClick(QApplication.focusWidget(), Key.Key_Z, Modifier.ControlModifier)
    assert document.hierarchy[pets].words == ("dog", "cat")
    tree.setFocus()
    qtbot.keyClick(tree, Key.Key_Delete)
    assert pets not in document.hierarchy and document.selection == "plant"


def test_the_edits_that_ask_for_a_concept_work_by_their_keys(qtbot, window, answer):
    document, tree, table = window.document, window.concepts.tree, window.words.table

    def press(widget, key, modifier, choosing):
        def choose(dialog):
            qtbot.keyClicks(dialog.search, choosing)
            qtbot.keyClick(dialog.search, Key.Key_Return)

        window.activateWindow()
        widget.setFocus()
        qtbot.waitUntil(widget.hasFocus)
        answer(choose)
        qtbot.keyClick(widget, key, modifier)

    document.select("fish")
    press(tree, Key.Key_M, Modifier.ControlModifier, "plant")
    assert document.hierarchy["fish"].parents == ("plant",)
    press(tree, Key.Key_M, Modifier.ControlModifier | Modifier.ShiftModifier, "bird")
    assert document.hierarchy["fish"].parents == ("plant", "bird")
    document.select("cereal")
    press(tree, Key.Key_G, Modifier.ControlModifier, "vegetable")
    assert "cereal" not in document.hierarchy and "wheat" in document.hierarchy["vegetable"].words
    document.select("mammal")
    table.selectRow(1)
    press(table, Key.Key_M, Modifier.ControlModifier, "insect")
    assert document.hierarchy["insect"].words[-1] == "cat" and "cat" not in document.hierarchy["mammal"].words


def test_selection_and_expansion_survive_edits(window):
    document, tree = window.document, window.concepts.tree
    tree.collapse(tree.concepts.index_of(["organism", "plant"]))
    document.select("fish")
    document.edit("Move", lambda hierarchy: edits.move(hierarchy, [("organism", "animal")], "organism"))
    assert tree.links() == [("animal", "fish")]
    assert [tree.isExpanded(tree.concepts.index_of(["organism", id])) for id in ("animal", "plant")] == [True, False]


def test_stale_numbers_are_not_shown_as_current(window):
    document, model = window.document, window.concepts.tree.concepts
    count = model.index_of(["organism", "animal", "fish"]).siblingAtColumn(1)
    assert count.data() == "49/49"
    document.edit("Add", lambda hierarchy: edits.add_words(hierarchy, "fish", ["whale", "xqz"]))
    assert count.data() == "…" and not document.scene_is_current
    window.settle()
    assert count.data() == "50/51" and document.scene_is_current


def test_one_click_moves_a_misplaced_word_or_takes_a_suggestion(qtbot, window):
    document = window.document
    document.edit("Move", lambda hierarchy: edits.move_words(hierarchy, [("fish", "trout"), ("fish", "cod")], "bird"))
    document.select("bird")
    window.settle()
    click_word(qtbot, window, "trout", BETTER)
    document.select("fish")
    window.settle()
    window.words.suggestions.layout().itemAt(0).widget().click()
    window.settle()
    assert document.hierarchy["fish"].words[-2:] == ("trout", "cod")
    assert (
        "exploratory" in document.analysis["bird"].verdict.badge
        and "exploratory" in document.analysis["fish"].verdict.badge
    )


def test_excluding_a_token(qtbot, window):
    click_word(qtbot, window, "cat", TOKENS)
    menu = QApplication.activePopupWidget()
    menu.actions()[0].trigger()
    menu.close()
    window.settle()
    assert window.document.analysis["mammal"].found == 95


def test_filters(window):
    window.concepts.filter.setText("SALMON")
    window.words.filter.setText("fish")
    assert rows_shown(window.concepts.tree.concepts) == {"organism": {"animal": {"fish": {}}}}
    assert {"catfish", "kingfisher"} < {
        window.words.words.entry(row)[1] for row in range(window.words.words.rowCount())
    }
    assert window.words.words.rowCount() < 15


def rows_shown(model, parent=QModelIndex()):  # noqa: B008
    indexes = (model.index(row, 0, parent) for row in range(model.rowCount(parent)))
    return {model.id_at(index): rows_shown(model, index) for index in indexes}


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(dice=st.randoms(use_true_random=True), steps=st.integers(1, 25))
def test_undo_restores_and_saving_changes_nothing(window, tmp_path, dice, steps):
    document, model = window.document, window.concepts.tree.concepts
    start = document.project
    for _ in range(steps):
        random_edit(document, dice)

    def expected(id):
        return [(child, expected(child)) for child in document.hierarchy.children(id)]

    def listed(rows):
        return [(id, listed(below)) for id, below in rows.items()]

    model.sync({concept.id for concept in document.hierarchy})
    assert listed(rows_shown(model)) == expected(None)
    edited = document.project
    edited.save(tmp_path / "p.json")
    assert open_project(tmp_path / "p.json") == edited
    document.undo_stack.setIndex(0)
    assert document.project == start
    document.undo_stack.setIndex(document.undo_stack.count())
    assert document.project == edited
    document.open(start)
