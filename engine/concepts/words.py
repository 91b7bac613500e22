"""The word as the unit of every split, shuffle and test."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..base.seeds import generator
from .english import english, other_number

FITTED_SHARE = 0.7


class Word(NamedTuple):
    text: str
    tokens: tuple[int, ...]
    group: str = ""
    """Words of one group are held out together. They may be in different concepts, as the two of a pair are."""
    is_text: bool = False


class Match(NamedTuple):
    """What a space made of one entry of a word list."""

    word: Word
    labels: tuple[str, ...] = ()
    reason: str = ""
    """Why it has no tokens."""
    respelled: bool = False
    """It rests only on another spelling, as `oriole` on `Orioles`."""
    excluded: tuple[str, ...] = ()


class Merged(NamedTuple):
    words: tuple[Word, ...]
    position: dict[str, int]
    """Each entry's place in `words`."""
    reasons: dict[str, str]
    """Why an entry counts as one word with an earlier one."""

    def explain(self, most: int = 3) -> str:
        """Which entries count as one word, and why, as a clause. Empty if none do."""
        groups: dict[int, list[str]] = {}
        for text in self.reasons:
            groups.setdefault(self.position[text], []).append(text)
        clauses = []
        for place, texts in sorted(groups.items(), key=lambda group: -len(group[1]))[:most]:
            quoted = [f"“{text}”" for text in (self.words[place].text, *texts)]
            *first, last = quoted if len(quoted) <= 4 else [*quoted[:3], f"{len(quoted) - 3} more"]
            why = " or ".join(dict.fromkeys(self.reasons[text] for text in texts))
            clauses.append(f"{', '.join(first)} and {last} {why}")
        return "; ".join(clauses + [f"and so on for {len(groups) - most} more"] * (len(groups) > most))

    def places(self, entries: Iterable[Word]) -> set[int]:
        return {self.position[entry.text] for entry in entries}

    def at(self, places: Iterable[int]) -> tuple[Word, ...]:
        return tuple(self.words[place] for place in sorted(places))


def tokens_of(words: Iterable[Word]) -> tuple[int, ...]:
    return tuple(sorted({token for word in words for token in word.tokens}))


def numbered(word_sets: Iterable[Iterable[Word]]) -> tuple[list[Word], list[np.ndarray]]:
    """The distinct words, and each set as places among them."""
    places: dict[Word, int] = {}
    sets = [np.array([places.setdefault(word, len(places)) for word in words], np.int64) for words in word_sets]
    return list(places), sets


def merge_variants(entries: Iterable[Word]) -> Merged:
    """Count as one word, transitively, entries that would otherwise vouch for each other.

    These end in the same word (`king penguin`, `emperor penguin`), are forms of one English word (`walk`, `walked`;
    `take`, `took`), or share a token. Texts are never merged.
    """
    ordered = sorted(set(entries), key=lambda entry: (entry.text.casefold(), entry))
    if ordered and ordered[0].is_text:
        return Merged(tuple(ordered), {entry.text: place for place, entry in enumerate(ordered)}, {})
    leader = list(range(len(ordered)))
    reasons: dict[int, str] = {}

    def find(item: int) -> int:
        while leader[item] != item:
            leader[item] = leader[leader[item]]
            item = leader[item]
        return item

    def join(one: int, other: int, reason: str) -> None:
        first, second = sorted((find(one), find(other)))
        leader[second] = first
        if first != second:
            reasons[second] = reason

    bases = english().bases
    first_with: dict[str | int, int] = {}
    lasts = [entry.text.rpartition(" ")[2] for entry in ordered]
    for place, last in enumerate(lasts):
        if (first := first_with.setdefault(last.casefold(), place)) != place:
            phrase = " " in ordered[first].text + ordered[place].text
            join(first, place, "end in the same word" if phrase else "differ only in capitals")
    listed = dict(first_with)
    for place, last in enumerate(lasts):
        lower = last.casefold()
        for form in (listed.get(other_number(last), place), first_with.setdefault(bases.get(lower, lower), place)):
            if form != place:
                join(form, place, "are forms of one word")
    for place, entry in enumerate(ordered):
        for token in entry.tokens:
            if (first := first_with.setdefault(token, place)) != place:
                join(first, place, "share a token")

    groups: dict[int, list[Word]] = {}
    for place, entry in enumerate(ordered):
        groups.setdefault(place if leader[place] == place else find(place), []).append(entry)
    return Merged(
        tuple(group[0] if len(group) == 1 else group[0]._replace(tokens=tokens_of(group)) for group in groups.values()),
        {entry.text: place for place, group in enumerate(groups.values()) for entry in group},
        {ordered[place].text: reasons[place] for place in sorted(reasons)},
    )


def units_of(words: Iterable[Word]) -> list[tuple[Word, ...]]:
    """Merged words as the sets that are never split: a group, or else a word alone."""
    units: dict[str | Word, list[Word]] = {}
    for word in sorted(words):
        units.setdefault(word.group or word, []).append(word)
    return list(map(tuple, units.values()))


def shuffled(words: Sequence[Word], seed: int, purpose: str) -> list[Word]:
    """An order that depends on the words, and not on the order in which they came."""
    ordered = sorted(words)
    order = generator(seed, purpose, (word.text for word in ordered)).permutation(len(ordered))
    return [ordered[place] for place in order.tolist()]


def split_words(words: Sequence[Word], seed: int, purpose: str = "split") -> tuple[list[Word], list[Word]]:
    """The fitted 70% and the held-out rest, by whole groups. Pass merged words, or `walk` will train for `walked`."""
    # Known by its name, a group falls on the same side for each of two paired concepts.
    units = {Word(unit[0].group, ()) if unit[0].group else unit[0]: unit for unit in units_of(words)}
    dealt = [units[name] for name in shuffled(list(units), seed, purpose)]
    cut = round(FITTED_SHARE * len(dealt))
    return [word for unit in dealt[:cut] for word in unit], [word for unit in dealt[cut:] for word in unit]
