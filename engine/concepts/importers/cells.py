"""Cells that hold more than one thing: a list of words, several categories, or a path."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence

from ...base import limits
from .draft import Draft, some
from .grid import Grid, cell, folded
from .headers import split_cell

_ARROWS = ("->", "=>", ">>", ">", "»", "›", "→", "::")
_SLASHES = ("/", "\\")
_RARE_SEPARATORS = ("|", ":", ".")
_PLURAL = re.compile(r"(?i)(categories|labels|tags|classes|groups|topics|types)$")


def word_reader(
    draft: Draft, grid: Grid, words: Sequence[int], categories: Sequence[int]
) -> Callable[[Sequence[str]], list[str]]:
    """A function from a row to its words."""
    if len(words) == 1 and _holds_lists(grid, words[0], categories):
        draft.notes.append("Each cell of words was split at its commas and semicolons.")
        return lambda row: split_cell(text) if (text := cell(row, words[0])) else []
    # The slice keeps one very long row from making every row cost as much.
    return lambda row: [text for at in words[: len(row)] if (text := cell(row, at))]


def _holds_lists(grid: Grid, words: int, categories: Sequence[int]) -> bool:
    values = grid.values(words)
    if words in grid.prose_columns or grid.choices.examples == "texts":
        return False
    one_row_each = bool(categories) and len(grid.counts(categories[-1])) >= len(values)
    if not (one_row_each or grid.role(words) == "words"):
        return False
    return sum(len(split_cell(value)) > 1 for value in values) > len(values) / 2


def split_path(text: str, separator: str | None) -> tuple[str, ...]:
    parts = tuple(filter(None, map(str.strip, text.split(separator)))) if separator else ()
    limits.check_limit(len(parts), limits.DEPTH, "levels in a hierarchy")
    return parts or (text,)


def path_separator(values: Collection[str], sure: bool = False, rare: bool = True) -> str | None:
    """What joins the names in these paths. Unless one is `sure`, most must have it and many must start alike."""
    sample = list(values)[:5000]
    joined = "\n".join(sample)
    for separator in (*_ARROWS, *_SLASHES, *_RARE_SEPARATORS * rare):
        if separator not in joined:
            continue
        paths = {split_path(text, separator) for text in sample if "://" not in text and text.count(separator) < 50}
        deep = [path for path in paths if len(path) > 1 and not path[0].isdecimal()]
        starts = {path[0] for path in deep}
        if separator in _ARROWS:
            plain = not any(separator + " " in text and text.endswith((".", "?", "!")) for text in sample[:3])
            fits = sure or (plain and len(deep) >= 0.4 * len(sample))
        else:
            tight = separator in _SLASHES or not any(" " in name for path in deep for name in path[:-1])
            spaced = separator == "." and ". " in joined
            alike = len(starts) <= 0.6 * len(deep) and (len(starts) > 1 or len({path[:-1] for path in deep}) > 1)
            fits = len(deep) >= 0.5 * len(sample) and (sure or (tight and alike and not spaced))
        if deep and fits:
            return separator
    return None


def category_paths(draft: Draft, grid: Grid, column: int, only_level: bool) -> dict[str, list[tuple[str, ...]]]:
    """For each cell of a column, the categories that it names, each as a path of one name or more."""
    counts, split = grid.counts(column), grid.choices.split
    listed = {text: _listed(text) for text in counts}
    several = [text for text in counts if len(listed[text]) > 1]
    if split or (split is None and only_level and _are_lists(listed, grid.heading(column))):
        if several:
            draft.notes.append(f"A word goes into each of the categories in its cell, as in {some(several[:1])}.")
    else:
        listed = {text: [text] for text in counts}
        if several and split is None:
            draft.notes.append(f"Kept whole, as one category each: {some(several, 3)}.")
    uses: Counter[str] = Counter()
    for text, names in listed.items():
        uses.update(dict.fromkeys(names, counts[text]))
    usual = _usual_spellings(draft, uses)
    separator = path_separator(set(usual.values()), rare=False) if only_level and split is not False else None
    if separator:
        draft.notes.append(f"The categories are paths, with “{separator}” between the levels.")
    return {text: [split_path(usual[name], separator) for name in names] for text, names in listed.items()}


def _listed(text: str) -> list[str]:
    """The parts of `animal, bird`, or of `['animal', 'bird']`."""
    bracketed = text.startswith("[") and text.endswith("]")
    parts = (part.strip(" '\"" if bracketed else None) for part in split_cell(text[1:-1] if bracketed else text))
    return list(filter(None, parts)) or [text]


def _are_lists(listed: dict[str, list[str]], heading: str) -> bool:
    """`animal, bird` is two categories, and `Food, Drink & Tobacco` or `Fruit, dried` is one."""
    several = {text: parts for text, parts in listed.items() if len(parts) > 1}
    if _PLURAL.search(heading) or all(text.startswith("[") for text in listed):
        return True
    uses = Counter(folded(part) for parts in listed.values() for part in parts)

    def is_list(text: str, parts: list[str]) -> bool:
        recurring = [uses[folded(part)] > 1 for part in parts]
        one_name = re.search(r" (&|and|or) ", parts[-1]) or len({part[0].isupper() for part in parts}) > 1
        return "," not in text or all(recurring) or (any(recurring) and not one_name)

    return sum(is_list(*each) for each in several.items()) >= len(several) / 2 > 0


def _usual_spellings(draft: Draft, uses: Counter[str]) -> dict[str, str]:
    """`TOY` and `toy.` among many rows of `toy` are slips, not new categories."""
    commonest: dict[str, str] = {}
    usual = {name: commonest.setdefault(folded(name), name) for name, _ in uses.most_common()}
    if slips := [f"{name} as {spelling}" for name, spelling in usual.items() if name != spelling]:
        draft.notes.append(f"Read the categories {some(slips)}.")
    return usual
