"""The choices that the current scene offers, as widgets."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QSlider,
    QToolButton,
    QWidget,
)

from ...engine.scenes.labels import shortened
from ...engine.scenes.scene import Option, Tick
from ..dialogs.asking import last_folder
from ..dialogs.chooser import choose_concepts
from ..document import Document
from ..widgets.flow import Flow
from ..widgets.style import label, menu_text, swatch, tip

_INLINE_TICKS = 10
_SLIDER_STEPS = 30


class OptionsBar(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._flow = Flow(self, gap=12)
        self._built: object = None
        self.editors: dict[str, QWidget] = {}
        self.boxes: dict[str, QCheckBox] = {}
        document.scene_changed.connect(self._show_scene)

    def _show_scene(self) -> None:
        scene = self._document.scene
        ticks = (
            scene.ticks if len(scene.ticks) <= _INLINE_TICKS else [t for t in scene.ticks if t.ticked][:_INLINE_TICKS]
        )
        # Rebuilt only when the choices differ, so that a slider can be dragged and a prompt typed.
        shape = (
            [replace(o, value=o.value * (o.kind == "file")) for o in scene.options],
            [t[:3] for t in ticks],
            len(scene.ticks),
        )
        if shape != self._built:
            self._built = shape
            self._flow.clear()
            self.boxes = {tick.id: self._add_tick(tick) for tick in ticks}
            if len(ticks) < len(scene.ticks):
                self._flow.addWidget(more := QPushButton(f"Choose from {len(scene.ticks):,}…"))
                more.clicked.connect(self._choose_ticks)
            self.editors = {option.key: self._add_option(option) for option in scene.options}
        for tick in ticks:
            self.boxes[tick.id].setChecked(tick.ticked)
        for option in scene.options:
            _set_value(self.editors[option.key], option)

    def _add_tick(self, tick: Tick) -> QCheckBox:
        box = QCheckBox(menu_text(shortened(tick.name)))
        box.setIcon(swatch(tick.colour))
        box.clicked.connect(lambda on: self._tick(tick.id, on))
        self._flow.addWidget(box)
        return box

    def _tick(self, id: str, on: bool) -> None:
        ticks = self._document.scene.ticks
        ticked = set(self._document.figure.concepts or (tick.id for tick in ticks if tick.ticked))
        self._document.adjust(concepts=tuple(t.id for t in ticks if (on if t.id == id else t.id in ticked)))

    def _choose_ticks(self) -> None:
        ticks = self._document.scene.ticks
        names, ticked = {tick.id: tick.name for tick in ticks}, [tick.id for tick in ticks if tick.ticked]
        if chosen := choose_concepts(self, "Concepts to show", names, ticked):
            self._document.adjust(concepts=tuple(chosen))

    def _add_option(self, option: Option) -> QWidget:
        holder = QWidget(toolTip=tip(option.help))
        row = QHBoxLayout(holder)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(5)
        if option.kind != "flag":
            row.addWidget(label(option.title, "muted"))
        editor = self._editor(option, row)
        editor.setAccessibleName(option.title)
        self._flow.addWidget(holder)
        return editor

    def _editor(self, option: Option, row: QHBoxLayout) -> QWidget:
        def choose(value: object) -> None:
            self._document.set_option(option.key, str(value))

        def commit(line: QLineEdit) -> None:
            if line.isModified():
                line.setModified(False)
                choose(line.text())

        def browse() -> None:
            if path := QFileDialog.getOpenFileName(self, option.title, last_folder())[0]:
                choose(path)

        if option.kind == "flag":
            row.addWidget(box := QCheckBox(option.title))
            box.clicked.connect(lambda on: choose("yes" if on else "no"))
            return box
        if option.kind == "text":
            row.addWidget(line := QLineEdit(placeholderText=option.help))
            line.setMinimumWidth(230)
            line.editingFinished.connect(lambda: commit(line))
            return line
        if option.kind == "file":
            row.addWidget(button := QPushButton(menu_text(shortened(Path(option.value).name)) or "Choose…"))
            button.clicked.connect(browse)
            if option.value:
                row.addWidget(clear := QToolButton(text="✕", autoRaise=True, toolTip="Use no file"))
                clear.clicked.connect(lambda: choose(""))
            return button
        if option.kind == "slider":
            reach = float(option.choices[1][0])
            row.addWidget(slider := QSlider(Qt.Orientation.Horizontal, minimum=-_SLIDER_STEPS, maximum=_SLIDER_STEPS))
            slider.setMinimumWidth(170)
            row.addWidget(
                number := QDoubleSpinBox(
                    minimum=-999, maximum=999, singleStep=reach / _SLIDER_STEPS, keyboardTracking=False
                )
            )
            slider.valueChanged.connect(lambda step: number.setValue(step * reach / _SLIDER_STEPS))
            number.valueChanged.connect(choose)
            return number
        row.addWidget(combo := QComboBox(maxVisibleItems=20))
        combo.addItems([title for _, title in option.choices])
        combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        combo.setMinimumContentsLength(min(20, max(len(title) for _, title in option.choices) * 5 // 6 + 1))
        combo.view().setMinimumWidth(
            combo.fontMetrics().averageCharWidth() * min(50, max(len(t) for _, t in option.choices) + 8)
        )
        combo.activated.connect(lambda index: choose(option.choices[index][0]))
        return combo


def _set_value(editor: QWidget, option: Option) -> None:
    if isinstance(editor, QCheckBox):
        editor.setChecked(option.value == "yes")
    elif isinstance(editor, QComboBox):
        editor.setCurrentIndex([value for value, _ in option.choices].index(option.value))
    elif isinstance(editor, QLineEdit) and not editor.isModified() and editor.text() != option.value:
        editor.setText(option.value)
        editor.setCursorPosition(0)
    elif isinstance(editor, QDoubleSpinBox) and (row := editor.parent()) and (slider := row.findChild(QSlider)):
        with QSignalBlocker(editor), QSignalBlocker(slider):
            editor.setValue(float(option.value))
            if not slider.isSliderDown():
                slider.setValue(round(float(option.value) / float(option.choices[1][0]) * _SLIDER_STEPS))
