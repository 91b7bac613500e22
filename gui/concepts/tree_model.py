"""The hierarchy as Qt items: one row for each edge, since the paths can be very many more.

A concept with several parents has a row under each, and its children are listed under the first.
Qt lays out standard items without calling back into Python, which keeps an edit of 5,000 concepts quick.
Children are made when a row is first opened.
"""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QMimeData, QModelIndex, Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel

from ...engine.concepts import edits
from ...engine.concepts.edits import Link
from ..document import Document
from ..widgets.style import colour, swatch, tip
from ..widgets.tables import Index, Role
from .dragging import CONCEPTS_TYPE, WORDS_TYPE, entries_in

_ROLES = {
    int(role)
    for role in (
        Role.DisplayRole,
        Role.EditRole,
        Role.DecorationRole,
        Role.ForegroundRole,
        Role.BackgroundRole,
        Role.ToolTipRole,
    )
}


class _Node:
    def __init__(self, id: str | None, item: QStandardItem) -> None:
        self.id = id
        self.item = item
        self.children: dict[str, _Node] | None = None


class TreeModel(QStandardItemModel):
    def __init__(self, document: Document) -> None:
        super().__init__(0, 3)
        self.setHorizontalHeaderLabels(["Concept", "Words", "Verdict"])
        self.setHeaderData(
            1, Qt.Orientation.Horizontal, "Usable words, of all those under the concept", Role.ToolTipRole
        )
        self._document = document
        self._root = _Node(None, self.invisibleRootItem())
        self._root.children = {}
        self.visible: set[str] | None = None
        """The concepts that the filter lets through."""
        self.best_parents: Sequence[str] = ()
        """The parents that suit the concept that is being dragged, the best first."""

    def id_at(self, index: Index) -> str | None:
        return super().data(index.sibling(index.row(), 0), Role.UserRole) if index.isValid() else None

    def link_at(self, index: Index) -> Link:
        return self.id_at(index.parent()), str(self.id_at(index))

    def _children(self, id: str | None) -> list[str]:
        children = self._document.hierarchy.children(id)
        return list(children) if self.visible is None else [child for child in children if child in self.visible]

    def sync(self, expanded: set[str]) -> list[QModelIndex]:
        """Change only the rows that differ. Returns the rows that should stand open."""
        hierarchy = self._document.hierarchy
        opened, stack = [], [(self._root, True)]
        while stack:
            node, is_first_row = stack.pop()
            wanted = self._children(node.id) if is_first_row else []
            if wanted and node.id in expanded:
                opened.append(node)
                if node.children is None:
                    node.item.setRowCount(0)
                    node.children = {}
            if node.children is None:
                if bool(wanted) != node.item.hasChildren():
                    node.item.setRowCount(int(bool(wanted)))  # an empty row stands for the children
                    node.item.setColumnCount(3)
                continue
            if list(node.children) != wanted:
                self._arrange(node, node.children, wanted)
            stack += [
                (child, self._is_first_row(node.id, id))
                for id, child in node.children.items()
                if hierarchy.children(id) or child.children is not None or child.item.hasChildren()
            ]
        return [node.item.index() for node in opened]

    def _is_first_row(self, parent: str | None, id: str) -> bool:
        return parent is None or self._document.hierarchy[id].parents[:1] == (parent,)

    def forget(self) -> None:
        self.removeRows(0, self.rowCount())
        self._root.children = {}

    def _arrange(self, node: _Node, have: dict[str, _Node], wanted: list[str]) -> None:
        ids = list(have)
        staying = _longest_run_in_order(ids, wanted)
        end = len(ids)
        for row in reversed(range(-1, len(ids))):  # neighbouring rows go in one call
            if row < 0 or ids[row] in staying:
                if end > row + 1:
                    node.item.removeRows(row + 1, end - row - 1)
                end = row
        node.item.setColumnCount(3)
        children, new = {}, list[QStandardItem]()
        for row, id in enumerate([*wanted, None]):
            if new and (id is None or id in staying):
                node.item.insertRows(row - len(new), new)
                new = []
            if id in staying:
                children[id] = have[id]
            elif id is not None:
                new.append(item := QStandardItem())
                item.setData(id, Role.UserRole)
                children[id] = _Node(id, item)
        node.children = children

    def index_of(self, path: list[str]) -> QModelIndex:
        node: _Node | None = self._root
        for id in path:
            node = (node.children or {}).get(id) if node else None
        return node.item.index() if node else QModelIndex()

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ROLES or (id := self.id_at(index)) is None or id not in self._document.hierarchy:
            return None
        concept, analysis, column = self._document.hierarchy[id], self._document.analysis, index.column()
        result = analysis.concepts[id] if analysis else None
        parent = self.id_at(index.parent())
        mark, tone = self._mark(parent, id) if column == 2 else ("", "muted")
        if role == Role.BackgroundRole:
            if id not in self.best_parents:
                return None
            (tint := colour("good")).setAlphaF(0.25 if id == self.best_parents[0] else 0.1)
            return tint
        if role == Role.DecorationRole:
            return swatch(concept.colour) if column == 0 else None
        if role == Role.ForegroundRole:
            return colour(tone) if column else None
        if role == Role.ToolTipRole:
            return tip(self._tooltip(parent, id, column, mark))
        if column == 0:
            hides_children = role == Role.DisplayRole and self._document.hierarchy.children(id)
            if hides_children and concept.parents and not self._is_first_row(*self.link_at(index)):
                return f"{concept.name}  (opens under {self._document.hierarchy[concept.parents[0]].name})"
            return concept.name
        return (result and f"{result.found}/{result.words}" if column == 1 else mark) or "…"

    def _tooltip(self, parent: str | None, id: str, column: int, mark: str) -> str:
        hierarchy, analysis = self._document.hierarchy, self._document.analysis
        if column == 0:
            parents = [hierarchy[above].name for above in hierarchy[id].parents]
            return hierarchy[id].name + f"\nUnder {', '.join(parents)}" * (len(parents) > 1)
        if not analysis:
            return ""
        result, edge = analysis.concepts[id], analysis.edges.get((str(parent), id))
        if column == 1:
            return f"{result.found} of {result.words} words are usable, as {result.tokens} tokens. {result.note}"
        return f"{mark}\n{result.verdict.sentence} {edge.sentence if edge else ''}" if result.verdict else ""

    def _mark(self, parent: str | None, id: str) -> tuple[str, str]:
        """The text and tone of a row's verdict or, during a drag, of a parent that the dragged concept fits."""
        analysis = self._document.analysis
        if id in self.best_parents:
            return "★ fits best" if id == self.best_parents[0] else "☆ also fits", "good"
        is_current = analysis and (parent is None or (parent, id) in analysis.edges)
        return analysis.badge(parent, id) if analysis and is_current else ("", "muted")

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        id = str(self.id_at(index))
        return self._document.edit("Rename", lambda hierarchy: edits.rename(hierarchy, id, value))

    def mimeTypes(self) -> list[str]:
        return [CONCEPTS_TYPE, WORDS_TYPE]

    def _entries(self, data: QMimeData, kind: str) -> list[tuple]:
        """The dragged entries, or none if they came from a project with other concepts."""
        entries = entries_in(data, kind)
        ids = (second if kind == CONCEPTS_TYPE else first for first, second in entries)
        return entries if all(id in self._document.hierarchy for id in ids) else []

    def canDropMimeData(self, data: QMimeData, action: Qt.DropAction, row: int, column: int, parent: Index) -> bool:
        if data.hasFormat(WORDS_TYPE):
            return row < 0 and parent.isValid()
        links = self._entries(data, CONCEPTS_TYPE)
        return bool(links) and not edits.would_cycle(
            self._document.hierarchy, (id for _, id in links), self.id_at(parent)
        )

    def dropMimeData(self, data: QMimeData, action: Qt.DropAction, row: int, column: int, parent: Index) -> bool:
        if not self.canDropMimeData(data, action, row, column, parent):
            return False
        target, copying = self.id_at(parent), action == Qt.DropAction.CopyAction
        if words := self._entries(data, WORDS_TYPE):
            if copying:
                return self._document.edit(
                    "Copy words", lambda h: edits.add_words(h, str(target), (h.example(word) for _, word in words))
                )
            return self._document.edit("Move words", lambda h: edits.move_words(h, words, str(target)))
        shown, links = self._children(target), self._entries(data, CONCEPTS_TYPE)
        place = self._document.hierarchy.children(target).index(shown[row]) if 0 <= row < len(shown) else None
        return self._document.edit(
            "Add a parent" if copying else "Move", lambda h: edits.move(h, links, target, place, copying)
        )


def _longest_run_in_order(before: list[str], after: list[str]) -> set[str]:
    """The most ids that keep their order, and so need not move: a longest increasing subsequence."""
    rank = {id: place for place, id in enumerate(after)}
    ends: list[int] = []
    previous: dict[int, int | None] = {}
    for place in (rank[id] for id in before if id in rank):
        length = bisect_left(ends, place)
        previous[place] = ends[length - 1] if length else None
        ends[length : length + 1] = [place]
    kept, last = set(), ends[-1] if ends else None
    while last is not None:
        kept.add(after[last])
        last = previous[last]
    return kept
