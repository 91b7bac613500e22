"""The spellings that a word stands for."""

from collections.abc import Callable, Set
from functools import cache
from typing import Any
from unittest.mock import patch

from ..base.settings import Forms

_CHANGES = {
    "a": ("ae",), "an": ("en", "as"), "en": ("ina",), "ex": ("ices",), "ix": ("ices",), "o": ("i",), "os": ("oi",),
    "on": ("a",), "um": ("a",), "us": ("i", "era"), "f": ("ves",), "fe": ("ves",), "y": ("ies",), "ey": ("ies",),
    "z": ("zzes",), "s": ("",), "es": ("",), "zes": ("",), "is": ("es",), "ies": ("y",),
}  # fmt: skip
"""What inflect may put in the place of an ending. It makes a word that looks plural singular."""
_IRREGULAR_ENDINGS = ("child", "foot", "goose", "louse", "mouse", "person", "self", "taco", "tooth")
_IRREGULAR_WORDS = frozenset(
    "a am an die has he her him his i is it its me mine my ox rom she that this was".split()  # noqa: SIM905
)


@cache
def _inflector() -> Any:
    # typeguard recompiles inflect for every decorated method, which adds a second to each start.
    with patch("typeguard.typechecked", lambda function: function):
        import inflect

    return inflect.engine()


def may_have_plural(word: str, known: Set[str]) -> bool:
    """False only if the word's plural is not among the `known` words, or is the word itself. All are in lower case."""
    if word in _IRREGULAR_WORDS or word.endswith(_IRREGULAR_ENDINGS) or f"{word}s" in known or f"{word}es" in known:
        return True
    return any(word[:-cut] + new in known for cut in (1, 2, 3) for new in _CHANGES.get(word[-cut:], ()))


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
