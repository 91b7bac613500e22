"""The line above the tree that says whether the model shares the hierarchy, and offers the next repair."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QWidget

from ...engine.measures.verdicts.outcomes import Move, repaired
from ..document import Document
from ..widgets.dot import Dot
from ..widgets.style import tip


class TreeAnswer(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._dot = Dot()
        self.line = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.button = QPushButton("Move it", focusPolicy=Qt.FocusPolicy.TabFocus)
        self.button.clicked.connect(self.repair)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(4)
        row.addWidget(self._dot)
        row.addWidget(self.line, 1)
        row.addWidget(self.button)
        self.setMinimumHeight(2 * self.fontMetrics().lineSpacing())  # so that the tree does not jump under the pointer
        document.opened.connect(self._clear)
        document.project_changed.connect(self._show)
        document.analysis_changed.connect(self._show)
        self._clear()

    def _next_move(self) -> Move | None:
        return next(iter(self._document.analysis.moves), None) if self._document.analysis else None

    def repair(self) -> None:
        if move := self._next_move():
            self._document.edit("Repair", lambda hierarchy: repaired(hierarchy, [move]))
            self._document.select(move.concept)

    def _clear(self) -> None:
        self.line.clear()
        self._dot.hide()
        self.button.hide()

    def _show(self) -> None:
        """Until an edit has been judged, the last answer stays, greyed."""
        analysis = self._document.analysis
        self.setEnabled(bool(analysis and analysis.judged))
        if not len(self._document.hierarchy):
            self._clear()
        elif analysis and analysis.judged:
            self._dot.show_tone(analysis.answer.tone)
            self.line.setText(analysis.answer.text)
            self.line.setToolTip(tip(analysis.sentence))
            self.button.setVisible(bool(analysis.moves))
            if move := self._next_move():
                self.button.setText("Move it" if len(analysis.moves) == 1 else "Next move")
                what = "Move {} from {} to {}".format(*(analysis.concepts[id].name for id in move))
                self.button.setToolTip(tip(f"{what}. The result is marked exploratory, and Undo takes it back."))
