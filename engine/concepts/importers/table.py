"""A table of any layout, to concepts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..hierarchy import clean_text
from .detect import Plan, plan_for
from .draft import LAYOUTS, Ambiguous, Choices, Draft, Imported, some
from .grid import Grid, cell, folded
from .headers import role_of, split_cell


def read_table(name: str, rows: Iterable[Sequence[str]], choices: Choices, sheets: Sequence[str] = ()) -> Imported:
    grid = Grid(rows, choices, sheets)
    draft = Draft(name.rpartition(".")[0] or name)
    plan = plan_for(grid, choices, name)
    if choices.header is None and not grid.has_header and (row := grid.doubtful_header or _odd_first_row(grid, plan)):
        question = f"Does the row {some(row)} of {name} name the columns, or is it data?"
        raise Ambiguous(question, "Give --header or --no-header.", grid.shape())
    names = grid.names
    described = f"Read as {LAYOUTS[plan.layout]}"
    if plan.layout in ("long", "levels"):
        described += f": words in {some([names[at] for at in plan.words])}"
        described += f", categories in {some([names[at] for at in plan.categories])}"
    draft.notes.append(f"{described}.")
    draft.leave_out("as a title above the table", grid.titles)
    if grid.width == 1 and grid.has_header and choices.header is None:
        draft.leave_out("as the heading of the list", grid.first)
    used = {*plan.categories, *plan.words, *grid.filtered}
    unused = [names[at] for at in range(grid.width) if at not in used and grid.values(at)]
    if not choices.words:
        draft.leave_out("as columns that hold neither the words nor their categories", unused)
    elif unused:
        draft.notes.append(f"Columns not used: {some(unused)}.")
    {"columns": _by_column, "edges": _by_edge}.get(plan.layout, _by_row)(draft, grid, plan)
    chosen = replace(
        choices,
        layout=plan.layout,
        categories=tuple(str(at + 1) for at in plan.categories),
        words=tuple(str(at + 1) for at in plan.words),
        header=grid.has_header,
    )
    return replace(draft.finish(), choices=chosen, shape=grid.shape())


def _odd_first_row(grid: Grid, plan: Plan) -> Sequence[str]:
    """The first row, if it alone has its category. So has a header in unknown words, and so has `trout,fish`."""
    if plan.layout not in ("long", "levels") or grid.rows[0] is not grid.first:
        return ()
    counts = Counter(grid.values(plan.categories[0]))
    alone = [value for value, count in counts.items() if count == 1]
    return grid.first if alone == [cell(grid.first, plan.categories[0])] and len(counts) > 1 else ()


def _words_in(plan: Plan, row: Sequence[str], lists: bool) -> list[str]:
    # The slice keeps one very long row from making every row cost as much.
    cells = [cell(row, at) for at in plan.words[: len(row)]]
    return [word for text in cells if text for word in (split_cell(text) if lists else [text])]


def _cells_hold_lists(draft: Draft, grid: Grid, plan: Plan) -> bool:
    if len(plan.words) != 1:
        return False
    values = grid.values(plan.words[0])
    listing = sum(len(split_cell(value)) > 1 for value in values)
    plural = bool(grid.has_header) and role_of(cell(grid.first, plan.words[0])) == "words"
    one_row_each = bool(plan.categories) and len(set(grid.values(plan.categories[-1]))) >= len(values)
    if lists := listing > len(values) / 2 and (plural or one_row_each):
        draft.notes.append("Each cell of words was split at its commas and semicolons.")
    return lists


def _usual_spellings(draft: Draft, names: Sequence[str]) -> dict[str, str]:
    """`TOY` and `toy.` among many rows of `toy` are slips, not new categories."""
    commonest: dict[str, str] = {}
    usual = {name: commonest.setdefault(folded(name), name) for name, _ in Counter(names).most_common()}
    if slips := [f"{name} as {spelling}" for name, spelling in usual.items() if name != spelling]:
        draft.notes.append(f"Read the categories {some(slips)}.")
    return usual


def _by_row(draft: Draft, grid: Grid, plan: Plan) -> None:
    lists = _cells_hold_lists(draft, grid, plan)
    heads = grid.values(plan.categories[0]) if plan.categories else []
    # Merged cells name each category once, in its first row.
    fill_down = len(set(heads)) == len(heads) < len(grid.rows) * 0.7 and bool(
        heads and cell(grid.rows[0], plan.categories[0])
    )
    if fill_down:
        draft.notes.append("A row with no category was given that of the row above.")
    usual = [_usual_spellings(draft, grid.values(at)) for at in plan.categories]
    above: list[str] = []
    homeless, wordless = [], []
    for row in grid.rows:
        path = [names.get(text := cell(row, at), text) for at, names in zip(plan.categories, usual)]
        if fill_down:
            inherited = next((level for level, text in enumerate(path) if text), len(path))
            above = path = above[:inherited] + path[inherited:]
        words = _words_in(plan, row, lists)
        if plan.categories and not any(path):
            homeless += words
        elif not words and plan.layout in ("long", "rows") and not fill_down and len(path) == 1:
            wordless.append(path[0])
        else:
            draft.add(draft.path(filter(None, path)), words)
    draft.leave_out("for having no category", homeless)
    draft.leave_out("for having no word", wordless)


def _by_column(draft: Draft, grid: Grid, plan: Plan) -> None:
    for at in plan.words:
        heading = cell(grid.first, at)
        words = grid.values(at)[0 if grid.has_header or not heading else 1 :]
        if heading or words:
            draft.add(draft.child(None, heading or f"column {at + 1}"), words)


def _by_edge(draft: Draft, grid: Grid, plan: Plan) -> None:
    """A child with no children is a word, unless another column gives the words."""
    lists = _cells_hold_lists(draft, grid, plan)
    edges = [[clean_text(cell(row, at)) for at in plan.categories] for row in grid.rows]
    parents = {parent for parent, _ in edges}
    for (parent, child), row in zip(edges, grid.rows):
        above = draft.child(None, parent) if parent else None
        if not child:
            draft.add(above, _words_in(plan, row, lists))
        elif plan.words or (child in parents and child != parent):
            id = draft.child(None, child)
            draft.add(id, _words_in(plan, row, lists))
            if above and above != id:
                draft.link(above, id)
        else:
            draft.add(above, [child])
