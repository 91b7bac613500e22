"""Telling running text, whose commas are its own, from lists."""

import re
from collections.abc import Sequence

from ..edits import parse_words
from ..examples import is_sentence
from .draft import Choices

_SAMPLED = 200
_PATH = re.compile(r"[^.?!>»›→]+[>»›→][^.?!]+")


def is_prose(text: str) -> bool:
    """`Yes, it is a big city.` is. `cat, dog, brown hen, owl` is not, long as it is."""
    if _PATH.fullmatch(text):
        return False
    start = " ".join(text[:500].replace(";", ",").replace("|", ",").splitlines())
    return is_sentence(start) and len(parse_words(start)) == 1


def mostly_prose(texts: Sequence[str], choices: Choices) -> bool:
    """The user's choice, or else whether most of these are."""
    if choices.examples in ("words", "texts"):
        return choices.examples == "texts"
    sample = texts[:: 1 + len(texts) // _SAMPLED]
    return sum(map(is_prose, sample)) > len(sample) / 2
