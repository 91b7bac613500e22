"""What the tests found, as plain data."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...concepts import edits
from ...concepts.hierarchy import Hierarchy
from .table import LEAST_WORDS, TESTS


@dataclass(frozen=True)
class Outcome:
    """One test: its statistic, the null sample, and an effect size."""

    observed: float
    null: np.ndarray = field(repr=False, compare=False)
    p: float
    effect: float
    q: float | None = None
    passed: bool = False
    rival: str | None = None
    """The id of the concept that came nearest to beating it, for a test that has one."""
    verdict: str | None = None
    """The result in one word, for a test that has more than two."""
    error: float | None = None
    """The effect's standard error, for a test that has it in place of a null sample."""

    @property
    def sign(self) -> str:
        return "✓" if self.passed else "?" if self.verdict == "unclear" else "✕"


@dataclass(frozen=True)
class Finding:
    """What one test says about one concept, one edge or the tree."""

    outcome: Outcome | None = None
    sentence: str = ""
    """What was compared with what, and the result."""
    untested: str = ""
    """Why there is no outcome, as a clause."""
    qualifiers: tuple[str, ...] = ()
    suggestions: tuple[str, ...] = ()
    baselines: Mapping[str, float] = field(default_factory=dict)
    """The effects that classifiers reach without the model."""


@dataclass(frozen=True)
class Tested:
    """Something that tests apply to. Each test's outcome is also an attribute, as in `verdict.coherent`."""

    outcomes: Mapping[str, Outcome] = field(default_factory=dict, kw_only=True)
    """By the test's name. One that could not be run has no entry."""

    def __getattr__(self, name: str) -> Outcome | None:
        if name not in TESTS:
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return self.outcomes.get(name)


@dataclass(frozen=True)
class Verdict(Tested):
    label: str
    sentence: str
    qualifiers: tuple[str, ...] = ()
    twin: str | None = None
    """The id of a sibling that it cannot be told from."""
    suggestions: tuple[str, ...] = ()
    """The best-fitting words that the concept lacks."""
    baselines: Mapping[str, float] = field(default_factory=dict)

    @property
    def badge(self) -> str:
        """A sign and a word, so that it never rests on colour."""
        qualified = self.label == "distinct" and self.qualifiers
        return ", ".join([f"{'◕' if qualified else VERDICTS[self.label].sign} {self.label}", *self.qualifiers])

    @property
    def tone(self) -> str:
        return "caution" if self.label == "distinct" and self.qualifiers else VERDICTS[self.label].tone


class Move(NamedTuple):
    """A branch that the model would hang elsewhere. All three are ids."""

    concept: str
    source: str
    target: str


def repaired(hierarchy: Hierarchy, moves: Iterable[Move]) -> Hierarchy:
    """The hierarchy after the moves. They were the model's idea, so the moved branches are marked exploratory."""
    for id, source, target in moves:
        hierarchy = edits.move(hierarchy, [(source, id)], target, suggested=True)
    return hierarchy


class Answer(NamedTuple):
    text: str = ""
    tone: str = "neutral"


class Meaning(NamedTuple):
    sign: str
    tone: str
    text: str


VERDICTS = {
    "distinct": Meaning(
        "●", "good", "Coherent, and told apart from its siblings. A parent's branches also belong together."
    ),
    "ungrouped": Meaning(
        "◒", "caution", "Its words are distinct, but nothing shows that its branches belong together."
    ),
    "coherent": Meaning("◐", "neutral", "The words share something. There was no sibling to compare with."),
    "indistinct": Meaning(
        "◔", "bad", "The words share something, but nothing shows that they differ from the siblings'."
    ),
    "incoherent": Meaning("✕", "bad", "Nothing shows the words to be more alike than random words."),
    "too-few": Meaning("○", "muted", f"Fewer than {LEAST_WORDS} usable words."),
    "untested": Meaning("○", "muted", "No fitting background, and no sibling to compare with."),
}

PLACEMENTS = {
    "placed": Meaning("✓", "good", "A branch is nearer the rest of its parent than any parent that it could move to."),
    "unclear": Meaning("?", "muted", "Nothing shows whether a branch is nearer its parent or another."),
    "misplaced": Meaning("✕", "bad", "The model would put the branch elsewhere. That need not make your tree wrong."),
}

QUALIFIERS = {
    "broad": "Other words that fit as well as its better half outnumber that half, so this may only be a wide class.",
    "spelling": "Spelling or capitals alone pick out these words about as well as the model does.",
    "surface": "So its wording may be all that sets it apart. Write texts that share their words across the concepts.",
    "exploratory": "It was edited on the model's own suggestions, so the p-values are optimistic.",
}


class WordFit(NamedTuple):
    typicality: float
    """The word's cosine with the direction of the concept's other words."""
    better: str | None
    """The id of a leaf that it fits clearly better."""
