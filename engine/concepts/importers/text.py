"""Plain and indented text."""

import re
from pathlib import Path
from typing import NamedTuple

from ...base import limits
from ...base.files import read_text
from .dictionary import is_dictionary, read_dictionary_text
from .draft import Choices, Draft, Imported
from .grid import is_comment
from .lines import read_lines_as_table
from .prose import is_prose, mostly_prose
from .sheets import delimited_rows
from .table import read_table

_BULLET = re.compile(r"([-*•+]|\d+[.)])\s+")
_HEADING = re.compile(r"(#{1,6}|:)\s+(.*)")
_SEPARATOR = re.compile(r"[,;\t，、]")
_INDENTED = 10
"""Headings have levels below this, and all other lines their indentation above it."""


class _Line(NamedTuple):
    level: float
    text: str
    opens: bool = False
    """It names a category, whatever follows."""
    words: str = ""


def read_outline(path: Path, choices: Choices) -> Imported:
    return read_outline_text(path, read_text(path), choices)


def read_outline_text(path: Path, text: str, choices: Choices) -> Imported:
    raws = [line for line in text.splitlines() if line.strip()]
    limits.check_limit(len(raws), limits.WORDS, "lines in a list")
    if is_dictionary(text):
        return read_dictionary_text(path, text)
    if imported := read_lines_as_table(path.name, raws, choices):
        return imported
    comments = _comments(raws) if path.suffix.lower() != ".md" else set()
    kept = [line for number, line in enumerate(raws) if number not in comments]
    lines = [_parse(line) for line in kept]
    entries = [entry for line in lines if (entry := line.words if line.opens else line.text)]
    are_texts = mostly_prose(entries, choices)
    # `Note: it is late.` is one text, unless every line starts with its label like that.
    if are_texts and sum(line.opens for line in lines) < 0.8 * len(lines):
        lines = [_parse(line, labelled=False) for line in kept]
    flat = len({line.level for line in lines}) == 1 and not any(line.opens for line in lines)
    tabular = len(lines) > 1 and sum(bool(_SEPARATOR.search(line.text)) for line in lines) > len(lines) / 2
    if flat and tabular and not are_texts:
        return read_table(path.name, delimited_rows(text, path.name, choices), choices)

    # The analogy test sets have ": section" headings, over words that are separated by spaces.
    separator = re.compile(r"\s+") if any(raw.startswith(": ") for raw in raws) else _SEPARATOR
    separator = re.compile(r"\n") if are_texts else separator
    draft = Draft(path.stem)
    draft.skip_comments([raws[number] for number in sorted(comments)])
    above: list[tuple[float, str]] = []
    for line, following in zip(lines, [*lines[1:], _Line(0, "")]):
        while above and above[-1][0] >= line.level:
            above.pop()
        parent = above[-1][1] if above else None
        if line.opens or following.level > line.level:
            id = draft.child(parent, line.text)
            draft.add(id, separator.split(line.words))
            above.append((line.level, id))
            limits.check_limit(len(above), limits.DEPTH, "levels in a hierarchy")
        else:
            draft.add(parent, separator.split(line.text))
    return draft.finish()


def _comments(raws: list[str]) -> set[int]:
    """The numbers of the lines that are remarks. A `#` line is a heading, unless it opens the file with its like."""
    marked = [number for number, raw in enumerate(raws) if is_comment(raw.lstrip())]
    top = [number for place, number in enumerate(marked) if place == number and raws[number].startswith("#")]
    headings = [number for number in marked if raws[number].lstrip().startswith("#")]
    block = len(top) > 1 and not any(re.match(r"#{2,6} \w", raws[number]) for number in top[-1:])
    return set(marked).difference(headings).union((top if top == headings else top[:-1]) if block else ())


def _parse(raw: str, labelled: bool = True) -> _Line:
    text = raw.strip()
    level = _INDENTED + len(raw[: len(raw) - len(raw.lstrip())].expandtabs(4))
    if heading := _HEADING.fullmatch(text):
        return _Line(len(heading[1]), heading[2], opens=True)
    if bullet := _BULLET.match(text):
        text = text[bullet.end() :]
    name, colon, words = f"{text} ".partition(": ")
    if colon and name and not _SEPARATOR.search(name) and (labelled or not (words or is_prose(text))):
        # Half a level up, so that the lines after "mammals:" belong to it even when they are not indented.
        return _Line(level - 0.5, name, True, words)
    return _Line(level, text)
