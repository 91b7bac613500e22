"""Text files that are tables: paths, cells between tabs or commas, or cells between single spaces."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from .cells import path_separator
from .draft import Ambiguous, Choices, Imported
from .grid import Grid, is_comment
from .prose import mostly_prose
from .scalars import is_number
from .sheets import delimited_rows
from .table import find_plan, read_grid, read_table

_OUTLINE = re.compile(r"\s|([-*•+:]|\d+[.)]) |[^,;\t|]*:( |$)")
"""The start of a line that is indented, has a bullet, or names a category."""


def read_lines_as_table(name: str, lines: list[str], choices: Choices) -> Imported | None:
    """None if the lines are rather an outline, or a plain list."""
    chosen = choices.gives_layout_or_columns
    sample = [line.rstrip() for line in lines[:2000] if not is_comment(line)]
    for split in (_keyed, _paths, _delimited, _spaced):
        if sample and (imported := split(name, lines, sample, choices)):
            return imported
    return read_table(name, delimited_rows("\n".join(lines), name, choices), choices) if chosen else None


def _share(lines: list[str], pattern: str) -> float:
    return sum(bool(re.search(pattern, line)) for line in lines) / len(lines)


def _keyed(name: str, lines: list[str], sample: list[str], choices: Choices) -> Imported | None:
    """Lines such as `word=able polarity=positive`."""
    if _share(sample, r"^\w+=\S*\s+\w+=") < 1:
        return None
    records = [dict(re.findall(r"(?<!\S)(\w+)=(\S*)", line)) for line in lines if not is_comment(line)]
    keys = list(dict.fromkeys(key for record in records for key in record))
    rows = ([record.get(key, "") for key in keys] for record in records)
    return read_table(name, chain([keys], rows), replace(choices, header=True), plain=True)


def _paths(name: str, lines: list[str], sample: list[str], choices: Choices) -> Imported | None:
    """A path's names may hold commas."""
    if choices.layout not in (None, "paths") or choices.categories or choices.words or _share(sample, r"^\s|\S\t"):
        return None
    rows = [[line] for line in lines]
    if _share(sample, "[,;]") < 1 and path_separator([re.sub(r"^\S+ +[-:] ", "", line) for line in sample], sure=True):
        with suppress(Ambiguous):
            if find_plan(Grid(rows[:2000], choices), name).layout == "paths":
                return read_table(name, rows, choices)
    return None


def _delimited(name: str, lines: list[str], sample: list[str], choices: Choices) -> Imported | None:
    """A table under a preamble, or with comments that an outline would take for headings."""
    start = next((number for number, line in enumerate(sample) if "\t" in line.lstrip()), 0)
    body = sample[start:]
    tabbed = _share(body, r"^[^\t]*\S *\t") == 1 and len(body) > max(1, 4 * start)
    if not tabbed and (any(map(_OUTLINE.match, sample)) or _share(sample, r"[,;|]") <= 0.5):
        return None
    rows = list(delimited_rows("\n".join(lines), name, choices))
    if all(len(row) <= 1 for row in rows):
        return None
    if not (tabbed and len(sample) == len(lines[:2000])):
        try:
            if find_plan(Grid(rows[:2000], choices), name).layout in ("list", "rows", "columns"):
                return None
        except Ambiguous:
            if not (
                tabbed
                and len({line.count("\t") for line in body}) == 1
                and not is_comment(lines[len(lines) // 2])
                and len(body) > 30
            ):
                return None
    elif any(map(_OUTLINE.match, sample[:start])) and start < 3:
        return None
    return read_table(name, rows, choices)


def _spaced(name: str, lines: list[str], sample: list[str], choices: Choices) -> Imported | None:
    """`vehicle tram` is an edge and `red fox` is a word, so the layout must be beyond doubt."""
    widths = Counter(len(line.split()) for line in sample)
    if mostly_prose(sample, choices) and not choices.gives_layout_or_columns:
        return None
    if len(widths) > 1 or 1 in widths or _share(sample, r"[,;|\t]") or any(map(_OUTLINE.match, sample)):
        return None
    rows = [[line] if is_comment(line) else line.split() for line in lines]
    if choices.layout == "list":
        return None
    if choices.gives_layout_or_columns:
        return read_table(name, rows, choices)
    grid = Grid(rows, choices)
    try:
        plan = find_plan(grid, name)
    except Ambiguous:
        return None
    scored = all(is_number(line.split()[-1]) for line in sample[1:]) and len(grid.text_columns) < grid.width
    if (
        plan.layout in ("edges", "ids", "flag-rows", "flag-columns")
        or grid.has_header
        or (scored and plan.layout != "list")
    ):
        return read_grid(name, grid, plan)
    if (
        plan.layout == "long"
        and grid.width == 2
        and len(grid.rows) >= max(12, 4 * len(grid.counts(plan.categories[0])))
    ):
        question = f"Is a line of {name} such as “{sample[0]}” one phrase, or a word and its category?"
        raise Ambiguous(question, "Give --layout list or --layout long.", grid.shape())
    return None
