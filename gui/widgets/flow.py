"""A row of widgets that wraps like text. Those that are set to expand share what is left of their line."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QSize
from PySide6.QtWidgets import QLayout, QLayoutItem, QSizePolicy, QWidget


def _expands(item: QLayoutItem) -> bool:
    widget = item.widget()
    return widget is not None and widget.sizePolicy().horizontalPolicy() == QSizePolicy.Policy.MinimumExpanding


class Flow(QLayout):
    def __init__(self, parent: QWidget, gap: int = 10, centred: bool = False) -> None:
        super().__init__(parent)
        self.setContentsMargins(0, 0, 0, 0)
        self._items: list[QLayoutItem] = []
        self._gap = gap
        self._centred = centred

    def clear(self) -> None:
        self.arrange([])

    def arrange(self, widgets: Sequence[QWidget]) -> None:
        """Hold just these, in this order. Any others are deleted."""
        held = {item.widget(): item for item in self._items}
        if list(held) == list(widgets):
            return
        for widget in widgets:
            if widget not in held:
                self.addWidget(widget)
                held[widget] = self._items[-1]
        self._items = [held.pop(widget) for widget in widgets] + list(held.values())
        for widget in filter(None, held):
            self.removeWidget(widget)
            widget.hide()
            widget.deleteLater()
        self.invalidate()

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if index < len(self._items) else None

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return self._arrange(QRect(0, 0, width, 0), move=False)

    def sizeHint(self) -> QSize:
        return QSize(100, max((item.sizeHint().height() for item in self._items), default=0))

    def minimumSize(self) -> QSize:
        return self.sizeHint()

    def setGeometry(self, area: QRect) -> None:
        super().setGeometry(area)
        self._arrange(area, move=True)

    def _arrange(self, area: QRect, move: bool) -> int:
        rows: list[list[tuple[QLayoutItem, QSize]]] = []
        used = area.width() + 1
        for item in (item for item in self._items if not item.isEmpty()):
            size = item.sizeHint().boundedTo(QSize(area.width(), 1000))
            if used + size.width() > area.width():
                rows.append([])
                used = 0
            rows[-1].append((item, size))
            used += size.width() + self._gap
        y = 0
        for row in rows:
            height = max(size.height() for _, size in row)
            spare = area.width() + self._gap - sum(size.width() + self._gap for _, size in row)
            x = area.x() + spare // 2 * self._centred
            growing = [item for item, _ in row if _expands(item)]
            for item, size in row if move else ():
                size.setWidth(size.width() + (spare // len(growing) if item in growing else 0))
                item.setGeometry(QRect(x, area.y() + y + (height - size.height()) // 2, size.width(), size.height()))
                x += size.width() + self._gap
            y += height + 3
        return max(0, y - 3)
