"""The choices that the current scene offers, as widgets."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QPushButton, QSizePolicy, QToolButton, QWidget

from ...engine.measures.views.options import Option, Tick
from ...engine.scenes.labels import shortened
from ..dialogs.chooser import choose_concepts
from ..document import Document
from ..widgets.flow import Flow
from ..widgets.style import label, menu_text, swatch, tip
from .option_editors import EDITORS, Editor

_INLINE_TICKS = 7


def _titled(title: str, editor: QWidget, help: str = "") -> QWidget:
    holder = QWidget(toolTip=tip(help))
    row = QHBoxLayout(holder)
    row.setContentsMargins(0, 0, 0, 0)
    row.setSpacing(5)
    if title:
        row.addWidget(label(title, "muted"))
    row.addWidget(editor, 1)
    return holder


class OptionsBar(QWidget):
    def __init__(self, document: Document, beside: QWidget) -> None:
        super().__init__()
        self._document = document
        self._flow = Flow(self, gap=12)
        self._built: object = None
        self.editors: dict[str, Editor] = {}
        self.boxes: dict[str, QCheckBox] = {}
        self._holders: dict[str, tuple[Option, QWidget]] = {}
        self._tick_widgets: list[QWidget] = []
        self._beside = _titled("Beside", beside)
        self.more = QToolButton(self, objectName="link", text="More options", checkable=True)
        """The view area sets it beside the answer."""
        self.more.toggled.connect(self._show_scene)
        self._flow.addWidget(self._beside)
        document.scene_changed.connect(self._show_scene)
        self._show_scene()

    def _show_scene(self) -> None:
        scene = self._document.scene
        self._show_ticks(scene.ticks)
        self._show_options(scene.options)
        usual, advanced = (
            [self._holders[option.key][1] for option in scene.options if option.advanced == wanted]
            for wanted in (False, True)
        )
        self._flow.arrange([*self._tick_widgets, *usual, self._beside, *advanced])
        for holder in (*usual, *advanced):
            holder.setVisible(holder in usual or self.more.isChecked())
        self._beside.setVisible(bool(scene.uses_beside))
        self.more.setVisible(bool(advanced))
        self.more.setText("Fewer options" if self.more.isChecked() else "More options")
        self.setVisible(bool(usual or scene.ticks or scene.uses_beside or (advanced and self.more.isChecked())))

    def _show_options(self, options: Sequence[Option]) -> None:
        """An editor lives on while its choices stay the same, so that a slider can be dragged and a prompt typed."""
        shapes = {option.key: replace(option, value="") for option in options}
        self._holders = {key: kept for key, kept in self._holders.items() if kept[0] == shapes.get(key)}
        self.editors = {key: self.editors[key] for key in self._holders}
        for option in options:
            if option.key not in self._holders:
                choose = partial(self._choose, self._document.figure.view, option.key)
                editor = self.editors[option.key] = EDITORS[option.kind](option, choose)
                editor.setAccessibleName(option.title)
                holder = _titled(option.title * (option.kind != "flag"), editor, option.help)
                if option.kind in ("text", "lines"):
                    holder.setSizePolicy(QSizePolicy.Policy.MinimumExpanding, QSizePolicy.Policy.Preferred)
                self._holders[option.key] = shapes[option.key], holder
            # A number that the engine refused stays in its box, to be put right.
            typed = self._document.figure.options.get(option.key) if option.kind in ("whole", "number") else None
            self.editors[option.key].show_value(typed or option.value)

    def _choose(self, view: str, key: str, value: str) -> None:
        if view == self._document.figure.view:  # an editor that is taken away hands in its text as it goes
            self._document.set_option(key, value)

    def _show_ticks(self, every: Sequence[Tick]) -> None:
        ticks = every if len(every) <= _INLINE_TICKS else []
        chosen = 0 if ticks else sum(tick.ticked for tick in every)
        if (built := ([tick[:3] for tick in ticks], len(every), chosen)) != self._built:
            self._built = built
            self.boxes = {tick.id: self._tick_box(tick) for tick in ticks}
            self._tick_widgets = list(self.boxes.values())
            if len(ticks) < len(every):
                self._tick_widgets.append(button := QPushButton(f"{chosen:,} of {len(every):,} concepts…"))
                button.clicked.connect(self._choose_ticks)
        for tick in ticks:
            self.boxes[tick.id].setChecked(tick.ticked)

    def _tick_box(self, tick: Tick) -> QCheckBox:
        box = QCheckBox(menu_text(shortened(tick.name)))
        box.setIcon(swatch(tick.colour))
        box.clicked.connect(lambda on: self._tick(tick.id, on))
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
