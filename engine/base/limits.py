"""The largest input that is accepted. All of WordNet is 82,000 concepts, 147,000 words and 20 levels."""

from .errors import InputError

FILE_BYTES = 50_000_000
UNZIPPED_BYTES = 200_000_000
CONCEPTS = 100_000
WORDS = 1_000_000
DEPTH = 100
WORD_LENGTH = 1_000
CELLS = 5_000_000
LINKS = 250_000
"""Edges, and chains of grandparent, parent and child, in one analysis. All of WordNet has about 170,000."""


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"The limit is {limit:,} {what}, and this has more. Use a smaller part of it.")
