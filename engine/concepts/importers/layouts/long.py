"""A word in each row, beside its category or its levels."""

from collections.abc import Sequence
from itertools import product

from ..cells import category_paths, word_reader
from ..details import detail_reader
from ..draft import Draft
from ..grid import Grid, cell
from .plan import Plan, inner_names, levels_by_repeats, nests, numbered_words


def fit(grid: Grid, given: Plan) -> Plan | None:
    if given.categories or given.words:
        return _completed(grid, given)
    if not given.layout and (numbered_words(grid) or words_run_on(grid)):
        return None
    if plan := by_header(grid):
        return plan
    if found := levels_by_repeats(grid):
        levels, words = found
        if given.layout or len(levels) > 1 or not inner_names(grid, levels[0], words):
            return _plan(levels, [words], "the categories repeat and the words hardly do")
    return None


def _plan(categories: Sequence[int], words: Sequence[int], why: str = "") -> Plan:
    return Plan("long" if len(categories) == 1 else "levels", categories, words, why)


def _completed(grid: Grid, given: Plan) -> Plan | None:
    """With the words or the categories that the user left open."""
    categories, words = given.categories, given.words
    if not given.layout and categories and (len(words) > 1 or (not words and numbered_words(grid))):
        return None
    if categories and words:
        return _plan(categories, words)
    rest = [at for at in grid.text_columns if at not in categories and at not in words]
    named = [at for at in rest if grid.role(at) in (("word", "words", "name") if categories else ("category",))]
    missing = rest if len(rest) == 1 else [] if categories and len(named) > 1 else named
    return _plan(categories or missing, words or missing) if missing else None


def words_run_on(grid: Grid) -> bool:
    """Whether the header ends with the words, and the rows go on past it."""
    plan = by_header(grid) if grid.width > len(grid.first) else None
    return bool(plan and plan.words[0] == len(grid.first) - 1)


def by_header(grid: Grid) -> Plan | None:
    categories = sorted(grid.having("category") or _tags(grid), key=lambda at: len(grid.counts(at)))
    words = grid.having("word", "words") or grid.having("name")
    others = [at for at in grid.text_columns if at not in categories]
    if not words and len(categories) == 1 == len(others):
        words = others
    if not words and len(categories) > 1:
        *categories, last = sorted(categories)
        words = [last]
    if len(words) != 1 or not categories:
        return None
    if all(grid.first[at][-1].isdigit() for at in categories) or nests(grid, sorted(categories)):
        categories = sorted(categories)
    elif not nests(grid, categories):
        return None
    return _plan(categories, words, "the header says so")


def _tags(grid: Grid) -> list[int]:
    """A column such as `emotion` or `tags` gives the categories only if it stands alone beside the words."""
    return [at for at in grid.having("tag") if at in grid.text_columns and len(grid.text_columns) == 2]


def fill(draft: Draft, grid: Grid, plan: Plan) -> None:
    words_in = word_reader(draft, grid, plan.words, plan.categories)
    example = detail_reader(draft, grid, plan)
    heads = grid.values(plan.categories[0]) if plan.categories else []
    # Merged cells name each category once, in its first row.
    named_once = bool(heads) and len(grid.counts(plan.categories[0])) == len(heads) < len(grid.rows) * 0.7
    if fill_down := named_once and bool(cell(grid.rows[0], plan.categories[0])):
        draft.notes.append("A row with no category was given that of the row above.")
    paths = [category_paths(draft, grid, at, only_level=len(plan.categories) == 1) for at in plan.categories]
    concepts: dict[tuple[str, ...], list[str | None]] = {}
    above: tuple[str, ...] = ()
    homeless, wordless = [], []
    for row in grid.rows:
        cells = tuple([cell(row, at) for at in plan.categories])
        if fill_down:
            inherited = next((level for level, text in enumerate(cells) if text), len(cells))
            above = cells = above[:inherited] + cells[inherited:]
        words = words_in(row)
        if cells and not any(cells):
            homeless += words
        elif not words and len(cells) == 1 and not fill_down:
            wordless.append(cells[0])
        else:
            if cells not in concepts:
                ways = product(*(level[text] for level, text in zip(paths, cells) if text))
                concepts[cells] = [draft.path(name for part in way for name in part) for way in ways]
            for id in concepts[cells]:
                draft.add(id, [example(word, row) for word in words] if example else words)
    draft.leave_out("for having no category", homeless)
    draft.leave_out("for having no word", wordless)
