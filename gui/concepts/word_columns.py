"""The word table's groups and columns of values, which the user names."""

from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtWidgets import QInputDialog, QLineEdit, QMenu

from ...engine.concepts import edits
from ...engine.concepts.examples import clean_text
from ..document import Document
from .word_model import VALUES, WordModel
from .word_table import WordTable

_NAME_LENGTH = 100


class WordColumns(QObject):
    """The commands that set a group, and that add, rename or remove a value."""

    def __init__(self, document: Document, words: WordModel, table: WordTable) -> None:
        super().__init__(table)
        self._document, self._words, self._table = document, words, table
        table.horizontalHeader().setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.horizontalHeader().customContextMenuRequested.connect(self._offer_menu)

    def _ask_name(self, title: str, prompt: str, name: str = "") -> str | None:
        """The name that the user types, or None if they cancel."""
        dialog = QInputDialog(self._table, windowTitle=title)
        dialog.setLabelText(prompt)
        dialog.setTextValue(name)
        dialog.findChild(QLineEdit).setMaxLength(_NAME_LENGTH)  # type: ignore[union-attr]
        accepted = dialog.exec()
        dialog.deleteLater()
        return clean_text(dialog.textValue()) if accepted else None

    def set_group(self) -> None:
        if rows := self._table.rows():
            entries, prompt = self._table.entries(), "Examples of one group are held out together. Its name:"
            if (group := self._ask_name("Group", prompt, self._words.example(rows[0]).group or "")) is not None:
                self._document.edit("Set a group", lambda hierarchy: edits.set_group(hierarchy, entries, group))

    def add_value(self) -> None:
        if name := self._ask_name("Add a value", "A number for each example, such as size or year. Its name:"):
            self._words.keep_value_column(name)
            if self._words.rowCount():
                self._table.select_rows([0], VALUES + self._words.value_names.index(name))
                self._table.setFocus()
                self._table.edit(self._table.currentIndex())

    def _offer_menu(self, point: QPoint) -> None:
        menu, header = QMenu(self._table), self._table.horizontalHeader()
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Add a value…", self.add_value)
        if (column := header.logicalIndexAt(point)) >= VALUES:
            name = self._words.value_names[column - VALUES]
            menu.addAction("Rename this value…", partial(self._rename_value, name))
            menu.addAction("Remove this value", partial(self.replace_value, name, None))
        menu.popup(header.mapToGlobal(point))

    def _rename_value(self, name: str) -> None:
        if new := self._ask_name("Rename a value", "Its new name:", name):
            self.replace_value(name, new)

    def replace_value(self, name: str, new: str | None) -> None:
        """Rename a value under the selected concept or, with no new name, remove it."""
        title, id = "Rename a value" if new else "Remove a value", str(self._document.selection)
        if self._document.edit(title, lambda hierarchy: edits.rename_value(hierarchy, id, name, new)):
            self._words.keep_value_column(name, False)
            if new:
                self._words.keep_value_column(new)
