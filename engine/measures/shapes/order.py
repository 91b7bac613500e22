"""A listed order as a line and as a circle: Mantel's test, with the better of the two against shuffled orders.

The words' distances are rank-correlated with the steps between them. Cosines about the words' own mean show best that
there is an order, since one odd word does not drown it. They also bend a line until its ends seem to meet. So those
give the p-value, and plain cosines give the effect, which chooses the shape.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

import numpy as np

from ...base.memory import remembered
from ...base.seeds import generator
from ...geometry.statistics import mid_ranks, p_value
from ..verdicts.outcomes import Outcome
from ..verdicts.table import DRAWS, LEVEL
from . import SHAPE_LEVEL
from .clumps import only_clumps
from .spelling import spelling_likeness

SHAPES = ("line", "circle")
LEAST_ORDERED = 5
"""Four words have 24 orders, so none of them is rare enough."""
MOST_ORDERED = 150
"""A longer list is tested on a random sample, because its pairs grow with the square."""
_ALL_ORDERS_UP_TO = 7
_FAINT = 0.25
_PAIRS_AN_ASPECT = 5
"""All the aspects of spelling together would explain any distances between a few words."""
_PLAIN, _CENTRED, _UNSPELLED = range(3)


@dataclass(frozen=True)
class OrderTest:
    line: Outcome
    circle: Outcome
    """Each null is that of the better shape, so p counts the choice between them."""
    best: str | None
    qualifiers: tuple[str, ...]
    """`spelling`: nothing passed beyond it. `close`: the other shape fits about as well. `clumps`: runs of like
    words fit better. `faint`: the effect is small."""
    beyond_spelling: Outcome
    """The better shape, against what spelling leaves unexplained of the distances."""
    errors: tuple[float, float]
    """The jackknife's standard error of each effect."""
    chance: float
    """The better effect is below this in 95% of shuffled orders."""
    tested: int


class _Reference(NamedTuple):
    """All that a reorder leaves as it is. Pairs stand in the order of `np.triu_indices`."""

    distances: np.ndarray
    """3 × pairs, standardised: ranks of plain distances, of centred ones, and what spelling leaves of the latter."""
    step_ranks: np.ndarray
    """2 × places: the centred rank of each step along the list, for a line and for a circle."""
    null: np.ndarray
    """Draws × 3: the better shape's correlation with each row of `distances`."""


def _unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.divide(vectors, lengths, out=np.zeros_like(vectors), where=lengths > 1e-6)


def _standardised(values: np.ndarray) -> np.ndarray:
    return _unit(values - values.mean(-1, keepdims=True))


def _orders(count: int, random: np.random.Generator) -> np.ndarray:
    if count <= _ALL_ORDERS_UP_TO:
        return np.array(list(permutations(range(count))))
    return random.permuted(np.tile(np.arange(count), (DRAWS, 1)), axis=1)


@remembered
def _reference(texts: tuple[str, ...], cosines: bytes, taken: tuple[int, ...], length: int, seed: int) -> _Reference:
    first, second = np.triu_indices(len(texts), 1)
    plain, centred = _standardised(
        np.array([mid_ranks(row) for row in -np.frombuffer(cosines).reshape(2, -1).round(6)])
    )
    spelling = _standardised(spelling_likeness(texts)[: len(first) // _PAIRS_AN_ASPECT, first, second]).T
    distances = np.stack([plain, centred, _standardised(centred - spelling @ np.linalg.lstsq(spelling, centred)[0])])

    places = np.array(taken, dtype=np.int32)
    steps = abs(places[first] - places[second])
    step_ranks = np.zeros((len(SHAPES), length))
    step_ranks[:, steps] = _standardised(np.array([mid_ranks(steps), mid_ranks(np.minimum(steps, length - steps))]))

    orders = places[_orders(len(texts), generator(seed, "orders", texts))]
    null = []
    for batch in np.array_split(orders, math.ceil(len(orders) * len(steps) / 200_000)):
        shuffled_steps = abs(batch.take(first, 1) - batch.take(second, 1))
        null.append(np.maximum(*(ranked.take(shuffled_steps) @ distances.T for ranked in step_ranks)))
    return _Reference(distances, step_ranks, np.concatenate(null))


def _without_each(distances: np.ndarray, steps: np.ndarray, count: int) -> np.ndarray:
    """The correlation over pairs, with each word's pairs left out in turn."""
    first, second = np.triu_indices(count, 1)
    pairs = len(first) - (count - 1)
    x, y, xx, yy, xy = (
        (terms.sum() - np.bincount(first, terms, count) - np.bincount(second, terms, count)) / pairs
        for terms in (distances, steps, distances**2, steps**2, distances * steps)
    )
    return (xy - x * y) / np.sqrt(np.maximum((xx - x**2) * (yy - y**2), 1e-30))


def _jackknife_error(estimates: np.ndarray) -> float:
    return float(np.sqrt((len(estimates) - 1) * estimates.var()))


def sample_for_order(texts: Sequence[str], seed: int) -> list[int]:
    """Which of the texts are tested, in an order that does not depend on theirs."""
    ordered = sorted(range(len(texts)), key=texts.__getitem__)
    if len(texts) <= MOST_ORDERED:
        return ordered
    drawn = generator(seed, "order sample", texts).choice(len(texts), MOST_ORDERED, replace=False)
    return [ordered[place] for place in sorted(drawn.tolist())]


def order_test(texts: Sequence[str], vectors: np.ndarray, places: Sequence[int], length: int, seed: int) -> OrderTest:
    """The order as a line and a circle. `places` are in a list of `length`, so a missing word is still a step."""
    chosen = sample_for_order(texts, seed)
    rows, listed = vectors[chosen].astype(float), np.asarray(places)[chosen]
    first, second = np.triu_indices(len(chosen), 1)
    cosines = np.stack([(each @ each.T)[first, second] for each in (rows, _unit(rows - rows.mean(0)))])
    names = tuple(texts[place] for place in chosen)
    reference = _reference(names, cosines.tobytes(), tuple(sorted(listed.tolist())), length, seed)
    steps = reference.step_ranks[:, abs(listed[first] - listed[second])]
    correlations = steps @ reference.distances.T

    def outcome(shape: int, kind: int, level: float = SHAPE_LEVEL) -> Outcome:
        observed, null = float(correlations[shape, kind]), reference.null[:, kind]
        # Where every order is tried, the listed one is among them.
        p = float((null >= observed - 1e-6).mean()) if len(chosen) <= _ALL_ORDERS_UP_TO else p_value(observed, null)
        effect = float(correlations[shape, _PLAIN]) if kind == _CENTRED else observed
        return Outcome(observed, null, p, effect, passed=p <= level)

    line, circle = tests = outcome(0, _CENTRED), outcome(1, _CENTRED)
    better = max((0, 1), key=lambda shape: (tests[shape].passed, tests[shape].effect))
    beyond_spelling = outcome(int(correlations[:, _UNSPELLED].argmax()), _UNSPELLED, LEVEL)
    left_out = [_without_each(reference.distances[_PLAIN], ranks, len(chosen)) for ranks in steps]
    lead = tests[better].effect - tests[1 - better].effect
    found = tests[better].passed and beyond_spelling.passed
    holds = {
        "spelling": tests[better].passed and not found,
        "close": found and lead < _jackknife_error(left_out[0] - left_out[1]),
        "clumps": found and only_clumps(cosines[_PLAIN], cosines[_CENTRED], steps[better], listed),
        "faint": found and tests[better].effect < _FAINT,
    }
    return OrderTest(
        line, circle, SHAPES[better] if found else None, tuple(name for name in holds if holds[name]), beyond_spelling,
        (_jackknife_error(left_out[0]), _jackknife_error(left_out[1])),
        float(np.percentile(reference.null[:, _PLAIN], 95)), len(chosen),
    )  # fmt: skip
