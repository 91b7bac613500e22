"""Editing the tree from the keyboard."""

from gui_steps import Key, Modifier
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication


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
