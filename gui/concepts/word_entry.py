"""The box in which words or texts are typed."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QMimeData, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit


class WordEntry(QPlainTextEdit):
    """One line, which unlike a QLineEdit keeps the line breaks and tabs of what is pasted."""

    def __init__(self, take: Callable[[str], bool]) -> None:
        """`take` gets what was entered, and says whether it was accepted. What it refuses stays, to be put right."""
        super().__init__(tabChangesFocus=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self._take = take
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(self.fontMetrics().height() + 12)

    def commit(self) -> None:
        if self._take(self.toPlainText()):
            self.clear()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.commit()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        # With nothing typed, Undo is the project's.
        if event.type() == QEvent.Type.ShortcutOverride and not self.toPlainText() and event.modifiers():  # type: ignore[attr-defined]
            return False
        return super().event(event)

    def insertFromMimeData(self, source: QMimeData) -> None:
        typed = self.toPlainText()
        self.insertPlainText(source.text())
        if self.blockCount() > 1:
            self.setPlainText("" if self._take(self.toPlainText()) else typed)
