"""A scene's passages: texts side by side, which grow in place as a model writes them."""

from collections.abc import Sequence
from html import escape
from math import ceil

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea, QVBoxLayout, QWidget

from ...engine.scenes.scene import Passage, Span
from ..document import Document
from ..widgets.style import label, theme

_MOST_ACROSS = 4


def _html(span: Span, marked: bool = True) -> str:
    if span.colour in ("", "ink", "muted"):
        return f"<span style='color: {theme().hex(span.colour or 'ink')}'>{escape(span.text)}</span>"
    ink = QColor.fromRgbF(*theme().text(span.colour)).name()
    backing = QColor.fromRgbF(*theme().rgba(span.colour, 0.2 * marked)).name(QColor.NameFormat.HexArgb)
    words = span.text.lstrip()
    space = span.text.removesuffix(words)
    return f"{space}<span style='color: {ink}; background-color: {backing}'>{escape(words)}</span>"


class Card(QFrame):
    def __init__(self) -> None:
        super().__init__(objectName="passage")
        self.setMinimumWidth(60)
        self.title, self.text, self.note = (label(name=name, wrap=True) for name in ("heading", "", "muted"))
        for rich in (self.title, self.text):
            rich.setTextFormat(Qt.TextFormat.RichText)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        column = QVBoxLayout(self)
        column.setContentsMargins(9, 6, 9, 6)
        column.setSpacing(3)
        for part in (self.title, self.text, self.note):
            column.addWidget(part, part is self.text)

    def show_passage(self, passage: Passage) -> None:
        self.title.setText(_html(Span(passage.title, passage.colour), marked=False))
        spans = "".join(map(_html, [Span(passage.prompt, "muted"), *passage.spans]))
        self.text.setText(f"<div style='white-space: pre-wrap'>{spans}</div>")
        self.note.setText(passage.note)
        self.title.setVisible(bool(passage.title))
        self.note.setVisible(bool(passage.note))


class Passages(QScrollArea):
    """Its own height never changes with the text, so that nothing under it jumps."""

    def __init__(self, document: Document) -> None:
        super().__init__(widgetResizable=True, objectName="passages")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._document = document
        self.cards: list[Card] = []
        self._counts: Sequence[int] = ()
        self.setWidget(content := QWidget(objectName="cards"))
        self._grid = QGridLayout(content)
        self._grid.setContentsMargins(12, 4, 12, 4)
        document.scene_changed.connect(self._show_scene)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.widget():
            self._show_scene()

    def _show_scene(self) -> None:
        rows = self._document.scene.passages
        if (counts := [len(row) for row in rows]) != self._counts:
            self._arrange(counts)
        for card, passage in zip(self.cards, (passage for row in rows for passage in row)):
            card.show_passage(passage)

    def wanted_height(self, width: int) -> int:
        return self._grid.totalHeightForWidth(width) + 4 if self.cards else 0

    def _arrange(self, counts: Sequence[int]) -> None:
        for card in self.cards:
            self._grid.removeWidget(card)
            card.hide()
            card.deleteLater()
        self._counts, self.cards, line = counts, [], 0
        widest = max(counts, default=1)
        across = ceil(widest / ceil(widest / _MOST_ACROSS))  # five stand as three and two
        for count in counts:
            for index in range(count):
                self.cards.append(Card())
                self._grid.addWidget(self.cards[-1], line + index // across, index % across)
                self.cards[-1].show()
            line += ceil(count / across)
        for column in range(_MOST_ACROSS):
            self._grid.setColumnStretch(column, column < across)
