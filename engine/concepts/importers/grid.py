"""A table's cells, cleaned of what people and spreadsheets put around them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice

from ...base import limits
from ...base.errors import InputError
from .draft import Choices, TableShape, some
from .headers import role_of

_NUMBER = re.compile(r"[-+−(]?[$€£]?[\d.,'’ \u00a0\u202f]*\d[\d.,]*([eE][-+]?\d+)? ?[%)€$-]?")
_NO_NUMBER = re.compile(r"(?i)#?n/?a|nan|null|none|unknown|missing|[-–—?.]+")
_ONLY_HEADINGS = {"word", "words", "term", "terms", "item", "items", "name", "lemma", "token", "keyword", "keywords"}
"""Above a single column, `member` or `title` may as well be its first word."""
_TITLE_ROWS = 12


def cell(row: Sequence[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def folded(name: str) -> str:
    """The same for names that differ only as a typist's would: `Sub-region`, `sub region` and `SUB REGION.`"""
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", name).casefold()).strip(" .:")


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


class Grid:
    """Rows end at their last filled cell, so a ragged table costs no more than its cells."""

    def __init__(self, source: Iterable[Sequence[str]], choices: Choices, sheets: Sequence[str] = ()) -> None:
        self.titles: list[str] = []
        self.doubtful_header: Sequence[str] = ()
        """A row that may name the columns and may be data. It is still among the rows."""
        self.sheets = tuple(sheets)
        rows, cells = [], 0
        for raw in source:
            row = [text.strip() for text in raw]
            cells += len(row) + 1
            limits.check_limit(cells, limits.CELLS, "cells in a table")
            while row and not row[-1]:
                row.pop()
            if row and not row[0].startswith("```"):  # a table pasted from a chat comes fenced
                rows.append(row)
        margin = min((next(at for at, text in enumerate(row) if text) for row in rows), default=0)
        self.rows = self._without_title([row[margin:] for row in rows] if margin else rows, choices)
        if not self.rows:
            raise InputError("The table is empty, so it holds no words. Check the file.")
        self.first = self.rows[0]
        self.width = max(map(len, self.rows), default=0)
        named = [*choices.words, *choices.categories, *(column for column, _ in choices.where)]
        self.has_header = choices.header
        if self.has_header is None:
            self.has_header = any(not name.isdecimal() for name in named) or self._looks_headed()
        if self.has_header:
            self.rows = [row for row in self.rows[1:] if row != self.first]  # joined files repeat the header
        self._unfiltered = self.rows
        self.filtered = {self.column(name) for name, _ in choices.where}
        for name in dict.fromkeys(name for name, _ in choices.where):
            self._keep(name, [value for column, value in choices.where if column == name])

    def _without_title(self, rows: list[list[str]], choices: Choices) -> list[list[str]]:
        top = rows[:_TITLE_ROWS]
        if choices.layout == "list" or not rows:
            return rows
        start = next((at for at, row in enumerate(top) if _filled(row) > 1), 0)
        if sum(_filled(row) > 1 for row in rows) <= len(rows) / 2 and _filled(rows[-1]) == 1:
            start = 0  # single cells are what this table is made of
        wanted = {folded(name) for name in (*choices.words, *choices.categories) if not name.isdecimal()}
        for at, row in enumerate(top if choices.header is not False else ()):
            if wanted and wanted <= set(map(folded, row)):
                start = at
                break
            if _is_header(row) and all(_filled(above) <= 2 for above in top[:at]) and not _is_data(rows, at):
                if choices.header is None and any(_filled(above) == _filled(row) for above in top[:at]):
                    self.doubtful_header = row
                else:
                    start = at
                break
        self.titles = [" ".join(row).strip() for row in top[:start]]
        return rows[start:]

    def _looks_headed(self) -> bool:
        if self.width == 1:
            if role_of(self.first[0]) in ("word", "words", "name") and folded(self.first[0]) not in _ONLY_HEADINGS:
                self.doubtful_header = self.first
            return folded(self.first[0]) in _ONLY_HEADINGS
        over_numbers = (
            text and not _NO_NUMBER.fullmatch(text) and not _NUMBER.fullmatch(text)
            and _is_numeric([cell(row, at) for row in self.rows[1:]], 3)
            for at, text in enumerate(self.first[:100])
        )  # fmt: skip
        return (_is_header(self.first) or any(over_numbers)) and not _is_data(self.rows, 0)

    def _keep(self, name: str, values: list[str]) -> None:
        column, wanted = self.column(name), {value.strip().casefold() for value in values}
        kept = [row for row in self.rows if cell(row, column).casefold() in wanted]
        if not kept:
            present = some(list(dict.fromkeys(self.values(column))), 12)
            raise InputError(f"No row has {name} = {' or '.join(values)}. That column holds {present or 'nothing'}.")
        self.rows = kept

    @property
    def names(self) -> list[str]:
        return [(self.has_header and cell(self.first, at)) or str(at + 1) for at in range(self.width)]

    def column(self, name: str) -> int:
        headers = [folded(text) for text in self.first] if self.has_header else []
        if folded(name) and folded(name) in headers:
            return headers.index(folded(name))
        if name.isdecimal() and 1 <= int(name) <= self.width:
            return int(name) - 1
        raise InputError(f"The table has no column “{name}”. Give a number from 1, or one of {some(self.first, 12)}.")

    @cached_property
    def _by_column(self) -> list[list[str]]:
        columns: list[list[str]] = [[] for _ in range(self.width)]
        for row in self.rows:
            for values, text in zip(columns, row):
                if text:
                    values.append(text)
        return columns

    def values(self, column: int) -> list[str]:
        """The filled cells below the header."""
        return self._by_column[column]

    def text_columns(self) -> list[int]:
        """Those that could hold words or categories: not ratings, row numbers or a filter's."""
        usable = [at for at in range(self.width) if self.values(at) and at not in self.filtered]
        return [at for at in usable if not _is_numeric(self.values(at), max(3, len(self.rows) // 2))] or usable

    def shape(self) -> TableShape:
        first_rows = tuple(tuple(row) for row in self.rows[:30])
        columns = (dict.fromkeys(cell(row, at) for row in self._unfiltered) for at in range(min(self.width, 30)))
        values = tuple(tuple(islice(filter(None, column), 1000)) for column in columns)
        return TableShape(tuple(self.names), self.sheets, first_rows, bool(self.has_header), values)


def _is_header(row: Sequence[str]) -> bool:
    """A few words of a category may happen to be `class` or `item`. Most of a header is."""
    roles = [role for text in row if (role := role_of(text))]
    return len(roles) >= 2 and (
        len(roles) >= _filled(row) / 2 or (len(row) <= 12 and {"word", "category"} <= set(roles))
    )


def _is_data(rows: Sequence[Sequence[str]], number: int) -> bool:
    """Whether this row has a category that other rows have too, as `member,family` beside `uncle,family`."""
    row = rows[number]
    others = [other for other in rows[:5000] if other != row]
    for at, text in enumerate(row[:12]):
        column = [value for other in others if (value := cell(other, at))]
        if text in column and len(set(column)) <= 0.6 * len(column) and not _NUMBER.fullmatch(text):
            return True
    return False


def _is_numeric(values: Sequence[str], least: int) -> bool:
    numbers = sum(bool(_NUMBER.fullmatch(value)) for value in values)
    return numbers >= least and numbers >= 0.8 * _filled(values)
