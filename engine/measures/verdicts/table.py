"""The table of tests, from which the columns, JSON, HDF5, CSV and the methods paragraph follow.

An entry names its code and does not import it, so the window can list the tests before torch has loaded.
"""

import pkgutil
from typing import Any, Literal, NamedTuple

LEVEL = 0.05
LEAST_WORDS = 5
LEAST_COHERENCE = 0.75
DRAWS = 999
MANY_DRAWS = 9_999

Unit = Literal["concept", "edge", "tree"]


class StatisticalTest(NamedTuple):
    title: str
    unit: Unit
    question: str
    statistic: str
    null: str
    """What the statistic is set against."""
    effect: str
    sentence: str
    """For the methods paragraph. `{background}` stands for the words that stand for chance."""
    code: str
    """`module:function` in this folder. From a Study it gives a Finding by concept id, by (parent, child), or under
    the key None for the tree. What it does not apply to has no entry."""
    extras: tuple[Literal["q", "verdict", "rival"], ...] = ()
    """What its outcomes have besides an effect and a p-value."""

    def load(self) -> Any:
        return pkgutil.resolve_name(f"{__package__}.{self.code}")


_CORRECTION = f"{DRAWS:,} draws, or {MANY_DRAWS:,} where the correction needed them; Benjamini-Hochberg level {LEVEL}"

TESTS = {
    "coherent": StatisticalTest(
        "Coherent",
        "concept",
        "Do its words share a direction?",
        "mean cosine between its words",
        "random words",
        "AUC",
        f"Concepts with at least {LEAST_WORDS} words were tested for coherence against random words from "
        f"{{background}} (effect at least {LEAST_COHERENCE}; {_CORRECTION}).",
        "coherent:findings",
        extras=("q",),
    ),
    "distinct": StatisticalTest(
        "Distinct",
        "concept",
        "Can the model tell its words from its siblings'?",
        "squared distance from its siblings' mean",
        "re-dealt words",
        "AUC",
        f"Concepts were tested for distinctness against re-dealt sibling words ({_CORRECTION}).",
        "siblings:findings",
        extras=("q",),
    ),
    "related": StatisticalTest(
        "Related",
        "edge",
        "Does it go with the rest of its parent?",
        "cosine with the parent's other words",
        "WordNet's categories",
        "cosine",
        f"Edges were tested for relatedness against WordNet 3.0 categories at an uncorrected level of {LEVEL}.",
        "related:findings",
    ),
}


def of_unit(*units: Unit) -> dict[str, StatisticalTest]:
    return {name: test for name, test in TESTS.items() if test.unit in units}
