"""The guide: what each view shows, what the words mean, and every shortcut."""

from collections.abc import Mapping
from html import escape
from importlib.metadata import version

from PySide6.QtWidgets import QTextBrowser, QWidget

from ...engine.base.registry import CONTROLS, SOURCES, VIEWS, views_by_question
from ...engine.measures.verdicts.outcomes import PLACEMENTS, QUALIFIERS, VERDICTS
from ...engine.measures.verdicts.table import TESTS
from ..widgets.menus import Command, Entry
from .base import Dialog

_INTRODUCTION = (
    "Build a tree of concepts on the left, or import one, and pick a model. Every view follows the selection and "
    "each edit. Any word lists form right angles and simplices, so the geometry always stands beside a control, "
    "and the verdicts are tests that random lists fail."
)
_TERMS = {
    "Token": "One of the pieces that a model cuts text into: a common word, or part of a rarer one.",
    "Unembedding": "The model's output matrix, with one row a token. Only words that are single tokens have a row.",
    "Layer": "The model's hidden state after so many blocks. Every word and phrase has one.",
    "Concept vector": "One direction for all of a concept's words, its descendants' included.",
    "Causal inner product": "Angles measured after whitening, which gives every direction the same variance.",
    "Whole and split fit": "A vector from all of a concept's words, or from its own random 70%.",
    "Held out": "Words that no vector in the plot was fitted on. Only they can show that a category is real.",
    "Relations a to d": "The paper's right angles. For example, a says that animal ⊥ mammal − animal.",
    "Effect, AUC": "The chance that one of the concept's words outranks another word. Chance is 0.5.",
    "p and q": "How often chance does as well. q is p corrected for the number of concepts. A test passes at 0.05.",
    "Background": "The ordinary words that a concept is tested against.",
    "A word's fit": "Its cosine with the direction of the concept's other words.",
    "Cophenetic correlation": "How well two trees agree on which leaves are near each other, from −1 to 1.",
    "Twin": "A sibling that a concept cannot be told from.",
    "Exploratory": "The tree was edited on the model's own advice, so its tests no longer count as confirmation.",
    "d′": "The gap between two groups of held-out examples, in standard deviations. 1 is an AUC of 0.76.",
    "R²": "The share of a value's variance that is predicted for held-out words. Chance is 0.",
    "Logit": "The model's score for a next token. A rise of 1 makes the token about 2.7 times as likely.",
    "Decodable": "A direction at that layer tells the two concepts apart. The model need not use it.",
    "Swap, recovered": "A word's state is moved to the other concept along one direction. Recovered is how far the "
    "model's behaviour follows, from 0 to 1.",
    "α": "How far steering moves the state, in mean differences or in whitened units.",
    "KL": "How much steering disturbs the model's predictions on neutral text, in nats a token. 0 is not at all.",
    "Control vector": "A steering vector in the file format that llama.cpp applies.",
}
_MOUSE = {
    "Drag a concept": "Move or reorder it. With Ctrl (Option on a Mac), give it a second parent.",
    "Drag words": "Move them to a concept. With Ctrl, copy them.",
    "Rest on a heading": "Say what a view, test or option means.",
    "Drag in a plot": "Turn a 3D plot, or pan a flat one. Shift or the right button always pans. So do the arrow keys.",
    "Scroll in a plot": "Zoom. So do + and −.",
    "Click a point": "Pin its label, or go to its concept, word or layer.",
    "Double-click a plot": "Reset the view.",
}


def _section(title: str, entries: Mapping[str, str]) -> str:
    rows = "".join(
        f"<tr><td width='190'><b>{escape(key)}</b></td><td>{escape(text)}</td></tr>" for key, text in entries.items()
    )
    return f"<h3>{title}</h3><table cellpadding='3'>{rows}</table>"


class GuideDialog(Dialog):
    def __init__(self, parent: QWidget, menus: Mapping[str, list[Entry]]) -> None:
        super().__init__(parent, "Guide")
        shortcuts = {
            f"{menu.replace('&', '')}: {entry.title}": entry.keys.replace(";", " or")
            for menu, entries in menus.items()
            for entry in entries
            if isinstance(entry, Command) and entry.keys
        }
        sections = {
            **{
                question: {VIEWS[view].title: VIEWS[view].help for view in views}
                for question, views in views_by_question().items()
            },
            "Tests": {
                test.title: f"{test.question} The {test.statistic}, against {test.null}." for test in TESTS.values()
            },
            "Verdicts": {f"{meaning.sign} {name}": meaning.text for name, meaning in VERDICTS.items()},
            "Places in the tree": {f"{meaning.sign} {name}": meaning.text for name, meaning in PLACEMENTS.items()},
            "Qualifiers (◕)": QUALIFIERS,
            "Controls": {entry.title: entry.help for entry in CONTROLS.values()},
            "Sources of a direction": {entry.title: entry.help for entry in SOURCES.values()},
            "Terms": _TERMS,
            "Mouse": _MOUSE,
            "Shortcuts": shortcuts,
        }
        self.column.addWidget(page := QTextBrowser())
        page.setHtml(
            f"<h2>ConceptLens {version('conceptlens')}</h2><p>{_INTRODUCTION}</p>"
            + "".join(_section(*item) for item in sections.items())
        )
        self.resize(780, 620)
