"""CSV, TSV and Excel files, to rows of text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from ...base import limits
from ...base.errors import InputError
from ...base.files import read_bytes, read_text
from .draft import Ambiguous, Choices, Imported, TableShape, some
from .table import read_table


def read_delimited(path: Path, choices: Choices) -> Imported:
    return read_table(path.name, delimited_rows(read_text(path), path.name), choices)


def delimited_rows(text: str, name: str) -> Iterator[list[str]]:
    text = re.sub(r"\A\"?sep=.\"?\s*?\n", "", text)  # Excel's hint

    def rows(source: str, delimiter: str, strict: bool) -> Any:
        return csv.reader(io.StringIO(source, newline=None), delimiter=delimiter, skipinitialspace=True, strict=strict)

    try:
        # csv.Sniffer fails on ragged rows, which is what one category a row looks like.
        sample = text[:100_000]
        delimiter = max("\t;|,", key=lambda each: sum(len(row) > 1 for row in islice(rows(sample, each, False), 200)))
        if not re.search(f"[{delimiter}]", sample):
            delimiter = ","
        for row in rows(text, delimiter, False):
            if any(cell.count("\n") > 2 and cell.count(delimiter) >= cell.count("\n") - 1 for cell in row):
                raise csv.Error(f"the quote before “{max(row, key=len)[:20]}” is never closed")
            yield row
    except csv.Error as error:
        raise InputError(f"{name} is not a valid table: {error}. Check its quotation marks.") from error


def read_workbook(path: Path, choices: Choices) -> Imported:
    import openpyxl

    data = io.BytesIO(read_bytes(path))
    try:
        with zipfile.ZipFile(data) as archive:
            unzipped = sum(member.file_size for member in archive.infolist())
        limits.check_limit(unzipped, limits.UNZIPPED_BYTES, "bytes in an unzipped spreadsheet")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(data, read_only=True, data_only=True)
            sheets = {sheet.title: sheet for sheet in book.worksheets}
            for sheet in sheets.values():
                sheet.reset_dimensions()  # the stored size is often wrong
            filled = [name for name, sheet in sheets.items() if any(any(row) for row in _sheet_rows(sheet))]
            if choices.sheet not in (None, *sheets) or (choices.sheet is None and len(filled) > 1):
                question = f"Which sheet of {path.name} holds the words? It has {some(filled, 12)}."
                raise Ambiguous(question, "Give --sheet NAME.", TableShape(sheets=tuple(filled)))
            chosen = choices.sheet or next(iter(filled), None)
            rows = list(_sheet_rows(sheets[chosen])) if chosen else []
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(
            f"{path.name} is not a readable .xlsx file ({error}). Save it again, without a password."
        ) from error
    return read_table(path.name, rows, replace(choices, sheet=chosen), filled)


def _sheet_rows(sheet: Any) -> Iterator[list[str]]:
    cells = 0
    for row in sheet.iter_rows():
        cells += len(row) + 1
        limits.check_limit(cells, limits.CELLS, "cells in a table")
        yield [_as_shown(cell) for cell in row]


def _as_shown(cell: Any) -> str:
    """A spreadsheet stores the word 4.0 as the number 4, with a format."""
    if isinstance(cell.value, bool):
        return str(cell.value).upper()
    if isinstance(cell.value, int | float) and (digits := re.fullmatch(r"(0+)(?:\.(0+))?", cell.number_format or "")):
        decimals = len(digits[2] or "")
        return f"{cell.value:0{len(digits[0])}.{decimals}f}"
    return "" if cell.value is None else str(cell.value).removesuffix(" 00:00:00")
