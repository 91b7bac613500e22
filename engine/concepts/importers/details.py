"""What a row says of its example besides the text: named numbers, a group, and the span to read."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from ...base.errors import InputError
from ..examples import Example, clean_example, clean_text
from .draft import Draft, some
from .grid import Grid, Row, cell
from .headers import is_id_header
from .layouts.plan import Plan
from .records import Pairs, as_text, keyed
from .scalars import decimal_mark, is_missing, number_in

EXAMPLE_KEYS = ("focus", "values")
"""The lists and objects that an example in JSON may hold."""
_MOST_VALUES = 30
_ROW_NUMBER = re.compile(r"(?i)|#|no\.?|nr\.?|index|idx|row|line|unnamed: \d+|__index_level_\d+__")


def with_details(grid: Grid, plan: Plan) -> Plan:
    """With the columns of values and of groups, if each row holds one example or one pair."""
    choices = grid.choices
    if plan.layout not in ("long", "levels", "list", "texts", "pairs") or len(plan.words) != 1 + (
        plan.layout == "pairs"
    ):
        return plan
    if choices.group_by is not None:
        plan = plan._replace(group=grid.column(choices.group_by) if choices.group_by else None)
    if choices.numbers is not None:
        return plan._replace(numbers=[grid.column(name) for name in choices.numbers])
    taken = {*plan.used, *grid.filtered, *grid.text_columns}
    numbers = [at for at in range(grid.width) if at not in taken and grid.values(at) and not _counts_rows(grid, at)]
    return plan._replace(numbers=numbers) if len(numbers) <= _MOST_VALUES else plan


def _counts_rows(grid: Grid, column: int) -> bool:
    if grid.has_header:
        return bool(is_id_header(grid.heading(column)) or _ROW_NUMBER.fullmatch(grid.heading(column)))
    return column == 0 and len(grid.counts(0)) == len(grid.rows) and all(map(str.isdecimal, grid.counts(0)))


def detail_reader(draft: Draft, grid: Grid, plan: Plan) -> Callable[[str, Row], Example] | None:
    """A function from a text and its row to the example. None if the rows have nothing to add."""
    if not (plan.numbers or plan.span or plan.group is not None):
        return None
    columns = _numbers(draft, grid, plan)
    if plan.group is not None:
        draft.notes.append(f"Examples with the same “{grid.names[plan.group]}” are held out together.")
    if plan.span:
        draft.notes.append(f"Each text is read at the span in {some([grid.names[at] for at in plan.span])}.")
        texts = ((cell(row, plan.words[0]), _span_cell(row, plan)) for row in grid.rows)
        if whole := [text for text, span in texts if text and span_in(text, span) is None]:
            draft.notes.append(f"Read whole, since no span of theirs is given: {some(whole, 2)}.")

    def example(text: str, row: Row) -> Example:
        values = tuple([value for at, by_cell in columns if (value := by_cell.get(cell(row, at)))])
        span = span_in(text, _span_cell(row, plan)) if plan.span else None
        return Example(text, span, None if plan.group is None else cell(row, plan.group), values)

    return example


def _numbers(draft: Draft, grid: Grid, plan: Plan) -> list[tuple[int, dict[str, tuple[str, float]]]]:
    """In the order of their names, each column and the named number in each of its cells."""
    decimal = grid.choices.decimal
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark is a point or a comma, and not “{decimal}”.")
    cells = [text for at in plan.numbers for text in grid.counts(at)]
    if not (decimal := decimal or decimal_mark(cells)):
        doubtful = next(text for text in cells if "," in text and number_in(text, ".") is not None)
        draft.notes.append(f"In “{doubtful}” the comma was taken to mark thousands. If it does not, give --decimal ,")
    columns: dict[str, tuple[int, dict[str, tuple[str, float]]]] = {}
    for at in plan.numbers:
        name = clean_text(grid.heading(at)) or ("value" if len(plan.numbers) == 1 else f"value {at + 1}")
        name = f"{name} {at + 1}" if name in columns else name
        read = {text: number_in(text, decimal or ".") for text in grid.counts(at)}
        unread = (text for text, number in read.items() if number is None and not is_missing(text))
        draft.leave_out(f"as cells of “{name}” that are no numbers", unread)
        columns[name] = at, {text: (name, number) for text, number in read.items() if number is not None}
    if columns:
        draft.notes.append(f"Each entry keeps its numbers as values: {some(list(columns))}.")
    return [columns[name] for name in sorted(columns)]


def _span_cell(row: Row, plan: Plan) -> str:
    return " ".join(cell(row, at) for at in plan.span)


def span_in(text: str, span: str) -> tuple[int, int] | None:
    """From a start and an end, or from the words themselves: their last whole occurrence, or else any."""
    if ends := re.fullmatch(r"[\[(]?(\d{1,9})[\s,:-]+(\d{1,9})[\])]?", span):
        start, end = map(int, ends.groups())
        return (start, end) if start < end <= len(text) and text[start:end].strip() else None
    words = re.escape(span.strip())
    for pattern in (rf"(?<!\w){words}(?!\w)", rf"(?<!\w){words}\w*", words) if words else ():
        if found := list(re.finditer(pattern, text, re.IGNORECASE)):
            return found[-1].span()
    return None


def example_in(record: Mapping[str, Any], name: str) -> tuple[Example, set[str]]:
    """The example in a JSON object whose text is under `name`, and the keys that were used."""
    text, focus, values = as_text(record[name]), record.get("focus"), record.get("values")
    span = span_in(text, " ".join(map(as_text, focus)) if isinstance(focus, list) else as_text(focus))
    if focus and span is None:
        raise InputError(f"The focus {focus} marks nothing in “{text[:60]}”. Give its start and end, or its words.")
    cells = {key: as_text(value) for key, value in (keyed(values) if isinstance(values, Pairs) else record.items())}
    numbers = {key: number_in(text, ".") for key, text in cells.items() if key not in (name, "group", "focus")}
    named = {key: number for key, number in numbers.items() if number is not None and key and not is_id_header(key)}
    used = {name, "focus", "group", *named, *["values"] * (isinstance(values, Pairs) and len(named) == len(cells))}
    example = Example(text, span, as_text(record.get("group")), tuple(named.items()))
    return clean_example(example), used
