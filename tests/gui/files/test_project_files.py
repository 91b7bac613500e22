"""Opening and saving, and the guards on unsaved work."""

import json

import pytest
from gui_steps import Button, add, name_file, press
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from conceptlens.engine import analyse, open_project, save_results


def test_an_example_is_a_copy_and_closing_asks(window, answer, tmp_path):
    assert window.files.path is None and not window.isWindowModified()
    add(window, "whale")
    assert window.isWindowModified()
    answer(press(Button.Cancel))
    assert not window.close()
    answer(name_file(tmp_path / "mine"))
    assert window.files.save() and not window.isWindowModified()
    assert open_project(tmp_path / "mine.json") == window.document.project
    assert window.files.recent() == [str(tmp_path / "mine.json")]


def test_two_windows_on_one_project_never_overwrite_without_asking(open_window, answer, tmp_path):
    first = open_window()
    first.files.save_to(path := tmp_path / "p.json")
    second = open_window(None)
    assert second.files.path == path
    add(first, "whale")
    add(second, "squid")
    assert first.files.save()
    answer(press(Button.Cancel))
    assert not second.files.save() and "whale" in open_project(path).hierarchy["fish"].words
    answer(press(Button.Yes))
    assert second.files.save() and "squid" in open_project(path).hierarchy["fish"].words


def test_a_newer_or_broken_file_leaves_the_project_open(window, tmp_path):
    before = window.document.project
    for text, message in ((json.dumps({"format": 9, "concepts": []}), "newer"), ("{", "not valid JSON")):
        (tmp_path / "p.json").write_text(text)
        window.files.open(str(tmp_path / "p.json"))
        window.settle()
        assert message in window.banners.texts["file"] and window.document.project is before


def test_a_failed_save_keeps_the_work_marked_unsaved(window, tmp_path):
    add(window, "whale")
    assert not window.files.save_to(tmp_path / "absent" / "p.json")
    assert "Cannot write" in window.banners.texts["file"] and window.isWindowModified()


def test_saving_pins_the_hub_commit(open_window, hub, tiny_llama, tmp_path):
    commit = hub.publish("lab/tiny", tiny_llama)
    open_window("emotions", model="lab/tiny").files.save_to(tmp_path / "p.json")
    assert open_project(tmp_path / "p.json").settings.revision == commit


def test_a_dropped_results_file_restores_its_project(window, planted, tmp_path):
    analysis = analyse("emotions", model=planted, seed=5)
    save_results(analysis, tmp_path / "r.h5")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / "r.h5")])
    window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    )
    window.settle()
    assert window.document.project == analysis.project and window.files.path is None


@pytest.mark.parametrize("leave", ["new", "open", "quit"])
def test_leaving_unsaved_work_asks_and_does_as_it_is_told(window, answer, tmp_path, leave):
    def go():
        {"new": window.files.new, "open": lambda: window.files.open(str(path)), "quit": window.close}[leave]()
        window.settle()

    window.files.save_to(path := tmp_path / "p.json")
    add(window, "whale")
    answer(press(Button.Cancel))
    go()
    assert window.isVisible() and "whale" in window.document.hierarchy["fish"].words
    answer(press(Button.Save))
    go()
    assert "whale" in open_project(path).hierarchy["fish"].words


def test_a_save_that_fails_while_quitting_keeps_the_window(window, answer, tmp_path):
    add(window, "whale")
    window.files.path = tmp_path / "absent" / "p.json"
    answer(press(Button.Save))
    assert not window.close() and window.isWindowModified()
