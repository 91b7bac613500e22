"""A plain list of words, with no categories."""

from ..grid import Grid
from .long import fill
from .plan import Plan, free_columns

__all__ = ["fill", "fit"]


def fit(grid: Grid, given: Plan) -> Plan | None:
    if given.layout:
        return Plan("list", (), given.words or sorted(given.categories) or free_columns(grid, given))
    if given.categories:
        return None
    if given.words:
        return Plan("list", (), given.words) if set(grid.text_columns) <= set(given.words) else None
    if len(grid.text_columns) <= 1:
        return Plan("list", (), grid.text_columns, "only one column holds text")
    return Plan("list", (), range(grid.width), "there is only one row") if len(grid.rows_with_header) == 1 else None
