"""A word, a category, and a flag that says whether the word belongs to it, as in the NRC emotion lexicon."""

import re
from collections.abc import Sequence

from ..cells import category_paths
from ..draft import Draft
from ..grid import Grid, cell
from ..scalars import is_flag, is_missing, is_yes
from .plan import Plan

_MEMBERSHIP = re.compile(r"(?i)assoc|flag|member|belong|applies|present")


def fit(grid: Grid, given: Plan) -> Plan | None:
    flags = [at for at in grid.flag_columns if at not in (*given.words, *given.categories)]
    if given.layout and not flags:  # any score above zero says yes
        flags = [at for at in range(grid.width) if at not in (*grid.text_columns, *grid.filtered)][-1:]
    if not flags or len(given.words) > 1 or len(given.categories) > 1:
        return None
    texts = [at for at in grid.text_columns if at not in (*flags, *given.words, *given.categories)]
    texts.sort(key=lambda at: (grid.role(at) == "word", grid.role(at) != "category", len(grid.counts(at)), -at))
    words = given.words or texts[-1:]
    rest = [at for at in texts if at not in words]
    categories = given.categories or [at for at in rest if grid.role(at) in ("category", "tag")] or rest
    if not words or len(categories) != 1:
        return None
    named = [at for at in flags if grid.has_header and _MEMBERSHIP.search(cell(grid.first, at))]
    if given.layout:
        return Plan("flag-rows", categories, words, others=(named or flags)[:1])
    # Beside words that stand once each, a 0 or 1 tells something else about the word.
    crossed = len(grid.rows) >= 1.5 * len(grid.counts(words[0]))
    if len(named or flags) == 1 and (named or crossed):
        why = f"column “{grid.names[(named or flags)[0]]}” says yes or no to each"
        return Plan("flag-rows", categories, words, why, named or flags)
    return None


def fill(draft: Draft, grid: Grid, plan: Plan) -> None:
    (category,), (word,), (flag,) = plan.categories, plan.words, plan.others
    paths = category_paths(draft, grid, category, only_level=True)
    yes = yes_marks(draft, grid, [flag])
    members: dict[str, list[str]] = {name: [] for name in grid.counts(category)}
    for row in grid.rows:
        if cell(row, flag) in yes and cell(row, category):
            members[row[category]].append(cell(row, word))
    add_members(draft, [(path, words) for name, words in members.items() for path in paths[name]], grid.values(word))


def yes_marks(draft: Draft, grid: Grid, columns: Sequence[int]) -> set[str]:
    """The cells that say yes. Among flags, a remark says nothing."""
    among_flags = (text for at in columns if at in grid.flag_columns for text in grid.counts(at))
    strays = {text: None for text in among_flags if not (is_flag(text) or is_missing(text))}
    draft.leave_out("as cells that say neither yes nor no", strays)
    return {text for at in columns for text in grid.counts(at) if is_yes(text) and text not in strays}


def add_members(draft: Draft, members: list[tuple[tuple[str, ...], list[str]]], every_word: list[str]) -> None:
    """Add each category's words, and list the words and categories that no flag joins."""
    for path, words in members:
        if words:
            draft.add(draft.path(path), words)
    placed = {word for _, words in members for word in words}
    draft.leave_out("for having no category", (word for word in dict.fromkeys(every_word) if word not in placed))
    draft.leave_out("for having no word", (path[-1] for path, words in members if not words))
