"""The guide."""

from gui_steps import run_command
from PySide6.QtWidgets import QTextBrowser

from conceptlens.engine.base.registry import VIEWS


def test_it_has_every_view_and_the_shortcuts(window, answer):
    def read(dialog):
        text = dialog.findChild(QTextBrowser).toPlainText()
        assert "Ctrl+S" in text and all(entry.help in text for entry in VIEWS.values())
        dialog.reject()

    answer(read)
    run_command(window, "Help", "Guide and shortcuts")
