"""Numbers and names as CSV that a spreadsheet shows as they are."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from .files import write_text


def _cell(value: object) -> object:
    if isinstance(value, float) and not math.isfinite(value):
        return None
    # A spreadsheet would run this as a formula. The apostrophe is its own mark for "this is text".
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) else value


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in (columns, *rows))
    # Excel reads UTF-8 only after a byte-order mark, which plain ASCII can do without.
    write_text(path, text.getvalue(), "utf-8" if text.getvalue().isascii() else "utf-8-sig")


def write_records(path: Path, records: Sequence[Mapping[str, object]]) -> None:
    write_csv(path, list(records[0]) if records else [], [list(record.values()) for record in records])
