"""A project's words in a space: the common ground of the analysis, the verdicts and every view."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ..base import limits
from ..base.errors import InputError
from ..base.memory import remembered
from ..base.settings import Settings
from ..base.task import Task
from ..concepts.colours import with_colours
from ..concepts.hierarchy import Hierarchy
from ..concepts.project import Project
from ..concepts.words import Match, Merged, Word, merge_variants, split_words, tokens_of, units_of
from ..geometry.estimators import MIN_TOKENS, MOST_POOLED_ROWS, estimator_named
from ..models.locate import local_path
from ..models.matrix_file import is_matrix, label_files
from ..spaces.opener import Opener
from ..spaces.space import Space
from .kinship import family_of, group_names, has_single_parents, siblings_of

_TOKENS_A_STEP = 20_000
"""Cancellation is checked between steps."""
_OPEN_CHAINS = 50
_MODEL_FILES = ("*config.json", "*token*.json", "vocab.*", "merges.txt", "*.model", "*model*.safetensors*", "*.bin*")


def estimate(space: Space, estimator: str, token_sets: Sequence[Sequence[int]], task: Task) -> Tensor:
    """One vector for each set of tokens, or zero where a set is too small."""
    vectors = torch.zeros(len(token_sets), space.info.width, device=space.device)
    for batch in task.each("Fitting concept vectors", _steps(token_sets, space.info.width)):
        table, slots = space.table(np.concatenate([token_sets[index] for index in batch]))
        sets = np.split(slots, np.cumsum([len(token_sets[index]) for index in batch])[:-1])
        vectors[batch] = estimator_named(estimator)(table, sets)
    return vectors


def _steps(token_sets: Sequence[Sequence[int]], width: int) -> list[list[int]]:
    """The sets to fit together: small ones of like size, and large ones in chains, each part of the next."""
    usable = sorted((i for i, ids in enumerate(token_sets) if len(ids) >= MIN_TOKENS), key=lambda i: len(token_sets[i]))
    small = [index for index in usable if len(token_sets[index]) < width]
    # Many draws of a few rows are cheap, and quickest together.
    few_rows = len(usable) > 50 and len(set().union(*token_sets)) <= MOST_POOLED_ROWS
    steps = np.cumsum([len(token_sets[index]) for index in small]) // (_TOKENS_A_STEP * (20 if few_rows else 1))
    batches = [[small[place] for place in np.flatnonzero(steps == step)] for step in np.unique(steps)]
    chains: list[list[int]] = []
    for index in usable[len(small) :]:
        own = set(token_sets[index])
        parts = (chain for chain in reversed(chains[-_OPEN_CHAINS:]) if own.issuperset(token_sets[chain[-1]]))
        if chain := next(parts, []):
            chains.remove(chain)
        chains.append([*chain, index])
    return batches + chains


def fitted_words(words: Sequence[Word], settings: Settings) -> Sequence[Word]:
    """All of them or, in the split fit, the concept's own random 70%."""
    return words if settings.fit == "whole" else split_words(merge_variants(words).words, settings.seed)[0]


@remembered
def _fit(space: Space, settings: Settings, task: Task, word_sets: Sequence[Sequence[Word]]) -> list[Tensor]:
    centre = len(space.matrix) if settings.examples == "texts" else -1  # all the texts together are the origin
    token_sets = [() if len(words) == centre else tokens_of(fitted_words(words, settings)) for words in word_sets]
    return [vector.clone() for vector in estimate(space, settings.estimator, token_sets, task)]


merged_words = remembered(merge_variants)


def files_read(project: Project) -> list[Path]:
    """The files that an analysis of the project reads: its own, and those of a local model."""
    model = local_path(project.settings.space)
    if model is None or is_matrix(model):
        return [*project.read_from, *([model, *label_files(model)] if model else [])]
    folder = model if model.is_dir() else model.parent
    return [*project.read_from, model, *(file for pattern in _MODEL_FILES for file in folder.glob(pattern))]


class Study:
    """Each concept's usable words in the project's space, and the vectors that are fitted on them."""

    def __init__(self, project: Project, opener: Opener, task: Task, only: frozenset[str] | None = None) -> None:
        """With `only`, any other word is left out, so that several spaces can be compared on equal terms."""
        self.project = project
        self.hierarchy = project.hierarchy
        links = sum(1 + len(self.hierarchy[parent].parents) for parent, _ in self.hierarchy.edges)
        limits.check_limit(links, limits.LINKS, "edges and chains of three concepts")
        self.settings = project.settled
        """For texts, with the layer that they are read at."""
        self.reads_texts = project.reads_texts
        self.task = task
        self.opener, self.only = opener, only
        texts = self.hierarchy.words
        self.base_space = opener.space(self.settings.space, task)
        if self.reads_texts:
            self.settings = self.settings.changed(layer=self.base_space.info.layer)
            space = self.base_space.for_examples(list(map(self.hierarchy.example, texts)), task)
        elif self.hierarchy.marks_spans:
            raise InputError("Only a text can have a marked span. Read the examples as texts, or clear their spans.")
        else:
            space = self.base_space.for_words(texts)
        self.space = space.with_product(self.settings.product)
        self.matches = self.space.match(texts, self.settings.word_forms, task)
        if excluded := set(project.excluded):
            self.matches = {text: _without(match, excluded) for text, match in self.matches.items()}
        if only is not None:
            for text in self.matches.keys() - only:
                if self.matches[text].word.tokens:
                    self.matches[text] = Match(Word(text, ()), reason="missing from another compared space")
        if any(example.group for concept in self.hierarchy for example in concept.details):
            self.matches = _grouped(self.matches, self.hierarchy)
        self.entries: dict[str, set[str]] = {}
        """Each concept's entries, its descendants' included."""
        self.words: dict[str, tuple[Word, ...]] = {}
        """Those of them that have tokens, sorted."""
        usable = {text: match.word for text, match in self.matches.items() if match.word.tokens}
        for id in reversed(self.hierarchy.depth):
            task.check()
            below = (self.entries[child] for child in self.hierarchy.children(id))
            self.entries[id] = set(self.hierarchy[id].words).union(*below)
            self.words[id] = tuple([usable[text] for text in sorted(self.entries[id] & usable.keys())])

    @property
    def content(self) -> list[object]:
        """All that its results depend on. A function that needs less should take less, to be of use after an edit."""
        return [self.space, self.hierarchy, self.project.excluded, self.settings, self.only]

    def varied(self, **changes: object) -> "Study":
        """The same words under other settings."""
        return Study(self.project.with_settings(**changes), self.opener, self.task, self.only)

    def in_step(self, message: str, done: int, total: int) -> "Study":
        """The same study, whose work shows as one of so many steps."""
        study = copy(self)
        study.task = self.task.part(message, done, total, detail=True)
        return study

    def need_words(self, what: str) -> None:
        """Refuse texts, on behalf of something that needs the tokens or the background that only words have."""
        if self.reads_texts:
            raise InputError(f"{what} needs words, with tokens and a background, and this project lists texts.")

    def merged(self, words: Sequence[Word]) -> Merged:
        return merged_words(tuple(words))

    def units(self, words: Sequence[Word]) -> list[tuple[Word, ...]]:
        """Merged words in the sets that are never split. A unit may span concepts, so it is never averaged."""
        return units_of(self.merged(words).words)

    def name(self, id: str) -> str:
        return self.hierarchy[id].name

    def colour(self, id: str) -> str:
        return str(self._coloured[id])

    @cached_property
    def _coloured(self) -> dict[str, str | None]:
        return {concept.id: concept.colour for concept in with_colours(self.hierarchy)}

    def words_of(self, ids: Sequence[str]) -> tuple[Word, ...]:
        return tuple(sorted(set().union(*(self.words[id] for id in ids))))

    def vectors(self, ids: Sequence[str]) -> Tensor:
        return self.fit([self.words[id] for id in ids])

    def fit(self, word_sets: Sequence[Sequence[Word]]) -> Tensor:
        """A vector for each set of words, remembered by content."""
        vectors = _fit.each(self.space, self.settings, self.task, list(map(tuple, word_sets)))
        return torch.stack(vectors) if vectors else self.space.whitening.mean[None][:0]

    def with_vectors(self, ids: Sequence[str]) -> list[str]:
        return [id for id, has in zip(ids, self.vectors(ids).any(1).tolist()) if has]

    def siblings(self, id: str) -> list[str]:
        return siblings_of(self.hierarchy, id)

    def families(self, ids: Sequence[str]) -> dict[tuple[str, ...], list[str]]:
        """Each set of siblings, in an order that depends on their words alone, and which of `ids` it serves."""
        served: dict[frozenset[str], list[str]] = {}
        plain: dict[tuple[str, ...], frozenset[str]] = {}
        for id in ids:
            parents = self.hierarchy[id].parents
            family = plain.get(parents) or frozenset([id, *self.siblings(id)])
            if parents not in plain and has_single_parents(self.hierarchy, family_of(self.hierarchy, id)):
                plain[parents] = family
            served.setdefault(family, []).append(id)
        return {tuple(sorted(family, key=lambda id: (self.words[id], id))): own for family, own in served.items()}


def _grouped(matches: dict[str, Match], hierarchy: Hierarchy) -> dict[str, Match]:
    """The matches with each word's group. Two groups that share an example, or forms of one word, are one group."""
    merged = merged_words(tuple(match.word for match in matches.values() if match.word.tokens))
    links = [
        (merged.position[example.label], example.group)
        for concept in hierarchy
        for example in concept.details
        if example.group and example.label in merged.position
    ]
    names = group_names(links)
    groups = {text: names.get(place, "") for text, place in merged.position.items()}
    return {text: m._replace(word=m.word._replace(group=groups.get(text, ""))) for text, m in matches.items()}


def _without(match: Match, excluded: set[str]) -> Match:
    if excluded.isdisjoint(match.labels):
        return match
    kept = {token: label for token, label in zip(match.word.tokens, match.labels) if label not in excluded}
    return match._replace(
        word=match.word._replace(tokens=tuple(kept)),
        labels=tuple(kept.values()),
        reason="" if kept else "all its tokens are excluded",
        excluded=tuple(label for label in match.labels if label in excluded),
    )
