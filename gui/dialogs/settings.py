"""The project's name and its advanced settings."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import (
    QComboBox,
    QFileDialog,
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
from .asking import last_folder
from .base import Dialog

_CHOICES = {
    "estimator": ("Concept vector", {key: f"{entry.title}: {entry.help}" for key, entry in ESTIMATORS.items()}),
    "product": (
        "Inner product",
        {"causal": "Causal: whitened, as in the paper", "euclidean": "Euclidean: only centred"},
    ),
    "fit": ("Fit", {"whole": "Whole: all of a concept's words", "split": "Split: each concept's own random 70%"}),
    "forms": ("Word forms", {"expanded": "With plurals and capitals (English only)", "exact": "Exactly as typed"}),
    "pooling": ("A layer reads", {"last": "A word's last token", "mean": "The mean of a word's tokens"}),
}
_TEXTS = {
    "template": ("in the template", "The {word}"),
    "language": ("Language", "en, de, ja…"),
    "revision": ("Model revision", "A branch, tag or commit"),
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
        form = QFormLayout()
        form.addRow("Project name", self.name)
        for key, (title, choices) in _CHOICES.items():
            self.combos[key].addItems(list(choices.values()))
            self.combos[key].setCurrentIndex(list(choices).index(getattr(project.settings, key)))
            form.addRow(title, self.combos[key])
        for key, (title, _) in _TEXTS.items():
            form.addRow(title, self.lines[key])
        form.addRow("Seed", self.seed)
        form.addRow("Background words", words)
        self.column.addLayout(form)
        note = (
            "For another language, give a template and a few thousand ordinary words in it. "
            "Without them, coherence is untested."
        )
        self.column.addWidget(label(note, "muted", wrap=True))
        self.column.addWidget(self.problem)
        self._set_background(self._ordinary_words)

    def _set_background(self, words: tuple[str, ...]) -> None:
        self._ordinary_words = words
        self._count.setText(f"{len(words):,} of your own" if words else "The default")

    def _choose_background(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Ordinary words in the project's language", last_folder())[0]:
            task = self._background.run(
                "Reading the background",
                lambda _: read_word_list(path),
                self._set_background,
                lambda f: self.problem.setText(f.message),
            )
            self.finished.connect(lambda _: task.cancel())

    def accept(self) -> None:
        changes: dict[str, Any] = {
            key: list(_CHOICES[key][1])[combo.currentIndex()] for key, combo in self.combos.items()
        }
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
