"""Import a word list: preview it, and choose the layout, the columns and the rows."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from ...engine.concepts import sources
from ...engine.concepts.importers.draft import Ambiguous, Choices, Imported, TableShape
from ...engine.concepts.importers.layouts import LAYOUTS
from ..document import Document
from ..widgets.style import label
from ..widgets.tables import plain_table
from ..work.background import Background, Failure
from .preview import PreviewDialog

_ROLES = ("not used", "words", "category")
_MOST_COLUMNS = 200


class ImportDialog(PreviewDialog):
    def __init__(self, parent: QWidget, document: Document, background: Background, path: Path) -> None:
        super().__init__(parent, f"Import {path.name}", document, background)
        self._path = path
        self._chosen = Choices()
        self._shape = TableShape()
        self.sheet, self.layout_choice = (
            QComboBox(placeholderText="Choose a sheet"),
            QComboBox(placeholderText="Choose a layout"),
        )
        self.layout_choice.addItems([entry.title for entry in LAYOUTS.values()])
        self.header = QComboBox(placeholderText="Choose what it is")
        self.header.addItems(["Is data", "Names the columns"])
        self.filter_column, self.filter_value = QComboBox(), QComboBox(enabled=False, maxVisibleItems=20)
        for combo in (self.filter_column, self.filter_value):
            combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.cells = QTableWidget(editTriggers=QAbstractItemView.EditTrigger.NoEditTriggers)
        plain_table(self.cells)
        self.roles: list[QComboBox] = []
        only = QHBoxLayout()
        only.addWidget(self.filter_column, 1)
        only.addWidget(self.filter_value, 1)
        self._form = QFormLayout()
        for title, field in (
            ("Sheet", self.sheet),
            ("Layout", self.layout_choice),
            ("First row", self.header),
            ("Rows", only),
        ):
            self._form.addRow(title, field)
        self._form.setRowVisible(self.sheet, False)
        self.choices.addLayout(self._form)
        self.choices.addWidget(
            label("Say what each column holds. Several category columns make levels.", "muted", wrap=True)
        )
        self.choices.addWidget(self.cells, 1)
        self.side.hide()

        self.sheet.activated.connect(lambda _: self._read(Choices(sheet=self.sheet.currentText())))
        self.layout_choice.activated.connect(
            lambda index: self._change(layout=list(LAYOUTS)[index], words=(), categories=())
        )
        self.header.activated.connect(lambda index: self._read(Choices(sheet=self._chosen.sheet, header=bool(index))))
        self.filter_column.activated.connect(self._choose_filter_column)
        self.filter_value.activated.connect(self._filter)
        self._read(self._chosen)

    def _read(self, choices: Choices) -> None:
        self._chosen = choices
        self.load(lambda: sources.load(self._path, choices))

    def _change(self, **changes: object) -> None:
        self._read(replace(self._chosen, **{"header": self.header.currentIndex() == 1, **changes}))  # type: ignore[arg-type]

    def _assign_roles(self) -> None:
        words, categories = (
            tuple(str(at + 1) for at, box in enumerate(self.roles) if box.currentIndex() == role) for role in (1, 2)
        )
        if self._chosen.layout != "edges":  # a higher level has fewer categories
            counts = {str(at): len(values) for at, values in enumerate(self._shape.values, 1)}
            categories = tuple(sorted(categories, key=lambda column: counts.get(column, 0)))
        # Two columns mean the same in `long` and `levels`, so the columns decide unless the layout is another.
        layout = self._chosen.layout if self._chosen.layout not in ("long", "levels") else None
        self._change(layout=layout, words=words, categories=categories)

    def _choose_filter_column(self, index: int) -> None:
        self.filter_value.clear()
        self.filter_value.setEnabled(index > 0)
        self.filter_value.addItems(self._shape.values[index - 1] if index else [])
        self._filter()

    def _filter(self) -> None:
        column = self.filter_column.currentIndex()
        self._change(
            where=((str(column), self.filter_value.currentText()),) if column and self.filter_value.count() else ()
        )

    def show_result(self, imported: Imported) -> None:
        super().show_result(imported)
        if imported.shape and imported.choices:
            self._show_table(imported.shape, imported.choices)

    def show_failure(self, failure: Failure) -> None:
        super().show_failure(failure)
        if isinstance(failure.error, Ambiguous):
            self.notes.setText(failure.error.question)
            self._show_table(failure.error.shape, self._chosen)

    def _show_table(self, shape: TableShape, used: Choices) -> None:
        self.side.show()
        self._form.setRowVisible(self.sheet, len(shape.sheets) > 1)
        self.sheet.clear()
        self.sheet.addItems(shape.sheets)
        self.sheet.setCurrentIndex(self.sheet.findText(used.sheet or ""))
        self.layout_choice.setCurrentIndex(list(LAYOUTS).index(used.layout) if used.layout else -1)
        self.header.setCurrentIndex(int(shape.has_header))
        columns = shape.columns[:_MOST_COLUMNS]
        if shape.columns != self._shape.columns:
            self.filter_column.clear()
            self.filter_column.addItems(["All", *(f"Where {name} is" for name in shape.columns[: len(shape.values)])])
            self.filter_value.clear()
            self.cells.setRowCount(0)
            self.cells.setColumnCount(len(columns))
            self.cells.setHorizontalHeaderLabels(columns)
            self.cells.setRowCount(1)
            self.cells.setRowHeight(0, self.sheet.sizeHint().height() + 2)
            self.roles = [QComboBox() for _ in columns]
            for at, box in enumerate(self.roles):
                box.addItems(_ROLES)
                box.activated.connect(self._assign_roles)
                self.cells.setCellWidget(0, at, box)
        self._shape = shape
        for at, box in enumerate(self.roles):
            box.setCurrentIndex(1 if str(at + 1) in used.words else 2 if str(at + 1) in used.categories else 0)
        self.cells.setRowCount(1)
        self.cells.setRowCount(1 + len(shape.rows))
        for number, row in enumerate(shape.rows, 1):
            for at, text in enumerate(row[:_MOST_COLUMNS]):
                self.cells.setItem(number, at, QTableWidgetItem(text))
