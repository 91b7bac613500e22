"""The words of the selected concept."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from conceptlens.engine.concepts import edits
from conceptlens.gui.concepts.word_model import BETTER, TOKENS


def click_word(qtbot, window, word, column):
    table, words = window.words.table, window.words.words
    index = words.index(next(row for row in range(words.rowCount()) if words.entry(row)[1] == word), column)
    table.scrollTo(index)
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualRect(index).center())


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
