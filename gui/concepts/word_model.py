"""The words under the selected concept, with their tokens and fit."""

from itertools import repeat
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractTableModel, Qt

from ...engine.concepts import edits
from ..document import Document
from ..widgets.style import tip
from ..widgets.tables import TOP, Index, Role

if TYPE_CHECKING:
    from ...engine.concepts.words import Match
    from ...engine.measures.verdicts.outcomes import WordFit

WORD, CONCEPT, FIT, BETTER, TOKENS = range(5)
_COLUMNS = {
    "Word": "Double-click to edit, or drag onto a concept",
    "In": "The concept that lists it",
    "Fit": "Its cosine with the direction of the concept's other words",
    "Nearer": "A concept that it fits better. Click to move it there",
    "Tokens": "The tokens that it stands for, or why it is left out. Click to exclude one",
}
_FIXED = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsDragEnabled
_EDITABLE = _FIXED | Qt.ItemFlag.ItemIsEditable


class WordModel(QAbstractTableModel):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._owners: list[str] = []
        self._words: list[str] = []
        self._filter = ""
        self._order = (-1, Qt.SortOrder.AscendingOrder)

    def entry(self, row: int) -> tuple[str, str]:
        return self._owners[row], self._words[row]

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
        if may_sort and self._order[0] >= FIT:
            self.reload()
        elif self._words:
            self.dataChanged.emit(self.index(0, FIT), self.index(len(self._words) - 1, TOKENS))

    def reload(self) -> None:
        hierarchy, selection = self._document.hierarchy, self._document.selection
        self.beginResetModel()
        self._owners, self._words = [], []
        for id in hierarchy.subtree(selection) if selection else ():
            words = hierarchy[id].words
            words = tuple(word for word in words if self._filter in word.casefold()) if self._filter else words
            self._words += words
            self._owners += repeat(id, len(words))
        column, order = self._order
        if column >= 0:
            rows = sorted(
                range(len(self._words)),
                key=lambda row: self._rank(row, column),
                reverse=order == Qt.SortOrder.DescendingOrder,
            )
            self._owners, self._words = ([self._owners[row] for row in rows], [self._words[row] for row in rows])
        self.endResetModel()

    def _rank(self, row: int, column: int) -> Any:
        if column == FIT:
            return fit.typicality if (fit := self.fit(row)) else 2
        return self.text(row, column).casefold() or "\uffff"

    def lookup(self, row: int) -> "Match | None":
        return self._document.analysis.matches.get(self._words[row]) if self._document.analysis else None

    def fit(self, row: int) -> "WordFit | None":
        analysis = self._document.analysis
        return analysis.fits.get(self._owners[row], {}).get(self._words[row]) if analysis else None

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self._words)

    def columnCount(self, parent: Index = TOP) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role in (Role.DisplayRole, Role.ToolTipRole):
            return list(_COLUMNS.items())[section][role == Role.ToolTipRole]
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if index.column() == WORD else _FIXED

    def text(self, row: int, column: int) -> str:
        hierarchy = self._document.hierarchy
        if column == WORD:
            return self._words[row]
        if column == CONCEPT:
            return hierarchy[self._owners[row]].name if self._owners[row] in hierarchy else ""
        if column == TOKENS:
            if (match := self.lookup(row)) is None:
                return "…"
            tokens = ", ".join([*match.labels, *(f"not {label}" for label in match.excluded)])
            return match.reason or (f"≈ {tokens}" if match.respelled else tokens)
        if (fit := self.fit(row)) is None:
            return ""
        if column == FIT:
            return f"{fit.typicality:z.2f}".replace("-", "−")
        return f"→ {hierarchy[fit.better].name}?" if fit.better else ""

    def _respelled(self, row: int, column: int) -> bool:
        return column == TOKENS and bool((match := self.lookup(row)) and match.respelled)

    def tone(self, row: int, column: int) -> str:
        if column == WORD:
            return "muted" if (match := self.lookup(row)) and match.reason else "ink"
        return "caution" if self._respelled(row, column) else {FIT: "ink", BETTER: "accent"}.get(column, "muted")

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column = index.row(), index.column()
        if role == Role.ToolTipRole:
            warning = "\nFound only in another spelling, which may mean something else."
            return tip(self.text(row, column) + warning * self._respelled(row, column))
        return self.text(row, column) if role in (Role.DisplayRole, Role.EditRole) else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        id, word = self.entry(index.row())
        return self._document.edit("Edit a word", lambda hierarchy: edits.respell(hierarchy, id, word, value))
