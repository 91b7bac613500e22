"""How to read a table: its sheet and layout, what each column holds, and which rows count."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ...engine.concepts.importers.draft import Choices, TableShape
from ...engine.concepts.importers.layouts import LAYOUTS
from ..widgets.style import label
from ..widgets.tables import plain_table

_ROLES = ("not used", "entries", "category", "value", "group")
_MOST_COLUMNS = 200


def narrow_combo(*items: str, placeholder: str = "") -> QComboBox:
    """One that a long item does not widen."""
    combo = QComboBox(placeholderText=placeholder, maxVisibleItems=20, minimumContentsLength=8)
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    combo.addItems(items)
    return combo


class TableChoices(QWidget):
    changed = Signal(Choices)

    def __init__(self) -> None:
        super().__init__()
        self._chosen = self._used = Choices()
        self._shape = TableShape()
        self.sheet = narrow_combo(placeholder="Choose a sheet")
        self.layout_choice = narrow_combo(*(entry.title for entry in LAYOUTS.values()), placeholder="Choose a layout")
        self.header = narrow_combo("Is data", "Names the columns", placeholder="Choose what it is")
        self.split = narrow_combo("Are split if they look like lists", "Are split at , ; | or >", "Are kept whole")
        self.filter_column, self.filter_value = narrow_combo(), narrow_combo()
        self.cells = QTableWidget(editTriggers=QAbstractItemView.EditTrigger.NoEditTriggers)
        plain_table(self.cells)
        self.roles: list[QComboBox] = []
        only = QHBoxLayout()
        only.addWidget(self.filter_column, 1)
        only.addWidget(self.filter_value, 1)
        self._form = QFormLayout()
        self._form.addRow("Sheet", self.sheet)
        self._form.addRow("Layout", self.layout_choice)
        self._form.addRow("First row", self.header)
        self._form.addRow("Category cells", self.split)
        self._form.addRow("Rows", only)
        self._hint = label("Say what each column holds. Several category columns make levels.", "muted", wrap=True)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(self._form)
        column.addWidget(self._hint)
        column.addWidget(self.cells, 100)
        column.addStretch(1)

        self.sheet.activated.connect(self._choose_sheet)
        self.layout_choice.activated.connect(lambda index: self._start_again(layout=list(LAYOUTS)[index]))
        self.header.activated.connect(lambda index: self._start_again(header=bool(index), layout=None))
        self.split.activated.connect(lambda index: self._change(split=(None, True, False)[index]))
        self.filter_column.activated.connect(self._choose_filter_column)
        self.filter_value.activated.connect(self._filter)

    def _change(self, **changes: object) -> None:
        self._chosen = replace(self._chosen, **changes)  # type: ignore[arg-type]
        self.changed.emit(self._chosen)

    def _start_again(self, **changes: object) -> None:
        self._change(words=(), categories=(), numbers=None, group_by=None, **changes)

    def _choose_sheet(self, index: int) -> None:
        self._chosen = Choices()
        self.split.setCurrentIndex(0)
        self._shape = replace(self._shape, columns=())
        self._change(sheet=self.sheet.currentText() if index else None, each_sheet=not index)

    def _assign_roles(self) -> None:
        words, categories, numbers, groups = (
            tuple(str(at + 1) for at, box in enumerate(self.roles) if box.currentText() == role) for role in _ROLES[1:]
        )
        group = next((column for column in groups if column != self._used.group_by), "".join(groups))
        if (set(words), set(categories)) == (set(self._used.words), set(self._used.categories)):
            self._change(numbers=numbers, group_by=group)
            return
        if self._chosen.layout != "edges":  # a higher level has fewer categories
            counts = {str(at): len(values) for at, values in enumerate(self._shape.values, 1)}
            categories = tuple(sorted(categories, key=lambda column: counts.get(column, 0)))
        # Two columns mean the same in `long` and `levels`, so the columns decide unless the layout is another.
        layout = self._chosen.layout if self._chosen.layout not in ("long", "levels") else None
        header = None if self.header.currentIndex() < 0 else bool(self.header.currentIndex())
        details = {"numbers": numbers, "group_by": group} if numbers or group else {}
        self._change(layout=layout, header=header, words=words, categories=categories, **details)

    def _choose_filter_column(self, index: int) -> None:
        self.filter_value.clear()
        self.filter_value.setEnabled(index > 0)
        self.filter_value.addItems(self._shape.values[index - 1] if index else [])
        self._filter()

    def _filter(self) -> None:
        column = self.filter_column.currentIndex()
        where = ((str(column), self.filter_value.currentText()),) if column and self.filter_value.count() else ()
        self._change(where=where)

    def show_table(self, shape: TableShape, used: Choices | None, header_is_open: bool = False) -> None:
        """With the choices that were used, or with the user's own where the table could not be read."""
        self._used = used = used or self._chosen
        for row in range(self._form.rowCount()):
            self._form.setRowVisible(row, bool(shape.columns) if row else len(shape.sheets) > 1)
        for widget in (self._hint, self.cells):
            widget.setVisible(bool(shape.columns))
        self.sheet.clear()
        self.sheet.addItems(["Each sheet is a category", *shape.sheets])
        named = shape.sheets.index(used.sheet) + 1 if used.sheet in shape.sheets else -1
        self.sheet.setCurrentIndex(0 if used.each_sheet else named)
        self.layout_choice.setCurrentIndex(list(LAYOUTS).index(used.layout) if used.layout else -1)
        self.header.setCurrentIndex(-1 if header_is_open else int(shape.has_header))
        if shape.columns != self._shape.columns:
            self._show_columns(shape)
        self._shape = shape
        columns = (used.words, used.categories, used.numbers or (), (used.group_by,))
        for at, box in enumerate(self.roles):
            box.setItemText(0, "also read" if at in shape.also_read else _ROLES[0])
            box.setCurrentIndex(next((role for role, chosen in enumerate(columns, 1) if str(at + 1) in chosen), 0))
        self.cells.setRowCount(1)
        self.cells.setRowCount(1 + len(shape.rows))
        for number, cells in enumerate(shape.rows, 1):
            for at, text in enumerate(cells[:_MOST_COLUMNS]):
                self.cells.setItem(number, at, QTableWidgetItem(" ".join(text[:200].split())))

    def _show_columns(self, shape: TableShape) -> None:
        columns = shape.columns[:_MOST_COLUMNS]
        if not self._chosen.where:
            self.filter_column.clear()
            self.filter_column.addItems(["All", *(f"Where {name} is" for name in columns[: len(shape.values)])])
            self.filter_value.clear()
            self.filter_value.setEnabled(False)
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
            is_long = any(len(text) > 20 for row in shape.rows for text in row[at : at + 1])
            self.cells.setColumnWidth(at, 210 if is_long else 100)
