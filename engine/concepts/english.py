"""The forms of an English word, from the tables that scripts/build_wordnet.py makes with WordNet and inflect."""

import json
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from ..base.settings import Forms
from ..base.shipped import read_compressed


class English(NamedTuple):
    endings: dict[str, str]
    """What each ending becomes in the plural. One that starts with a space is a whole word."""
    bases: dict[str, str]
    """The word that each tense, comparative or irregular plural is a form of."""
    common: set[str]
    names: set[str]
    """Those of people, places and so on, in lower case. `turkey` is both common and a name."""


@cache
def english() -> English:
    endings, bases, common, names = json.loads(read_compressed("english.json.xz"))
    return English(endings, bases, set(common.split()), set(names.split()))


def replace_ending(word: str, endings: Mapping[str, str]) -> str:
    """The word with its longest listed ending replaced."""
    word, cut = f" {word}", 0
    while word[cut:] not in endings:
        cut += 1
    return (word[:cut] + endings[word[cut:]]).lstrip()


@lru_cache(maxsize=2**16)  # a word is asked for again in each concept above it
def other_number(word: str) -> str:
    """In lower case: the plural or, of a plural, the singular. A name has neither, so `France` is not `Frances`."""
    lower, tables = word.lower(), english()
    if not lower.replace("-", "").isalpha():
        return lower
    other = replace_ending(lower, tables.endings)
    if word == lower:
        is_name = lower in tables.names and lower not in tables.common
    else:
        is_name = lower in tables.names or tables.common.isdisjoint((lower, other))
    return lower if is_name else other


def spellings(word: str, forms: Forms) -> tuple[str, ...]:
    """As typed, then in lower case and Capitalised, singular and plural. An acronym is only itself."""
    if forms == "exact" or (len(word) > 1 and word.isupper()):
        return (word,)
    lower, other = word.lower(), other_number(word)
    return tuple(dict.fromkeys([word, lower, other, lower.capitalize(), other.capitalize()]))
