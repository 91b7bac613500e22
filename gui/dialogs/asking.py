"""Questions for the user, and where to save."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from ...engine.base.files import file_stem

Button = QMessageBox.StandardButton


def last_folder() -> str:
    return str(QSettings().value("folder", ""))


def ask(
    parent: QWidget, text: str, buttons: Button, default: Button, titles: Mapping[Button, str] | None = None
) -> Button:
    box = QMessageBox(QMessageBox.Icon.Question, "ConceptLens", text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(default)
    for button, title in (titles or {}).items():
        box.button(button).setText(title)
    answer = Button(box.exec())
    box.deleteLater()
    return answer


def ask_save_path(parent: QWidget, title: str, name: str, suffix: str, kinds: str) -> Path | None:
    """The suffix is added before the dialog asks about replacing a file, not after."""
    dialog = QFileDialog(parent, title, last_folder(), kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(f"{file_stem(name)}.{suffix}")
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        QSettings().setValue("folder", str(path.parent))
    return path
