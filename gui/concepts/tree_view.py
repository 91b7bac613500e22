"""The concept tree: selection, expansion, filtering and dragging."""

from collections.abc import Iterable

from PySide6.QtCore import QItemSelectionModel, QModelIndex, Qt
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTreeView

from ...engine.concepts import edits
from ...engine.concepts.edits import Link
from ...engine.concepts.importers.reading import read_pasted
from ..document import Document
from .dragging import CONCEPTS_TYPE, dragged, start_drag
from .tree_model import TreeModel

_USUAL_COUNT, _USUAL_VERDICT = "000/000", "◔ indistinct, broad"
"""The columns are at least wide enough for these."""
_OPEN_ROWS = 60
_MOST_FOUND_OPEN = 10_000
"""A filter that lets more concepts through leaves their rows closed, so that typing stays quick."""
_Select = QItemSelectionModel.SelectionFlag


def _rows_to(index: QModelIndex) -> list[int]:
    return [*_rows_to(index.parent()), index.row()] if index.isValid() else []


class TreeView(QTreeView):
    def __init__(self, document: Document) -> None:
        super().__init__(uniformRowHeights=True, indentation=14, autoExpandDelay=700, expandsOnDoubleClick=False)
        self._document = document
        self.concepts = TreeModel(document)
        self._expanded: set[str] = set()
        self._filter = ""
        self._syncing = False
        self.setModel(self.concepts)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setDragDropMode(QAbstractItemView.DragDropMode.DragDrop)
        self.setDefaultDropAction(Qt.DropAction.MoveAction)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(1, self.fontMetrics().horizontalAdvance(_USUAL_COUNT) + 12)
        self.setColumnWidth(2, self.fontMetrics().horizontalAdvance(_USUAL_VERDICT) + 14)
        self.expanded.connect(self._open)
        self.collapsed.connect(lambda index: self._expanded.discard(self.concepts.id_at(index)))
        self.doubleClicked.connect(self.rename)
        self.selectionModel().currentChanged.connect(self._follow)
        document.opened.connect(self._open_top_levels)
        document.project_changed.connect(self._sync)
        document.selection_changed.connect(self._show_selection)
        document.analysis_changed.connect(self._show_analysis)

    def _show_analysis(self) -> None:
        if analysis := self._document.analysis:
            total = len(analysis.matches)
            widest = max(_USUAL_COUNT, f"{total - analysis.left_out}/{total}", key=len)
            self.setColumnWidth(1, self.fontMetrics().horizontalAdvance(widest) + 12)
            marks = [analysis.badge(source, id)[0] for id, source, _ in analysis.moves]
            if analysis.judged:
                needed = max(map(self.fontMetrics().horizontalAdvance, [_USUAL_VERDICT, *marks])) + 14
                self.setColumnWidth(2, min(needed, self.width() // 2))
        self.viewport().update()

    def links(self) -> list[Link]:
        """The selected rows, from the top down."""
        rows = sorted(self.selectionModel().selectedRows(), key=_rows_to)
        return list(dict.fromkeys(map(self.concepts.link_at, rows)))

    def rename(self) -> None:
        if self.currentIndex().isValid():
            self.edit(self.currentIndex().siblingAtColumn(0))

    def set_filter(self, text: str) -> None:
        self._filter = text.strip().casefold()
        self._sync()
        self._show_selection()

    def _open_top_levels(self) -> None:
        hierarchy, rows = self._document.hierarchy, 0
        self.collapseAll()
        for id in hierarchy.depth:
            rows += len(hierarchy.children(id))
            if rows > _OPEN_ROWS and hierarchy[id].parents:
                break
            self._expanded.add(id)
        self.concepts.forget()
        self._sync()
        self._show_selection()

    def expandAll(self) -> None:
        self._open_all(self._document.hierarchy.order)

    def collapseAll(self) -> None:
        self._expanded = set()
        super().collapseAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """An asterisk opens the selected branches at once. Qt's own would open them row by row, laying each out."""
        if event.key() == Qt.Key.Key_Asterisk:
            self._open_all(self._document.hierarchy.subtree(*(id for _, id in self.links())))
        else:
            super().keyPressEvent(event)

    def _open(self, index: QModelIndex) -> None:
        if not self._syncing:
            self._open_all([str(self.concepts.id_at(index))])

    def _open_all(self, ids: Iterable[str]) -> None:
        if closed := set(ids) - self._expanded:
            self._expanded |= closed
            self._show_rows()

    def _show_rows(self) -> None:
        found = self.concepts.visible or set()
        self._syncing, was_syncing = True, self._syncing
        for index in self.concepts.sync(self._expanded | found if len(found) <= _MOST_FOUND_OPEN else self._expanded):
            if not self.isExpanded(index):
                self.scheduleDelayedItemsLayout()  # with a layout pending, expanding a row only takes note of it
                self.expand(index)
        self._syncing = was_syncing

    def _sync(self) -> None:
        hierarchy, selected = self._document.hierarchy, [id for _, id in self.links()]
        self.concepts.visible = None
        if text := self._filter:
            found = (c.id for c in hierarchy if text in c.name.casefold() or text in "\n".join(c.words).casefold())
            self.concepts.visible = set(hierarchy.lineage(*found))
        self._show_rows()
        if len(selected) > 1:  # a row that moved is a new row
            for id in set(selected) - {id for _, id in self.links()}:
                if id in hierarchy:
                    self.selectionModel().select(self._reveal(id), _Select.Select | _Select.Rows)
        self.viewport().update()

    def _reveal(self, id: str) -> QModelIndex:
        path = [id]
        while parents := self._document.hierarchy[path[0]].parents:
            path.insert(0, parents[0])
        self._open_all(path[:-1])
        return self.concepts.index_of(path)

    def _show_selection(self) -> None:
        id = self._document.selection
        selected = {id for _, id in self.links()}
        if id is not None and (self.concepts.id_at(self.currentIndex()) != id or not selected):
            index = self._reveal(id)
            self._syncing = True
            self.selectionModel().setCurrentIndex(
                index, (_Select.NoUpdate if id in selected else _Select.ClearAndSelect) | _Select.Rows
            )
            self._syncing = False

    def _follow(self, index: QModelIndex) -> None:
        if not self._syncing and (id := self.concepts.id_at(index)):
            self._syncing = True
            self._document.select(id)
            self._syncing = False

    def startDrag(self, _: Qt.DropAction) -> None:
        if links := self.links():
            text = self._document.hierarchy[links[0][1]].name[:40] if len(links) == 1 else f"{len(links)} concepts"
            self.mark_best_parents(links[0][1] if len(links) == 1 else None)
            start_drag(self, dragged(CONCEPTS_TYPE, links), text)
            self.mark_best_parents(None)

    def mark_best_parents(self, id: str | None) -> None:
        analysis = self._document.analysis
        self.concepts.best_parents = analysis.best_parents.get(id, ()) if analysis and id else ()
        self.viewport().update()

    def paste_outline(self) -> bool:
        """Add an indented outline on the clipboard under the selection. False if the clipboard holds anything else."""
        text, under = QGuiApplication.clipboard().text(), self._document.selection
        indents = [len(line) - len(line.lstrip()) for line in text.expandtabs().splitlines() if line.strip()]
        if not indents or max(indents) - min(indents) < 2:
            return False
        self._document.edit("Paste an outline", lambda hierarchy: edits.graft(hierarchy, read_pasted(text), under))
        self._open_all([under] if under else [])
        return True

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Accepted wherever it enters: a drag that is refused here gets no further moves."""
        if any(map(event.mimeData().hasFormat, self.concepts.mimeTypes())):
            self.setState(QAbstractItemView.State.DraggingState)
            event.accept()

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        super().dragMoveEvent(event)
        self.setDropIndicatorShown(event.isAccepted())
