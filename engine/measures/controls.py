"""A control is the same analysis on changed input: each draws new words for the concepts in view."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np
import torch

from ..base.memory import remembered
from ..base.registry import CONTROLS
from ..base.seeds import generator
from ..concepts.words import Word, tokens_of
from ..spaces.lexicon import Lexicon
from ..spaces.space import Space
from ..spaces.vocabulary import VocabularySpace
from ..spaces.whitening import Whitening
from .study import Study, merged_words
from .verdicts.background import background_of

_LEAST_POOL = 2000
"""Draws share a pool of at least this many rows, so that 199 of them do not whiten the whole vocabulary."""


@dataclass(frozen=True)
class Sample:
    """The words of some concepts: the real ones, or one draw of a control."""

    space: Space
    words: Mapping[str, Sequence[Word]]
    stand_ins: Mapping[str, Sequence[Word]] = field(default_factory=dict)
    """Other words for a concept, where it plays the parent."""
    renamed: Mapping[int, str] = field(default_factory=dict)

    def as_parents(self, parents: Sequence[str]) -> dict[str, Sequence[Word]]:
        return {**self.words, **{id: self.stand_ins[id] for id in parents if id in self.stand_ins}}

    def label(self, token: int) -> str:
        return self.renamed.get(token) or self.space.label(token)


@dataclass(frozen=True)
class Scope:
    """The concepts in view, and all the words under the concept that holds them."""

    study: Study
    ids: Sequence[str]
    words: tuple[Word, ...]
    control: str

    @property
    def content(self) -> list[object]:
        """All that its draws depend on. A random parent, or a scrambled leaf, comes from anywhere in the tree."""
        study = self.study
        whole = {"random-parent": tuple(study.words.values()), "scrambled": (study.hierarchy, *study.words.values())}
        drawn_from = whole.get(self.control, self.words)
        return [study.space, study.settings, self.control, drawn_from, [(id, study.words[id]) for id in self.ids]]

    def draws(self) -> Iterator[Sample]:
        return CONTROLS[self.control].load(__package__)(self)

    def real(self) -> Sample:
        return Sample(self.study.space, {id: self.study.words[id] for id in self.ids})

    def randoms(self, purpose: str) -> Iterator[np.random.Generator]:
        """One generator for all draws, so that the first is the same however many follow."""
        random = generator(self.study.settings.seed, purpose, (word.text for word in self.words))
        return (random for _ in count())

    def groups(self) -> tuple[list[list[Word]], dict[str, list[int]]]:
        """Entries that count as one word, and which of these groups each concept holds."""
        merged = merged_words(self.words)
        groups: list[list[Word]] = [[] for _ in merged.words]
        for word in self.words:
            groups[merged.position[word.text]].append(word)
        return groups, {id: sorted(merged.places(self.study.words[id])) for id in self.ids}


def scope_of(study: Study, ids: Sequence[str], control: str) -> Scope:
    top = study.hierarchy.common_ancestor(ids)
    return Scope(study, ids, study.words[top] if top else study.words_of(study.hierarchy.roots), control)


def redealt(scope: Scope) -> Iterator[Sample]:
    groups, held = scope.groups()
    for random in scope.randoms("redealt"):
        dealt = [groups[place] for place in random.permutation(len(groups)).tolist()]
        words = {id: [word for place in places for word in dealt[place]] for id, places in held.items()}
        yield Sample(scope.study.space, words)


def random_words(scope: Scope) -> Iterator[Sample]:
    groups, held = scope.groups()
    background = background_of(scope.study)
    places = background.draw(max(_LEAST_POOL, 2 * len(groups)), scope.study.settings.seed)
    pool = [background.word(place) for place in places]
    for random in scope.randoms("random words"):
        picks = np.resize(random.permutation(len(pool)), len(groups)).tolist()
        yield Sample(scope.study.space, {id: [pool[picks[place]] for place in own] for id, own in held.items()})


def _on_other_rows(scope: Scope, space: Space, purpose: str) -> Iterator[Sample]:
    """Moving the tokens to other rows is the same as permuting the matrix."""
    tokens = list(dict.fromkeys(token for word in scope.words for token in word.tokens))
    labels = [scope.study.space.label(token) for token in tokens]
    rows = generator(scope.study.settings.seed, "rows").permutation(space.ordinary_rows(scope.study.task))
    pool = rows[: max(_LEAST_POOL, 2 * len(tokens))]
    for random in scope.randoms(purpose):
        picks = np.resize(random.permutation(pool), len(tokens)).tolist()
        row = dict(zip(tokens, picks))
        moved = {word: word._replace(tokens=tuple([row[token] for token in word.tokens])) for word in scope.words}
        words = {id: [moved[word] for word in scope.study.words[id]] for id in scope.ids}
        yield Sample(space, words, renamed=dict(zip(picks, labels)))


def shuffled(scope: Scope) -> Iterator[Sample]:
    return _on_other_rows(scope, scope.study.space, "shuffled")


def gaussian(scope: Scope) -> Iterator[Sample]:
    space, seed = scope.study.space, scope.study.settings.seed
    rows = 4096 * (1 + len(tokens_of(scope.words)) // 4096)
    return _on_other_rows(scope, _gaussian_space(space, seed, rows), "gaussian")


@remembered
def _gaussian_space(like: Space, seed: int, rows: int) -> Space:
    matrix = torch.from_numpy(generator(seed, "gaussian").standard_normal((rows, like.info.width), np.float32))
    lexicon = Lexicon([f" row {row}" for row in range(rows)])
    identity = Whitening.centring(torch.zeros_like(like.whitening.mean))
    return VocabularySpace(replace(like.info, rows=rows), matrix, lexicon, identity, None)


def random_parent(scope: Scope) -> Iterator[Sample]:
    study = scope.study
    everyone = sorted(study.with_vectors(study.hierarchy.order), key=lambda id: (study.words[id], id))
    pool = [id for id in everyone if id not in scope.ids]
    pool = pool if len(pool) > 1 else everyone
    for random in scope.randoms("random parent"):
        stand_ins = {}
        for id in sorted(scope.ids, key=lambda id: (study.words[id], id)):
            picks = (pool[place] for place in random.choice(len(pool), min(2, len(pool)), replace=False))
            stand_ins[id] = study.words[next((other for other in picks if other != id), id)]
        yield replace(scope.real(), stand_ins=stand_ins)


def scrambled(scope: Scope) -> Iterator[Sample]:
    """Each leaf takes the place of another, anywhere in the tree. A parent keeps the words that it lists itself."""
    study, hierarchy = scope.study, scope.study.hierarchy
    leaves = study.with_vectors([id for id in hierarchy.order if not hierarchy.children(id)])
    place = {id: number for number, id in enumerate(sorted(leaves, key=lambda id: (study.words[id], id)))}
    word_sets, held, kept = [study.words[id] for id in place], {}, {}
    for id in scope.ids:
        below = hierarchy.subtree(id)
        staying = {text for each in below if each not in place for text in hierarchy[each].words}
        held[id] = [place[each] for each in below if each in place]
        kept[id] = {word for word in study.words[id] if word.text in staying}
    for random in scope.randoms("scrambled"):
        dealt = [word_sets[number] for number in random.permutation(len(place)).tolist()]
        yield Sample(study.space, {id: sorted(kept[id].union(*(dealt[at] for at in held[id]))) for id in scope.ids})
