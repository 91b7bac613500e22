"""The correction of a test's p-values for the number of concepts."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...geometry.statistics import q_values
from .outcomes import Outcome
from .table import DRAWS, LEVEL


def corrected(outcomes: dict[str, Outcome], refine: Callable[[list[str]], dict[str, Outcome]]) -> dict[str, Outcome]:
    """With q-values. A test that beat every draw and still fails the correction gets more draws, from `refine`."""

    def adjusted(current: dict[str, Outcome]) -> dict[str, Outcome]:
        values = q_values(np.array([outcome.p for outcome in current.values()])).tolist()
        return {id: replace(outcome, q=q, passed=q <= LEVEL) for (id, outcome), q in zip(current.items(), values)}

    first = adjusted(outcomes)
    limited = [id for id, outcome in first.items() if not outcome.passed and outcome.p <= 1 / (DRAWS + 1)]
    return adjusted(outcomes | refine(limited)) if limited else first
