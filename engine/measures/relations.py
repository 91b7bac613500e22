"""The paper's relations among named concepts, and the range that a control gives them."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..base.memory import remembered
from ..concepts.words import Word, merge_variants, split_words, tokens_of
from ..geometry.relations import cosines, difference
from .controls import Sample, Scope, scope_of
from .study import Study, estimate, fitted_words

CONTROL_DRAWS = 199
_FEWEST_DRAWS = 19
_DRAW_BUDGET = 4e8
"""Tokens times the size of their system, summed over all draws: a few seconds' work."""
_RELATIONS_A_STEP = 4096
"""A dense graph has far more relations than concepts, and each takes a few vectors."""


class Term(NamedTuple):
    """ℓ_head − ℓ_tail, or ℓ_head alone."""

    head: str
    tail: str | None = None

    def vector(self, vectors: Mapping[str, Tensor]) -> Tensor:
        return vectors[self.head] if self.tail is None else difference(vectors[self.head], vectors[self.tail])

    def text(self, study: Study) -> str:
        return " − ".join(study.name(id) for id in self if id is not None)


class Relation(NamedTuple):
    """The claim that two terms are orthogonal. The first is made of the parents."""

    kind: str
    first: Term
    second: Term

    @property
    def parents(self) -> list[str]:
        return [id for id in reversed(self.first) if id is not None]

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys([*self.parents, *(id for id in reversed(self.second) if id is not None)]))

    @property
    def key(self) -> str:
        return ":".join([self.kind, *self.ids])

    def cosine(self, vectors: Mapping[str, Tensor]) -> Tensor:
        return cosines(self.first.vector(vectors), self.second.vector(vectors))

    def text(self, study: Study) -> str:
        return f"{self.first.text(study)} {'⊥' if self.kind else 'and'} {self.second.text(study)}"


def child_relation(parent: str, child: str) -> Relation:
    return Relation("a", Term(parent), Term(child, parent))


def chain_relation(grandparent: str, parent: str, child: str) -> Relation:
    return Relation("d", Term(parent, grandparent), Term(child, parent))


def relations_in(study: Study, parent: str, children: Sequence[str], uncle: str | None = None) -> list[Relation]:
    """Relations a to d within one family. `uncle` is the parent's sibling for relation c."""
    pairs = [Term(second, first) for first, second in combinations(children, 2)]
    grandparents = study.with_vectors(study.hierarchy[parent].parents)
    return [
        *(child_relation(parent, child) for child in children),
        *(child_relation(grandparent, parent) for grandparent in grandparents),
        *(Relation("b", Term(parent), pair) for pair in pairs),
        *(Relation("c", Term(parent, uncle), pair) for pair in pairs if uncle),
        *(chain_relation(grandparent, parent, child) for grandparent in grandparents for child in children),
    ]


def relations_under(study: Study, ids: Sequence[str]) -> dict[str, list[Relation]]:
    """Relations a and d among these concepts, by kind. A kind that has none is left out."""
    hierarchy, within = study.hierarchy, set(ids)
    edges = [edge for edge in hierarchy.edges if within.issuperset(edge)]
    chains = [chain_relation(top, *edge) for edge in edges for top in hierarchy[edge[0]].parents if top in within]
    return {kind: own for kind, own in (("a", [child_relation(*edge) for edge in edges]), ("d", chains)) if own}


def many_cosines(
    relations: Sequence[Relation], vectors: Mapping[str, Tensor], parents: Mapping[str, Tensor] | None = None
) -> np.ndarray:
    """The cosines of relations of one kind, in one batch. `parents` gives other vectors for that role."""
    if not relations:
        return np.empty(0)
    step = _RELATIONS_A_STEP
    if len(relations) > step:
        return np.concatenate(
            [many_cosines(relations[at : at + step], vectors, parents) for at in range(0, len(relations), step)]
        )
    roles = [[id for id in (*relation.first, *relation.second) if id] for relation in relations]
    columns = {}
    for name, ids in zip(roles[0], zip(*roles)):
        source = parents if parents and name in relations[0].parents else vectors
        columns[name] = torch.stack([source[id] for id in ids]).flatten(1)
    return relations[0].cosine(columns).cpu().numpy()


class DrawnVectors(NamedTuple):
    """Each concept's vector in each draw, and its vector where it plays the parent."""

    own: dict[str, Tensor]
    stand_ins: dict[str, Tensor]

    def cosines(self, relation: Relation) -> Tensor:
        return relation.cosine(self.own | {id: self.stand_ins[id] for id in relation.parents if self.stand_ins})

    def first_cosines(self, relations: Sequence[Relation]) -> np.ndarray:
        """For a single draw."""
        return many_cosines(relations, self.own, self.stand_ins)


def affordable_draws(study: Study, ids: Sequence[str]) -> int:
    """199, or fewer for concepts of thousands of tokens. Views say how many they used."""
    sizes = [len(tokens_of(study.words[id])) for id in ids]
    cost = sum(size * min(size, study.space.info.width) for size in sizes)
    return int(np.clip(_DRAW_BUDGET / max(cost, 1), _FEWEST_DRAWS, CONTROL_DRAWS))


def control_range(study: Study, ids: Sequence[str], compute: bool) -> DrawnVectors | None:
    """Many draws of the project's control. Without `compute`, only if they are remembered."""
    fit = _fit_draws if compute else _fit_draws.known
    return fit(scope_of(study, ids, study.settings.control), affordable_draws(study, ids))


def control_vectors(study: Study, ids: Sequence[str], control: str) -> DrawnVectors:
    """The vectors in a control's first draw."""
    return _fit_draws(scope_of(study, ids, control), 1)


@remembered
def _fit_draws(scope: Scope, draws: int) -> DrawnVectors:
    ids, settings, task = scope.ids, scope.study.settings, scope.study.task
    places: dict[tuple[int, ...], int] = {}  # a parent's set often survives the deal
    layout = []
    for _, sample in zip(task.each("Drawing the control", range(draws)), scope.draws()):
        word_sets = [sample.words[id] for id in ids] + [sample.stand_ins[id] for id in ids if sample.stand_ins]
        token_sets = (tokens_of(fitted_words(words, settings)) for words in word_sets)
        layout.append([places.setdefault(tokens, len(places)) for tokens in token_sets])
    vectors = estimate(sample.space, settings.estimator, list(places), task)[torch.tensor(layout).T]
    return DrawnVectors(dict(zip(ids, vectors)), dict(zip(ids, vectors[len(ids) :])))


def one_draw(study: Study, ids: Sequence[str]) -> Sample:
    return next(scope_of(study, ids, study.settings.control).draws())


def hold_out(words: Mapping[str, Sequence[Word]], seed: int) -> set[str]:
    """The entries to keep from every one of these concepts' fits: 30% of each part of their Venn diagram."""
    merged = merge_variants(word for each in words.values() for word in each)
    units = [word.group or place for place, word in enumerate(merged.words)]
    holders: dict[str | int, dict[str, None]] = {}
    for id in sorted(words):
        for place in merged.places(words[id]):
            holders.setdefault(units[place], {})[id] = None
    parts: dict[tuple[str, ...], list[Word]] = {}
    for unit, word in zip(units, merged.words):
        parts.setdefault(tuple(holders[unit]), []).append(word)
    held = merged.places(word for part in parts.values() for word in split_words(part, seed, "held out")[1])
    return {text for text, place in merged.position.items() if place in held}
