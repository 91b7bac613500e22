"""A concept's shapes as a few numbers, to set beside those of other spaces."""

from contextlib import suppress
from typing import NamedTuple

from ..study import Study
from .listing import Untestable, judge_order, listed_order, value_names, valued_words
from .order import SHAPES
from .values import value_test


class Score(NamedTuple):
    effect: float
    """A rank correlation for a line or a circle, and held-out R² for a value."""
    low: float
    high: float
    """The ends of a 95% interval."""
    chance: float
    """The effect is below this in 95% of shuffles."""
    p: float


def value_key(name: str) -> str:
    """A value's key among the scores: its name, unless that is a shape's."""
    return f"{name} (value)" if name in SHAPES else name


def shape_scores(study: Study, id: str) -> dict[str, Score]:
    """For `line`, `circle` and each value's name, as far as they can be tested."""
    scores = {}
    with suppress(Untestable):
        order = judge_order(study, listed_order(study, id))
        for shape, test, error in zip(SHAPES, (order.line, order.circle), order.errors):
            low, high = max(-1, test.effect - 1.96 * error), min(1, test.effect + 1.96 * error)
            scores[shape] = Score(test.effect, low, high, order.chance, test.p)
    for name in value_names(study.hierarchy, id):
        with suppress(Untestable):
            words, groups, values, *_ = valued_words(study, id, name)
            fit = value_test(study.space, study.settings.seed, study.task, words, groups, values, 0)
            scores[value_key(name)] = Score(fit.test.effect, *fit.interval, fit.chance, fit.test.p)
    return scores
