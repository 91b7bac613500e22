"""One category a row: its name, and then its words."""

from ..grid import Grid, cell
from .long import by_header, fill, words_run_on
from .plan import Plan, free_columns, gaps, numbered_words

__all__ = ["fill", "fit"]


def fit(grid: Grid, given: Plan) -> Plan | None:
    numbered, texts = numbered_words(grid), grid.text_columns
    if given.layout or (given.categories and (len(given.words) > 1 or (not given.words and numbered))):
        free = free_columns(grid, given)
        categories = given.categories or free[:1]
        return Plan("rows", categories, given.words or numbered or [at for at in free if at > max(categories)])
    if not given.is_open:
        return None
    if numbered and len(leading := [at for at in texts if at < numbered[0]]) == 1:
        return Plan("rows", leading, numbered, "the columns of words are numbered")
    if words_run_on(grid) and (plan := by_header(grid)):
        return Plan("rows", plan.categories, range(plan.words[0], grid.width), "the words run on past the header")
    found = gaps(grid)
    if found and found.in_columns > 4 * found.in_rows and all(cell(row, texts[0]) for row in grid.rows_with_header):
        return Plan("rows", texts[:1], range(texts[0] + 1, grid.width), "the rows are lists of unequal length")
    return None
