"""One concept's shape: its words on their own axes, the test of their order, and the tests of their values."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ...base.errors import NothingToShow
from ...base.seeds import generator
from ..study import Study
from ..verdicts.outcomes import Outcome
from ..views.results import ONLY_DRAWN, Named
from ..views.selection import examples_noun, named
from . import SHAPE_LEVEL
from .axes import own_axes
from .listing import Order, Untestable, judge_order, listed_order, means_of, value_names, valued_words
from .order import OrderTest
from .values import Regression, adjusted, value_test, wants_more_draws


class Picture(NamedTuple):
    """What to draw: the words, one value against its prediction, or two values as a map."""

    value: str = ""
    against: str = ""
    dimensions: int = 2


class Placed(NamedTuple):
    """The words that the space has."""

    texts: tuple[str, ...]
    concepts: tuple[str, ...]
    """The id of the concept that lists each."""
    positions: np.ndarray
    variance: np.ndarray
    """Each of the three axes' share."""


class Path(NamedTuple):
    """The words or the children, in the listed order."""

    of: str
    names: tuple[str, ...]
    places: np.ndarray
    listed: int
    """How many places there are. One that is missing from `places` is left out."""
    positions: np.ndarray
    shuffled: np.ndarray
    """The control: another order of them."""


class Value(NamedTuple):
    """The test of one value, and the examples that it used."""

    texts: tuple[str, ...]
    concepts: tuple[str, ...]
    usable: int
    logarithmic: bool
    """The numbers of `regression` are logarithms to base 10."""
    regression: Regression


@dataclass(frozen=True)
class Shape:
    concept: Named
    noun: str
    """`words` or `texts`."""
    words: Placed
    path: Path
    order: OrderTest | None
    untested_order: str
    """Why there is no test of the order."""
    left_out: dict[str, str]
    """The words that the space lacks, and why."""
    branches: dict[str, Named] = field(metadata=ONLY_DRAWN)
    """For each concept that lists words, the child that it is under."""
    offered_layer: int | None = field(metadata=ONLY_DRAWN)
    """A layer that would have the words that are left out."""
    regressions: dict[str, Value] = field(default_factory=dict)
    untested_values: dict[str, str] = field(default_factory=dict)
    picture: Picture = field(default=Picture(), metadata=ONLY_DRAWN)
    answer: str = ""
    sentence: str = ""
    method: str = ""

    @property
    def best(self) -> str | None:
        """`line`, `circle`, or None for neither."""
        return self.order.best if self.order else None

    @property
    def line(self) -> Outcome | None:
        return self.order.line if self.order else None

    @property
    def circle(self) -> Outcome | None:
        return self.order.circle if self.order else None

    @property
    def values(self) -> dict[str, Outcome | None]:
        """By name. One that could not be tested is None."""
        tests = {name: value.regression.test for name, value in self.regressions.items()}
        return tests | dict.fromkeys(self.untested_values)


def _path(study: Study, order: Order, rows: dict[str, int], positions: np.ndarray) -> Path:
    names = tuple(stop.name for stop in order.stops)
    members = positions[[rows[word.text] for stop in order.stops for word in stop.words]]
    # The same shuffle whatever the listed order, so that the control holds still during a reorder.
    shuffled = generator(study.settings.seed, "control order", names).permutation(np.argsort(names, kind="stable"))
    places = np.array([stop.place for stop in order.stops], dtype=int)
    return Path(order.of, names, places, order.length, means_of(members, order.stops), shuffled)


def ordered_shape(study: Study, id: str) -> Shape:
    """All but the values, which take longer."""
    hierarchy, info, name = study.hierarchy, study.space.info, study.name(id)
    if not study.words[id]:
        cure = "Use a layer, which has them all." if study.entries[id] and info.layer is None else "Add some."
        raise NothingToShow(f"{name} has no {examples_noun(study)} that this space can use. {cure}")
    rows = {word.text: row for row, word in enumerate(study.words[id])}
    positions, variance = own_axes(study.space, study.words[id])
    listers = {label: below for below in hierarchy.subtree(id) for label in hierarchy[below].words}
    texts = tuple(label for label in listers if label in rows)
    words = Placed(texts, tuple(listers[text] for text in texts), positions[[rows[text] for text in texts]], variance)
    order = listed_order(study, id)
    try:
        test, untested = judge_order(study, order), ""
    except Untestable as reason:
        test, untested = None, str(reason)
    left_out = {label: study.matches[label].reason for label in listers if label not in rows}
    branches = {id: named(study, id)}
    for child in hierarchy.children(id):
        branches = dict.fromkeys(hierarchy.subtree(child), named(study, child)) | branches
    layer = info.layers // 2 if left_out and info.layer is None and info.layers else None
    path = _path(study, order, rows, positions)
    return Shape(named(study, id), examples_noun(study), words, path, test, untested, left_out, branches, layer)


def with_values(shape: Shape, study: Study, names: Sequence[str] = (), log: bool = False) -> Shape:
    """With the tests of these values, or of all."""
    listed, untested = {}, {}
    for name in names or value_names(study.hierarchy, shape.concept.id):
        try:
            listed[name] = valued_words(study, shape.concept.id, name, log)
        except Untestable as reason:
            untested[name] = str(reason)

    def fitted(name: str, least_draws: int = 0) -> Regression:
        task = study.task.part(f"Testing {name}", list(listed).index(name), len(listed), detail=True)
        valued = listed[name]
        return value_test(
            study.space, study.settings.seed, task, valued.words, valued.groups, valued.values, least_draws
        )

    enough = round(2 * len(listed) / SHAPE_LEVEL)
    first = zip(listed, adjusted(list(map(fitted, listed))))
    fits = adjusted([fitted(name, enough * wants_more_draws(fit.test)) for name, fit in first])
    regressions = {
        name: Value(tuple(word.text for word in valued.words), valued.concepts, valued.usable, valued.logarithmic, fit)
        for (name, valued), fit in zip(listed.items(), fits)
    }
    return replace(shape, regressions=regressions, untested_values=untested)
