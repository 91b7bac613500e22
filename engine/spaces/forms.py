"""The spellings that a word stands for."""

from collections.abc import Callable
from functools import cache
from typing import Any
from unittest.mock import patch

from ..settings import Forms

_IRREGULAR_ENDINGS = ("foot", "goose", "ies", "louse", "mouse", "person", "self", "tooth")


@cache
def _inflector() -> Any:
    # typeguard recompiles inflect for every decorated method, which adds a second to each start.
    with patch("typeguard.typechecked", lambda function: function):
        import inflect

    return inflect.engine()


def plural_stem(word: str) -> str | None:
    """What a word's plural starts with, before at most five more letters. None if the word may be irregular."""
    return None if len(word) <= 4 or word.endswith(_IRREGULAR_ENDINGS) else word[:-2]


def spellings(word: str, forms: Forms, worth_inflecting: Callable[[str], bool] = lambda _: True) -> tuple[str, ...]:
    """As typed, then in lower case and Capitalised, singular and plural. An acronym is only itself.

    Inflecting is slow, so the caller can rule out a word whose plural it would have no use for.
    """
    if forms == "exact" or (len(word) > 1 and word.isupper()):
        return (word,)
    lower = word.lower()
    variants = [lower]
    if lower.replace("-", "").isalpha() and lower[0].isalpha() and worth_inflecting(lower):
        variants.append(_inflector().plural(lower))
    return tuple(dict.fromkeys([word, *variants, *[variant.capitalize() for variant in variants]]))
