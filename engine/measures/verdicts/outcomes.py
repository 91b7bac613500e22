"""What the tests found, as plain data."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

LEVEL = 0.05
LEAST_WORDS = 5
LEAST_COHERENCE = 0.75
DRAWS = 999
MANY_DRAWS = 9_999


@dataclass(frozen=True)
class Outcome:
    """One test: its statistic, the null sample, and an effect size."""

    observed: float
    null: np.ndarray = field(repr=False, compare=False)
    p: float
    effect: float
    q: float | None = None
    passed: bool = False


@dataclass(frozen=True)
class Verdict:
    label: str
    sentence: str
    qualifiers: tuple[str, ...] = ()
    coherent: Outcome | None = None
    distinct: Outcome | None = None
    twin: str | None = None
    """The id of a sibling that it cannot be told from."""
    suggestions: tuple[str, ...] = ()
    """The best-fitting words that the concept lacks."""

    @property
    def badge(self) -> str:
        """A sign and a word, so that it never rests on colour."""
        qualified = self.label == "distinct" and self.qualifiers
        return ", ".join([f"{'◕' if qualified else VERDICTS[self.label].sign} {self.label}", *self.qualifiers])

    @property
    def tone(self) -> str:
        return "caution" if self.label == "distinct" and self.qualifiers else VERDICTS[self.label].tone


class Meaning(NamedTuple):
    sign: str
    tone: str
    text: str


VERDICTS = {
    "distinct": Meaning("●", "good", "Coherent, and told apart from its siblings."),
    "coherent": Meaning("◐", "neutral", "The words share something. There was no sibling to compare with."),
    "indistinct": Meaning(
        "◔", "bad", "The words share something, but nothing shows that they differ from the siblings'."
    ),
    "incoherent": Meaning("✕", "bad", "Nothing shows the words to be more alike than random words."),
    "too-few": Meaning("○", "muted", f"Fewer than {LEAST_WORDS} usable words."),
    "untested": Meaning("○", "muted", "No fitting background, and no sibling to compare with."),
}

QUALIFIERS = {
    "broad": "Many other words fit about as well, so this may only be a wide class, such as names or everyday things.",
    "spelling": "Spelling or capitals alone pick out these words about as well as the model does.",
    "exploratory": "The words were edited on the model's own suggestions, so the p-values are optimistic.",
}


class WordFit(NamedTuple):
    typicality: float
    """The word's cosine with the direction of the concept's other words."""
    better: str | None
    """The id of a sibling whose direction it is nearer to."""
