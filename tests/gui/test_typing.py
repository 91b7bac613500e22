"""Text that is still being typed counts when the project is saved, exported or closed."""

import pytest
from gui_steps import Button, name_file, press, run_command, show
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from conceptlens.engine import open_project
from conceptlens.gui.concepts.word_model import FIT


def start_typing(qtbot, window, place):
    window.document.select("fish")
    window.words.table.selectRow(0)
    {"name": window.concepts.tree.rename, "word": window.words.respell, "entry": window.words.entry.setFocus}[place]()
    qtbot.keyClicks(QApplication.focusWidget(), "xqz")


@pytest.mark.parametrize("place", ["name", "word", "entry"])
@pytest.mark.parametrize("ending", ["save", "quit", "export"])
def test_it_reaches_the_file(qtbot, window, answer, tmp_path, place, ending):
    window.files.save_to(path := tmp_path / "p.json")
    start_typing(qtbot, window, place)
    if ending == "save":
        run_command(window, "File", "Save")
    elif ending == "quit":
        answer(press(Button.Save))
        window.close()
    else:
        answer(name_file(path := tmp_path / "r.h5"))
        run_command(window, "Export", "Results…")
        window.settle()
    fish = open_project(path).hierarchy["fish"]
    assert "xqz" in ((fish.name,) if place == "name" else fish.words)


def test_a_prompt_reaches_the_copied_figure(qtbot, open_window, tiny_llama):
    window = open_window("emotions", model=tiny_llama)
    show(window, "steering")
    (line := window.view.options.editors["prompt"]).setFocus()
    line.selectAll()
    qtbot.keyClicks(line, "The dog")
    run_command(window, "Export", "Copy the figure")
    assert window.document.figure.options["prompt"] == "The dog" and line.hasFocus()
    window.settle()


def test_new_numbers_do_not_close_a_word_that_is_being_edited(qtbot, window):
    window.words.table.sortByColumn(FIT, Qt.SortOrder.AscendingOrder)
    window.document.configure(seed=3)
    start_typing(qtbot, window, "word")
    window.settle()
    window.document.finish_typing()
    assert "xqz" in window.document.hierarchy["fish"].words
