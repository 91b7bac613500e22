"""The table of tests, from which the columns, JSON, HDF5, CSV and the methods paragraph follow.

An entry names its code and does not import it, so the window can list the tests before torch has loaded.
"""

import pkgutil
from typing import Any, Literal, NamedTuple

LEVEL = 0.05
LEAST_WORDS = 5
LEAST_COHERENCE = 0.75
LEAST_TREE_EFFECT = 0.7
LEAST_DEALS = 20
"""With fewer, even the best deal has a p over the level."""
MOST_MOVES = 20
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
    """For the methods paragraph. It may name the `{background}`, and the `{examples}`: words or texts."""
    code: str
    """`module:function` in this folder. From a Study it gives a Finding by concept id, by (parent, child), or under
    the key None for the tree. What it does not apply to has no entry."""
    extras: tuple[Literal["q", "verdict", "rival"], ...] = ()
    """What its outcomes have besides an effect and a p-value."""

    needs_words: bool = False
    """It does not apply to texts."""
    chance: float = 0
    """The effect that nothing gives."""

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
        needs_words=True,
        chance=0.5,
    ),
    "distinct": StatisticalTest(
        "Distinct",
        "concept",
        "Can the model tell its words from its siblings'?",
        "squared distance from its siblings' mean",
        "re-dealt words",
        "AUC",
        f"Concepts were tested for distinctness against re-dealt sibling {{examples}} ({_CORRECTION}).",
        "siblings:findings",
        extras=("q",),
        chance=0.5,
    ),
    "grouped": StatisticalTest(
        "Grouped",
        "concept",
        "Do its branches belong together?",
        "chance that one of its children is nearer a sibling than a cousin",
        "re-dealt branches",
        "AUC",
        "How often a parent's children were nearer a sibling than a cousin was tested against deals of whole children "
        f"(every deal where they were few, else {_CORRECTION}, uncorrected with under {LEAST_DEALS} deals a parent).",
        "grouped:findings",
        extras=("q",),
        chance=0.5,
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
        needs_words=True,
    ),
    "placed": StatisticalTest(
        "Placed",
        "edge",
        "Is this its best parent?",
        "cosine with the rest of its parent, less that with a rival",
        "its nearest rival",
        "difference in cosine",
        "Each child's cosine with the rest of its parent was set against that with its nearest rival parents by a "
        f"one-sided t-test (placed at {LEVEL}; misplaced at that level shared among the rivals).",
        "placed:findings",
        extras=("verdict", "rival"),
    ),
    "tree": StatisticalTest(
        "Tree",
        "tree",
        "Does the model share this hierarchy?",
        "mean cosine between sibling leaves",
        "scrambled trees",
        "AUC",
        f"The mean cosine between sibling leaves was tested against up to {DRAWS:,} deals of the leaves over the same "
        f"tree (effect at least {LEAST_TREE_EFFECT}; level {LEVEL}).",
        "tree:findings",
        chance=0.5,
    ),
}


def of_unit(*units: Unit) -> dict[str, StatisticalTest]:
    return {name: test for name, test in TESTS.items() if test.unit in units}
