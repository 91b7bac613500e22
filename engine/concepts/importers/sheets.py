"""CSV and TSV files, to rows of text."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from ...base.errors import InputError
from ...base.files import read_text
from .chats import Chats
from .draft import Choices, Imported
from .grid import is_comment
from .prose import is_prose, mostly_prose
from .table import read_table

_SAMPLE = 100_000
_KEPT_WHOLE = "\udfff"
"""Stands in for a mark inside a sentence while the rows are split. No decoded text holds it."""


def read_delimited(path: Path, choices: Choices) -> Imported:
    text, chats = read_text(path), Chats()
    rows: Any = delimited_rows(text, path.name, choices)
    if "[{" in text or re.search(r"\[\s+\{", text):
        rows = [list(map(chats.in_cell, row)) for row in rows]
    if re.search(r"(?i)\b(role|from)\b", text[:1000].partition("\n")[0]):
        rows = chats.joined(list(rows))
    return chats.told(read_table(path.name, rows, chats.choices(choices)))


def _rows(text: str, delimiter: str, **form: Any) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True, **form)


def delimited_rows(text: str, name: str, choices: Choices = Choices(examples="words")) -> Iterator[list[str]]:  # noqa: B008
    text = re.sub(r"\A\"?sep=.\"?\s*?\n", "", text)  # Excel's hint
    sample = "\n".join(line for line in text[:_SAMPLE].splitlines() if line and not is_comment(line))
    try:
        # csv.Sniffer fails on ragged rows, which is what one category a row looks like.
        mark = max("\t;|,", key=lambda each: _splits(sample, each))
        mark = mark if mark in sample else ","
        if protected := _splits_sentences(sample, mark, choices):
            text = re.sub(_in_sentence(mark), _KEPT_WHOLE, text)
        careless = '"' in text and not _is_well_quoted(text, mark)
        # Lines of text, and texts between tabs, are often written with their quotation marks as they stand.
        literal = careless and (mark == "\t" or protected)
        for row in _rows(text, mark, quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL):
            if careless and any(cell.count("\n") > 2 and cell.count(mark) >= cell.count("\n") - 1 for cell in row):
                raise csv.Error(f"the quote before “{max(row, key=len)[:20]}” is never closed")
            yield [cell.replace(_KEPT_WHOLE, mark) for cell in row] if protected else row
    except csv.Error as error:
        raise InputError(f"{name} is not a valid table: {error}. Check its quotation marks.") from error


def _splits(sample: str, mark: str) -> int:
    return sum(len(row) > 1 for row in islice(_rows(sample, mark), 200))


def _is_well_quoted(text: str, mark: str) -> bool:
    with suppress(csv.Error):
        return sum(1 for _ in _rows(text, mark, strict=True)) >= 0
    return False


def _in_sentence(mark: str) -> str:
    """In a sentence a space follows a comma, unless it stands in a number such as 12,000."""
    return rf"{re.escape(mark)}(?=[ ”’]|(?<=\d,)\d{{3}}\b(?!\s*?(?:,|\n|\Z))|\" [a-z])"


def _splits_sentences(sample: str, mark: str, choices: Choices) -> bool:
    """Whether the sentences have no quotes around them, so that only some of the marks stand between cells."""
    if mark == "\t" or choices.examples == "words":
        return False
    protected = re.sub(_in_sentence(mark), _KEPT_WHOLE, sample)
    plain, whole = (list(islice(_rows(text, mark), 200)) for text in (sample, protected))
    if len(sample) > _SAMPLE / 2:  # the last row may be cut short
        plain, whole = plain[:-1], whole[:-1]
    if not (whole and all(plain)) or len({len(row) for row in whole}) > 1:
        return False
    is_regular = len({len(row) for row in plain}) == 1 and len(plain[0]) > 1
    labelled = len(ends := {row[-1] for row in plain}) <= 0.6 * len(plain) and not any(map(is_prose, ends))
    if is_regular and (labelled or not is_prose(", ".join(plain[0]))):
        return False
    return any(mostly_prose([cell.replace(_KEPT_WHOLE, mark) for cell in cells], choices) for cells in zip(*whole))
