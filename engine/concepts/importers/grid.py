"""A table's cells, cleaned of what people and spreadsheets put around them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from math import isclose

from ...base import limits
from ...base.errors import InputError
from .draft import Choices, Draft, TableShape, some
from .headers import is_id_header, link_direction, role_of, side_of
from .prose import mostly_prose
from .scalars import is_flag, is_missing, is_number, number_in

_ONLY_HEADINGS = {
    "word", "words", "term", "terms", "item", "items", "name", "lemma", "token", "keyword", "keywords", "path",
    "category", "text", "texts", "statement", "statements", "sentence", "sentences", "prompt", "prompts",
}  # fmt: skip
"""Above a single column, `member` or `title` may as well be its first word."""
_TITLE_ROWS = 12
_SAMPLE_ROWS = 5000
_COMMENT = re.compile(r"(#+|//|;+|%+)(\s|$)|[#;]{2}|#[^\W\d][^\s,;]* [^\s#]+ ")
_DECORATION = re.compile(r"```.*|:?-{3,}:?")
"""The fence and the rule of a table pasted from a chat."""

Row = Sequence[str]


def cell(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def folded(name: str) -> str:
    """The same for names that differ only as a typist's would: `Sub-region`, `sub region` and `SUB REGION.`"""
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", name).casefold()).strip(" .:")


def is_comment(text: str) -> bool:
    """`# a remark` is one. `#happy` and `#ff0000` are words."""
    return bool(_COMMENT.match(text))


def _filled(row: Row) -> int:
    return sum(map(bool, row))


class Grid:
    """Rows end at their last filled cell, so a ragged table costs no more than its cells."""

    def __init__(
        self, source: Iterable[Row], choices: Choices, sheets: Sequence[str] = (), plain: bool = False
    ) -> None:
        """A `plain` table was written by a program, and has no title or comments to look for."""
        self.choices, self.sheets = choices, tuple(sheets)
        self.titles: list[str] = []
        self.comments: list[str] = []
        self._counts: dict[int, Counter[str]] = {}
        self.doubtful_header: Row = ()
        """A row that may name the columns and may be data. It is still among the rows."""
        self.rows = _trimmed(source) if plain else self._without_title(self._without_comments(_trimmed(source)))
        if not self.rows:
            raise InputError("The table is empty, so it holds no words. Check the file.")
        self.first = self.rows[0]
        self.width = max(map(len, self.rows))
        named = [*choices.words, *choices.categories, *(column for column, _ in choices.where)]
        self.has_header = bool(choices.header)
        if choices.header is None:
            self.has_header = any(not name.isdecimal() for name in named) or self._looks_headed()
        if self.has_header:
            self.rows = [row for row in self.rows[1:] if row != self.first]  # joined files repeat the header
        self.totals = self.rows.pop() if not plain and _ends_with_totals(self.rows) else []
        self._unfiltered = self.rows
        self.filtered = {self.column(name) for name, _ in choices.where}
        for name in dict.fromkeys(name for name, _ in choices.where):
            self._keep(name, [value for column, value in choices.where if column == name])

    def _without_comments(self, rows: list[list[str]]) -> list[list[str]]:
        usual_width = max(Counter(map(len, rows[:_SAMPLE_ROWS])).items(), key=lambda each: each[::-1], default=[0])[0]
        kept: list[list[str]] = []
        # A text may start with # too, and then has a label that other rows have.
        labels = {row[-1] for row in rows[:_SAMPLE_ROWS] if len(row) > 1 and not is_comment(row[0])}
        for number, row in enumerate(rows):
            if row[0][:1] not in "#/;%" or (len(row) > 1 and (len(row[0]) == 1 or row[-1] in labels)):
                kept.append(row)
            elif (
                not kept
                and len(row) == usual_width
                and _is_header(row)
                and not is_comment(cell(rows[: number + 2][-1], 0))
            ):
                kept.append([row[0].lstrip("#/;% "), *row[1:]])
            elif is_comment(row[0]) or (row[0].startswith("#") and len(row) == 1 < usual_width):
                self.comments.append(" ".join(row))
            else:
                kept.append(row)
        return kept

    def _without_title(self, rows: list[list[str]]) -> list[list[str]]:
        choices = self.choices
        if choices.layout in ("list", "paths") or not rows:
            return rows
        start = next((at for at, row in enumerate(rows) if _filled(row) > 1), 0)
        sample = rows[:_SAMPLE_ROWS]
        if sum(_filled(row) > 1 for row in sample) <= len(sample) / 2 and _filled(rows[-1]) == 1:
            start = 0  # single cells are what this table is made of
        elif start and rows[start - 1] == rows[start][: len(rows[start - 1])] and not _is_header(rows[start]):
            start = 0  # the top of a path that the next row extends
        wanted = {folded(name) for name in (*choices.words, *choices.categories) if not name.isdecimal()}
        for at, row in enumerate(rows[: start + _TITLE_ROWS] if choices.header is not False else ()):
            if wanted and wanted <= set(map(folded, row)):
                start = at
                break
            if _is_header(row) and all(_filled(above) <= 2 for above in rows[:at]) and not _is_data(rows, at):
                if choices.header is None and any(_filled(above) == _filled(row) for above in rows[:at]):
                    self.doubtful_header = row
                else:
                    start = at
                break
        if choices.header is not False and not wanted and _groups_columns(rows[start:_SAMPLE_ROWS]):
            start += 1
        self.titles = [" ".join(row).strip() for row in rows[:start]]
        return rows[start:]

    def _looks_headed(self) -> bool:
        if self._names_texts() or self._names_marks():
            return True
        if self.width == 1:
            if role_of(self.first[0]) in ("word", "words", "name") and folded(self.first[0]) not in _ONLY_HEADINGS:
                self.doubtful_header = self.first
            return folded(self.first[0]) in _ONLY_HEADINGS
        below = self.rows[1:_SAMPLE_ROWS]
        over_scalars = (
            _are_numbers(counts := Counter(filter(None, (cell(row, at) for row in below))), 3)
            or (_are_flags(counts) and not is_flag(text) and counts.total() > (1 if at and len(self.first) > 2 else 2))
            for at, text in enumerate(self.first[:100])
            if not (is_missing(text) or is_number(text))
        )
        return (_is_header(self.first) or any(over_scalars)) and not _is_data(self.rows, 0)

    def _names_texts(self) -> bool:
        """Whether the first row has a name or two where the others have sentences."""
        below = self.rows[1:200]
        cells = [(text, [cell(row, at) for row in below]) for at, text in enumerate(self.first[:30])]
        above = [text for text, column in cells if mostly_prose(column, Choices())]
        named = all(re.fullmatch(r"\w[\w-]*( [\w-]+)?", text) for text in above)
        sure = len(below) > 1 or any(role_of(text) == "text" or side_of(text) for text in above)
        return bool(above) and named and sure and not _is_data(self.rows, 0)

    def _names_marks(self) -> bool:
        """Whether the first row starts with a name for the words, over columns that hold only their own heading."""
        below = self.rows[1:_SAMPLE_ROWS]
        marks = ({cell(row, at) for row in below} == {text, ""} for at, text in enumerate(self.first[:100]))
        return role_of(self.first[0]) == "word" and sum(marks) > 1

    def _keep(self, name: str, values: list[str]) -> None:
        column, wanted = self.column(name), {value.strip().casefold() for value in values}
        kept = [row for row in self.rows if cell(row, column).casefold() in wanted]
        if not kept:
            present = some(list(self.counts(column)), 12)
            raise InputError(f"No row has {name} = {' or '.join(values)}. That column holds {present or 'nothing'}.")
        self.rows = kept

    def report(self, draft: Draft) -> None:
        """Tell of the rows that are no part of the table."""
        draft.skip_comments(self.comments)
        draft.leave_out("as a title above the table", self.titles)
        draft.leave_out("as a row of totals", filter(None, [" ".join(self.totals).strip()]))
        if self.width == 1 and self.has_header and self.choices.header is None:
            draft.leave_out("as the heading of the list", self.first)

    @property
    def rows_with_header(self) -> list[list[str]]:
        return [self.first, *self.rows] if self.has_header else self.rows

    def heading(self, column: int) -> str:
        return cell(self.first, column) if self.has_header else ""

    @property
    def names(self) -> list[str]:
        return [self.heading(at) or str(at + 1) for at in range(self.width)]

    def role(self, column: int) -> str | None:
        return role_of(self.heading(column))

    def having(self, *roles: str) -> list[int]:
        """The columns whose headers have one of these roles. Those that hold text, if any do."""
        columns = [at for at in range(self.width) if self.role(at) in roles and at not in self.filtered]
        return [at for at in columns if at in self.text_columns] or [at for at in columns if self.role(at) != "name"]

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

    def counts(self, column: int) -> Counter[str]:
        """How often each of them occurs."""
        if column not in self._counts:
            self._counts[column] = Counter(self.values(column))
        return self._counts[column]

    def repeats(self, column: int) -> bool:
        return len(self.counts(column)) <= 0.6 * len(self.values(column))

    @cached_property
    def text_columns(self) -> list[int]:
        """Those that could hold words or categories: not ratings, row numbers or a filter's."""
        usable = [at for at in range(self.width) if self.values(at) and at not in self.filtered]
        texts = [at for at in usable if not _are_numbers(self.counts(at), max(3, len(self.rows) // 2))]
        chosen = [self.column(name) for name in self.choices.words]
        return (
            texts or [at for at in usable if at in chosen] or [at for at in usable if self.role(at) == "word"] or usable
        )

    @cached_property
    def prose_columns(self) -> list[int]:
        """Those that hold sentences."""
        if self.choices.examples == "words":
            return []
        return [
            at for at in self.text_columns[:100] if self._is_named_prose(at) or mostly_prose(self.values(at), Choices())
        ]

    def _is_named_prose(self, column: int) -> bool:
        """Under a header such as `review`, fragments in lower case are texts too."""
        if self.choices.examples == "texts":
            return self.role(column) == "text" or bool(side_of(self.heading(column)))
        sample = self.values(column)[:200]
        return self.role(column) == "text" and sum(len(text.split()) for text in sample) >= 2.5 * len(sample)

    @cached_property
    def flag_columns(self) -> list[int]:
        """Those that hold only yes and no, in any spelling."""
        return [at for at in range(self.width) if at not in self.filtered and _are_flags(self.counts(at))]

    def shape(self) -> TableShape:
        first_rows = tuple(tuple(row) for row in self.rows[:30])
        columns = (
            dict.fromkeys(cell(row, at) for row in self._unfiltered) if self.filtered else self.counts(at)
            for at in range(min(self.width, 30))
        )
        values = tuple(tuple(islice(filter(None, column), 1000)) for column in columns)
        return TableShape(tuple(self.names), self.sheets, first_rows, self.has_header, values)


def _trimmed(source: Iterable[Row]) -> list[list[str]]:
    """Without empty rows, the empty cells that end a row, or the empty columns on the left."""
    rows, cells = [], 0
    for raw in source:
        row = list(map(str.strip, raw))
        limits.check_limit(cells := cells + len(row) + 1, limits.CELLS, "cells in a table")
        while row and not row[-1]:
            row.pop()
        if row and not (row[-1][0] in "`:-" and all(map(_DECORATION.fullmatch, filter(None, row)))):
            rows.append(row)
    if not rows or any(row[0] for row in rows):
        return rows
    margin = min(next(at for at, text in enumerate(row) if text) for row in rows)
    return [row[margin:] for row in rows]


def _is_header(row: Row) -> bool:
    """A few words of a category may happen to be `class` or `item`. Most of a header is."""
    roles = [role for text in row if (role := role_of(text) or link_direction(text) or "id" * is_id_header(text))]
    # `review` and `emotion` are common words, so they count only beside what a table of entries has too.
    if {"word", "words", "name"}.isdisjoint(roles) and not ("text" in roles and {"category", "tag", "id"} & set(roles)):
        roles = [role for role in roles if role not in ("text", "tag")]
    return len(roles) >= 2 and (
        len(roles) >= _filled(row) / 2 or (len(row) <= 12 and {"word", "category"} <= set(roles))
    )


def _is_data(rows: Sequence[Row], number: int) -> bool:
    """Whether this row has a category that other rows have too, as `member,family` beside `uncle,family`."""
    row = rows[number]
    others = [other for other in rows[:_SAMPLE_ROWS] if other != row]
    for at, text in enumerate(row[:12]):
        column = Counter(filter(None, (cell(other, at) for other in others)))
        # In a lexicon `word` is itself a word, and a column of marks may repeat its own heading.
        if text in column and len(column) <= min(200, 0.6 * column.total()) and not is_number(text):
            return len(column) > 1 or column.total() == len(others)
    return False


def _are_numbers(counts: Counter[str], least: int) -> bool:
    """Whether these cells are numbers, but for a few, and for gaps such as `NA`."""
    numbers, others, most_others = 0, 0, 0.2 * counts.total()
    for text, count in counts.items():
        if is_number(text):
            numbers += count
        elif not is_missing(text) and (others := others + count) > most_others:
            return False
    return numbers >= least


def _are_flags(counts: Counter[str]) -> bool:
    """Whether these cells say yes or no, but for gaps and a stray remark."""
    strays = [text for text in islice(counts, 12) if not (is_flag(text) or is_missing(text))]
    rare = sum(counts[text] for text in strays) <= (max(1, counts.total() // 100) if counts.total() > 4 else 0)
    return len(counts) <= 12 and any(map(is_flag, counts)) and rare and not any(map(is_number, strays))


def _groups_columns(rows: Sequence[Row]) -> bool:
    """Whether the first row only names groups of columns, above a fuller row that names columns of numbers."""
    if len(rows) < 5 or not 1 < _filled(rows[0]) < _filled(rows[1]):
        return False
    columns = range(min(len(rows[1]), 100))
    numeric = [at for at in columns if _are_numbers(Counter(cell(row, at) for row in rows[2:200]), 3)]
    above = [cell(row, at) for row in rows[:2] for at in numeric]
    return bool(numeric) and not any(map(is_number, above)) and not any(is_missing(rows[1][at]) for at in numeric)


def _ends_with_totals(rows: Sequence[Row]) -> bool:
    """`total` is a word too, so the numbers beside it must be the sums."""
    texts = [text for text in rows[-1] if text and not is_number(text)] if len(rows) > 2 else []
    if [folded(text) for text in texts] not in (["total"], ["totals"], ["sum"], ["grand total"]):
        return False
    totals = {at: total for at, text in enumerate(rows[-1]) if (total := number_in(text, "."))}
    sums = {at: sum(number_in(cell(row, at), ".") or 0 for row in rows[:-1]) for at in totals}
    return any(total != 1 for total in totals.values()) and all(
        isclose(sums[at], totals[at], rel_tol=1e-3) for at in totals
    )
