"""The project's name and its advanced settings."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from ...engine.base.errors import InputError
from ...engine.base.registry import ESTIMATORS
from ...engine.concepts.hierarchy import clean_text
from ...engine.concepts.sources import read_word_list
from ..document import Document
from ..widgets.style import label
from ..work.background import Background
from .asking import ask_open_path
from .base import Dialog

_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "examples": (
        "Read the examples",
        {"auto": "As texts if they are sentences", "words": "As words", "texts": "As texts"},
    ),
    "pooling": ("A layer reads", {"last": "The last token", "mean": "The mean of the tokens"}),
    "forms": ("Word forms", {"expanded": "With plurals and capitals (English only)", "exact": "Exactly as typed"}),
    "chat": ("Each text is", {False: "Read as it stands", True: "The user's message in the model's chat template"}),
    "position": ("In a chat, read", {"reply": "Where the reply starts", "text": "In the text itself"}),
    "estimator": ("Concept vector", {key: f"{entry.title}: {entry.help}" for key, entry in ESTIMATORS.items()}),
    "product": (
        "Inner product",
        {"causal": "Causal: whitened, as in the paper", "euclidean": "Euclidean: only centred"},
    ),
    "fit": ("Fit", {"whole": "Whole: all of a concept's words", "split": "Split: each concept's own random 70%"}),
}
_TEXTS = {
    "template": ("Template at a layer", "The {word}"),
    "language": ("Language", "en, de, ja…"),
    "revision": ("Model revision", "A branch, tag or commit"),
}
_SECTIONS = {
    "Reading": ("examples", "forms", "template", "chat", "position", "pooling", "language", "background"),
    "Measuring": ("estimator", "product", "fit", "seed", "revision"),
}


class SettingsDialog(Dialog):
    def __init__(self, parent: QWidget, document: Document, background: Background) -> None:
        super().__init__(parent, "Settings", "Apply")
        self._document, self._background = document, background
        project = document.project
        self._ordinary_words = project.settings.background
        self.name = QLineEdit(project.name)
        self.combos = {key: QComboBox() for key in _CHOICES}
        self.lines = {
            key: QLineEdit(getattr(project.settings, key) or "", placeholderText=hint)
            for key, (_, hint) in _TEXTS.items()
        }
        self.seed = QSpinBox(maximum=2**31 - 1, value=project.settings.seed)
        self._count, self.problem = label(), label(wrap=True)
        words = QHBoxLayout()
        words.addWidget(self._count, 1)
        for title, action in (
            ("Choose a file…", self._choose_background),
            ("Use the default", lambda: self._set_background(())),
        ):
            words.addWidget(button := QPushButton(title, autoDefault=False))
            button.clicked.connect(action)
        self._form = form = QFormLayout()
        form.addRow("Project name", self.name)
        self._rows: dict[str, tuple[str, Any]] = {
            "seed": ("Seed", self.seed),
            "background": ("Background words", words),
        }
        self._rows |= {key: (title, self.lines[key]) for key, (title, _) in _TEXTS.items()}
        for key, (title, choices) in _CHOICES.items():
            self.combos[key].addItems(list(choices.values()))
            self.combos[key].setCurrentIndex(list(choices).index(getattr(project.settings, key)))
            self._rows[key] = title, self.combos[key]
        for section, keys in _SECTIONS.items():
            form.addRow(heading := label(section, "heading"))
            heading.setContentsMargins(0, 8, 0, 0)
            for key in keys:
                form.addRow(*self._rows[key])
        self.column.addLayout(form)
        note = (
            "For another language, give a template and a few thousand ordinary words in it. "
            "Without them, coherence is untested."
        )
        self._note = label(note, "muted", wrap=True)
        self.column.addWidget(self._note)
        self.column.addStretch(1)
        for key in ("examples", "chat"):
            self.combos[key].currentIndexChanged.connect(self._show_what_applies)
        self._show_what_applies()
        self.column.addWidget(self.problem)
        self._set_background(self._ordinary_words)

    def _chosen(self) -> dict[str, Any]:
        return {key: list(_CHOICES[key][1])[combo.currentIndex()] for key, combo in self.combos.items()}

    def _show_what_applies(self) -> None:
        project = self._document.project.with_settings(**self._chosen())
        texts = project.reads_texts
        shown = dict.fromkeys(("forms", "template", "background"), not texts)
        for key, visible in (shown | {"chat": texts, "position": texts and project.settings.chat}).items():
            self._form.setRowVisible(self._rows[key][1], visible)
        self._note.setVisible(not texts)

    def _set_background(self, words: tuple[str, ...]) -> None:
        self._ordinary_words = words
        self._count.setText(f"{len(words):,} of your own" if words else "The default")

    def _choose_background(self) -> None:
        if path := ask_open_path(self, "Ordinary words in the project's language"):
            task = self._background.run(
                "Reading the background",
                lambda _: read_word_list(path),
                self._set_background,
                lambda f: self.problem.setText(f.message),
            )
            self.finished.connect(lambda _: task.cancel())

    def accept(self) -> None:
        changes = self._chosen()
        changes |= {key: line.text() for key, line in self.lines.items()}
        changes |= {
            "seed": self.seed.value(),
            "background": self._ordinary_words,
            "revision": changes["revision"].strip() or None,
        }
        document = self._document
        try:
            name = clean_text(self.name.text()) or document.project.name
            document.change("Change settings", replace(document.project.with_settings(**changes), name=name))
        except InputError as error:
            self.problem.setText(str(error))
        else:
            super().accept()
