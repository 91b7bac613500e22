"""Import a word list: preview it, settle how it is read, and cut it to a branch and a depth."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QGridLayout, QHBoxLayout, QPushButton, QSpinBox, QWidget

from ...engine.base import limits
from ...engine.concepts import sources
from ...engine.concepts.importers.cut import cut
from ...engine.concepts.importers.doubts import Doubtful
from ...engine.concepts.importers.draft import Ambiguous, Choices, Imported
from ...engine.scenes.labels import shortened
from ..document import Document
from ..widgets.style import label, menu_text
from ..work.background import Background, Failure
from .asking import ask_open_path
from .chooser import choose_concept
from .preview import PreviewDialog
from .table_choices import TableChoices, narrow_combo


class ImportDialog(PreviewDialog):
    def __init__(self, parent: QWidget, document: Document, background: Background, path: Path) -> None:
        super().__init__(parent, f"Import {path.name}", document, background)
        self._path = path
        self._table_choices = Choices()
        self._names: str | None = None
        self._branch: str | None = None
        self._whole: Imported | None = None
        """Before the cut, which then needs no second reading."""
        self.table = TableChoices()
        self.choices.addWidget(self.table)
        self.side.hide()
        self.examples = narrow_combo("As they look", "Words", "Texts")
        self.lowercase = narrow_combo("Lower, if all are capitals", "Lower", "As written")
        self.branch, self.whole = QPushButton(autoDefault=False), QPushButton("All", autoDefault=False)
        self.branch.setToolTip("Keep only one concept and those under it. A double click in the tree does the same.")
        self.levels = QSpinBox(minimum=-1, maximum=limits.DEPTH, value=-1, specialValueText="All")
        self.levels.setToolTip("The levels to keep below the top. The words of deeper concepts move up.")
        self.levels.setKeyboardTracking(False)
        self.as_is, self.name_ids = QCheckBox("This is right"), QPushButton("Names from a file…", autoDefault=False)
        self._lay_out()

        self.table.changed.connect(self._choose_table)
        for combo in (self.examples, self.lowercase):
            combo.activated.connect(lambda _: self._read())
        self.branch.clicked.connect(self._ask_for_branch)
        self.whole.clicked.connect(lambda: self._keep(None))
        self.tree.setExpandsOnDoubleClick(False)
        self.tree.itemDoubleClicked.connect(lambda item: self._keep(self.concept_at(item)))
        self.levels.valueChanged.connect(self._cut)
        self.as_is.clicked.connect(lambda accepted: self._read(accepted))
        self.name_ids.clicked.connect(self._ask_for_names)
        self._read()

    def _lay_out(self) -> None:
        branch, grid = QHBoxLayout(), QGridLayout()
        branch.addWidget(self.branch, 1)
        branch.addWidget(self.whole)
        for row, column, title in ((0, 0, "Entries"), (0, 2, "Case"), (1, 0, "Branch"), (1, 2, "Depth")):
            grid.addWidget(label(title), row, column)
        grid.addWidget(self.examples, 0, 1)
        grid.addWidget(self.lowercase, 0, 3)
        grid.addLayout(branch, 1, 1)
        grid.addWidget(self.levels, 1, 3)
        for column in (1, 3):
            grid.setColumnStretch(column, 1)
        self.above_tree.addLayout(grid)
        self.answers.addWidget(self.name_ids)
        self.answers.addWidget(self.as_is)

    def _choose_table(self, choices: Choices) -> None:
        self._table_choices = choices
        self._read()

    def _read(self, as_is: bool = False) -> None:
        """A doubtful reading is accepted `as_is` only until another choice is made."""
        choices = replace(
            self._table_choices,
            examples=(None, "words", "texts")[self.examples.currentIndex()],
            lowercase=(None, True, False)[self.lowercase.currentIndex()],
            names=self._names,
            as_is=as_is,
        )
        self._whole = None
        self.as_is.setChecked(as_is)
        self.as_is.setVisible(as_is)
        self.name_ids.hide()
        self._show_cut()
        self.load(lambda: sources.load(self._path, choices), self._show_whole)

    def _show_whole(self, imported: Imported) -> None:
        self._whole = imported
        if imported.shape:
            self.side.show()
            self.table.show_table(imported.shape, imported.choices)
        self._keep(self._branch if self._branch in imported.project.hierarchy else None)

    def show_failure(self, failure: Failure) -> None:
        super().show_failure(failure)
        if not isinstance(doubt := failure.error, Ambiguous):
            return
        self.ask(doubt.question)
        read = doubt.imported if isinstance(doubt, Doubtful) else None
        if doubt.shape.columns or doubt.shape.sheets:
            self.side.show()
            self.table.show_table(doubt.shape, read.choices if read else None, header_is_open="--header" in doubt.flags)
        if read:
            self.show_tree(read.project.hierarchy)
            self.as_is.show()
            self.name_ids.setVisible("--names" in doubt.flags)

    def _ask_for_names(self) -> None:
        if path := ask_open_path(self, "A file with an id and its name on each line"):
            self._names = path
            self._read()

    def _ask_for_branch(self) -> None:
        if self._whole and (id := choose_concept(self, "Keep one branch", self._whole.project.hierarchy, ())):
            self._keep(id)

    def _keep(self, branch: str | None) -> None:
        self._branch = branch
        self._cut()

    def _cut(self) -> None:
        self._show_cut()
        branch, depth = self._branch, None if self.levels.value() < 0 else self.levels.value()
        if (whole := self._whole) and branch is None and depth is None:
            self.stop()
            self.show_result(whole)
        elif whole:
            self.load(lambda: cut(whole, branch, depth))

    def _show_cut(self) -> None:
        name = self._whole.project.hierarchy[self._branch].name if self._whole and self._branch else None
        self.branch.setText(menu_text(shortened(name)) if name else "Choose…")
        self.branch.setEnabled(bool(self._whole))
        self.whole.setEnabled(bool(name))
