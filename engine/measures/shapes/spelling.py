"""How alike each pair of words is in spelling, which a test of their order must look beyond."""

from collections.abc import Sequence

import numpy as np

from ...geometry.statistics import mid_ranks


def _shared_start(texts: Sequence[str]) -> int:
    first, last = min(texts), max(texts)
    return next((place for place, (one, other) in enumerate(zip(first, last)) if one != other), len(first))


def varying_parts(texts: Sequence[str]) -> list[str]:
    """The texts without the start and the end that all of them share, such as a sentence's frame."""
    start = _shared_start(texts)
    ends = [text[start:][::-1] for text in texts]
    end = _shared_start(ends)
    return [text[end:][::-1].casefold() for text in ends]


def _shared_triples(texts: Sequence[str]) -> np.ndarray:
    triples = [{text[at : at + 3] for at in range(max(1, len(text) - 2))} for text in texts]
    return np.array([[len(one & other) / len(one | other) for other in triples] for one in triples])


def _same(pieces: Sequence[str]) -> np.ndarray:
    return np.array(pieces)[:, None] == np.array(pieces)


def _sorted_steps(keys: Sequence[str] | Sequence[int]) -> list[np.ndarray]:
    """The ranks of the steps between them if they were sorted, along a line and round a circle."""
    places = mid_ranks(keys)
    steps = abs(places[:, None] - places)
    return [mid_ranks(steps), mid_ranks(np.minimum(steps, len(keys) - steps))]


def spelling_likeness(texts: Sequence[str]) -> np.ndarray:
    """Square matrices, the most telling first: the alphabet, shared starts, triples and ends, and length."""
    parts = varying_parts(texts)
    backwards, lengths = [part[::-1] for part in parts], [len(part) for part in parts]
    starts, ends = ([_same([part[:length] for part in each]) for length in (1, 2, 3)] for each in (parts, backwards))
    # The order of letters and of numerals is alphabetical, and is also their meaning.
    symbols = all(len(part) <= 1 or not any(map(str.isalpha, part)) for part in parts)
    by_start, by_end = ([], []) if symbols else (_sorted_steps(parts), _sorted_steps(backwards))
    first = [*by_start, starts[0], _shared_triples(parts), ends[0], *_sorted_steps(lengths)]
    return np.array([*first, *by_end, *starts[1:], *ends[1:]], dtype=float)
