"""A row of widgets that wraps like text."""

from PySide6.QtCore import QRect, QSize
from PySide6.QtWidgets import QLayout, QLayoutItem, QWidget


class Flow(QLayout):
    def __init__(self, parent: QWidget, gap: int = 10, centred: bool = False) -> None:
        super().__init__(parent)
        self.setContentsMargins(0, 0, 0, 0)
        self._items: list[QLayoutItem] = []
        self._gap = gap
        self._centred = centred

    def clear(self) -> None:
        while item := self.takeAt(0):
            if widget := item.widget():
                widget.hide()
                widget.deleteLater()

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
        for item in self._items:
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
            for item, size in row if move else ():
                item.setGeometry(QRect(x, area.y() + y + (height - size.height()) // 2, size.width(), size.height()))
                x += size.width() + self._gap
            y += height + 3
        return max(0, y - 3)
