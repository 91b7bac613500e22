"""CSV and TSV files, to rows of text."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from ...base.errors import InputError
from ...base.files import read_text
from .draft import Choices, Imported
from .grid import is_comment
from .table import read_table


def read_delimited(path: Path, choices: Choices) -> Imported:
    return read_table(path.name, delimited_rows(read_text(path), path.name), choices)


def delimited_rows(text: str, name: str) -> Iterator[list[str]]:
    text = re.sub(r"\A\"?sep=.\"?\s*?\n", "", text)  # Excel's hint

    def rows(source: str, delimiter: str, strict: bool) -> Any:
        return csv.reader(io.StringIO(source, newline=None), delimiter=delimiter, skipinitialspace=True, strict=strict)

    try:
        # csv.Sniffer fails on ragged rows, which is what one category a row looks like.
        sample = "\n".join(line for line in text[:100_000].splitlines() if not is_comment(line))
        delimiter = max("\t;|,", key=lambda each: sum(len(row) > 1 for row in islice(rows(sample, each, False), 200)))
        if not re.search(f"[{delimiter}]", sample):
            delimiter = ","
        quoted = '"' in text
        for row in rows(text, delimiter, False):
            if quoted and any(cell.count("\n") > 2 and cell.count(delimiter) >= cell.count("\n") - 1 for cell in row):
                raise csv.Error(f"the quote before “{max(row, key=len)[:20]}” is never closed")
            yield row
    except csv.Error as error:
        raise InputError(f"{name} is not a valid table: {error}. Check its quotation marks.") from error
