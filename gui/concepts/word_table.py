"""The table of the selected concept's words."""

import math
from collections.abc import Sequence
from itertools import groupby

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QStyle, QStyleOptionViewItem, QTableView, QWidget

from ...engine.concepts.examples import TEXT_LENGTH
from ..widgets.style import colour
from ..widgets.tables import Index, TextDelegate, plain_table
from .dragging import WORDS_TYPE, dragged, start_drag
from .word_model import BETTER, CONCEPT, FIT, GROUP, TOKENS, VALUES, WORD, WordModel

_NARROWEST = 44
_DELETE = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_Select = QItemSelectionModel.SelectionFlag
_MEASURED_ROWS = 200


class _WordDelegate(TextDelegate):
    entered = Signal()

    def __init__(self, words: WordModel) -> None:
        super().__init__(words)
        self._words = words

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell = index.row(), index.column()
        self.paint_text(painter, option, self._words.text(*cell), self._words.tone(*cell))
        if cell[1] >= GROUP and option.state & QStyle.StateFlag.State_HasFocus:  # where typing would go
            painter.setPen(colour("accent"))
            painter.drawRect(option.rect.adjusted(0, 0, -1, -1))

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        """Enter in a group or a value goes on to the next row, as in a spreadsheet."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _ENTER:
            self.commitData.emit(editor)
            self.closeEditor.emit(editor)
            self.entered.emit()
            return True
        return super().eventFilter(editor, event)

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        """A box that holds the longest text, which Qt's own would cut short."""
        return QLineEdit(parent, maxLength=TEXT_LENGTH)


class WordTable(QTableView):
    def __init__(self, words: WordModel) -> None:
        super().__init__()
        self._words = words
        self.setModel(words)
        self.setItemDelegate(delegate := _WordDelegate(words))
        delegate.entered.connect(self._step_down)
        plain_table(self)
        self.setSortingEnabled(True)
        self.setDragDropMode(QAbstractItemView.DragDropMode.DragDrop)
        self.setDragDropOverwriteMode(False)
        self.setDefaultDropAction(Qt.DropAction.MoveAction)
        self.setEditTriggers(QAbstractItemView.EditTrigger.DoubleClicked | QAbstractItemView.EditTrigger.AnyKeyPressed)
        self.horizontalHeader().setMinimumSectionSize(_NARROWEST)
        self.horizontalHeader().setStretchLastSection(False)
        self._shown: dict[int, bool] = {}
        self._widths: dict[int, int] = {}

    def edit(self, index: Index, *cause: QAbstractItemView.EditTrigger | QEvent) -> bool:  # type: ignore[override]
        """Typing starts an edit only in a group or a value. Among the words it searches."""
        if cause and cause[0] == QAbstractItemView.EditTrigger.AnyKeyPressed and index.column() < GROUP:
            return False
        return super().edit(index, *cause)  # type: ignore[return-value]

    def event(self, event: QEvent) -> bool:
        """In a group or a value, Delete empties the cells. Elsewhere it is the shortcut that removes the words."""
        deleting = isinstance(event, QKeyEvent) and event.key() in _DELETE and self.hasFocus()
        if deleting and self.currentIndex().column() >= GROUP:
            if event.type() == QEvent.Type.KeyPress:
                self._words.clear_cells(self.entries(), self.currentIndex().column())
            event.accept()
            return True
        return super().event(event)

    def _step_down(self) -> None:
        row, column = self.currentIndex().row(), self.currentIndex().column()
        self.setFocus()
        if column >= GROUP and row + 1 < self._words.rowCount():
            self.select_rows([row + 1], column)

    def show_columns(self, shown: dict[int, bool]) -> None:
        """Show or hide these, and put the group and the values beside the words."""
        header, count = self.horizontalHeader(), self._words.columnCount()
        self._shown |= shown
        for place, column in enumerate([WORD, *range(VALUES, count), GROUP, CONCEPT, FIT, BETTER, TOKENS]):
            self.showColumn(column)
            header.moveSection(header.visualIndex(column), place)
        for column, visible in self._shown.items():
            self.setColumnHidden(column, not visible)
        self._widths = {column: self._usual_width(column) for column in range(count) if not self.isColumnHidden(column)}
        self._fit_columns()

    def _usual_width(self, column: int) -> int:
        """The width that fits most of a column's first rows."""
        words, measure = self._words, self.fontMetrics().horizontalAdvance
        texts = {words.text(row, column)[:24] for row in range(min(words.rowCount(), _MEASURED_ROWS))}
        widths = sorted(map(measure, texts)) or [0]
        least = {WORD: "chimpanzee", FIT: "−0.00"}.get(column, words.heading(column)[0][:12])
        return max(_NARROWEST, 14 + max(measure(least), widths[len(widths) * 19 // 20]))

    def _fit_columns(self) -> None:
        """The tokens, or else the texts, take what is left. Only very many values need a sideways scroll."""
        widths, room = dict(self._widths), self.viewport().width()
        elastic = WORD if self._words.reads_texts or TOKENS not in widths else TOKENS
        if elastic not in widths:
            return
        widths[elastic] = max(room * 2 // 5 if elastic == WORD else 64, room - sum(widths.values()) + widths[elastic])
        spare = {column: max(0, width - _NARROWEST * (1 + (column == WORD))) for column, width in widths.items()}
        squeeze = min(1, max(0, sum(widths.values()) - room) / max(1, sum(spare.values())))
        for column, width in widths.items():
            self.setColumnWidth(column, width - math.ceil(squeeze * spare[column]))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def select_rows(self, rows: Sequence[int], column: int = WORD) -> None:
        selection, model = QItemSelection(), self._words
        for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
            adjacent = [row for _, row in run]
            selection.select(model.index(adjacent[0], 0), model.index(adjacent[-1], model.columnCount() - 1))
        if rows:
            current = model.index(rows[0], column if 0 <= column < model.columnCount() else WORD)
            self.selectionModel().setCurrentIndex(current, _Select.NoUpdate)
        self.selectionModel().select(selection, _Select.ClearAndSelect)

    def rows(self) -> list[int]:
        parts = self.selectionModel().selection().toList()
        return sorted({row for part in parts for row in range(part.top(), part.bottom() + 1)})

    def entries(self) -> list[tuple[str, str]]:
        return list(map(self._words.entry, self.rows()))

    def startDrag(self, _: Qt.DropAction) -> None:
        if entries := self.entries():
            start_drag(
                self, dragged(WORDS_TYPE, entries), entries[0][1][:40] if len(entries) == 1 else f"{len(entries)} words"
            )
