"""A Scene's table: sortable, with small plots in its cells."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QStyleOptionViewItem, QTableView

from ...engine.base.numbers import number_text
from ...engine.scenes.scene import Badge, Cell, Row, Strip, Table
from ...engine.scenes.theme import Theme
from ..document import Document
from ..widgets.style import theme, tip
from ..widgets.tables import TOP, Index, Role, TextDelegate, plain_table

_PLOT_WIDTH = 54
_LEAST_WRAPPED = 130
"""A column of text is made no narrower than this."""
_MOST_LINES = 3


def _text(cell: Cell) -> str:
    if isinstance(cell, float):
        return number_text(cell, "z.3f") if math.isfinite(cell) else ""
    return cell.text if isinstance(cell, Badge | Strip) else "" if cell is None else str(cell)


def _has_plot(cell: Cell) -> bool:
    return isinstance(cell, Strip) and len(cell.null) > 0


def _rank(cell: Cell) -> tuple[int, Any]:
    value = next(iter(cell.numbers.values())) if isinstance(cell, Strip) else cell
    return (0, value) if isinstance(value, int | float) and not math.isnan(value) else (1, _text(value).casefold())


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
        return tip(cell.help) if isinstance(cell, Strip) and cell.help else tip(_text(cell) + legend * _has_plot(cell))


@lru_cache(maxsize=256)
def _strip_picture(strip: Strip, height: int, ratio: float, colours: Theme) -> QPixmap:
    picture = QPixmap(math.ceil((_PLOT_WIDTH + 2) * ratio), math.ceil((height + 1) * ratio))
    picture.setDevicePixelRatio(ratio)
    picture.fill(Qt.GlobalColor.transparent)
    null = strip.null[np.isfinite(strip.null)].astype(float)
    observed = float(np.nan_to_num(strip.observed))
    low, high = null.min(initial=observed), null.max(initial=observed) + 1e-9
    counts = np.bincount(((null - low) / (high - low or 1) * 17.99).astype(int), minlength=18)
    bars = enumerate((np.sqrt(counts / counts.max(initial=1)) * height).tolist())
    with QPainter(picture) as painter:
        painter.fillRect(QRectF(1, height, _PLOT_WIDTH, 1), QColor(colours.grid))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor.fromRgbF(*colours.rgba("muted", 0.6)))
        painter.drawRects([QRectF(1 + place * 3, height - bar, 3, bar) for place, bar in bars if bar])
        x = float((observed - low) / (high - low or 1)) * _PLOT_WIDTH
        painter.fillRect(QRectF(x, 0, 2, height + 1), QColor(colours.hex(strip.colour)))
    return picture


class _CellDelegate(TextDelegate):
    def __init__(self, model: _Model) -> None:
        super().__init__(model)
        self._model = model
        self.lines = 1

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell = self._model.rows[index.row()].cells[index.column()]
        tone = cell.colour if isinstance(cell, Badge | Strip) else "ink"
        self.paint_text(painter, option, _text(cell), tone, (_PLOT_WIDTH + 8) * _has_plot(cell), self.lines)
        area = QRect(option.rect)
        area.setHeight(option.fontMetrics.height() + 7)
        area.moveCenter(option.rect.center())
        if isinstance(cell, Strip) and _has_plot(cell):
            picture = _strip_picture(cell, area.height() - 8, painter.device().devicePixelRatioF(), theme())
            painter.drawPixmap(area.left() + 4, area.top() + 4, picture)


class _Widths(NamedTuple):
    """Of one column."""

    cells: int
    heading: int
    least: int


class SceneTable(QTableView):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._model = _Model()
        self._following = False
        self.setModel(self._model)
        self._cells = _CellDelegate(self._model)
        self._widths: list[_Widths] = []
        self.setItemDelegate(self._cells)
        plain_table(self)
        header = self.horizontalHeader()
        header.setDefaultAlignment(header.defaultAlignment() | Qt.AlignmentFlag(Qt.TextFlag.TextWordWrap))
        self.setSortingEnabled(True)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self._model.modelReset.connect(self._mark_current)
        self.selectionModel().selectionChanged.connect(self._follow)
        document.scene_changed.connect(self._show_scene)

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
        self._widths = [
            self._measure(title, [row.cells[column] for row in table.rows[:100]])
            for column, title in enumerate(table.columns)
        ]
        self.fit(self.width())

    def _measure(self, title: str, cells: list[Cell]) -> _Widths:
        width = self.fontMetrics().horizontalAdvance
        longest = sorted({_text(cell)[:250] for cell in cells}, key=len)[-4:]
        widest = max(map(width, ["", *longest])) + 12 + (_PLOT_WIDTH + 6) * any(map(_has_plot, cells))
        wraps = not any(isinstance(cell, Strip) for cell in cells)
        words = title.split()
        halves = min(max(width(" ".join(words[:at])), width(" ".join(words[at:]))) for at in range(len(words) + 1))
        return _Widths(widest, width(title) + 14, max(min(widest, _LEAST_WRAPPED) if wraps else widest, halves + 14))

    def fit(self, width: int) -> None:
        """Wrap the longest headings and texts until the columns fit, so that nothing is cut off."""
        if not self._widths:
            return
        room, line = width - self.verticalScrollBar().sizeHint().width() - 4, self.fontMetrics().height()
        cells, headings, least = np.array(self._widths).T
        tries = np.arange(max(width, 100), 0, -10)[:, None].clip(least, np.maximum(cells, headings))
        widths = tries[min(np.count_nonzero(tries.sum(1) > room), len(tries) - 1)]
        for column, each in enumerate(widths.tolist()):
            self.setColumnWidth(column, each)
        self._cells.lines = min(_MOST_LINES, math.ceil(((cells / widths - 0.15) / 0.85).max() - 1e-9))
        self.verticalHeader().setDefaultSectionSize(max(1, self._cells.lines) * line + 7)
        self.horizontalHeader().setFixedHeight((1 + bool((headings > widths).any())) * line + 8)
        self.updateGeometries()

    def wanted_height(self) -> int:
        rows = len(self._model.rows) * self.verticalHeader().defaultSectionSize()
        return rows + self.horizontalHeader().height() + 4

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.fit(self.width())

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
