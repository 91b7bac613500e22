"""A Scene's table: sortable, with small plots in its cells."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPixmap
from PySide6.QtWidgets import QAbstractItemView, QStyleOptionViewItem, QTableView

from ...engine.scenes.scene import Badge, Button, Cell, Row, Strip, Table
from ...engine.scenes.theme import Theme
from ..document import Document
from ..widgets.style import theme, tip
from ..widgets.tables import TOP, Index, Role, TextDelegate, plain_table

_PLOT_WIDTH = 54


def _text(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:z.3f}".replace("-", "−") if math.isfinite(cell) else ""
    return cell.text if isinstance(cell, Badge | Strip | Button) else "" if cell is None else str(cell)


def _has_plot(cell: Cell) -> bool:
    return isinstance(cell, Strip) and len(cell.null) > 0


def _rank(cell: Cell) -> tuple[int, Any]:
    value = next(iter(cell.numbers.values())) if isinstance(cell, Strip) else cell
    return (0, value) if isinstance(value, int | float) else (1, _text(value).casefold())


class _Model(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.table = Table()
        self.rows: list[Row] = []
        self._order = (-1, Qt.SortOrder.AscendingOrder)

    def show(self, table: Table) -> None:
        self.beginResetModel()
        self.table, (column, order) = table, self._order
        self.rows = list(table.rows)
        if 0 <= column < len(table.columns):
            self.rows.sort(key=lambda row: _rank(row.cells[column]), reverse=order == Qt.SortOrder.DescendingOrder)
            self.rows.sort(key=lambda row: not _text(row.cells[column]))  # blanks go last, either way
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = column, order
        self.show(self.table)

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self.table.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.table.columns):
            return None
        title = self.table.columns[section]
        return {Role.DisplayRole: title, Role.ToolTipRole: tip(self.table.helps.get(title, ""))}.get(Role(role))

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        cell = self.rows[index.row()].cells[index.column()]
        if role == Role.DisplayRole:
            return _text(cell)
        legend = "\nThe mark is the observed value, and the grey is what chance gives."
        return (
            tip(cell.help)
            if isinstance(cell, Button | Strip) and cell.help
            else tip(_text(cell) + legend * _has_plot(cell))
        )


@lru_cache(maxsize=256)
def _strip_picture(strip: Strip, height: int, ratio: float, colours: Theme) -> QPixmap:
    picture = QPixmap(math.ceil((_PLOT_WIDTH + 2) * ratio), math.ceil((height + 1) * ratio))
    picture.setDevicePixelRatio(ratio)
    picture.fill(Qt.GlobalColor.transparent)
    low, high = min(strip.null.min(), strip.observed), max(strip.null.max(), strip.observed) + 1e-9
    counts = np.bincount(((strip.null - low) / (high - low) * 17.99).astype(int), minlength=18)
    bars = enumerate((np.sqrt(counts / counts.max()) * height).tolist())
    with QPainter(picture) as painter:
        painter.fillRect(QRectF(1, height, _PLOT_WIDTH, 1), QColor(colours.grid))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor.fromRgbF(*colours.rgba("muted", 0.6)))
        painter.drawRects([QRectF(1 + place * 3, height - bar, 3, bar) for place, bar in bars if bar])
        x = float((strip.observed - low) / (high - low)) * _PLOT_WIDTH
        painter.fillRect(QRectF(x, 0, 2, height + 1), QColor(colours.hex(strip.colour)))
    return picture


class _CellDelegate(TextDelegate):
    def __init__(self, model: _Model) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell = self._model.rows[index.row()].cells[index.column()]
        tone = cell.colour if isinstance(cell, Badge | Strip) else "accent" if isinstance(cell, Button) else "ink"
        self.paint_text(painter, option, _text(cell), tone, (_PLOT_WIDTH + 8) * _has_plot(cell))
        if isinstance(cell, Button):
            width = min(option.rect.width() - 1, option.fontMetrics.horizontalAdvance(cell.text) + 8)
            painter.setPen(theme().accent)
            painter.drawRoundedRect(option.rect.x(), option.rect.y() + 1, width, option.rect.height() - 3, 3, 3)
        if isinstance(cell, Strip) and _has_plot(cell):
            area = option.rect
            picture = _strip_picture(cell, area.height() - 8, painter.device().devicePixelRatioF(), theme())
            painter.drawPixmap(area.left() + 4, area.top() + 4, picture)


class SceneTable(QTableView):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._model = _Model()
        self._following = False
        self.setModel(self._model)
        self.setItemDelegate(_CellDelegate(self._model))
        plain_table(self)
        self.setSortingEnabled(True)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self._model.modelReset.connect(self._mark_current)
        self.selectionModel().selectionChanged.connect(self._follow)
        document.scene_changed.connect(self._show_scene)

    def _button_at(self, event: QMouseEvent) -> Button | None:
        index = self.indexAt(event.position().toPoint())
        cell = self._model.rows[index.row()].cells[index.column()] if index.isValid() else None
        return cell if isinstance(cell, Button) else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A button is pressed without selecting its row, which would ask for another scene."""
        if (button := self._button_at(event)) and event.button() == Qt.MouseButton.LeftButton:
            self._document.follow(button.does)
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._button_at(event):
            super().mouseDoubleClickEvent(event)

    def _show_scene(self) -> None:
        table = self._document.scene.table
        if not table.shown:
            return
        same = table.columns == self._model.table.columns
        scrolled = self.verticalScrollBar().value() * same
        if not same:
            self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._model.show(table)
        self.verticalScrollBar().setValue(scrolled)
        self.scrollTo(self.currentIndex())
        metrics = self.fontMetrics()
        for column, title in enumerate(table.columns[:-1]):
            cells = [row.cells[column] for row in table.rows[:100]]
            longest = sorted(set(map(_text, cells)), key=len)[-4:]
            widest = max(map(metrics.horizontalAdvance, [f"{title}   ", *longest])) + 16
            self.setColumnWidth(column, min(widest, 330) + (_PLOT_WIDTH + 4) * any(map(_has_plot, cells)))

    def _mark_current(self) -> None:
        current = self._model.table.current
        row = next((at for at, row in enumerate(self._model.rows) if current and row.pick == current), None)
        if row is not None:
            self._following = True
            self.setCurrentIndex(self._model.index(row, 0))
            self._following = False

    def _follow(self) -> None:
        rows = self.selectionModel().selectedRows()
        if rows and not self._following and (pick := self._model.rows[rows[0].row()].pick):
            self._document.follow(pick)
