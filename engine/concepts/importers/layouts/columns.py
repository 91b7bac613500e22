"""One category a column, named by its first cell."""

from ..draft import Draft
from ..grid import Grid, cell
from .plan import Plan, free_columns, gaps


def fit(grid: Grid, given: Plan) -> Plan | None:
    if given.layout:
        return Plan("columns", (), given.words or sorted(given.categories) or free_columns(grid, given))
    found = gaps(grid) if given.is_open else None
    if found and found.in_rows > 4 * found.in_columns and all(cell(grid.first, at) for at in grid.text_columns):
        named = [at for at, heading in enumerate(grid.first) if heading]
        return Plan("columns", (), named, "the columns are lists of unequal length")
    return None


def fill(draft: Draft, grid: Grid, plan: Plan) -> None:
    for at in plan.words:
        heading = cell(grid.first, at)
        words = grid.values(at)[0 if grid.has_header or not heading else 1 :]
        if heading or words:
            draft.add(draft.child(None, heading or f"column {at + 1}"), words)
