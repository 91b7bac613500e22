"""What typed or pasted text means: words, texts, rows of a spreadsheet, or numbers."""

from collections.abc import Sequence

from ...engine.base.errors import InputError
from ...engine.concepts import edits
from ...engine.concepts.examples import Example, mostly_sentences
from ...engine.concepts.importers.scalars import is_number, number_in
from ...engine.scenes.labels import shortened


def typed_number(text: str, decimal: str = ".") -> float | None:
    """A cell's number, or None if it is empty. `decimal` is the user's own mark, and decides what 1,250 means."""
    if not text.strip():
        return None
    for mark in (decimal, ".", ","):
        if (number := number_in(text.strip(), mark)) is not None:
            return number
    raise InputError(f"A value must be a number, such as 12.5, and “{shortened(text.strip())}” is not.")


def are_numbers(cells: Sequence[str]) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    return bool(filled) and all(map(is_number, filled))


def pasted_entries(text: str, texts: bool, names: Sequence[str] = (), decimal: str = ".") -> Sequence[str | Example]:
    """The entries that a text holds. With `texts`, or if most lines are sentences, a line is never split.

    Cells that are a word and then numbers give its values, named by a first row of titles or else by `names`.
    """
    lines = [line for line in text.splitlines() if line.strip()]
    rows = [line.split("\t") for line in lines]
    titled = len(rows) > 1 and len(rows[0]) > 1 and all(cell.strip() and not is_number(cell) for cell in rows[0][1:])
    body = rows[titled:]
    if not are_numbers([cell for row in body for cell in row[1:]]) or (len(rows) == 1 and is_number(rows[0][0])):
        return edits.parse_words(text, texts or (mostly_sentences(lines) and _end_as_sentences(lines)))
    numbered = [f"value {number}" if number > 1 else "value" for number in range(1, max(map(len, rows)))]
    titles = rows[0][1:] if titled else list(names)
    titles += numbered[len(titles) :]
    values = ([(name, typed_number(cell, decimal)) for name, cell in zip(titles, row[1:])] for row in body)
    return [
        Example(row[0], values=tuple((name, number) for name, number in named if number is not None))
        for row, named in zip(body, values)
    ]


def _end_as_sentences(lines: Sequence[str]) -> bool:
    """Whether most lines end in a full stop or the like, which tells sentences from long lists of words."""
    return (
        len(lines) > 1 and sum(line.rstrip("\"'”’) ").endswith(tuple(".!?。！？")) for line in lines) > len(lines) / 2
    )
