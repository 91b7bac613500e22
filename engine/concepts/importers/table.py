"""A table of any layout, to concepts. Where its cells allow more than one reading, ask."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...base.errors import InputError
from .details import with_details
from .draft import Ambiguous, Choices, Draft, Imported, some
from .grid import Grid, cell
from .layouts import LAYOUTS
from .layouts.plan import Plan


def read_table(
    name: str, rows: Iterable[Sequence[str]], choices: Choices, sheets: Sequence[str] = (), plain: bool = False
) -> Imported:
    grid = Grid(rows, choices, sheets, plain)
    return read_grid(name, grid, find_plan(grid, name))


def read_grid(name: str, grid: Grid, plan: Plan) -> Imported:
    choices, plan = grid.choices, with_details(grid, plan)
    if choices.header is None and not grid.has_header and (row := grid.doubtful_header or _odd_first_row(grid, plan)):
        question = f"Does the row {some(row)} of {name} name the columns, or is it data?"
        raise Ambiguous(question, "Give --header or --no-header.", grid.shape())
    draft = Draft(name.rpartition(".")[0] or name)
    _explain(draft, grid, plan)
    LAYOUTS[plan.layout].load(__package__).fill(draft, grid, plan)
    chosen = replace(
        choices,
        layout=plan.layout,
        categories=tuple(str(at + 1) for at in plan.categories),
        words=tuple(str(at + 1) for at in plan.words),
        header=grid.has_header,
        numbers=tuple(str(at + 1) for at in plan.numbers),
        group_by="" if plan.group is None else str(plan.group + 1),
    )
    shape = replace(grid.shape(), also_read=(*plan.others, *plan.span))
    imported = replace(draft.finish(), choices=chosen, shape=shape)
    unseen = plan.layout in ("texts", "pairs") and not imported.project.reads_texts
    return (
        imported.with_settings(examples="texts")
        if unseen and {*plan.words, *plan.others} & {*grid.prose_columns}
        else imported
    )


def find_plan(grid: Grid, file: str) -> Plan:
    """The plan of the first layout that fits the table and the user's choices."""
    choices = grid.choices
    if choices.layout is not None and choices.layout not in LAYOUTS:
        raise InputError(f"There is no layout “{choices.layout}”. Choose from: {', '.join(LAYOUTS)}.")
    categories, words = [grid.column(name) for name in choices.categories], list(map(grid.column, choices.words))
    words = words if choices.layout == "pairs" else sorted(words)
    given = Plan(choices.layout or "", categories, words)
    for layout in [given.layout] if given.layout else LAYOUTS:
        if plan := LAYOUTS[layout].load(__package__).fit(grid, given):
            return plan
    if given.layout in ("edges", "ids"):
        held = "the parent and the child" if given.layout == "edges" else "the ids, and the ids of parents or children"
        question, flags = f"Which columns of {file} hold {held}?", "Give --category FIRST,SECOND."
    elif given.layout == "pairs":
        question, flags = f"Which two columns of {file} hold the pairs?", "Give --word POSITIVE,NEGATIVE."
    elif given.layout.startswith("flag"):
        question = f"{file} shows no flags, such as 0 and 1, beside its words. It has {some(grid.names, 12)}."
        flags = "Give --word COLUMN and --category COLUMN[,COLUMN…], or another --layout."
    elif not given.is_open or grid.has_header or any(map(grid.repeats, grid.text_columns[:20])):
        question = f"Which columns of {file} hold the words and the categories? It has {some(grid.names, 12)}."
        flags = "Give --word COLUMN and --category COLUMN[,COLUMN…]; --where COLUMN=VALUE filters."
    else:
        question = f"{file} could hold one category a column or one category a row."
        flags = "Give --layout columns or --layout rows, or name the columns with --word and --category."
    raise Ambiguous(question, flags, grid.shape())


def _odd_first_row(grid: Grid, plan: Plan) -> Sequence[str]:
    """The first row, if it alone has its category. So has a header in unknown words, and so has `trout,fish`."""
    if plan.layout not in ("long", "levels", "texts") or not plan.categories or grid.rows[0] is not grid.first:
        return ()
    counts = grid.counts(plan.categories[0])
    alone = [value for value, count in counts.items() if count == 1]
    return grid.first if alone == [cell(grid.first, plan.categories[0])] and len(counts) > 1 else ()


def _explain(draft: Draft, grid: Grid, plan: Plan) -> None:
    names = grid.names
    described = f"Read as {LAYOUTS[plan.layout].help}" + f", since {plan.why}" * bool(plan.why)
    if plan.layout in ("long", "levels", "flag-rows", "texts") and plan.categories:
        described += f": {'texts' if plan.layout == 'texts' else 'words'} in {some([names[at] for at in plan.words])}"
        described += f", categories in {some([names[at] for at in plan.categories])}"
    draft.notes.append(f"{described}.")
    grid.report(draft)
    used = plan.used | grid.filtered
    unused = [names[at] for at in range(grid.width) if at not in used and grid.values(at)]
    if not grid.choices.words:
        draft.leave_out("as columns that hold neither the words nor their categories", unused)
    elif unused:
        draft.notes.append(f"Columns not used: {some(unused)}.")
