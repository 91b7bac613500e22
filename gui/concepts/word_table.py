"""The table of the selected concept's words."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QAbstractItemView, QStyleOptionViewItem, QTableView

from ..widgets.tables import Index, TextDelegate, plain_table
from .tree_model import WORDS_TYPE, dragged
from .tree_view import start_drag
from .word_model import BETTER, CONCEPT, FIT, TOKENS, WORD, WordModel

_MEASURED_ROWS = 200


class _WordDelegate(TextDelegate):
    def __init__(self, words: WordModel) -> None:
        super().__init__(words)
        self._words = words

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell = index.row(), index.column()
        self.paint_text(painter, option, self._words.text(*cell), self._words.tone(*cell))


class WordTable(QTableView):
    def __init__(self, words: WordModel) -> None:
        super().__init__()
        self._words = words
        self.setModel(words)
        self.setItemDelegate(_WordDelegate(words))
        plain_table(self)
        self.setSortingEnabled(True)
        self.setDragEnabled(True)
        self.setEditTriggers(QAbstractItemView.EditTrigger.DoubleClicked)

    def fit_columns(self) -> None:
        """To most of the first rows. The tokens take what is left, or scroll into view."""
        metrics, header = self.fontMetrics(), self.horizontalHeader()
        for column, least in {WORD: "chimpanzee", CONCEPT: "plant", FIT: "−0.00", BETTER: "Nearer", TOKENS: ""}.items():
            texts = (self._words.text(row, column) for row in range(min(self._words.rowCount(), _MEASURED_ROWS)))
            lengths = sorted(filter(None, texts), key=len)
            usual = lengths[len(lengths) * 19 // 20][:24] if lengths else ""
            header.resizeSection(column, max(map(metrics.horizontalAdvance, (least, usual))) + 14)

    def entries(self) -> list[tuple[str, str]]:
        parts = self.selectionModel().selection().toList()
        rows = {row for part in parts for row in range(part.top(), part.bottom() + 1)}
        return [self._words.entry(row) for row in sorted(rows)]

    def startDrag(self, _: Qt.DropAction) -> None:
        if entries := self.entries():
            start_drag(
                self, dragged(WORDS_TYPE, entries), entries[0][1][:40] if len(entries) == 1 else f"{len(entries)} words"
            )
