"""The words under the selected concept, with their groups, values, tokens and fit."""

from collections.abc import Sequence
from itertools import repeat
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractTableModel, QLocale, QMimeData, Qt

from ...engine.base.errors import InputError
from ...engine.base.numbers import number_text
from ...engine.concepts import edits
from ...engine.concepts.examples import Example
from ...engine.concepts.hierarchy import Hierarchy
from ...engine.scenes.labels import shortened
from ..document import Document
from ..widgets.style import tip
from ..widgets.tables import TOP, Index, Role
from .dragging import WORDS_TYPE, entries_in
from .word_pasting import typed_number

if TYPE_CHECKING:
    from ...engine.concepts.words import Match
    from ...engine.measures.verdicts.outcomes import WordFit

WORD, CONCEPT, FIT, BETTER, TOKENS, GROUP, VALUES = range(7)
"""The values have a column each, from `VALUES` on."""
_COLUMNS = {
    "Word": "Double-click to edit. Drag it to another place in the order, or onto a concept",
    "In": "The concept that lists it",
    "Fit": "Its cosine with the direction of the concept's other words",
    "Nearer": "A concept that it fits better. Click to move it there",
    "Tokens": "The tokens that it stands for, or why it is left out. Click to exclude one",
    "Group": "Examples of one group, such as a pair, are always held out together. Double-click to edit",
}
_FOR_TEXTS = {WORD: ("Text", _COLUMNS["Word"]), TOKENS: ("Left out", "Why the model could not read it")}
_VALUE_HELP = "A number that the Shape view tests. Type one, or paste a column. Right-click the title to rename it"
_ACROSS = Qt.Orientation.Horizontal
_FIXED = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsDragEnabled
_EDITABLE = _FIXED | Qt.ItemFlag.ItemIsEditable


class WordModel(QAbstractTableModel):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._owners: list[str] = []
        self._words: list[str] = []
        self._details: dict[tuple[str, str], Example] = {}
        self.value_names: list[str] = []
        self._new_values: list[str] = []
        """Columns that stay while they are empty, until another concept is shown."""
        self._shown: str | None = None
        self.reads_texts = self.has_groups = False
        self._filter = ""
        self._order = (-1, Qt.SortOrder.AscendingOrder)

    def entry(self, row: int) -> tuple[str, str]:
        return self._owners[row], self._words[row]

    def example(self, row: int) -> Example:
        return self._details.get(self.entry(row)) or Example(self._words[row])

    def value(self, row: int, column: int) -> float | None:
        return dict(self.example(row).values).get(self.value_names[column - VALUES])

    def keep_value_column(self, name: str, kept: bool = True) -> None:
        self._new_values = [other for other in self._new_values if other != name] + [name] * kept
        self.reload()

    def forget_columns(self) -> None:
        self._new_values, self.value_names = [], []

    def rows_of(self, entries: set[tuple[str, str]]) -> list[int]:
        words = {word for _, word in entries}
        return (
            [row for row, word in enumerate(self._words) if word in words and self.entry(row) in entries]
            if entries
            else []
        )

    def set_filter(self, text: str) -> None:
        self._filter = text.strip().casefold()
        self.reload()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = column, order
        self.reload()

    def show_analysis(self, may_sort: bool) -> None:
        if may_sort and self._order[0] in (FIT, BETTER, TOKENS):
            self.reload()
        elif self._words:
            self.dataChanged.emit(self.index(0, FIT), self.index(len(self._words) - 1, TOKENS))

    def reload(self) -> None:
        hierarchy, selection = self._document.hierarchy, self._document.selection
        self.beginResetModel()
        ids = hierarchy.subtree(selection) if selection else []
        self._read_details(ids)
        self._owners, self._words = [], []
        for id in ids:
            words = hierarchy[id].words
            words = tuple(word for word in words if self._filter in word.casefold()) if self._filter else words
            self._words += words
            self._owners += repeat(id, len(words))
        column, order = self._order
        if 0 <= column < self.columnCount():
            rows = sorted(
                range(len(self._words)),
                key=lambda row: self._rank(row, column),
                reverse=order == Qt.SortOrder.DescendingOrder,
            )
            self._owners, self._words = ([self._owners[row] for row in rows], [self._words[row] for row in rows])
        self.endResetModel()

    def _read_details(self, ids: Sequence[str]) -> None:
        document = self._document
        self._details = {(id, example.label): example for id in ids for example in document.hierarchy[id].details}
        if self._shown != document.selection:
            self._shown = document.selection
            self.forget_columns()
        names = {name for example in self._details.values() for name, _ in example.values}.union(self._new_values)
        self.value_names = [name for name in self.value_names if name in names] + sorted(names - {*self.value_names})
        self.reads_texts = document.project.reads_texts
        self.has_groups = any(example.group for example in self._details.values())

    def _rank(self, row: int, column: int) -> Any:
        if column >= VALUES:
            return value if (value := self.value(row, column)) is not None else float("inf")
        if column == FIT:
            return fit.typicality if (fit := self.fit(row)) else 2
        return self.text(row, column).casefold() or "\uffff"

    def lookup(self, row: int) -> Match | None:
        return self._document.analysis.matches.get(self._words[row]) if self._document.analysis else None

    def fit(self, row: int) -> WordFit | None:
        analysis = self._document.analysis
        return analysis.fits.get(self._owners[row], {}).get(self._words[row]) if analysis else None

    def any_better(self) -> bool:
        """Whether some word here fits another concept better."""
        fits = self._document.analysis.fits if self._document.analysis else {}
        return any(fit.better for id in set(self._owners) for fit in fits.get(id, {}).values())

    def any_left_out(self) -> bool:
        return any((match := self.lookup(row)) and match.reason for row in range(len(self._words)))

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self._words)

    def columnCount(self, parent: Index = TOP) -> int:
        return VALUES + len(self.value_names)

    def heading(self, column: int) -> tuple[str, str]:
        """A column's title and help."""
        if column >= VALUES:
            return self.value_names[column - VALUES], f"{self.value_names[column - VALUES]}\n{_VALUE_HELP}"
        return (self.reads_texts and _FOR_TEXTS.get(column)) or list(_COLUMNS.items())[column]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role in (Role.DisplayRole, Role.ToolTipRole) and orientation == _ACROSS and section < self.columnCount():
            title, help = self.heading(section)
            return tip(help) if role == Role.ToolTipRole else title
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.ItemIsDropEnabled
        return _EDITABLE if index.column() == WORD or index.column() >= GROUP else _FIXED

    def text(self, row: int, column: int) -> str:
        hierarchy = self._document.hierarchy
        if column == WORD:
            return self._words[row].replace("\n", " ↵ ")
        if column == GROUP:
            return self.example(row).group or ""
        if column >= VALUES:
            return "" if (value := self.value(row, column)) is None else number_text(value, "z.6g")
        if column == CONCEPT:
            return hierarchy[self._owners[row]].name if self._owners[row] in hierarchy else ""
        if column == TOKENS:
            if (match := self.lookup(row)) is None:
                return "…"
            if self.reads_texts:
                return match.reason
            tokens = ", ".join([*match.labels, *(f"not {label}" for label in match.excluded)])
            return match.reason or (f"≈ {tokens}" if match.respelled else tokens)
        if (fit := self.fit(row)) is None:
            return ""
        if column == FIT:
            return number_text(fit.typicality)
        return f"→ {hierarchy[fit.better].name}?" if fit.better else ""

    def _respelled(self, row: int, column: int) -> bool:
        return column == TOKENS and bool((match := self.lookup(row)) and match.respelled)

    def tone(self, row: int, column: int) -> str:
        if column == WORD:
            return "muted" if (match := self.lookup(row)) and match.reason else "ink"
        if column >= GROUP:
            return "ink"
        return "caution" if self._respelled(row, column) else {FIT: "ink", BETTER: "accent"}.get(column, "muted")

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column = index.row(), index.column()
        if role == Role.ToolTipRole:
            warning = "\nFound only in another spelling, which may mean something else."
            return tip(shortened(self.text(row, column), 600) + warning * self._respelled(row, column))
        if role == Role.EditRole and column == WORD:
            return self.example(row).text
        if role == Role.EditRole and column >= VALUES:
            return "" if (value := self.value(row, column)) is None else repr(value).removesuffix(".0")
        return self.text(row, column) if role in (Role.DisplayRole, Role.EditRole) else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        entry, column = self.entry(index.row()), index.column()
        if value == self.data(index, Role.EditRole):
            return True
        if column >= VALUES:
            return self.fill_values(index.row(), column, [value])
        if column == GROUP:
            return self._document.edit("Set a group", lambda hierarchy: edits.set_group(hierarchy, [entry], value))
        title = "Edit a text" if self.reads_texts else "Edit a word"
        return self._document.edit(title, lambda hierarchy: edits.respell(hierarchy, *entry, value, self.reads_texts))

    def fill_values(self, row: int, column: int, cells: Sequence[str]) -> bool:
        """Set a value from this row down. An empty cell removes it."""
        name, entries = self.value_names[column - VALUES], list(zip(self._owners[row:], self._words[row:]))

        def filled(hierarchy: Hierarchy) -> Hierarchy:
            if len(cells) > len(entries):
                raise InputError(f"There are {len(cells):,} numbers to paste, and only {len(entries):,} rows for them.")
            numbers = [typed_number(cell, QLocale().decimalPoint()) for cell in cells]
            return edits.set_values(hierarchy, name, dict(zip(entries, numbers)))

        self._new_values.append(name)
        return self._document.edit("Set values" if len(cells) > 1 else "Set a value", filled)

    def clear_cells(self, entries: Sequence[tuple[str, str]], column: int) -> None:
        if column == GROUP:
            self._document.edit("Clear groups", lambda hierarchy: edits.set_group(hierarchy, entries, None))
        else:
            self._new_values.append(name := self.value_names[column - VALUES])
            self._document.edit(
                "Clear values", lambda hierarchy: edits.set_values(hierarchy, name, dict.fromkeys(entries))
            )

    def mimeTypes(self) -> list[str]:
        return [WORDS_TYPE]

    def supportedDropActions(self) -> Qt.DropAction:
        return Qt.DropAction.MoveAction

    def dropMimeData(self, data: QMimeData, action: Qt.DropAction, row: int, column: int, parent: Index) -> bool:
        return self.put_before(entries_in(data, WORDS_TYPE), row if row >= 0 else len(self._words))

    def put_before(self, entries: Sequence[tuple[str, str]], row: int) -> bool:
        """Move words to before this row. Between two concepts' words, they stay in their own concept if they can."""
        if not entries or len(self.rows_of(set(entries))) < len(entries):  # dragged from another window
            return False
        after = row == len(self._words) or (row > 0 and self._owners[row - 1] == entries[0][0] != self._owners[row])
        id, neighbour = self.entry(row - after)

        def reordered(hierarchy: Hierarchy) -> Hierarchy:
            if 0 <= self._order[0] < self.columnCount():
                title = self.heading(self._order[0])[0]
                raise InputError(
                    f"The table is sorted by {title}. Click that title until its arrow goes, then reorder."
                )
            place = hierarchy[id].words.index(neighbour) + after
            words = list(dict.fromkeys(word for _, word in entries))
            return edits.reorder_words(edits.move_words(hierarchy, entries, id), id, words, place)

        return self._document.edit("Reorder words", reordered)
