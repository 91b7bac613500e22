"""The toolbar: which model, which space in it, and what stands in the second panel."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QInputDialog, QToolBar

from ...engine.base.registry import CONTROLS
from ...engine.base.settings import SUGGESTED_MODELS
from ...engine.concepts.sources import example_names
from ..dialogs.asking import ask_folder, ask_open_path
from ..document import Document
from ..widgets.style import label, tip

Choice = Callable[[], object]


class Picker(QComboBox):
    """Each entry does something. What is shown as current always comes from the document."""

    def __init__(self, width: int, help: str, refill: Choice) -> None:
        super().__init__(toolTip=tip(help), maxVisibleItems=30)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(width)
        self._choices: list[Choice | None] = []
        self._refill = refill
        self.activated.connect(self._choose)

    def fill(self, groups: list[Mapping[str, Choice]], current: str, tips: dict[str, str] | None = None) -> None:
        titles = [title for group in groups if group for title in ("", *group)][1:]
        self._choices = [choice for group in groups if group for choice in (None, *group.values())][1:]
        if titles != [self.itemText(index) for index in range(self.count())]:
            self.clear()
            for index, title in enumerate(titles):
                self.addItem(title) if title else self.insertSeparator(index)
                self.setItemData(index, tip((tips or {}).get(title, "")), Qt.ItemDataRole.ToolTipRole)
            self.view().setMinimumWidth(min(600, self.view().sizeHintForColumn(0) + 30))
        self.setCurrentIndex(titles.index(current))

    def _choose(self, index: int) -> None:
        if choice := self._choices[index]:
            choice()
        self._refill()


class Pickers(QToolBar):
    def __init__(self, document: Document) -> None:
        super().__init__("Pickers", movable=False)
        self.toggleViewAction().setVisible(False)
        self._document = document
        self.on_disk: list[str] = []
        self._known = [f"project:{name}" for name in example_names() if "wordnet" not in name]
        self._layers: tuple[str, int] = ("", 0)
        self.model = Picker(
            27, "The language model. Until you choose a layer, only its unembedding is downloaded.", self.refill
        )
        self.space = Picker(
            12,
            "Where in the model to look. The unembedding, its table of output tokens, has single tokens only. "
            "A layer has every word, phrase and text.",
            self.refill,
        )
        self.beside = Picker(18, "What the second panel shows.", self.refill)
        self.beside.setAccessibleName("Beside")  # it stands among the options of the views that use it
        for title, picker in (("Model", self.model), ("Space", self.space)):
            self.addWidget(label(f" {title}", "muted"))
            self.addWidget(picker)
            picker.setAccessibleName(title)
        for signal in (document.figure_changed, document.analysis_changed, document.scene_changed):
            signal.connect(self.refill)
        self.refill()

    def refill(self) -> None:
        self._fill_models()
        self._fill_spaces()
        self._fill_beside()

    def _fill_models(self) -> None:
        current = self._document.project.settings.model

        def using(names: list[str], note: str = "") -> dict[str, Choice]:
            return {name + note: partial(self._use_model, name) for name in names}

        ready = list(dict.fromkeys([current, *self.on_disk]))
        others = {
            "Another hub model…": self._ask_hub_model,
            "A folder…": self._ask_folder,
            "A matrix file…": self._ask_matrix,
        }
        suggested = using([name for name in SUGGESTED_MODELS if name not in ready], "  (to download)")
        self.model.fill([using(ready), suggested, others], current)

    def _use_model(self, name: str | None) -> None:
        if name:
            self._document.configure(model=name)

    def _hub_id(self) -> str | None:
        prompt = "A Hugging Face id, such as Qwen/Qwen2.5-0.5B.\nAdd @revision for a branch or a training checkpoint."
        text, accepted = QInputDialog.getText(self, "Another model", prompt)
        return text.strip() if accepted else None

    def _ask_hub_model(self) -> None:
        self._use_model(self._hub_id())

    def _ask_folder(self) -> None:
        self._use_model(ask_folder(self, "A model's folder"))

    def _ask_matrix(self) -> None:
        self._use_model(ask_open_path(self, "A matrix with its labels", "Matrices (*.npy *.h5 *.hdf5)"))

    def _fill_spaces(self) -> None:
        settings, analysis = self._document.project.settings, self._document.analysis
        if analysis:
            self._layers = settings.model, analysis.space.layers
        count = self._layers[1] if self._layers[0] == settings.model else 0
        layers = sorted({*range(count + bool(count)), *([] if settings.layer is None else [settings.layer])})
        usual = "Usual layer" if self._document.project.reads_texts else "Unembedding"
        if analysis and settings.layer is None and analysis.space.layer is not None:
            usual = f"Usual layer ({analysis.space.layer})"
        named = {usual: None, **{f"Layer {layer}": layer for layer in layers}}
        choices: dict[str, Choice] = {
            title: partial(self._document.configure, layer=layer) for title, layer in named.items()
        }
        self.space.fill([choices], usual if settings.layer is None else f"Layer {settings.layer}")

    def _fill_beside(self) -> None:
        document = self._document
        settings, anything = document.project.settings, document.scene.uses_beside == "any"
        beside = document.figure.beside * anything

        def showing(value: str) -> Choice:
            return lambda: document.adjust(beside=value)

        def use(control: str) -> None:
            document.adjust(beside="")
            document.configure(control=control)

        titles = {key: f"Control: {entry.title}" for key, entry in CONTROLS.items()}
        other = "euclidean" if settings.product == "causal" else "causal"
        known = [*self._known, f"product:{other}"]
        others = {_describe(value): showing(value) for value in dict.fromkeys([*known, beside]) if value}
        asking = {"Another project…": self._ask_project, "Another model…": self._ask_other_model}
        current = _describe(beside) if beside else titles[settings.control]
        tips = {titles[key]: entry.help for key, entry in CONTROLS.items()}
        controls: dict[str, Choice] = {title: partial(use, key) for key, title in titles.items()}
        self.beside.fill([controls, others, asking] if anything else [controls], current, tips)

    def _ask_project(self) -> None:
        if path := ask_open_path(self, "A project or word list"):
            self._document.adjust(beside=f"project:{path}")

    def _ask_other_model(self) -> None:
        names = list(dict.fromkeys([*self.on_disk, *SUGGESTED_MODELS]))
        name, accepted = QInputDialog.getItem(self, "Another model", "A hub id or a folder", names)
        if accepted and name.strip():
            self._document.adjust(beside=f"model:{name.strip()}")


def _describe(beside: str) -> str:
    kind, _, value = beside.partition(":")
    return f"{value.capitalize()} inner product" if kind == "product" else f"{kind.capitalize()}: {Path(value).name}"
