"""Numbers and names as CSV that a spreadsheet shows as they are."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence


def _cell(value: object) -> object:
    if isinstance(value, float) and not math.isfinite(value):
        return None
    # A spreadsheet would run this as a formula. The apostrophe is its own mark for "this is text".
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) else value


def to_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in (columns, *rows))
    # Excel reads UTF-8 only after a byte-order mark, which plain ASCII can do without.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")


def records_to_csv(records: Sequence[Mapping[str, object]]) -> bytes:
    columns = list(dict.fromkeys(key for record in records for key in record))
    return to_csv(columns, [[record.get(column) for column in columns] for record in records])
