"""Readings that look wrong, whichever importer made them."""

import re
from collections.abc import Callable

from .draft import Ambiguous, Choices, Imported, TableShape, some
from .prose import mostly_prose
from .scalars import is_number

_ID = re.compile(
    r"[A-Za-z]{0,8}\d{7,}"  # n02084071
    r"|([A-Z]{1,8}|(?i:id|node|item|cat))[-_#]?\d{3,}|Q\d+|(?i:id)[-_]?\d+"  # SKU-1234, Q42
    r"|[A-Za-z]+:[\w.]*\d[\w.]*"  # GO:0008150
    r"|(\w+://|/)\S+"  # /m/09x0r
    r"|(?=.*\d)[\da-fA-F-]{16,}"
    r"|\S+\.[nvasr]\.\d\d"  # dog.n.01
)
_PATH = re.compile(r"\w ?(->|>|»|›|→|::) ?\w|\w[/\\][\w -]{1,60}[/\\]\w")
_ROWS = "keep the rows that count with --where COLUMN=VALUE, or those that score above 0 with --layout flag-rows"
_COLUMNS = "name the column of words with --word"


class Doubtful(Ambiguous):
    """The file was read, but the result looks wrong."""

    def __init__(self, question: str, flags: str, imported: Imported) -> None:
        flags = f"{flags[0].upper()}{flags[1:]}, or give --as-is if this is right."
        super().__init__(question, flags, imported.shape or TableShape())
        self.imported = imported


def check_reading(imported: Imported, file: str, choices: Choices) -> None:
    """Raise `Doubtful` if the categories all hold the same words, or the words are numbers, ids or paths."""
    if choices.as_is:
        return
    hierarchy = imported.project.hierarchy
    words, sizes = hierarchy.words, [len(concept.words) for concept in hierarchy if concept.words]
    is_table = imported.shape is not None
    if len(sizes) > 1 and len(words) > 1 and sum(sizes) >= 0.95 * len(sizes) * len(words):
        question = (
            f"All {len(sizes):,} categories of {file} hold the same words, so something else may say which belong."
        )
        cure = _ROWS if is_table else "correct the file"
        raise Doubtful(question, cure, imported)
    if choices.words or (imported.project.reads_texts and mostly_prose(words, choices)):
        return
    sample = words[:: len(words) // 1000 + 1]
    kinds: dict[str, tuple[Callable[[str], object], str]] = {
        "numbers": (is_number, _COLUMNS if is_table else "correct the file"),
        "ids": (_ID.fullmatch, "give their names with --names FILE" + f", {_COLUMNS}" * is_table),
        "paths": (_PATH.search, "give --layout paths"),
    }
    for kind, (matches, cure) in kinds.items():
        if len(found := list(filter(matches, sample))) >= 2 / 3 * len(sample) > 0:
            raise Doubtful(f"The words read from {file} look like {kind}: {some(found[:3])}.", cure, imported)
