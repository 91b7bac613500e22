"""The cached models: their sizes, and removal."""

from collections.abc import Sequence

from PySide6.QtWidgets import QAbstractItemView, QDialogButtonBox, QTreeWidget, QTreeWidgetItem, QWidget

from ...engine.base.errors import format_bytes
from ...engine.models.cache import CacheEntry, cache_entries, cache_root, remove_entry
from ..widgets.style import label
from ..work.background import Background
from .base import Dialog


class CacheDialog(Dialog):
    def __init__(self, parent: QWidget, background: Background) -> None:
        super().__init__(parent, "Cached models")
        self._background = background
        self._entries: list[CacheEntry] = []
        self.list = QTreeWidget(rootIsDecorated=False, selectionMode=QAbstractItemView.SelectionMode.ExtendedSelection)
        self.list.setHeaderLabels(["Model", "Revision", "Size"])
        self.list.setColumnWidth(0, 360)
        self.total = label("Measuring…", "muted", wrap=True)
        self.remove = self.buttons.addButton("Remove", QDialogButtonBox.ButtonRole.ActionRole)
        self.remove.setEnabled(False)
        self.remove.clicked.connect(
            lambda: self._update([self._entries[index.row()] for index in self.list.selectionModel().selectedRows()])
        )
        self.list.itemSelectionChanged.connect(lambda: self.remove.setEnabled(bool(self.list.selectedItems())))
        self.column.addWidget(self.list)
        self.column.addWidget(self.total)
        self.resize(640, 380)
        self._update([])

    def _update(self, removing: Sequence[CacheEntry]) -> None:
        def work(_: object) -> list[CacheEntry]:
            for entry in removing:
                remove_entry(entry)
            return cache_entries()

        task = self._background.run(
            "Measuring the cache", work, self._show, lambda failure: self.total.setText(failure.message)
        )
        self.finished.connect(lambda _: task.cancel())

    def _show(self, entries: list[CacheEntry]) -> None:
        self._entries = entries
        self.list.clear()
        self.list.addTopLevelItems([QTreeWidgetItem([e.model, e.revision[:10], format_bytes(e.size)]) for e in entries])
        self.total.setText(
            f"{format_bytes(sum(entry.size for entry in entries))} in {cache_root()}. "
            "A removed model is read again when it is next used. Whole models, which layers need, are in the "
            "Hugging Face cache, and the command “hf cache ls” lists them."
        )
