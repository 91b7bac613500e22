"""The words of the selected concept."""

import pytest
from gui_steps import show
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QApplication

from conceptlens.engine import Concept, Hierarchy, Project
from conceptlens.engine.concepts import edits
from conceptlens.engine.concepts.examples import Example
from conceptlens.gui.concepts.dragging import WORDS_TYPE, dragged
from conceptlens.gui.concepts.word_model import BETTER, FIT, GROUP, TOKENS, VALUES, WORD
from conceptlens.gui.concepts.word_pasting import pasted_entries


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


def words_of(window, id="fish"):
    return window.document.hierarchy[id].words


def drop(window, entries, row):
    model = window.words.words
    return model.dropMimeData(dragged(WORDS_TYPE, entries), Qt.DropAction.MoveAction, row, 0, QModelIndex())


def test_words_are_reordered_by_a_drop_or_a_nudge(window):
    document, table = window.document, window.words.table
    document.select("fish")
    first, second, third, *rest = words_of(window)
    drop(window, [("fish", first)], 3)
    assert words_of(window) == (second, third, first, *rest)
    table.select_rows([0])
    window.words.nudge(down=True)
    assert words_of(window)[:3] == (third, second, first) and table.rows() == [1]
    table.sortByColumn(WORD, Qt.SortOrder.AscendingOrder)
    assert not drop(window, [("fish", first)], 0) and "sorted by Word" in window.banners.texts["edit"]


def test_under_a_parent_a_drop_keeps_a_word_in_its_own_child_if_it_can(window):
    window.document.select("animal")
    count = len(words_of(window, "mammal"))
    drop(window, [("mammal", "dog")], count)
    drop(window, [("mammal", "cat")], count + 1)
    assert words_of(window, "mammal")[-1] == "dog" and words_of(window, "bird")[1] == "cat"


def test_values_are_typed_pasted_cleared_and_renamed(qtbot, window, answer):
    editor, table = window.words, window.words.table
    window.resize(1100, 700)
    window.document.select("fish")

    def values(name="size"):
        return [dict(example.values).get(name) for example in window.document.hierarchy["fish"].examples[:4]]

    answer(lambda dialog: (dialog.setTextValue("size"), dialog.accept()))
    editor.value_button.click()
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    for typed in ("0.5", "1,250", "big"):
        for letter in f"{typed}\r":
            qtbot.keyClick(window.focusWidget(), letter)
    assert values() == [0.5, 1250, None, None] and "“big” is not" in window.banners.texts["edit"]
    window.settle()
    assert not table.horizontalScrollBar().maximum()
    table.select_rows([1], VALUES)
    QApplication.clipboard().setText("7\n\n−9\n")
    editor.paste()
    assert values() == [0.5, 7, None, -9]
    qtbot.keyClick(table, Qt.Key.Key_Delete)
    editor.columns.replace_value("size", "length")
    assert values("length") == [0.5, None, None, -9] and editor.words.value_names == ["length"]
    window.settle()
    assert not table.isColumnHidden(FIT) and not table.horizontalScrollBar().maximum()


def test_copy_takes_the_selected_words_and_otherwise_leaves_the_clipboard(window):
    window.document.select("fish")
    window.words.table.select_rows([0, 1])
    window.words.copy()
    window.words.table.select_rows([])
    window.words.copy()
    assert QApplication.clipboard().text().splitlines() == list(words_of(window)[:2])


def test_find_and_the_selection_show_in_the_shape_view_and_a_click_there_selects(window):
    document, editor = window.document, window.words
    document.select("animal")
    scene = show(window, "shape")
    editor.filter.setText("Cat")
    assert document.sought.part == "cat"
    points = scene.panels[0].marks[-1]
    document.follow(points.picks[points.labels.index("trout")])
    assert editor.table.entries() == [("fish", "trout")] and document.selection == "animal"
    assert document.sought == ("", {"trout"})


def test_texts_are_pasted_whole_and_get_a_span_and_a_group(qtbot, open_window, tiny_llama):
    window = open_window(model=tiny_llama)
    document, editor = window.document, window.words
    document.open(Project("texts", Hierarchy([Concept("a", "a")]), document.project.settings))
    texts = ["Well, yes, no.", "🙂 We sat on the bank, fishing.", "Rain, wind and snow came early."]
    editor.add("\n".join(texts))
    assert words_of(window, "a") == tuple(texts) and editor.span.isVisible()
    editor.table.select_rows([1])
    assert editor.span.text.find("bank")
    qtbot.keyClick(editor.span.text, Qt.Key.Key_Return)
    assert editor.table.entries() == [("a", "🙂 We sat on the ⟦bank⟧, fishing.")]
    assert editor.span.text.extraSelections()[0].cursor.selectedText() == "bank"
    editor.words.setData(editor.words.index(1, GROUP), "pair 1")
    editor.words.setData(editor.words.index(1, WORD), "They sat on the bank,\nfishing.")
    assert document.hierarchy["a"].examples[1] == Example("They sat on the bank,\nfishing.", (16, 20), "pair 1")
    editor.table.select_rows([1])
    before = document.project
    editor.respell()
    qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Return)
    assert document.project == before
    editor.span.clear_button.click()
    assert document.hierarchy["a"].examples[1].focus is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ant, bee\nwasp", ["ant", "bee", "wasp"]),
        ("1\t2\t3", ["1", "2", "3"]),
        ("ant\tbee\nfly\twasp", ["ant", "bee", "fly", "wasp"]),
        ("ant\t2\nbee\t", [Example("ant", values=(("size", 2),)), Example("bee")]),
        ("name\tlegs\tmass\nant\t6\t0.1", [Example("ant", values=(("legs", 6), ("mass", 0.1)))]),
    ],
)
def test_cells_of_a_spreadsheet_paste_as_words_or_with_their_values(text, expected):
    assert list(pasted_entries(text, False, ["size"])) == expected


@pytest.mark.parametrize("pasted", ["", "\neel\n" + "x" * 200_000], ids=["typed", "pasted"])
def test_typed_words_stay_in_the_box_when_they_are_refused(qtbot, window, pasted):
    window.document.select("fish")
    typed, entry = "gar, " + "y" * (3 if pasted else 200_000), window.words.entry
    entry.insertPlainText(typed)
    QApplication.clipboard().setText(pasted)
    entry.paste() if pasted else qtbot.keyClick(entry, Qt.Key.Key_Return)
    assert "The limit is" in window.banners.texts["edit"] and "gar" not in words_of(window)
    assert entry.toPlainText() == typed
