"""A project's numbers in one space, as frozen plain data."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..base.task import default_task
from ..concepts.project import Project
from ..concepts.words import Match, tokens_of
from ..geometry.estimators import MIN_TOKENS
from ..spaces.basis import SymmetricBasis
from ..spaces.space import SpaceInfo
from .relations import chain_relation, child_relation, many_cosines
from .study import Study
from .verdicts.judge import judge_concepts, judge_edges
from .verdicts.outcomes import Outcome, Verdict, WordFit
from .verdicts.word_fit import word_fits


@dataclass(frozen=True)
class ConceptResult:
    """Counts include the descendants."""

    id: str
    name: str
    words: int
    found: int
    tokens: int
    norm: float | None
    working_vector: np.ndarray = field(repr=False, compare=False)
    """Along the space's working axes. Zero if there is none."""
    basis: SymmetricBasis = field(repr=False, compare=False)
    note: str = ""
    """Why there is no vector."""
    verdict: Verdict | None = None

    @cached_property
    def vector(self) -> np.ndarray | None:
        """In the paper's whitened coordinates."""
        return self.basis.express(self.working_vector, default_task()) if self.norm else None


@dataclass(frozen=True)
class EdgeResult:
    parent: str
    child: str
    cosine_a: float | None
    note: str = ""
    """Why there is no cosine."""
    related: Outcome | None = None
    sentence: str = ""


@dataclass(frozen=True)
class Analysis:
    project: Project = field(repr=False)
    space: SpaceInfo
    matches: Mapping[str, Match] = field(repr=False)
    concepts: Mapping[str, ConceptResult]
    """By id, in tree order."""
    edges: Mapping[tuple[str, str], EdgeResult]
    """By (parent, child)."""
    left_out: int
    """How many of `matches` have no vector."""
    chains: Mapping[tuple[str, str, str], float | None]
    """Relation d, by (grandparent, parent, child)."""
    basis: SymmetricBasis = field(repr=False, compare=False)
    judged: bool = False
    fits: Mapping[str, Mapping[str, WordFit]] = field(default_factory=dict, repr=False)

    def __getitem__(self, name: str) -> ConceptResult:
        return self.concepts[self.project.hierarchy.find(name)]

    @property
    def mean(self) -> np.ndarray:
        return self.basis.mean

    @property
    def whitener(self) -> np.ndarray:
        """A model's row r has the whitened vector (r − mean) @ whitener."""
        return self.basis.whitener(default_task())


def finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def measure(study: Study) -> Analysis:
    """The quick part: coverage, concept vectors and relations a and d."""
    ids, links = study.hierarchy.order, study.hierarchy.edges
    vectors = study.vectors(ids)
    concepts = {}
    for id, vector, norm in zip(ids, vectors.cpu().numpy(), vectors.norm(dim=1).tolist()):
        study.task.check()
        tokens = len(tokens_of(study.words[id]))
        concepts[id] = ConceptResult(
            id,
            study.name(id),
            words=len(set(map(str.lower, study.entries[id]))),
            found=len({word.text.lower() for word in study.words[id]}),
            tokens=tokens,
            norm=norm or None,
            working_vector=vector,
            basis=study.space.basis,
            note="" if norm else _why_no_vector(tokens),
        )
    by_id = dict(zip(ids, vectors))
    edges = {}
    for (parent, child), cosine in zip(links, many_cosines([child_relation(*link) for link in links], by_id).tolist()):
        same = f"{study.name(child)} has the same tokens as {study.name(parent)}, so there is no difference vector."
        note = "" if math.isfinite(cosine) else concepts[child].note or concepts[parent].note or same
        edges[parent, child] = EdgeResult(parent, child, finite(cosine), note)
    triples = [(top, parent, child) for parent, child in links for top in study.hierarchy[parent].parents]
    chains = dict(
        zip(triples, map(finite, many_cosines([chain_relation(*triple) for triple in triples], by_id).tolist()))
    )
    left_out = sum(not match.word.tokens for match in study.matches.values())
    space = study.space
    return Analysis(study.project, space.info, study.matches, concepts, edges, left_out, chains, space.basis)


def _why_no_vector(tokens: int) -> str:
    if tokens < MIN_TOKENS:
        has = f"{tokens} token{'' if tokens == 1 else 's'}"
        return f"It has {has}, and a vector needs {MIN_TOKENS}. Add common single words, or use a layer."
    return f"The fitted 70% of its words has fewer than {MIN_TOKENS} tokens. Add words, or use the whole fit."


def with_verdicts(analysis: Analysis, study: Study) -> Analysis:
    verdicts, related = judge_concepts(study), judge_edges(study)
    return replace(
        analysis,
        concepts={id: replace(result, verdict=verdicts[id]) for id, result in analysis.concepts.items()},
        edges={
            link: replace(edge, related=related[link].outcome, sentence=related[link].sentence)
            for link, edge in analysis.edges.items()
        },
        judged=True,
    )


def with_word_fits(analysis: Analysis, study: Study) -> Analysis:
    return replace(analysis, fits=word_fits(study))
