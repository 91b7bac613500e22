"""The one line that answers “does the model share this hierarchy?”."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ...concepts.hierarchy import Hierarchy
from .outcomes import Answer, Move, Outcome, Verdict
from .table import LEAST_WORDS, MOST_MOVES


def answer_of(
    hierarchy: Hierarchy,
    verdicts: Mapping[str, Verdict],
    placed: Sequence[Outcome],
    tree: Outcome | None,
    moves: Sequence[Move],
) -> Answer:
    if not (tree or placed):
        return _of_concepts(verdicts)
    held = sum(outcome.passed for outcome in placed)
    ungrouped = [hierarchy[id].name for id, verdict in verdicts.items() if verdict.label == "ungrouped"]
    if len(moves) == 1:
        would = f"the model would put {hierarchy[moves[0].concept].name} under {hierarchy[moves[0].target].name}"
    else:
        would = f"the model would move {len(moves)}{' or more' * (len(moves) == MOST_MOVES)} branches"
    if tree and not tree.passed:
        if len(moves) == 1:
            return Answer(f"Not shared as it stands: {would}.", "bad")
        return Answer("Nothing shows that the model shares this hierarchy.", "bad")
    if moves:
        if tree or 2 * held >= len(placed):
            return Answer(f"Partly shared: {would}.", "caution")
        return Answer(f"Not shared as it stands: {would}.", "bad")
    if not tree and held < len(placed):
        return Answer(f"Too small to tell: {held} of {len(placed)} branches clearly sit where they hang.", "neutral")
    if ungrouped:
        which = ungrouped[0] if len(ungrouped) == 1 else f"{len(ungrouped)} parents"
        return Answer(f"Partly shared: nothing shows that the branches of {which} belong together.", "caution")
    said = "The model shares this hierarchy" if tree else "Every branch sits best where it hangs, in this small tree"
    if any(concept.exploratory for concept in hierarchy):
        return Answer(f"{said} (exploratory).", "caution")
    return Answer(f"{said}.", "good")


def _of_concepts(verdicts: Mapping[str, Verdict]) -> Answer:
    """For a tree in which no branch could hang elsewhere."""
    counts = Counter(verdict.label for verdict in verdicts.values())
    tested = counts["distinct"] + counts["indistinct"] + counts["incoherent"]
    if not tested:
        return Answer(f"Nothing to compare yet: that takes two siblings with {LEAST_WORDS} examples each.", "neutral")
    qualified = sum(verdict.label == "distinct" and bool(verdict.qualifiers) for verdict in verdicts.values())
    tone = "bad" if not counts["distinct"] else "good" if counts["distinct"] - qualified == tested else "caution"
    caveat = f", {qualified} with a caveat" * bool(qualified)
    return Answer(f"The model tells {counts['distinct']} of {tested} concepts from their siblings{caveat}.", tone)
