"""Random draws that depend on their subject alone, so that an edit gives the numbers of a fresh run."""

import hashlib
from collections.abc import Iterable

import numpy as np


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def generator(seed: int, purpose: str, words: Iterable[str] = ()) -> np.random.Generator:
    return np.random.default_rng(int(digest(seed, purpose, "\0".join(sorted(words)).casefold()), 16))
