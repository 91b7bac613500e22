"""A text in each row, beside its label, as data sets for probes are shipped."""

import re
from collections import Counter
from collections.abc import Sequence

from ..details import span_in
from ..draft import Draft, some
from ..grid import Grid, cell, folded
from ..headers import is_id_header
from ..scalars import is_number, number_in
from . import long
from .plan import Plan, nests

_LABEL = re.compile(r"labels?( (text|name))?|class|category|sentiment|polarity|sense|truth|target|gold|y")
_GROUP = re.compile(r"(group|pair)( ?(id|index|number))?")
_SPAN = re.compile(r"focus|span|(target )?(word|lemma)|target|keyword|entity")
_ENDS = re.compile(r"(?:(?:span|focus|char|target) )?(start|end)")
_PART = re.compile(r"split|fold|set|lang(uage)?|source|dataset")
"""These repeat as labels do."""


def fit(grid: Grid, given: Plan) -> Plan | None:
    text = _text_column(grid, given)
    if text is None:
        return None
    rest = [at for at in range(min(grid.width, 200)) if at != text and grid.values(at) and at not in grid.filtered]
    span = _span_columns(grid, text, [at for at in rest if at not in given.categories])
    rest = [at for at in rest if at not in span]
    if not (given.layout or given.words) and any(_holds_the_words(grid, at, text) for at in rest):
        return None
    labels = given.categories or _label_columns(grid, rest)
    if labels is None:
        return None
    group = _group_column(grid, labels, [at for at in rest if at not in labels])
    why = "" if given.layout else f"column “{grid.names[text]}” holds sentences"
    return Plan("texts", labels, [text], why, group=group, span=span)


def _text_column(grid: Grid, given: Plan) -> int | None:
    if given.words:
        return (
            given.words[0] if len(given.words) == 1 and (given.layout or given.words[0] in grid.prose_columns) else None
        )
    found = [at for at in grid.prose_columns if at not in given.categories]
    if given.layout and not found:
        found = [at for at in grid.text_columns if at not in given.categories and not grid.repeats(at)]
    found = [at for at in found if grid.role(at) == "text"] or found
    return found[0] if len(found) == 1 else None


def _holds_the_words(grid: Grid, column: int, text: int) -> bool:
    """Whether the sentences only explain the entries of this column."""
    if column not in grid.text_columns or is_id_header(grid.heading(column)):
        return False
    if grid.role(text) == "text":
        return grid.role(column) in ("word", "words")
    unique = len(grid.counts(column)) > max(2, 0.6 * len(grid.values(column)))
    return grid.role(column) in ("word", "words", "name") or (unique and grid.role(column) != "category")


def _span_columns(grid: Grid, text: int, rest: Sequence[int]) -> list[int]:
    ends = {found[1]: at for at in rest if (found := _ENDS.fullmatch(folded(grid.heading(at))))}
    # A word that stands in one row only is the entry itself, and the sentence is its example.
    named = [
        [at]
        for at in rest
        if _SPAN.fullmatch(folded(grid.heading(at))) and (grid.role(at) != "word" or grid.repeats(at))
    ]
    rows = grid.rows[:: len(grid.rows) // 200 + 1]
    for columns in [[ends["start"], ends["end"]], *named] if len(ends) == 2 else named:
        spans = [(cell(row, text), span) for row in rows if (span := " ".join(cell(row, at) for at in columns).strip())]
        if sum(not span.isdecimal() and bool(span_in(whole, span)) for whole, span in spans) >= 0.8 * len(spans) > 0:
            return columns
    return []


def _label_columns(grid: Grid, rest: Sequence[int]) -> list[int] | None:
    """From the top level down. None if it is not clear which they are."""
    few = [at for at in rest if at in grid.text_columns or len(grid.counts(at)) <= 200]
    headings = {at: folded(grid.heading(at)) for at in few}
    named = [at for at in few if _LABEL.fullmatch(headings[at]) or grid.role(at) in ("category", "tag")]
    named = [at for at in named if at not in grid.prose_columns or grid.repeats(at)]
    named = [at for at in named if not _GROUP.fullmatch(headings[at])] or named
    if named:
        labels = [at for at in named if headings[at].startswith("label")] or named
        # `label_text` says in words what `label` says in numbers.
        worded = [at for at in named if at in grid.text_columns and len(grid.counts(at)) == len(grid.counts(labels[0]))]
        if labels[0] not in grid.text_columns and worded and nests(grid, [labels[0], worded[0]]):
            return worded[:1]
        labels.sort(key=lambda at: len(grid.counts(at)))
        return labels if nests(grid, labels) else None
    unnamed = [at for at in few if not (_PART.fullmatch(headings[at]) or _GROUP.fullmatch(headings[at]))]
    repeating = [
        at for at in unnamed if grid.repeats(at) or (len(grid.counts(at)) <= 2 and at not in grid.prose_columns)
    ]
    worded = [at for at in repeating if not (grid.has_header and all(map(is_number, grid.counts(at))))]
    found = [at for at in unnamed if at in grid.flag_columns] or worded
    return found if len(found) <= 1 else None


def _group_column(grid: Grid, labels: Sequence[int], rest: Sequence[int]) -> int | None:
    """The one that is named so, or one whose every value stands about once under each label, as a city may."""
    if named := [at for at in rest if _GROUP.fullmatch(folded(grid.heading(at)))]:
        return named[0]
    size = len(grid.counts(labels[-1])) if labels else 0
    fitting = [at for at in rest if size > 1 and 2 < len(grid.counts(at)) <= len(grid.rows) / size * 1.1]
    for at in sorted(fitting, key=lambda at: -len(grid.counts(at))):
        seen = Counter(value for value, _ in {(cell(row, at), cell(row, labels[-1])) for row in grid.rows})
        if sum(count == size == grid.counts(at)[value] for value, count in seen.items()) * size >= 0.9 * len(grid.rows):
            return at
    return None


def fill(draft: Draft, grid: Grid, plan: Plan) -> None:
    long.fill(draft, grid, plan)
    ids = {number: id for id in draft.nodes if (number := number_in(id, ".")) is not None}
    if len(plan.categories) != 1 or ids.keys() != {0, 1}:
        return
    # The ids stay 0 and 1, so a concept answers to both.
    label, text = (folded(grid.heading(at)) for at in (*plan.categories, *plan.words))
    if label and not _LABEL.fullmatch(label) and grid.role(plan.categories[0]) != "category":
        names = label.removeprefix("is "), f"not {label.removeprefix('is ')}"
    elif label == "truth" or text.startswith(("statement", "claim")):
        names = "true", "false"
    else:
        return
    draft.nodes[ids[1]].name, draft.nodes[ids[0]].name = names
    draft.notes.append(f"The labels 1 and 0 are named {some(names)}.")
