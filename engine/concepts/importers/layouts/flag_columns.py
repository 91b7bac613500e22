"""A word in each row, and a column of flags for each category. Or the other way round, if the corner says so."""

import re

from ..draft import Draft
from ..grid import Grid, cell, folded
from ..headers import is_id_header
from .flag_rows import add_members, yes_marks
from .plan import Plan

_YEAR_OR_ZERO = re.compile(r"0|-?(19|20)\d\d")


def fit(grid: Grid, given: Plan) -> Plan | None:
    flags = [at for at in range(grid.width) if grid.has_header and at not in given.words and _marks(grid, at)]
    texts = [at for at in grid.text_columns if at not in flags and at not in given.categories]
    named = [at for at in texts if grid.role(at) in ("word", "name") and not is_id_header(grid.heading(at))]
    named = named or grid.prose_columns
    words = given.words or (named or [at for at in texts if not grid.repeats(at)] or texts)[:1]
    categories = given.categories or flags
    if len(words) != 1 or not categories:
        return None
    if given.layout:
        return Plan("flag-columns", categories, words)
    others = [at for at in texts if at not in words]
    # In `word, habitat, flies, swims` the flags are remarks on the words of a category.
    has_categories = any(
        grid.role(at) == "category" or (len(flags) == len(grid.flag_columns) == 2 and grid.repeats(at)) for at in others
    )
    if len(categories) < 2 or not set(categories) <= set(flags) or (has_categories and not given.categories):
        return None
    if not any(len(grid.counts(at)) > 1 or len(grid.values(at)) < len(grid.rows) for at in categories):
        return None
    return Plan("flag-columns", categories, words, f"{len(categories):,} columns hold only yes or no")


def _marks(grid: Grid, column: int) -> bool:
    """Some lexicons mark a member with the category's own name, or with the year in which it was added."""
    counts, heading = grid.counts(column), cell(grid.first, column)
    if (
        not (counts and heading)
        or column in grid.filtered
        or (grid.role(column) == "category" and len(grid.flag_columns) < 3)
    ):
        return False
    own_name = len(counts) == 1 and folded(next(iter(counts))) == folded(heading) and counts.total() > 1
    years = counts["0"] > len(grid.rows) / 2 and all(map(_YEAR_OR_ZERO.fullmatch, counts))
    return column in grid.flag_columns or own_name or years


def fill(draft: Draft, grid: Grid, plan: Plan) -> None:
    (word,) = plan.words
    names = grid.names
    yes = yes_marks(draft, grid, plan.categories)
    marked: dict[int, list[str]] = {at: [] for at in plan.categories}
    for row in grid.rows:
        for at, text in enumerate(row):
            if text in yes and at in marked and cell(row, word):
                marked[at].append(row[word])
    if grid.role(word) == "category" and folded(names[word]) != "concept" and len(grid.rows) < len(marked):
        members: dict[str, list[str]] = {name: [] for name in grid.values(word)}
        for at, categories in marked.items():
            for name in categories:
                members[name].append(names[at])
        draft.notes.append("The header lists the words, and each row is a category.")
        add_members(draft, [((name,), words) for name, words in members.items()], [names[at] for at in marked])
    else:
        add_members(draft, [((names[at],), words) for at, words in marked.items()], grid.values(word))
