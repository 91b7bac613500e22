"""How alike each pair of words is in spelling, which a test of their order must look beyond."""

import os
from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata


def varying_parts(texts: Sequence[str]) -> list[str]:
    """The texts without the start and the end that all of them share, such as a sentence's frame."""
    start = len(os.path.commonprefix(list(texts)))
    ends = [text[start:][::-1] for text in texts]
    end = len(os.path.commonprefix(ends))
    return [text[end:][::-1].casefold() for text in ends]


def _shared_triples(texts: Sequence[str]) -> np.ndarray:
    triples = [{text[at : at + 3] for at in range(max(1, len(text) - 2))} for text in texts]
    return np.array([[len(one & other) / len(one | other) for other in triples] for one in triples])


def spelling_likeness(texts: Sequence[str]) -> np.ndarray:
    """Several square matrices: shared starts, ends and letter triples, the gap in length, and that in the alphabet."""
    parts = varying_parts(texts)
    cuts = [cut for length in (1, 2, 3) for cut in (slice(length), slice(-length, None))]
    pieces = [np.array([part[cut] for part in parts]) for cut in cuts]
    lengths = np.array([len(part) for part in parts])
    aspects = [*(piece[:, None] == piece for piece in pieces), _shared_triples(parts), abs(lengths[:, None] - lengths)]
    # The order of letters and of numerals is alphabetical, and is also their meaning.
    if not all(len(part) <= 1 or not any(map(str.isalpha, part)) for part in parts):
        places = rankdata(parts)
        steps = abs(places[:, None] - places)
        aspects += [rankdata(each).reshape(each.shape) for each in (steps, np.minimum(steps, len(parts) - steps))]
    return np.array(aspects, dtype=float)
