"""The concept tree with its filter, and everything that can be done to a concept."""

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QHBoxLayout, QLineEdit, QToolButton, QVBoxLayout, QWidget

from ...engine.concepts import edits
from ...engine.concepts.colours import PALETTE
from ..dialogs.chooser import choose_concept
from ..document import Document
from .tree_answer import TreeAnswer
from .tree_view import TreeView


class ConceptEditor(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.tree = TreeView(document)
        self.filter = QLineEdit(placeholderText="Find a concept or word", clearButtonEnabled=True)
        self.filter.textChanged.connect(self.tree.set_filter)
        self.filter.textChanged.connect(lambda text: document.seek(part=text))
        document.opened.connect(self.filter.clear)
        self.add_button = QToolButton(text="+ Concept", toolTip="Add a concept under the selected one")
        self.add_button.clicked.connect(self.add_child)
        top = QHBoxLayout()
        top.addWidget(self.filter, 1)
        top.addWidget(self.add_button)
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 6, 2, 2)
        column.addLayout(top)
        column.addWidget(TreeAnswer(document))
        column.addWidget(self.tree)

    def _ids(self) -> list[str]:
        return list(dict.fromkeys(id for _, id in self.tree.links()))

    def _add_under(self, parent: str | None) -> None:
        self.filter.clear()
        if self._document.edit(
            "Add a concept", lambda h: edits.add_concept(h, "new concept", parent), select_last=True
        ):
            self.tree.setFocus()
            self.tree.rename()

    def add_child(self) -> None:
        self._add_under(self._document.selection)

    def add_sibling(self) -> None:
        self._add_under(next((parent for parent, _ in self.tree.links()), None))

    def delete(self) -> None:
        self._document.edit("Delete", lambda hierarchy: edits.delete(hierarchy, self.tree.links()))

    def merge(self) -> None:
        ids = self._ids()
        if len(ids) == 1 and (other := self._choose("Merge into", avoiding=set(ids))):
            ids.insert(0, other)
        if len(ids) > 1:
            self._document.edit("Merge", lambda hierarchy: edits.merge(hierarchy, ids))

    def recolour(self) -> None:
        if ids := self._ids():
            for place, hex in enumerate(PALETTE):
                QColorDialog.setCustomColor(place, QColor(hex))
            chosen = QColorDialog.getColor(QColor(str(self._document.hierarchy[ids[0]].colour)), self)
            if chosen.isValid():
                self._document.edit("Recolour", lambda hierarchy: edits.recolour(hierarchy, ids, chosen.name()))

    def _choose(self, title: str, avoiding: set[str]) -> str | None:
        return choose_concept(self, title, self._document.hierarchy, avoiding)

    def move_under(self, keep_parent: bool = False) -> None:
        links, title = self.tree.links(), "Add a parent" if keep_parent else "Move under"
        if links and (parent := self._choose(title, set(self._document.hierarchy.subtree(*self._ids())))):
            self._document.edit(title, lambda hierarchy: edits.move(hierarchy, links, parent, keep_parent=keep_parent))

    def nudge(self, direction: str) -> None:
        """Move the selection up or down among its siblings, in under the one above, or out to its grandparent."""
        hierarchy, links = self._document.hierarchy, self.tree.links()
        if not links:
            return
        parent = links[0][0]
        siblings = hierarchy.children(parent)
        rows = [siblings.index(id) for above, id in links if above == parent]
        target, row = parent, max(0, min(rows) - 1) if direction == "up" else max(rows) + 2
        if direction == "in" and min(rows):
            target, row = siblings[min(rows) - 1], len(hierarchy)
        elif direction == "out" and parent:
            target = next(iter(hierarchy[parent].parents), None)
            row = hierarchy.children(target).index(parent) + 1
        elif direction in ("in", "out"):
            return
        self._document.edit("Move", lambda current: edits.move(current, links, target, row))
