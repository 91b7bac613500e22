"""Dictionaries in LIWC's style: numbered categories between two `%` lines, then each word with its numbers."""

import re
from pathlib import Path

from ...base.errors import InputError
from ...base.files import read_text
from .draft import Choices, Draft, Imported
from .grid import is_comment
from .spelling import without_wildcards

_PARTS = re.compile(r"(?ms)\A(?:\s|#[^\n]*\n)*+%[\s,;]*?$(.*?)^[ \t]*%[ \t,;]*$(.*)")
_CATEGORY = re.compile(r"(\s*)(\d+)[\s,;]+(\S.*)")
_CONDITION = re.compile(r"[<(][^>)]*[>)]\d+/?")
"""As in `kind <of>131/125`: the number that holds only beside another word."""


def is_dictionary(text: str) -> bool:
    return bool(_PARTS.match("\n".join(text[:200_000].splitlines())))


def read_dictionary(path: Path, choices: Choices) -> Imported:
    return read_dictionary_text(path, read_text(path))


def read_dictionary_text(path: Path, text: str) -> Imported:
    if not (parts := _PARTS.match("\n".join(text.splitlines()))):
        raise InputError(f"{path.name} is not a LIWC dictionary, which lists its categories between two % lines.")
    draft = Draft(path.stem)
    draft.notes.append("Read as a LIWC dictionary, since it lists its categories between two % lines.")
    ids = _categories(draft, parts[1].splitlines())
    homeless, unknown = [], dict[str, None]()
    for line in filter(None, map(str.strip, parts[2].splitlines())):
        if is_comment(line):
            continue
        fields = _CONDITION.sub(" ", line).replace(",", " ").replace(";", " ").split()
        end = len(fields)
        while end > 1 and fields[end - 1].isdecimal():
            end -= 1
        if "\t" in line:  # which also protects `catch 22`
            end = max(end, len(line.partition("\t")[0].split()))
        word, numbers = " ".join(fields[:end]), [number.lstrip("0") for number in fields[end:]]
        unknown |= dict.fromkeys(number or "0" for number in numbers if number not in ids)
        for id in (known := [ids[number] for number in numbers if number in ids]):
            draft.add(id, [word])
        if not known:
            homeless.append(word)
    draft.leave_out("for having no category", homeless)
    draft.leave_out("as numbers that name no category", unknown)
    return without_wildcards(draft.finish(), always=True)


def _categories(draft: Draft, lines: list[str]) -> dict[str, str]:
    """Each number's concept. An indented category lies under the one above it."""
    ids: dict[str, str] = {}
    above: list[tuple[int, str]] = []
    for found in filter(None, map(_CATEGORY.fullmatch, lines)):
        indent = len(found[1].expandtabs(4))
        while above and above[-1][0] >= indent:
            above.pop()
        name = re.sub(r" \(.*\)$", "", found[3].rstrip(" \t,;"))
        ids[found[2].lstrip("0")] = id = draft.child(above[-1][1] if above else None, name)
        above.append((indent, id))
    return ids
