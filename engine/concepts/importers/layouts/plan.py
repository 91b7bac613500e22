"""How to read a table, and the clues that several layouts look for."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ..grid import Grid, cell


class Plan(NamedTuple):
    """Columns count from 0. In the plan that the user gives, whatever is empty is left open."""

    layout: str = ""
    categories: Sequence[int] = ()
    words: Sequence[int] = ()
    why: str = ""
    """What shows the table to have this layout. Empty if the user chose it."""
    others: Sequence[int] = ()
    """Further columns that are read, such as one of flags."""
    numbers: Sequence[int] = ()
    group: int | None = None
    span: Sequence[int] = ()
    """The column that gives the part of a text to read, or the two that give its start and end."""

    @property
    def used(self) -> set[int]:
        group = () if self.group is None else (self.group,)
        return {*self.categories, *self.words, *self.others, *self.numbers, *self.span, *group}

    @property
    def is_open(self) -> bool:
        return not (self.layout or self.categories or self.words)


def free_columns(grid: Grid, given: Plan) -> list[int]:
    return [at for at in range(grid.width) if at not in given.categories and at not in grid.filtered]


def numbered_words(grid: Grid) -> list[int]:
    """Columns such as Term 1, Term 2 and Term 3."""
    columns = [at for at in range(grid.width) if grid.role(at) == "word"]
    return columns if len(columns) > 1 and all(grid.first[at][-1].isdigit() for at in columns) else []


def nests(grid: Grid, levels: Sequence[int]) -> bool:
    """Whether nearly every value of a level lies under one value of the level above."""
    for upper, lower in pairwise(levels):
        pairs = {(cell(row, upper), cell(row, lower)) for row in grid.rows if cell(row, lower) and cell(row, upper)}
        if len(pairs) > 1.25 * len({value for _, value in pairs}):
            return False
    return True


def levels_by_repeats(grid: Grid) -> tuple[list[int], int] | None:
    """The columns whose values repeat, from the top level down, and the one beside them whose values hardly do."""
    if not 2 <= len(grid.text_columns) <= 8:
        return None
    *levels, words = sorted(grid.text_columns, key=lambda at: (len(grid.counts(at)), at))
    if len(levels) > 1 and nests(grid, sorted(levels)):
        levels = sorted(levels)
    clear_words = len(grid.counts(words)) >= 1.5 * max(len(grid.counts(at)) for at in levels)
    return (levels, words) if clear_words and all(map(grid.repeats, levels)) and nests(grid, levels) else None


def inner_names(grid: Grid, parents: int, children: int) -> set[str]:
    """The parents that are also children, if there are enough of them to make a tree."""
    above = grid.counts(parents).keys()
    inner = above & {cell(row, children) for row in grid.rows if cell(row, children) != cell(row, parents)}
    return inner if len(inner) >= (len(above) - 1) / 2 else set()


class Gaps(NamedTuple):
    """Empty cells that would lie in the middle of a list, were the lists the columns, and were they the rows."""

    in_columns: int
    in_rows: int


def gaps(grid: Grid) -> Gaps | None:
    """None if a column repeats, as the columns of plain lists do not."""
    if len(grid.text_columns) < 2 or any(grid.repeats(at) for at in grid.text_columns if len(grid.values(at)) > 3):
        return None
    rows = grid.rows_with_header
    heights = {at: number + 1 for number, row in enumerate(rows) for at, text in enumerate(row) if text}
    filled = sum(bool(text) for row in rows for text in row)
    in_rows = sum(not text and at in heights for row in rows for at, text in enumerate(row))
    return Gaps(sum(heights.values()) - filled, in_rows)
