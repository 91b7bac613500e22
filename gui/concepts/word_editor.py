"""The selected concept's words: typing, pasting, moving, excluding tokens, and the model's suggestions."""

from functools import partial
from itertools import groupby

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QMimeData, QModelIndex, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ...engine.base.errors import format_bytes
from ...engine.concepts import edits
from ...engine.scenes.labels import shortened
from ..dialogs.chooser import choose_concept
from ..document import Document
from ..widgets.flow import Flow
from ..widgets.style import label, menu_text, tip
from .word_model import BETTER, CONCEPT, TOKENS, WORD, WordModel
from .word_table import WordTable

_SUGGESTIONS = 4
_MANY_LEFT_OUT = 0.25


class _Entry(QPlainTextEdit):
    """One line, which unlike a QLineEdit keeps the line breaks and tabs of what is pasted."""

    entered = Signal(str)

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(self.fontMetrics().height() + 12)

    def commit(self) -> None:
        text = self.toPlainText()
        self.clear()
        self.entered.emit(text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.commit()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        # With nothing typed, Undo is the project's.
        if event.type() == QEvent.Type.ShortcutOverride and not self.toPlainText() and event.modifiers():  # type: ignore[attr-defined]
            return False
        return super().event(event)

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insertPlainText(source.text())
        if self.blockCount() > 1:
            self.commit()


class WordEditor(QWidget):
    layer_wanted = Signal(int)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._shown: str | None = None
        self._kept: set[tuple[str, str]] = set()
        self._scrolled = 0
        self.whole_models: set[str] = set()
        self.words = WordModel(document)
        self.table = WordTable(self.words)
        self.table.clicked.connect(self._click)
        self._heading = label(name="heading")
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True, maximumWidth=140)
        self.filter.textChanged.connect(self.words.set_filter)
        self.entry = _Entry()
        self.entry.entered.connect(self.add)
        self.add_button = QToolButton(text="Add")
        self.add_button.clicked.connect(self.entry.commit)
        self.suggestions = QWidget()
        self._suggested: tuple[str, ...] = ()
        self._flow = Flow(self.suggestions, gap=0)
        self.offer = QPushButton(flat=True, visible=False, objectName="link")
        self.offer.clicked.connect(self._want_layer)

        top, bottom, column = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        top.addWidget(self._heading, 1)
        top.addWidget(self.filter)
        bottom.addWidget(self.entry, 1)
        bottom.addWidget(self.add_button)
        column.setContentsMargins(6, 2, 2, 6)
        column.setSpacing(4)
        column.addLayout(top)
        column.addWidget(self.table, 1)
        column.addLayout(bottom)
        column.addWidget(self.suggestions)
        column.addWidget(self.offer)
        self.words.modelAboutToBeReset.connect(self._remember_place)
        self.words.modelReset.connect(self._restore_place)
        document.selection_changed.connect(self._show_selection)
        document.analysis_changed.connect(self._show_analysis)
        document.typing_ends.connect(self.entry.commit)

    def _remember_place(self) -> None:
        self._kept, self._scrolled = set(self.table.entries()), self.table.verticalScrollBar().value()

    def _restore_place(self) -> None:
        if self._shown != self._document.selection:
            self.table.scrollToTop()
            return
        selection, rows = QItemSelection(), self.words.rows_of(self._kept)
        for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
            own = [row for _, row in run]
            selection.select(self.words.index(own[0], WORD), self.words.index(own[-1], TOKENS))
        self.table.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.Select)
        if rows:
            self.table.selectionModel().setCurrentIndex(
                self.words.index(rows[0], WORD), QItemSelectionModel.SelectionFlag.NoUpdate
            )
        self.table.verticalScrollBar().setValue(self._scrolled)

    def _show_selection(self) -> None:
        id, hierarchy = self._document.selection, self._document.hierarchy
        self.words.reload()
        if id != self._shown:
            self._show_suggestions()
            self.table.fit_columns()
        self._shown = id
        name = shortened(hierarchy[id].name) if id else ""
        self._heading.setText(f"Words of {name}" if id else "Words")
        self.entry.setPlaceholderText(f"Type or paste words for {name}" if id else "Add a concept first")
        self.entry.viewport().update()  # Qt does not repaint for a new placeholder
        self.entry.setEnabled(id is not None)
        self.table.setColumnHidden(CONCEPT, not (id and hierarchy.children(id)))

    def _show_analysis(self) -> None:
        self.words.show_analysis(may_sort=self.table.state() != WordTable.State.EditingState)
        analysis = self._document.analysis
        if analysis is None:
            return
        if analysis.fits:
            self.table.fit_columns()
        if analysis.judged:
            self._show_suggestions()
        self.show_offer()

    def show_offer(self) -> None:
        if (analysis := self._document.analysis) is None:
            return
        space = analysis.space
        wanted = space.layer is None and space.layers > 0 and analysis.left_out > _MANY_LEFT_OUT * len(analysis.matches)
        self.offer.setVisible(wanted)
        missing = space.revision and space.model not in self.whole_models
        download = f" ({format_bytes(space.weight_bytes)} download)" if missing else ""
        self.offer.setText(f"{analysis.left_out:,} words left out. Use a layer{download}")
        self.offer.setToolTip(
            tip("A layer has a vector for every word and phrase. It needs the whole model, which is downloaded once.")
        )

    def _want_layer(self) -> None:
        if self._document.analysis:
            self.layer_wanted.emit(self._document.analysis.space.layers // 2)

    def _show_suggestions(self) -> None:
        analysis, id = self._document.analysis, self._document.selection
        verdict = analysis.concepts[id].verdict if analysis and id else None
        suggested = verdict.suggestions[:_SUGGESTIONS] if verdict else ()
        if suggested != self._suggested:
            self._suggested = suggested
            self._flow.clear()
            for word in suggested:
                button = QToolButton(text=f"+ {menu_text(shortened(word))}", autoRaise=True)
                button.setToolTip(tip("The model's suggestion. Adding it marks the verdict exploratory."))
                button.clicked.connect(lambda _=False, word=word: self.add(word, suggested=True))
                self._flow.addWidget(button)

    def add(self, text: str, suggested: bool = False) -> None:
        if (id := self._document.selection) and text.strip():
            self._document.edit("Add words", lambda h: edits.add_words(h, id, edits.parse_words(text), suggested))
            if not self._document.hierarchy.children(id):
                self.table.scrollToBottom()

    def paste(self) -> None:
        self.add(QGuiApplication.clipboard().text())

    def copy(self) -> None:
        QGuiApplication.clipboard().setText("\n".join(word for _, word in self.table.entries()))

    def remove(self) -> None:
        row = self.table.currentIndex().row()
        self._document.edit("Remove words", lambda hierarchy: edits.remove_words(hierarchy, self.table.entries()))
        self.table.selectRow(min(row, self.words.rowCount() - 1))

    def respell(self) -> None:
        if self.table.currentIndex().isValid():
            self.table.edit(self.table.currentIndex().siblingAtColumn(WORD))

    def move_to(self) -> None:
        entries = self.table.entries()
        if entries and (target := choose_concept(self, "Move the words to", self._document.hierarchy, set())):
            self._document.edit("Move words", lambda hierarchy: edits.move_words(hierarchy, entries, target))

    def move_to_better(self) -> None:
        row = self.table.currentIndex().row()
        if row >= 0 and (fit := self.words.fit(row)) and (target := fit.better):
            entry = self.words.entry(row)
            self._document.edit(
                "Move a word", lambda hierarchy: edits.move_words(hierarchy, [entry], target, suggested=True)
            )

    def choose_tokens(self) -> None:
        index = self.table.currentIndex()
        if index.isValid() and (match := self.words.lookup(index.row())) and (match.labels or match.excluded):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for token in sorted((*match.labels, *match.excluded)):
                action = menu.addAction(menu_text(token), partial(self._document.toggle_token, token))
                action.setCheckable(True)
                action.setChecked(token in match.labels)
            menu.popup(
                self.table.viewport().mapToGlobal(self.table.visualRect(index.siblingAtColumn(TOKENS)).bottomLeft())
            )

    def _click(self, index: QModelIndex) -> None:
        if not QGuiApplication.keyboardModifiers() and index.column() in (BETTER, TOKENS):
            self.move_to_better() if index.column() == BETTER else self.choose_tokens()
