"""A dialog that shows the concepts which it would add, and asks where to put them."""

from collections.abc import Callable

from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QRadioButton,
    QSplitter,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ...engine.base.task import Task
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
        self.notes = label(wrap=True)
        self.as_new = QRadioButton("As a new project", checked=True)
        name = shortened(document.hierarchy[document.selection].name) if document.selection else ""
        self.under = QRadioButton(f"Under {menu_text(name)}", visible=bool(name))
        split, where = QSplitter(childrenCollapsible=False), QHBoxLayout()
        split.addWidget(self.side)
        split.addWidget(self.tree)
        split.setSizes([440, 500])
        where.addWidget(self.as_new)
        where.addWidget(self.under, 1)
        self.column.addWidget(split, 1)
        self.column.addWidget(self.notes)
        self.column.addLayout(where)
        self.ok.setEnabled(False)
        self.resize(960, 560)

    def load(self, read: Callable[[], Imported]) -> None:
        self._stop()
        self.project = None
        self.ok.setEnabled(False)
        self.notes.setText("Reading…")
        self._task = self.background.run("Reading", lambda _: read(), self.show_result, self.show_failure)

    def _stop(self) -> None:
        if self._task:
            self._task.cancel()

    def done(self, result: int) -> None:
        self._stop()
        super().done(result)

    def show_failure(self, failure: Failure) -> None:
        self.tree.clear()
        self.notes.setText(failure.message)

    def show_result(self, imported: Imported) -> None:
        self.project, hierarchy = imported.project, imported.project.hierarchy
        self.tree.clear()
        items: dict[str, QTreeWidgetItem] = {}
        for id in list(hierarchy.depth)[:_MOST_ROWS]:
            concept = hierarchy[id]
            above = items[concept.parents[0]] if concept.parents else self.tree.invisibleRootItem()
            items[id] = QTreeWidgetItem(
                above, [concept.name, str(len(concept.words) or ""), ", ".join(concept.words[:12])]
            )
        self.tree.expandAll()
        counts = f"{len(hierarchy):,} concepts and {len(hierarchy.words):,} words"
        counts += f"; the preview shows the top {_MOST_ROWS:,}." if len(hierarchy) > _MOST_ROWS else "."
        self.notes.setText(" ".join([counts, *imported.notes]))
        self.ok.setEnabled(True)
