"""A dialog that shows the concepts which it would add, and asks where to put them."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QRadioButton,
    QScrollArea,
    QSplitter,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ...engine.base.task import Task
from ...engine.concepts.hierarchy import Hierarchy
from ...engine.concepts.importers.draft import Imported
from ...engine.concepts.project import Project
from ...engine.scenes.labels import shortened
from ..document import Document
from ..widgets.style import label, menu_text
from ..work.background import Background, Failure
from .base import Dialog

_MOST_ROWS = 1500


class PreviewDialog(Dialog):
    """Put the choices in `choices`, and call `load` whenever they change."""

    def __init__(self, parent: QWidget, title: str, document: Document, background: Background) -> None:
        super().__init__(parent, title, "Add")
        self.background = background
        self.project: Project | None = None
        self._task: Task | None = None
        self.side = QWidget()
        self.choices = QVBoxLayout(self.side)
        self.choices.setContentsMargins(0, 0, 4, 0)
        self.tree = QTreeWidget(uniformRowHeights=True)
        self.tree.setHeaderLabels(["Concept", "Words", "Such as"])
        self.tree.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.tree.setColumnWidth(0, 190)
        self.above_tree, self.answers = QVBoxLayout(), QHBoxLayout()
        self.headline, self.notes = label(name="heading", wrap=True), label(wrap=True)
        self.notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.notes.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        notes = QScrollArea(widgetResizable=True, frameShape=QScrollArea.Shape.NoFrame)
        notes.setWidget(self.notes)
        notes.setFixedHeight(5 * self.fontMetrics().lineSpacing() + 2)
        right = QVBoxLayout(result := QWidget())
        right.setContentsMargins(0, 0, 0, 0)
        right.addLayout(self.above_tree)
        right.addWidget(self.tree, 1)
        self.answers.addWidget(self.headline, 1)
        self.as_new = QRadioButton("As a new project", checked=True)
        name = shortened(document.hierarchy[document.selection].name) if document.selection else ""
        self.under = QRadioButton(f"Under {menu_text(name)}", visible=bool(name))
        split, where = QSplitter(childrenCollapsible=False), QHBoxLayout()
        split.addWidget(self.side)
        split.addWidget(result)
        split.setSizes([440, 500])
        where.addWidget(self.as_new)
        where.addWidget(self.under, 1)
        self.column.addWidget(split, 1)
        self.column.addLayout(self.answers)
        self.column.addWidget(notes)
        self.column.addLayout(where)
        self.ok.setEnabled(False)
        self.resize(980, 600)

    def load(self, read: Callable[[], Imported], show: Callable[[Imported], None] | None = None) -> None:
        self.stop()
        self.ask("Reading…")
        self._task = self.background.run("Reading", lambda _: read(), show or self.show_result, self.show_failure)

    def stop(self) -> None:
        if self._task:
            self._task.cancel()

    def done(self, result: int) -> None:
        self.stop()
        super().done(result)

    def ask(self, headline: str) -> None:
        """Say what stands in the way. Nothing can be added until there is a result again."""
        self.project = None
        self.ok.setEnabled(False)
        self.headline.setText(headline)
        self.notes.clear()

    def show_failure(self, failure: Failure) -> None:
        self.tree.clear()
        self.ask(failure.message)

    def show_result(self, imported: Imported) -> None:
        self.project, hierarchy = imported.project, imported.project.hierarchy
        kind = "text" if self.project.reads_texts else "word"
        self.show_tree(hierarchy, kind)
        counts = f"{_counted(len(hierarchy), 'concept')} and {_counted(len(hierarchy.words), kind)}"
        self.headline.setText(counts + f"; the preview shows the top {_MOST_ROWS:,}" * (len(hierarchy) > _MOST_ROWS))
        self.notes.setText("\n".join(imported.notes))
        self.ok.setEnabled(True)

    def show_tree(self, hierarchy: Hierarchy, kind: str = "word") -> None:
        self.tree.clear()
        self.tree.setHeaderLabels(["Concept", f"{kind.capitalize()}s", "Such as"])
        items: dict[str, QTreeWidgetItem] = {}
        for id in list(hierarchy.depth)[:_MOST_ROWS]:
            concept = hierarchy[id]
            above = items[concept.parents[0]] if concept.parents else self.tree.invisibleRootItem()
            first = " ".join((", " if kind == "word" else " · ").join(concept.words[:12])[:300].split())
            items[id] = QTreeWidgetItem(above, [concept.name, f"{len(concept.words):,}" * bool(concept.words), first])
            items[id].setData(0, Qt.ItemDataRole.UserRole, id)
        self.tree.expandAll()

    @staticmethod
    def concept_at(item: QTreeWidgetItem) -> str:
        return str(item.data(0, Qt.ItemDataRole.UserRole))


def _counted(count: int, what: str) -> str:
    return f"{count:,} {what}{'s' * (count != 1)}"
