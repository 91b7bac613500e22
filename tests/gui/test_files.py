import json
import subprocess
import sys

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QMessageBox

from conceptlens.engine import analyse, open_project, save_results
from conceptlens.engine.concepts import edits, recovery

Button = QMessageBox.StandardButton


def add(window, word):
    window.document.edit("Add", lambda hierarchy: edits.add_words(hierarchy, "fish", [word]))


def press(button):
    return lambda box: box.button(button).click()


def choose(combo, index):
    combo.setCurrentIndex(index)
    combo.activated.emit(index)


def test_an_example_is_a_copy_and_closing_asks(window, answer, tmp_path):
    assert window.files.path is None and not window.isWindowModified()
    add(window, "whale")
    assert window.isWindowModified()
    answer(press(Button.Cancel))
    assert not window.close()
    answer(lambda dialog: (dialog.selectFile(str(tmp_path / "mine")), dialog.accept()))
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


CRASHING = """
import sys
from PySide6.QtWidgets import QApplication
from conceptlens.engine import open_project
from conceptlens.engine.concepts import edits
from conceptlens.gui.app import Window

app = QApplication([])
window = Window("cpu")
window.document.open(open_project("animals", model=sys.argv[1]))
window.document.edit("Add", lambda hierarchy: edits.add_words(hierarchy, "fish", ["whale"]))
app.exec()
"""


def test_unsaved_work_survives_kill_9(qtbot, open_window, planted, tmp_path):
    with subprocess.Popen([sys.executable, "-c", CRASHING, planted]) as other:
        try:
            qtbot.waitUntil(lambda: any((tmp_path / "state").rglob("*.json")), timeout=60_000)
        finally:
            other.kill()
    window = open_window("emotions")
    (name,) = window.banners.texts
    window.banners._frames[name].layout().itemAt(1).widget().click()
    assert window.document.hierarchy["fish"].words[-1] == "whale" and window.isWindowModified()
    qtbot.waitUntil(lambda: not recovery.abandoned() and len(list((tmp_path / "state").rglob("*.json"))) == 1)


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


def test_an_ambiguous_table_is_settled_in_the_preview(window, answer, tmp_path):
    rows = ["lang,x,y,z,n", "en,dog,pets,a,1", "en,cat,pets,b,2", "en,owl,birds,c,3", "de,Hund,pets,d,4"]
    (tmp_path / "zoo.csv").write_text("\n".join(rows))

    def settle_it(dialog):
        window.settle()
        assert not dialog.ok.isEnabled() and "Which columns" in dialog.notes.text()
        for combo, index in ((dialog.roles[1], 1), (dialog.roles[2], 2), (dialog.filter_column, 1)):
            choose(combo, index)
            window.settle()
        assert dialog.tree.topLevelItem(0).childCount() == 2
        dialog.under.click()
        dialog.ok.click()

    answer(settle_it)
    window.files.preview(tmp_path / "zoo.csv")
    hierarchy = window.document.hierarchy
    assert hierarchy["zoo"].parents == ("animal",) and hierarchy["pets"].words == ("dog", "cat")


def test_levels_chosen_in_the_preview_nest_whatever_their_order(window, answer, tmp_path):
    (tmp_path / "zoo.csv").write_text("word,class,realm\ndog,pets,land\nowl,birds,land\ncod,fish,sea\ncat,pets,land")

    def add_a_level(dialog):
        window.settle()
        choose(dialog.roles[2], 2)
        window.settle()
        dialog.ok.click()

    answer(add_a_level)
    window.files.preview(tmp_path / "zoo.csv")
    assert window.document.hierarchy["pets"].parents == ("land",)


def test_a_wordnet_subtree_becomes_a_project(qtbot, window, answer, planted):
    def search(dialog):
        dialog.search.setText("vertebrate")
        qtbot.waitUntil(lambda: bool(dialog.project) and dialog.project.name == "vertebrate", timeout=30_000)
        dialog.ok.click()

    answer(search)
    window.files.add_from_wordnet()
    assert "bird.n.01" in window.document.hierarchy.children("vertebrate.n.01")
    assert window.document.project.settings.model == planted and window.isWindowModified()
