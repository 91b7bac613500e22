"""Search WordNet's nouns and verbs, and add a subtree."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QTreeWidget, QTreeWidgetItem, QWidget

from ...engine.base.task import Task
from ...engine.concepts.importers.draft import Imported
from ...engine.concepts.project import Project
from ...engine.concepts.wordnet import Synset, wordnet
from ..document import Document
from ..widgets.style import label
from ..work.background import Background
from .preview import PreviewDialog

_STARTS = (
    "vertebrate.n.01",
    "plant.n.02",
    "food.n.02",
    "feeling.n.01",
    "vehicle.n.01",
    "body_part.n.01",
    "tool.n.01",
    "travel.v.01",
)


class WordNetDialog(PreviewDialog):
    def __init__(self, parent: QWidget, document: Document, background: Background) -> None:
        super().__init__(parent, "Add from WordNet", document, background)
        self._searching: Task | None = None
        self.search = QLineEdit(placeholderText="Search nouns and verbs", clearButtonEnabled=True)
        self.found = QTreeWidget(rootIsDecorated=False)
        self.found.setHeaderLabels(["Sense", "Words", "A kind of", "Also called"])
        for column, width in enumerate((125, 55, 105)):
            self.found.setColumnWidth(column, width)
        self.levels, self.least = (
            QSpinBox(minimum=0, maximum=20, value=1),
            QSpinBox(minimum=1, maximum=9999, value=30, singleStep=10),
        )
        form = QFormLayout()
        form.addRow("Levels below it", self.levels)
        form.addRow("Fewest words in a concept", self.least)
        self.choices.addWidget(self.search)
        self.choices.addWidget(self.found, 1)
        self.choices.addLayout(form)
        self.choices.addWidget(
            label(
                "Smaller and deeper senses give their words to the concept above. WordNet 3.0, Princeton University.",
                "muted",
                True,
            )
        )
        typing = QTimer(self, singleShot=True, interval=200)
        typing.timeout.connect(self._search)
        self.search.textChanged.connect(lambda _: typing.start())
        for signal in (self.found.currentItemChanged, self.levels.valueChanged, self.least.valueChanged):
            signal.connect(self._preview)
        self.finished.connect(typing.stop)
        self.finished.connect(self._stop_searching)
        self.search.setFocus()
        self._search()

    def _stop_searching(self) -> None:
        if self._searching:
            self._searching.cancel()

    def _search(self) -> None:
        self._stop_searching()
        text = self.search.text().strip()
        self.ask("Searching…")

        def find(_: Task) -> list[Synset]:
            return wordnet().search(text) if text else [wordnet().describe(wordnet().rows[name]) for name in _STARTS]

        self._searching = self.background.run("Searching WordNet", find, self._show_found)

    def _show_found(self, synsets: list[Synset]) -> None:
        self.found.clear()
        self.tree.clear()
        self.ask("WordNet has no such noun or verb. Try its singular or infinitive.")
        self.found.addTopLevelItems(
            [QTreeWidgetItem([s.name, f"{s.size:,}", s.parent, ", ".join(s.lemmas[1:])]) for s in synsets]
        )
        if first := self.found.topLevelItem(0):
            self.found.setCurrentItem(first)

    def _preview(self) -> None:
        if item := self.found.currentItem():
            name, depth, least = item.text(0), self.levels.value(), self.least.value()
            self.load(
                lambda: Imported(
                    Project(name.rsplit(".", 2)[0].replace("_", " "), wordnet().subtree(name, depth, least))
                )
            )
