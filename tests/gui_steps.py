"""Small things that a user does in the window, for its tests."""

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QMessageBox

from conceptlens.engine.concepts import edits

Button, Key, Modifier = QMessageBox.StandardButton, Qt.Key, Qt.KeyboardModifier


def add(window, word):
    window.document.edit("Add", lambda hierarchy: edits.add_words(hierarchy, "fish", [word]))


def show(window, view):
    window.document.show_view(view)
    window.settle()
    return window.document.scene


def press(button):
    return lambda box: box.button(button).click()


def choose(combo, index):
    combo.setCurrentIndex(index)
    combo.activated.emit(index)


def name_file(path):
    return lambda dialog: (dialog.selectFile(str(path)), dialog.accept())


def run_command(window, menu, title):
    entries = next(each for each in window.menuBar().actions() if each.text().replace("&", "") == menu).menu().actions()
    next(entry for entry in entries if entry.text().split("\t")[0] == title).trigger()


def rows_shown(model, parent=QModelIndex()):  # noqa: B008
    indexes = (model.index(row, 0, parent) for row in range(model.rowCount(parent)))
    return {model.id_at(index): rows_shown(model, index) for index in indexes if model.id_at(index)}
