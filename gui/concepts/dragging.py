"""Concepts and words in a drag, between the tree and the table of words."""

import json
from collections.abc import Sequence

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QDrag, QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from ..widgets.style import colour

CONCEPTS_TYPE = "application/x-conceptlens-concepts"
"""Its entries are (parent, concept)."""
WORDS_TYPE = "application/x-conceptlens-words"
"""Its entries are (concept, word)."""


def dragged(kind: str, entries: Sequence[tuple]) -> QMimeData:
    data = QMimeData()
    data.setData(kind, json.dumps(entries).encode())
    return data


def entries_in(data: QMimeData, kind: str) -> list[tuple]:
    """The entries of this kind that a drag carries, if any."""
    return [tuple(entry) for entry in json.loads(bytes(data.data(kind).data()) or "[]")]


def start_drag(source: QWidget, data: QMimeData, text: str) -> None:
    """Drag `data` under a tag of `text`. Qt's own drag would remove the rows, which the document's edit does."""
    tag = QPixmap(source.fontMetrics().horizontalAdvance(text) + 24, source.fontMetrics().height() + 6)
    tag.fill(source.palette().highlight().color())
    with QPainter(tag) as painter:
        painter.setPen(colour("ink"))
        painter.drawText(tag.rect().adjusted(10, 0, 0, 0), Qt.AlignmentFlag.AlignCenter, text)
    drag = QDrag(source)
    drag.setMimeData(data)
    drag.setPixmap(tag)
    drag.exec(Qt.DropAction.MoveAction | Qt.DropAction.CopyAction, Qt.DropAction.MoveAction)
