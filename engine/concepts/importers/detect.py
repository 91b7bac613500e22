"""Which layout a table has. Where the cells allow more than one answer, ask."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ...base.errors import InputError
from .draft import LAYOUTS, Ambiguous, Choices, some
from .grid import Grid, cell
from .headers import role_of


class Plan(NamedTuple):
    layout: str
    categories: Sequence[int] = ()
    words: Sequence[int] = ()


def plan_for(grid: Grid, choices: Choices, file: str) -> Plan:
    layout = choices.layout
    if layout is not None and layout not in LAYOUTS:
        raise InputError(f"There is no layout “{layout}”. Choose from: {', '.join(LAYOUTS)}.")
    categories = [grid.column(name) for name in choices.categories]
    words = sorted(grid.column(name) for name in choices.words)
    free = [at for at in range(grid.width) if at not in categories and at not in grid.filtered]
    if layout in ("columns", "list"):
        return Plan(layout, (), words or sorted(categories) or free)
    if layout == "rows" or (layout is None and categories and (len(words) > 1 or (not words and _numbered(grid)))):
        categories = categories or free[:1]
        return Plan("rows", categories, words or _numbered(grid) or [at for at in free if at > max(categories)])
    if layout == "edges":
        found = Plan("edges", categories, words) if len(categories) == 2 else _by_header(grid) or _by_repeats(grid)
        if found and found.layout == "edges":
            return found
        if len(columns := grid.text_columns()) == 2:
            return Plan("edges", [*found.categories, *found.words] if found else columns)
        raise _ask(grid, f"Which columns of {file} hold the parent and the child?", "Give --category PARENT,CHILD.")
    if categories or words:
        rest = [at for at in grid.text_columns() if at not in categories and at not in words]
        named = [at for at in rest if _role(grid, at) in (("word", "words", "name") if categories else ("category",))]
        missing = rest if len(rest) == 1 else named[:1] if categories and len(named) == 1 else named * (not categories)
        if (categories and words) or missing:
            return _nested(categories or missing, words or missing)
    elif found := _by_header(grid) or _by_repeats(grid) or (None if layout else _by_shape(grid)):
        if layout is None or found.layout in ("long", "levels"):
            return found
        if found.layout == "edges":
            return _nested(found.categories[:1], found.categories[1:])
    if layout or categories or words or grid.has_header or any(_repeats(grid, at) for at in grid.text_columns()[:20]):
        question = f"Which columns of {file} hold the words and the categories? It has {some(grid.names, 12)}."
        raise _ask(grid, question, "Give --word COLUMN and --category COLUMN[,COLUMN…]; --where COLUMN=VALUE filters.")
    raise _ask(
        grid,
        f"{file} could hold one category a column or one category a row.",
        "Give --layout columns or --layout rows, or name the columns with --word and --category.",
    )


def _ask(grid: Grid, question: str, flags: str) -> Ambiguous:
    return Ambiguous(question, flags, grid.shape())


def _nested(categories: Sequence[int], words: Sequence[int]) -> Plan:
    return Plan("long" if len(categories) == 1 else "levels", categories, words)


def _role(grid: Grid, column: int) -> str | None:
    return role_of(cell(grid.first, column)) if grid.has_header else None


def _numbered(grid: Grid) -> list[int]:
    """Columns such as Term 1, Term 2 and Term 3."""
    columns = [at for at in range(grid.width) if _role(grid, at) == "word"]
    return columns if len(columns) > 1 and all(cell(grid.first, at)[-1].isdigit() for at in columns) else []


def _by_header(grid: Grid) -> Plan | None:
    texts = grid.text_columns()

    def having(*roles: str) -> list[int]:
        columns = [at for at in range(grid.width) if _role(grid, at) in roles and at not in grid.filtered]
        return [at for at in columns if at in texts] or [at for at in columns if _role(grid, at) != "name"]

    words = having("word", "words")
    if numbered := _numbered(grid):
        leading = [at for at in texts if at < numbered[0]]
        return Plan("rows", leading, numbered) if len(leading) == 1 else None
    if len(parents := having("parent")) == 1 and len(words) <= 1:
        children = having("child", "children") or having("category") or having("name") or words
        known = {value for at in children for value in grid.values(at)}
        # `source` may well be where a word came from.
        if len(children) == 1 and (
            having("child") or cell(grid.first, parents[0]).lower() != "source" or known & set(grid.values(parents[0]))
        ):
            return Plan("edges", [parents[0], children[0]], [at for at in words if at not in children])
    categories = sorted(having("category"), key=lambda at: len(set(grid.values(at))))
    words = words or having("name")
    if not words and len(categories) == 1 and len(others := [at for at in texts if at not in categories]) == 1:
        words = others
    if not words and len(categories) > 1:
        *categories, last = sorted(categories)
        words = [last]
    if len(words) != 1:
        return None
    if len(categories) > 1:
        by_position = sorted(categories)
        numbered_levels = all(cell(grid.first, at)[-1].isdigit() for at in categories)
        categories = by_position if numbered_levels or _nests(grid, by_position) else categories
        if not (numbered_levels or _nests(grid, categories)):
            return None
    if categories and grid.width > len(grid.first) and words[0] == len(grid.first) - 1:
        return Plan("rows", categories, range(words[0], grid.width))  # "category, words", then ragged rows
    if categories:
        return _nested(categories, words)
    return Plan("list", (), words) if texts == words else None


def _repeats(grid: Grid, column: int) -> bool:
    values = grid.values(column)
    return len(set(values)) <= 0.6 * len(values)


def _nests(grid: Grid, levels: Sequence[int]) -> bool:
    """Nearly every value of a level lies under one value of the level above."""
    for upper, lower in zip(levels, levels[1:]):  # noqa: RUF007
        pairs = {(cell(row, upper), cell(row, lower)) for row in grid.rows if cell(row, lower) and cell(row, upper)}
        if len(pairs) > 1.25 * len({value for _, value in pairs}):
            return False
    return True


def _by_repeats(grid: Grid) -> Plan | None:
    """A category is a column whose values repeat, beside one whose values hardly do."""
    texts = grid.text_columns()
    if not 2 <= len(texts) <= 8:
        return None
    *levels, words = sorted(texts, key=lambda at: (len(set(grid.values(at))), at))
    if len(levels) > 1 and _nests(grid, sorted(levels)):
        levels = sorted(levels)
    clear_words = len(set(grid.values(words))) >= 1.5 * max(len(set(grid.values(at))) for at in levels)
    if not (clear_words and all(_repeats(grid, at) for at in levels) and _nests(grid, levels)):
        return None
    if len(levels) == 1:
        parents = set(grid.values(levels[0]))
        inner = parents & {cell(row, words) for row in grid.rows if cell(row, words) != cell(row, levels[0])}
        if inner and len(inner) >= (len(parents) - 1) / 2:
            # In a tree the inner concepts have one parent each. In overlapping lists they are just words.
            uses = Counter(grid.values(words))
            return Plan("edges", [levels[0], words]) if sum(uses[name] for name in inner) < 1.5 * len(inner) else None
    return _nested(levels, [words])


def _by_shape(grid: Grid) -> Plan | None:
    """Lists of unequal length leave gaps at the ends of columns, or of rows, and never in the middle."""
    texts = grid.text_columns()
    rows = [grid.first, *grid.rows] if grid.has_header else grid.rows
    if len(texts) <= 1:
        return Plan("list", (), texts)
    if len(rows) == 1:
        return Plan("list", (), range(grid.width))
    if any(_repeats(grid, at) for at in texts if len(grid.values(at)) > 3):
        return None
    used = {at for row in rows for at, text in enumerate(row) if text}
    heights = {at: number + 1 for number, row in enumerate(rows) for at, text in enumerate(row) if text}
    cells = sum(bool(text) for row in rows for text in row)
    gaps_in_columns = sum(heights.values()) - cells
    gaps_in_rows = sum(not text and at in used for row in rows for at, text in enumerate(row))
    if gaps_in_rows > 4 * gaps_in_columns and all(cell(rows[0], at) for at in texts):
        return Plan("columns", (), [at for at in sorted(used) if cell(rows[0], at)])
    if gaps_in_columns > 4 * gaps_in_rows and all(cell(row, texts[0]) for row in rows):
        return Plan("rows", texts[:1], range(texts[0] + 1, grid.width))
    return None
