"""A widget for each kind of option. Each shows a value, and tells `choose` of a new one."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSlider,
    QToolButton,
    QWidget,
)

from ...engine.measures.views.options import Option
from ...engine.scenes.labels import shortened
from ..dialogs.asking import ask_open_path
from ..widgets.style import menu_text, tip

Choose = Callable[[str], None]

_SLIDER_STEPS = 30


class Flag(QCheckBox):
    def __init__(self, option: Option, choose: Choose) -> None:
        super().__init__(menu_text(option.title))
        self.clicked.connect(lambda on: choose("yes" if on else "no"))

    def show_value(self, value: str) -> None:
        self.setChecked(value == "yes")


class Choice(QComboBox):
    def __init__(self, option: Option, choose: Choose) -> None:
        super().__init__(maxVisibleItems=20)
        for value, title in option.choices:
            self.addItem(title, value)
        widest = self.view().sizeHintForColumn(0)
        self.view().setMinimumWidth(min(widest + 30, 500))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMaximumWidth(280)
        self.activated.connect(lambda index: choose(self.itemData(index)))

    def show_value(self, value: str) -> None:
        self.setCurrentIndex(self.findData(value))


class Line(QLineEdit):
    """Text, or a number that may be left empty. The engine checks it, and says what is wrong."""

    def __init__(self, option: Option, choose: Choose) -> None:
        self._numeric = option.kind != "text"
        super().__init__(placeholderText="auto" if self._numeric else option.help)
        self._choose = choose
        if self._numeric:
            self.setFixedWidth(58)
        self.editingFinished.connect(self._hand_in)

    def sizeHint(self) -> QSize:
        return QSize(58 if self._numeric else 200, super().sizeHint().height())

    def _hand_in(self) -> None:
        if self.isModified():
            self.setModified(False)
            self._choose(self.text().strip().replace("−", "-") if self._numeric else self.text())

    def show_value(self, value: str) -> None:
        if not self.isModified() and self.text() != value:
            self.setText(value)
            self.setCursorPosition(0)


class Lines(QPlainTextEdit):
    """Enter hands the text in, as in a chat, and Shift+Enter starts a new line."""

    def __init__(self, option: Option, choose: Choose) -> None:
        super().__init__(placeholderText=option.help, tabChangesFocus=True)
        self.setToolTip(tip(f"{option.help}\nEnter applies it. Shift+Enter starts a new line."))
        self._choose = choose
        self.document().setDocumentMargin(2)
        self.document().setModified(False)
        self.document().documentLayout().documentSizeChanged.connect(self._fit_lines)
        self._fit_lines()

    def sizeHint(self) -> QSize:
        return QSize(320, self.maximumHeight())

    def _fit_lines(self) -> None:
        self.setFixedHeight(min(3, self.document().lineCount()) * self.fontMetrics().lineSpacing() + 10)

    def _hand_in(self) -> None:
        if self.document().isModified():
            self.document().setModified(False)
            self._choose(self.toPlainText())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
        else:
            self._hand_in()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._hand_in()

    def show_value(self, value: str) -> None:
        if not self.document().isModified() and self.toPlainText() != value:
            self.setPlainText(value)


class _Row(QWidget):
    def __init__(self, *parts: QWidget) -> None:
        super().__init__()
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(3)
        for part in parts:
            row.addWidget(part)


class File(_Row):
    def __init__(self, option: Option, choose: Choose) -> None:
        self.button, self._clear = QPushButton(), QToolButton(text="✕", autoRaise=True, toolTip="Use no file")
        super().__init__(self.button, self._clear)
        self.button.clicked.connect(lambda: choose(path) if (path := ask_open_path(self, option.title)) else None)
        self._clear.clicked.connect(lambda: choose(""))

    def show_value(self, value: str) -> None:
        self.button.setText(menu_text(shortened(Path(value).name)) or "Choose…")
        self._clear.setVisible(bool(value))


class Slider(_Row):
    def __init__(self, option: Option, choose: Choose) -> None:
        # A view that fails before it has set the ends still offers its options.
        self._low, high = [float(value) for value, _ in option.choices] or (-1.0, 1.0)
        self._step = (high - self._low) / (2 * _SLIDER_STEPS) or 1
        self._slider = QSlider(Qt.Orientation.Horizontal, minimum=-_SLIDER_STEPS, maximum=_SLIDER_STEPS)
        self._slider.setMinimumWidth(140)
        self._number = QDoubleSpinBox(minimum=-999, maximum=999, singleStep=self._step, keyboardTracking=False)
        self._number.setObjectName("number")
        self._number.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self._number.setFixedWidth(58)
        super().__init__(self._slider, self._number)
        self._slider.valueChanged.connect(
            lambda at: self._number.setValue(self._low + (at + _SLIDER_STEPS) * self._step)
        )
        self._number.valueChanged.connect(lambda value: choose(str(value)))

    def show_value(self, value: str) -> None:
        if not self._slider.isSliderDown():
            with QSignalBlocker(self._number), QSignalBlocker(self._slider):
                self._number.setValue(float(value or 0))
                self._slider.setValue(round((self._number.value() - self._low) / self._step) - _SLIDER_STEPS)


Editor = Flag | Choice | Line | Lines | File | Slider
EDITORS: dict[str, type[Editor]] = {
    "flag": Flag,
    "choice": Choice,
    "concept": Choice,
    "text": Line,
    "whole": Line,
    "number": Line,
    "lines": Lines,
    "file": File,
    "slider": Slider,
}
