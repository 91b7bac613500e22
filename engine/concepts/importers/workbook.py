"""Excel workbooks: one table, or a sheet for each category."""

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
from ...base.files import read_bytes
from .draft import Ambiguous, Choices, Draft, Imported, TableShape, some
from .grid import Grid, folded
from .table import read_table

_ABOUT = re.compile(r"read ?me|about|notes?|doc(s|umentation)|info(rmation)?|licen[cs]e|legend|codebook|instructions")
_UNNAMED = re.compile(r"(sheet|tabelle|feuil|hoja|foglio|blad|planilha|лист) ?\d*")


def read_workbook(path: Path, choices: Choices) -> Imported:
    sheets = _read_sheets(path, choices.sheet)
    filled = [name for name, rows in sheets.items() if any(map(any, rows))]
    if choices.each_sheet or (choices.sheet is None and len(filled) > 1):
        grids = {name: _list_grid(sheets[name], choices) for name in filled if not _ABOUT.fullmatch(folded(name))}
        lists = all(
            len(grid.text_columns) == 1 and not _UNNAMED.fullmatch(folded(name)) for name, grid in grids.items()
        )
        if choices.each_sheet or (lists and len(grids) > 1):
            imported = _sheets_as_categories(path.stem, grids, [name for name in filled if name not in grids])
            return replace(imported, choices=replace(choices, each_sheet=True), shape=TableShape(sheets=tuple(filled)))
    if choices.sheet not in (None, *sheets) or (choices.sheet is None and len(filled) > 1):
        question = f"Which sheet of {path.name} holds the words? It has {some(filled, 12)}."
        raise Ambiguous(
            question, "Give --sheet NAME, or --each-sheet if each is a category.", TableShape(sheets=tuple(filled))
        )
    chosen = choices.sheet or next(iter(filled), None)
    return read_table(path.name, sheets[chosen] if chosen else [], replace(choices, sheet=chosen), filled)


def _list_grid(rows: list[list[str]], choices: Choices) -> Grid:
    """A single column shows its title only by the empty row below it."""
    first, second, *rest = [*(number for number, row in enumerate(rows) if any(row)), -1, -1]
    titled = (
        second > first + 1 and rest[0] == second + 1 and sum(map(bool, rows[first])) == 1 and choices.header is None
    )
    grid = Grid(rows[second:] if titled else rows, choices)
    grid.titles += filter(None, rows[first] * titled)
    return grid


def _sheets_as_categories(name: str, grids: dict[str, Grid], about: list[str]) -> Imported:
    draft = Draft(name)
    draft.notes.append("Read as one category a sheet.")
    draft.leave_out("as sheets that describe the file", about)
    # Even words that could be data are headings when they open every sheet, or each name their own.
    same_start = len({folded(grid.first[0]) for grid in grids.values()}) == 1 < len(grids)
    headed = same_start or all(folded(grid.first[0]) == folded(sheet) for sheet, grid in grids.items())
    headings, unused = dict[str, None](), dict[str, None]()
    for sheet, grid in grids.items():
        columns = (
            [grid.column(column) for column in grid.choices.words]
            or grid.having("word", "words")
            or grid.text_columns[:1]
        )
        skipped = headed and not grid.has_header and grid.choices.header is None
        draft.add(draft.child(None, sheet), [word for at in columns for word in grid.values(at)[skipped:]])
        draft.skip_comments(grid.comments)
        headings |= dict.fromkeys([*grid.titles, *grid.first[: skipped or grid.has_header]])
        unused |= {title: None for at, title in enumerate(grid.names) if at not in columns and grid.values(at)}
    draft.leave_out("as headings", headings)
    draft.leave_out("as columns that do not hold the words", unused)
    return draft.finish()


def _read_sheets(path: Path, wanted: str | None) -> dict[str, list[list[str]]]:
    """Each sheet's rows. Of a sheet that is not `wanted`, only the first that is filled."""
    import openpyxl

    data = io.BytesIO(read_bytes(path))
    try:
        with zipfile.ZipFile(data) as archive:
            unzipped = sum(member.file_size for member in archive.infolist())
        limits.check_limit(unzipped, limits.UNZIPPED_BYTES, "bytes in an unzipped spreadsheet")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(data, read_only=True, data_only=True)
            return {
                sheet.title: list(rows if wanted in (None, sheet.title) else islice(filter(any, rows), 1))
                for sheet, rows in zip(book.worksheets, map(_sheet_rows, book.worksheets))
            }
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(
            f"{path.name} is not a readable .xlsx file ({error}). Save it again, without a password."
        ) from error


def _sheet_rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # the stored size is often wrong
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
    return "" if cell.value is None else str(cell.value).strip().removesuffix(" 00:00:00")
