"""What a concept offers to be tested: the order of its words or children, and its examples' values."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.errors import InputError
from ...base.seeds import generator
from ...concepts.hierarchy import Hierarchy
from ...concepts.words import Word
from ..study import Study
from ..views.selection import examples_noun
from .order import LEAST_ORDERED, OrderTest, order_test, sample_for_order
from .values import LEAST_VALUED, MOST_VALUED


class Untestable(InputError):
    """The message says why, and what to do."""


class Stop(NamedTuple):
    """One step of an order: a word, or a child with the words that are its alone."""

    name: str
    place: int
    words: tuple[Word, ...]


class Order(NamedTuple):
    of: str
    """`words`, `texts` or `children`."""
    stops: tuple[Stop, ...]
    """Those that the space has, as listed."""
    length: int
    """How many are listed."""


def listed_order(study: Study, id: str) -> Order:
    """Its children or its own words, in order. The children's words are never joined: clumps pass for an order."""
    listed, children = study.hierarchy[id].words, study.hierarchy.children(id)
    if children and (len(children) >= LEAST_ORDERED or len(listed) < LEAST_ORDERED):
        holders = Counter(word for child in children for word in study.words[child])
        alone = [tuple(word for word in study.words[child] if holders[word] == 1) for child in children]
        stops = [Stop(study.name(child), place, alone[place]) for place, child in enumerate(children)]
        return Order("children", tuple(stop for stop in stops if stop.words), len(children))
    words = enumerate(study.matches[label].word for label in listed)
    stops = [Stop(word.text, place, (word,)) for place, word in words if word.tokens]
    return Order(examples_noun(study), tuple(stops), len(listed))


def judge_order(study: Study, order: Order) -> OrderTest:
    if len(order.stops) < LEAST_ORDERED:
        usable = f", and only {len(order.stops)} can be used" if len(order.stops) < order.length else ""
        raise Untestable(f"A test of order needs {LEAST_ORDERED} {order.of}. {order.length} are listed{usable}.")
    # A child is spelled as its middle word, which finds out children that are the letters of a glossary.
    spellings = [stop.words[len(stop.words) // 2].text for stop in order.stops]
    chosen = sample_for_order(spellings, study.settings.seed)
    stops = [order.stops[place] for place in chosen]
    rows = study.space.word_vectors([word for stop in stops for word in stop.words]).cpu().numpy()
    means = means_of(rows, stops)
    return order_test(
        [spellings[at] for at in chosen], means, [s.place for s in stops], order.length, study.settings.seed
    )


def means_of(rows: np.ndarray, stops: Sequence[Stop]) -> np.ndarray:
    """Each stop's mean, from a row for each of their words in turn."""
    sizes = np.array([len(stop.words) for stop in stops], dtype=int)
    return np.add.reduceat(rows, sizes.cumsum() - sizes) / sizes[:, None] if stops else rows


def value_names(hierarchy: Hierarchy, id: str) -> dict[str, int]:
    """The values under a concept, and how many examples have each."""
    examples = (example for below in hierarchy.subtree(id) for example in hierarchy[below].details)
    return dict(sorted(Counter(name for example in examples for name, _ in example.values).items()))


def find_value(hierarchy: Hierarchy, id: str, name: str) -> str:
    """The name of the value that the user means."""
    names = value_names(hierarchy, id)
    alike = [each for each in names if each.casefold() == name.strip().casefold()]
    if name not in names and len(alike) != 1:
        has = f"It has: {', '.join(list(names)[:12])}." if names else "Import a table with a column of numbers."
        raise InputError(f"No example of {hierarchy[id].name} has a value named “{name}”. {has}")
    return name if name in names else alike[0]


def listed_values(hierarchy: Hierarchy, id: str, name: str) -> dict[tuple[str, float], str]:
    """Each (example, value) under a concept, and the concept that lists it. A word may have another value elsewhere."""
    return {
        (example.label, value): below
        for below in hierarchy.subtree(id)
        for example in hierarchy[below].details
        for each, value in example.values
        if each == name
    }


class Valued(NamedTuple):
    """The examples that a regression uses, in an order that does not depend on the listed one."""

    words: tuple[Word, ...]
    groups: tuple[int, ...]
    values: tuple[float, ...]
    concepts: tuple[str, ...]
    usable: int
    """Before a very long list was sampled."""
    logarithmic: bool


def valued_words(study: Study, id: str, name: str, log: bool = False) -> Valued:
    """The usable examples with this value. With `log`, values that are all positive become their logarithms."""
    listed, noun = listed_values(study.hierarchy, id, name), examples_noun(study)
    pairs = sorted(pair for pair in listed if study.matches[pair[0]].word.tokens)
    usable = len(pairs)
    if usable > MOST_VALUED:
        drawn = generator(study.settings.seed, "value sample").choice(usable, MOST_VALUED, replace=False)
        pairs = [pairs[place] for place in sorted(drawn.tolist())]
    words, values = tuple(study.matches[label].word for label, _ in pairs), np.array([value for _, value in pairs])
    if usable < LEAST_VALUED:
        lost = f", and only {usable} can be used" if usable < len(listed) else ""
        raise Untestable(f"A test needs {LEAST_VALUED} {noun} with this value. {len(listed)} have it{lost}.")
    merged, units = study.merged(words), study.units(words)
    if len(units) < LEAST_VALUED:
        why = merged.explain() or "a group is never split"
        raise Untestable(f"A test needs {LEAST_VALUED} {noun} that can be held out apart, and {why}.")
    if values.min() == values.max():
        raise Untestable(f"All the {noun} have the same value.")
    number = {word.text: place for place, unit in enumerate(units) for word in unit}
    groups = tuple(number[merged.words[merged.position[word.text]].text] for word in words)
    log = log and bool(values.min() > 0)
    scaled = np.log10(values) if log else values
    return Valued(words, groups, tuple(scaled.tolist()), tuple(listed[pair] for pair in pairs), usable, log)
