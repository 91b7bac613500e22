"""The word as the unit of every split, shuffle and test."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..base.seeds import generator
from ..base.shipped import read_compressed

FITTED_SHARE = 0.7


class Word(NamedTuple):
    text: str
    tokens: tuple[int, ...]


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


@cache
def base_forms() -> dict[str, str]:
    return json.loads(read_compressed("base-forms.json.xz"))


def merge_variants(entries: Iterable[Word]) -> Merged:
    """Count as one word, transitively, entries that would otherwise vouch for each other.

    These share a token, end in the same word (`king penguin`, `emperor penguin`), are forms of one English
    word (`take`, `took`), or have a common prefix of at least 4 letters that is at most 2 short of the
    shorter entry (`walk`, `walked`).
    """
    ordered = sorted((entry.text.casefold(), entry) for entry in set(entries))
    texts = [text for text, _ in ordered]
    leader = list(range(len(ordered)))

    def find(item: int) -> int:
        while leader[item] != item:
            leader[item] = leader[leader[item]]
            item = leader[item]
        return item

    def join(one: int, other: int) -> None:
        one, other = find(one), find(other)
        leader[max(one, other)] = min(one, other)

    first_with: dict[object, int] = {}
    joined_stems = set()
    bases = base_forms()
    for place, (text, entry) in enumerate(ordered):
        last = text.rpartition(" ")[2]
        for shared in (*entry.tokens, last, bases.get(last, last)):
            if (first := first_with.setdefault(shared, place)) != place:
                join(first, place)
        # The entries that start with this one's stem are its neighbours in the sorted list.
        stem = text[:4] if len(text) < 7 else text[:-2]
        crowded = texts[place - 1].startswith(stem) or texts[(place + 1) % len(texts)].startswith(stem)
        if crowded and len(stem) >= 4 and stem not in joined_stems:
            joined_stems.add(stem)
            for other in range(bisect_left(texts, stem), bisect_left(texts, stem + "\U0010ffff")):
                join(other, place)

    groups: dict[int, list[Word]] = {}
    for place, (_, entry) in enumerate(ordered):
        groups.setdefault(place if leader[place] == place else find(place), []).append(entry)
    return Merged(
        tuple(group[0] if len(group) == 1 else Word(group[0].text, tokens_of(group)) for group in groups.values()),
        {entry.text: place for place, group in enumerate(groups.values()) for entry in group},
    )


def shuffled(words: Sequence[Word], seed: int, purpose: str) -> list[Word]:
    """An order that depends on the words, and not on the order in which they came."""
    ordered = sorted(words)
    order = generator(seed, purpose, (word.text for word in ordered)).permutation(len(ordered))
    return [ordered[place] for place in order.tolist()]


def split_words(words: Sequence[Word], seed: int, purpose: str = "split") -> tuple[list[Word], list[Word]]:
    """The fitted 70% and the held-out rest. Pass merged words, or `walk` will train for `walked`."""
    dealt = shuffled(words, seed, purpose)
    cut = round(FITTED_SHARE * len(dealt))
    return dealt[:cut], dealt[cut:]
