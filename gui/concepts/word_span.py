"""The selected text in full, where selecting some of it marks the span that the model reads."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QTextCursor
from PySide6.QtWidgets import QHBoxLayout, QPlainTextEdit, QPushButton, QTextEdit, QVBoxLayout, QWidget

from ...engine.concepts.examples import Example
from ..widgets.style import colour, label

_LINES = 2


def _qt_length(text: str) -> int:
    """A text's length to Qt, which counts an emoji as two characters."""
    return len(text.encode("utf-16-le")) // 2


class _Text(QPlainTextEdit):
    selected = Signal()

    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True, placeholderText="Select a text above to read it in full")
        flag = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flag.TextSelectableByMouse | flag.TextSelectableByKeyboard)
        self.viewport().setCursor(Qt.CursorShape.IBeamCursor)
        self.setFixedHeight(_LINES * self.fontMetrics().lineSpacing() + 14)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self.selected.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.selected.emit()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        # Undo is the project's.
        return event.type() != QEvent.Type.ShortcutOverride and super().event(event)


class SpanEditor(QWidget):
    marked = Signal(object)
    """The new span as (start, end), or None for no span."""

    def __init__(self) -> None:
        super().__init__()
        self._example: Example | None = None
        self.text = _Text()
        self.text.selected.connect(self._mark)
        self._hint = label(name="muted")
        self._hint.setMinimumWidth(1)
        self.clear_button = QPushButton("Clear the span", flat=True, objectName="link", visible=False)
        self.clear_button.clicked.connect(lambda: self.marked.emit(None))
        self._hint.setMinimumHeight(self.fontMetrics().height() + 6)  # or the button would move the text as it appears
        self.clear_button.setFixedHeight(self._hint.minimumHeight())
        column, row = QVBoxLayout(self), QHBoxLayout()
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        row.addWidget(self._hint, 1)
        row.addWidget(self.clear_button)
        column.addWidget(self.text)
        column.addLayout(row)

    def show_example(self, example: Example | None) -> None:
        if example != self._example:
            before, self._example = self._example, example
            same_text = before is not None and example is not None and before.text == example.text
            if not same_text:
                self.text.setPlainText(example.text if example else "")
            self._show_span(reveal=not same_text)

    def _show_span(self, reveal: bool) -> None:
        example, marks = self._example, []
        cursor = self.text.textCursor()
        cursor.clearSelection()
        if example and example.focus:
            mark, span = QTextEdit.ExtraSelection(), QTextCursor(self.text.document())
            start, end = (_qt_length(example.text[:place]) for place in example.focus)
            span.setPosition(start)
            span.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
            mark.cursor = span
            mark.format.setBackground(colour("accent"))
            mark.format.setForeground(colour("ground"))
            marks.append(mark)
            cursor.setPosition(end if reveal else cursor.position())
        self.text.setTextCursor(cursor)
        self.text.setExtraSelections(marks)
        self.clear_button.setVisible(bool(marks))
        hint = "The model is read at the marked span." if marks else "To read a part of it, select that part."
        self._hint.setText(hint if example else "")

    def _mark(self) -> None:
        cursor = self.text.textCursor()
        if self._example and cursor.selectedText().strip():
            units = self._example.text.encode("utf-16-le")
            ends = cursor.selectionStart(), cursor.selectionEnd()
            self.marked.emit(tuple(len(units[: 2 * end].decode("utf-16-le", "ignore")) for end in ends))
