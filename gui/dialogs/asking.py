"""Questions for the user, and where to save."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QSettings, Qt, SignalInstance
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from ...engine.base.files import file_stem

Button = QMessageBox.StandardButton


def last_folder() -> str:
    return str(QSettings().value("folder", ""))


def ask_open_path(parent: QWidget, title: str, kinds: str = "") -> str:
    """A file to read, or nothing. Every file dialog starts where the last one ended."""
    if path := QFileDialog.getOpenFileName(parent, title, last_folder(), kinds)[0]:
        QSettings().setValue("folder", str(Path(path).parent))
    return path


def ask_folder(parent: QWidget, title: str) -> str:
    if path := QFileDialog.getExistingDirectory(parent, title, last_folder()):
        QSettings().setValue("folder", path)
    return path


def ask(
    parent: QWidget,
    text: str,
    buttons: Button,
    default: Button,
    titles: Mapping[Button, str] | None = None,
    until: SignalInstance | None = None,
) -> Button:
    """The button that was pressed, or `NoButton` if the signal `until` ended the question first."""
    box = QMessageBox(QMessageBox.Icon.Question, "ConceptLens", text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(default)
    for button, title in (titles or {}).items():
        box.button(button).setText(title)
    if until:
        until.connect(box.hide)
    box.exec()
    box.deleteLater()
    return box.standardButton(box.clickedButton())


def ask_save_path(parent: QWidget, title: str, name: str, suffix: str, kinds: str) -> Path | None:
    """A file that the user agrees to write. Its format is the chosen filter's, unless another suffix was typed."""
    dialog = QFileDialog(parent, title, last_folder(), kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.selectFile(f"{file_stem(name)}.{suffix}")
    accepted = dialog.exec()
    dialog.deleteLater()
    if not accepted:
        return None
    path = typed = Path(dialog.selectedFiles()[0])
    QSettings().setValue("folder", str(path.parent))
    chosen = re.findall(r"\*(\.\w+)", dialog.selectedNameFilter())[0]
    if path.suffix == f".{suffix}":  # some systems leave the offered name as it is when the filter changes
        path = path.with_suffix(chosen)
    elif not path.suffix[1:2].isalpha():
        path = path.with_name(path.name + chosen)
    if path != typed and os.path.lexists(path):  # the dialog has asked only about the name as it was typed
        question = f"{path.name} already exists. Replace it?"
        if ask(parent, question, Button.Yes | Button.Cancel, Button.Cancel, {Button.Yes: "Replace"}) != Button.Yes:
            return None
    return path
