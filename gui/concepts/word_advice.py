"""What the analysis offers under the words: more of them, and a layer if many are left out."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QToolButton, QWidget

from ...engine.base.errors import format_bytes
from ...engine.scenes.labels import shortened
from ..widgets.flow import Flow
from ..widgets.style import menu_text, tip

if TYPE_CHECKING:
    from ...engine.measures.analysis import Analysis

_MOST_SUGGESTIONS = 4
_MANY_LEFT_OUT = 0.25


class Suggestions(QWidget):
    """A button for each word that the model would add to a concept."""

    taken = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._words: tuple[str, ...] = ()
        self._flow = Flow(self, gap=0)

    def show_for(self, analysis: Analysis | None, id: str | None) -> None:
        verdict = analysis.concepts[id].verdict if analysis and id else None
        words = verdict.suggestions[:_MOST_SUGGESTIONS] if verdict else ()
        if words != self._words:
            self._words = words
            self._flow.clear()
            for word in words:
                button = QToolButton(text=f"+ {menu_text(shortened(word))}", autoRaise=True)
                button.setToolTip(tip("The model's suggestion. Adding it marks the verdict exploratory."))
                button.clicked.connect(lambda _=False, word=word: self.taken.emit(word))
                self._flow.addWidget(button)


class LayerOffer(QPushButton):
    """A link that shows when the unembedding leaves many words out."""

    def __init__(self) -> None:
        super().__init__(flat=True, visible=False, objectName="link")
        self.setToolTip(
            tip("A layer has a vector for every word and phrase. It needs the whole model, which is downloaded once.")
        )

    def show_for(self, analysis: Analysis, whole_models: Collection[str]) -> None:
        """`whole_models` are on disk, so they need no download."""
        space = analysis.space
        wanted = space.layer is None and space.layers > 0 and analysis.left_out > _MANY_LEFT_OUT * len(analysis.matches)
        self.setVisible(wanted)
        missing = space.revision and space.model not in whole_models
        download = f" ({format_bytes(space.weight_bytes)} download)" if missing else ""
        self.setText(f"{analysis.left_out:,} words left out. Use a layer{download}")
