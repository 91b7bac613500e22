"""The editor of the selected concept's words or texts: its parts, and the commands that act on the selected rows."""

from functools import partial

from PySide6.QtCore import QLocale, QModelIndex, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QMenu, QToolButton, QVBoxLayout, QWidget

from ...engine.concepts import edits
from ...engine.concepts.examples import clean_example
from ...engine.concepts.hierarchy import Hierarchy
from ...engine.scenes.labels import shortened
from ..dialogs.chooser import choose_concept
from ..document import Document
from ..widgets.style import label, menu_text
from .word_advice import LayerOffer, Suggestions
from .word_columns import WordColumns
from .word_entry import WordEntry
from .word_model import BETTER, CONCEPT, GROUP, TOKENS, VALUES, WORD, WordModel
from .word_pasting import are_numbers, pasted_entries
from .word_span import SpanEditor
from .word_table import WordTable

_MOST_HIGHLIGHTED = 200


class WordEditor(QWidget):
    layer_wanted = Signal(int)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._shown: str | None = None
        self._kept: set[tuple[str, str]] = set()
        self._scrolled, self._column = 0, WORD
        self._columns_shown_for: tuple[object, ...] = ()
        self.whole_models: set[str] = set()
        self.words = WordModel(document)
        self.table = WordTable(self.words)
        self.table.clicked.connect(self._click)
        self.table.selectionModel().selectionChanged.connect(self._show_selected)
        self.columns = WordColumns(document, self.words, self.table)
        self.span = SpanEditor()
        self.span.marked.connect(self._mark_span)
        self._heading = label(name="heading")
        self._heading.setMinimumWidth(1)
        self.filter = QLineEdit(placeholderText="Find", clearButtonEnabled=True, maximumWidth=110)
        self.filter.textChanged.connect(self.words.set_filter)
        self.filter.textChanged.connect(lambda text: document.seek(part=text))
        self.value_button = QToolButton(text="+ Value", toolTip="Add a column of numbers, such as size or year")
        self.value_button.clicked.connect(self.columns.add_value)
        self.entry = WordEntry(self.add)
        self.add_button = QToolButton(text="Add")
        self.add_button.clicked.connect(self.entry.commit)
        self.suggestions, self.offer = Suggestions(), LayerOffer()
        self.suggestions.taken.connect(partial(self.add, suggested=True))
        self.offer.clicked.connect(self._want_layer)
        self._lay_out()
        self.words.modelAboutToBeReset.connect(self._remember_place)
        self.words.modelReset.connect(self._restore_place)
        document.selection_changed.connect(self._show_selection)
        document.analysis_changed.connect(self._show_analysis)
        document.typing_ends.connect(self.entry.commit)
        document.word_picked.connect(self.show_word)
        document.opened.connect(self._start_afresh)

    def _lay_out(self) -> None:
        top, bottom, column = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        top.addWidget(self._heading, 1)
        top.addWidget(self.filter)
        top.addWidget(self.value_button)
        bottom.addWidget(self.entry, 1)
        bottom.addWidget(self.add_button)
        column.setContentsMargins(6, 2, 2, 6)
        column.setSpacing(4)
        column.addLayout(top)
        column.addWidget(self.table, 1)
        column.addWidget(self.span)
        column.addLayout(bottom)
        column.addWidget(self.suggestions)
        column.addWidget(self.offer)
        self.span.hide()

    def _start_afresh(self) -> None:
        self._shown = None
        self.filter.clear()
        self.entry.clear()
        self.table.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
        self.words.forget_columns()
        self._show_selection()

    def _remember_place(self) -> None:
        self._kept, self._scrolled = set(self.table.entries()), self.table.verticalScrollBar().value()
        self._column = self.table.currentIndex().column()

    def _restore_place(self) -> None:
        words, id = self.words, self._document.selection
        has_children = bool(id and self._document.hierarchy.children(id))
        columns = id, has_children, words.reads_texts, words.has_groups, *words.value_names
        if columns != self._columns_shown_for or self._shown != id:
            self._columns_shown_for = columns
            shown = {CONCEPT: has_children, GROUP: words.has_groups or words.reads_texts}
            self.table.show_columns(shown | self._found_columns())
        if self._shown == id:
            self.table.select_rows(words.rows_of(self._kept), self._column)
        self.table.verticalScrollBar().setValue(self._scrolled if self._shown == id else 0)
        self._show_selected()

    def _found_columns(self) -> dict[int, bool]:
        """Whether to show each of the columns that need the analysis to have something to put in them."""
        return {BETTER: self.words.any_better(), TOKENS: not self.words.reads_texts or self.words.any_left_out()}

    def _show_selected(self) -> None:
        rows = self.table.rows()
        self.span.show_example(self.words.example(rows[0]) if len(rows) == 1 and self.words.reads_texts else None)
        self._document.seek(labels=[self.words.entry(row)[1] for row in rows[:_MOST_HIGHLIGHTED]])

    def show_word(self, id: str, word: str) -> None:
        """Select a word's row, even if that takes clearing the filter or selecting its concept."""
        if not self.words.rows_of({(id, word)}):
            self.filter.clear()
        if not self.words.rows_of({(id, word)}):
            self._document.select(id)
        if rows := self.words.rows_of({(id, word)}):
            self.table.select_rows(rows)
            self.table.scrollTo(self.table.currentIndex(), WordTable.ScrollHint.PositionAtCenter)
            self.table.setFocus()

    def _show_selection(self) -> None:
        id, hierarchy = self._document.selection, self._document.hierarchy
        self.words.reload()
        if id != self._shown:
            self.suggestions.show_for(self._document.analysis, id)
        self._shown = id
        name, texts = shortened(hierarchy[id].name, 18) if id else "", self.words.reads_texts
        self._heading.setText(("Texts" if texts else "Words") + f" of {name}" * bool(id))
        hint = "Type a text, or paste one a line" if texts else f"Type or paste words for {name}"
        self.entry.setPlaceholderText(hint if id else "Add a concept first")
        self.entry.viewport().update()  # Qt does not repaint for a new placeholder
        self.entry.setEnabled(id is not None)
        self.value_button.setEnabled(id is not None)
        self.span.setVisible(texts)

    def _show_analysis(self) -> None:
        self.words.show_analysis(may_sort=self.table.state() != WordTable.State.EditingState)
        analysis = self._document.analysis
        if analysis is None:
            return
        if analysis.fits:
            self.table.show_columns(self._found_columns())
        if analysis.judged:
            self.suggestions.show_for(analysis, self._document.selection)
        self.show_offer()

    def show_offer(self) -> None:
        if self._document.analysis:
            self.offer.show_for(self._document.analysis, self.whole_models)

    def _want_layer(self) -> None:
        if self._document.analysis:
            self.layer_wanted.emit(self._document.analysis.space.layers // 2)

    def add(self, text: str, suggested: bool = False) -> bool:
        """False if the words are refused."""
        if not ((id := self._document.selection) and text.strip()):
            return True

        def added(hierarchy: Hierarchy) -> Hierarchy:
            entries = pasted_entries(text, self.words.reads_texts, self.words.value_names, QLocale().decimalPoint())
            return edits.add_words(hierarchy, id, entries, suggested)

        accepted = self._document.edit("Add texts" if self.words.reads_texts else "Add words", added)
        if not self._document.hierarchy.children(id):
            self.table.scrollToBottom()
        return accepted

    def paste(self) -> None:
        """Numbers, in a value's column, fill it downwards. Anything else is added to the words."""
        text, cell = QGuiApplication.clipboard().text(), self.table.currentIndex()
        if self.table.hasFocus() and cell.column() >= VALUES and are_numbers(text.splitlines()):
            self.words.fill_values(cell.row(), cell.column(), text.rstrip().splitlines())
        else:
            self.add(text)

    def copy(self) -> None:
        if rows := self.table.rows():
            QGuiApplication.clipboard().setText("\n".join(self.words.example(row).text for row in rows))

    def remove(self) -> None:
        row = self.table.currentIndex().row()
        self._document.edit("Remove words", lambda hierarchy: edits.remove_words(hierarchy, self.table.entries()))
        self.table.selectRow(min(row, self.words.rowCount() - 1))

    def respell(self) -> None:
        if (cell := self.table.currentIndex()).isValid():
            self.table.edit(cell if cell.column() >= GROUP else cell.siblingAtColumn(WORD))

    def nudge(self, down: bool) -> None:
        """Move the selected words one place in their concept's order."""
        if rows := self.table.rows():
            past = rows[-1] + 1 if down else rows[0] - 1
            entries = self.table.entries()
            if 0 <= past < self.words.rowCount() and {id for id, _ in entries} == {self.words.entry(past)[0]}:
                self.words.put_before(entries, past + down)
                self.table.scrollTo(self.table.currentIndex())

    def _mark_span(self, focus: tuple[int, int] | None) -> None:
        [row] = self.table.rows()
        (id, word), example = self.words.entry(row), self.words.example(row)._replace(focus=focus)
        title = "Mark a span" if focus else "Clear a span"
        if self._document.edit(title, lambda hierarchy: edits.set_focus(hierarchy, id, word, focus)):
            self.table.select_rows(self.words.rows_of({(id, clean_example(example).label)}))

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
        if (
            index.isValid()
            and (match := self.words.lookup(index.row()))
            and (match.labels or match.excluded)
            and not self.words.reads_texts
        ):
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
