"""A path in each row, such as `Garden > Tools > Rakes`, in one cell or across several. Its end is a word."""

import re
from collections.abc import Sequence

from ..cells import path_separator, split_path
from ..draft import Draft
from ..grid import Grid, cell
from .plan import Plan

_LEADING_ID = re.compile(r"(\d+|\S*[\d/]\S*) +[-:] +")


def fit(grid: Grid, given: Plan) -> Plan | None:
    if not (given.layout or given.is_open):
        return None
    columns = [*given.categories, *given.words] or grid.text_columns
    for at in (at for at in columns[:20] if given.layout or grid.role(at) != "text"):
        paths = _without_ids(grid.values(at))
        separator = path_separator(paths, sure=bool(given.layout))
        if separator and (len(columns) == 1 or _stands_alone(grid, at, {split_path(p, separator)[-1] for p in paths})):
            return Plan("paths", [at], (), "" if given.layout else f"“{separator}” joins names that start alike")
    if given.layout:
        return Plan("paths", sorted(columns))
    ragged = len({len(grid.values(at)) for at in columns}) > 1
    if ragged and len(columns) <= 20 and not grid.having("word", "words"):
        rows = {tuple(filter(None, (cell(row, at) for at in columns))) for row in grid.rows}
        deeper = [row for row in rows if len(row) > 1]
        if len(deeper) > 2 and sum(row[:-1] in rows for row in deeper) >= 0.8 * len(deeper):
            return Plan("paths", columns, (), "each row extends another by one cell")
    return None


def _stands_alone(grid: Grid, column: int, ends: set[str]) -> bool:
    """Whether the paths end in the words, and are neither the words' categories nor links about them."""
    named = grid.having("word", "words", "name") if grid.has_header else grid.text_columns
    others = [at for at in named if at != column and not _are_codes(grid.values(at))]
    return not grid.repeats(column) and all(grid.counts(at).keys() <= ends for at in others)


def _are_codes(values: Sequence[str]) -> bool:
    return all(re.search(r"[\d/]", value) for value in values)


def _without_ids(paths: list[str]) -> list[str]:
    """Shops number their paths: `536 - Garden > Tools`."""
    return [_LEADING_ID.sub("", path, 1) for path in paths] if all(map(_LEADING_ID.match, paths)) else paths


def fill(draft: Draft, grid: Grid, plan: Plan) -> None:
    if len(plan.categories) == 1:
        cells = _without_ids(grid.values(plan.categories[0]))
        separator = path_separator(cells, sure=True)
        paths = [split_path(text, separator) for text in cells]
    else:
        paths = [tuple(filter(None, (cell(row, at) for at in plan.categories))) for row in grid.rows]
    inner: dict[tuple[str, ...], str | None] = {}
    for path in paths:
        if path[:-1] not in inner:
            inner[path[:-1]] = draft.path(path[:-1])
    branches = {path[:length] for path in inner for length in range(1, len(path) + 1)}
    for path in paths:
        if path and path not in branches:
            draft.add(inner[path[:-1]], path[-1:])
