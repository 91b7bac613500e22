"""Whether a list only keeps its kinds together, as one of mammals and then birds does. That too beats a shuffle."""

import numpy as np

_COST = 0.25
"""A pair joins a run only if it is this many deviations above the mean."""
_LEAD = 1.1
"""The runs are fitted to the data, so they must beat the shape by this factor."""
_CLEAR = 2
"""In standard errors."""


def best_runs(likeness: np.ndarray) -> np.ndarray:
    """Each word's run, for the cut of the list into runs that holds the most likeness. Its diagonal must be zero."""
    sums = np.pad(likeness.cumsum(0).cumsum(1), (1, 0))
    held, starts = np.zeros(len(sums)), np.zeros(len(sums), dtype=int)
    for end in range(1, len(sums)):
        totals = held[:end] + sums[end, end] - 2 * sums[end, :end] + sums.diagonal()[:end]
        starts[end], held[end] = totals.argmax(), totals.max()
    runs, end = np.empty(len(likeness), dtype=int), len(likeness)
    while end:
        runs[starts[end] : end], end = starts[end], starts[end]
    return runs


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    spread = one.std() * other.std() if len(one) else 0
    return float(((one - one.mean()) * other).mean() / spread) if spread > 1e-12 else 0


def only_clumps(plain: np.ndarray, cosines: np.ndarray, steps: np.ndarray, places: np.ndarray) -> bool:
    """Whether runs of the list fit better than the shape's `steps` do, and show no order inside them.

    `cosines` are about the words' own mean. They, the `plain` ones and `steps` have
    an entry for each pair, in the order of `np.triu_indices`.
    """
    first, second = np.triu_indices(len(places), 1)
    ranks, likeness = places.argsort().argsort(), np.zeros((len(places),) * 2)
    likeness[ranks[first], ranks[second]] = cosines - cosines.mean() - _COST * cosines.std()
    runs = best_runs(likeness + likeness.T)[ranks]
    together = runs[first] == runs[second]
    # Each run's own mean is taken out, or a short, tight run beside a long, loose one would look like a gradient.
    own, sizes = runs[first][together], np.bincount(runs[first][together]).clip(min=1)
    *inside, gaps = (
        each[together] - (np.bincount(own, each[together]) / sizes)[own] for each in (plain, cosines, steps)
    )
    gradient = max(-_correlation(each, gaps) for each in inside) * np.sqrt(together.sum())
    return bool(_correlation(cosines, together) > -_LEAD * _correlation(cosines, steps) and gradient < _CLEAR)
