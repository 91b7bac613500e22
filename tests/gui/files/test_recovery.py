"""Unsaved work after a crash."""

import subprocess
import sys

from gui_steps import add

from conceptlens.engine.concepts import recovery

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


def test_the_copy_follows_the_work_and_goes_once_it_is_saved(qtbot, window, tmp_path):
    def copies():
        return "".join(path.read_text() for path in (tmp_path / "state").rglob("*.json"))

    for word in ("xqz", "zqx"):
        add(window, word)
        qtbot.waitUntil(lambda word=word: word in copies())
    assert not recovery.abandoned(), "a window that still runs has not crashed"
    window.files.save_to(tmp_path / "p.json")
    qtbot.waitUntil(lambda: not any((tmp_path / "state").rglob("*.json")))
