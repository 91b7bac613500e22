"""A project's numbers in one space, as frozen plain data."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ..base.task import default_task
from ..concepts.project import Project
from ..concepts.words import Match, tokens_of
from ..geometry.estimators import MIN_TOKENS
from ..spaces.basis import SymmetricBasis
from ..spaces.space import SpaceInfo
from .relations import Relation, chain_relation, child_relation
from .study import Study
from .verdicts.judge import about, judge, outcomes_in, sentence_of
from .verdicts.outcomes import Answer, Move, Outcome, Tested, Verdict, WordFit
from .verdicts.repair import best_parents
from .verdicts.stored import changed_verdicts
from .verdicts.table import TESTS
from .verdicts.usable import layer_would_help
from .verdicts.word_fit import word_fits

_LINKS_A_STEP = 1024


@dataclass(frozen=True)
class ConceptResult:
    """One concept's vector, coverage and verdict. Counts include the descendants."""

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
class EdgeResult(Tested):
    parent: str
    child: str
    cosine_a: float | None
    note: str = ""
    """Why there is no cosine."""
    sentence: str = ""


@dataclass(frozen=True)
class Analysis(Tested):
    """All that is known of a project in one space. Its own `outcomes` are those of the tests of the whole tree."""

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
    sentence: str = ""
    """What the tests of the whole tree found."""
    answer: Answer = field(default_factory=Answer)
    """Whether the model shares the hierarchy, in one line."""
    moves: tuple[Move, ...] = ()
    """The repair, best first. Each is judged after those before it."""
    best_parents: Mapping[str, tuple[str, ...]] = field(default_factory=dict, repr=False)
    fits: Mapping[str, Mapping[str, WordFit]] = field(default_factory=dict, repr=False)
    states: np.ndarray | None = field(default=None, repr=False, compare=False)
    """For texts: the model's own state for each of `matches`. NaN for one that could not be read."""

    def __getitem__(self, name: str) -> ConceptResult:
        return self.concepts[self.project.hierarchy.find(name)]

    def results_of(self, test: str) -> list[Outcome | None]:
        """A test's outcome for each concept, for each edge, or for the one tree."""
        units: dict[str, Iterable[Tested | None]] = {
            "concept": (result.verdict for result in self.concepts.values()),
            "edge": self.edges.values(),
            "tree": [self],
        }
        return [tested.outcomes.get(test) if tested else None for tested in units[TESTS[test].unit]]

    def beside(self, parent: str | None, id: str) -> dict[str, Outcome]:
        """The outcomes that stand in a concept's row: its own, and those of its edge from `parent`."""
        verdict = self.concepts[id].verdict
        return {**(verdict.outcomes if verdict else {}), **(self.edges[parent, id].outcomes if parent else {})}

    def badge(self, parent: str | None, id: str) -> tuple[str, str]:
        """The text and tone that mark a concept where it hangs: its verdict or, if it is misplaced, a better parent."""
        verdict, placed = self.concepts[id].verdict, self.edges[parent, id].placed if parent else None
        if placed and placed.verdict == "misplaced":
            return f"✕ misplaced → {self.concepts[str(placed.rival)].name}", "bad"
        return (verdict.badge, verdict.tone) if verdict else ("", "muted")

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
    hierarchy = study.hierarchy
    ids, links = hierarchy.order, hierarchy.edges
    vectors = study.vectors(ids)
    concepts, folded = {}, str if study.reads_texts else str.lower
    for id, vector, norm in zip(ids, vectors.cpu().numpy(), vectors.norm(dim=1).tolist()):
        study.task.check()
        tokens = len(tokens_of(study.words[id]))
        concepts[id] = ConceptResult(
            id,
            study.name(id),
            words=len(set(map(folded, study.entries[id]))),
            found=len({folded(word.text) for word in study.words[id]}),
            tokens=tokens,
            norm=norm or None,
            working_vector=vector,
            basis=study.space.basis,
            note="" if norm else _why_no_vector(study, id, tokens),
        )
    edges = {}
    for (parent, child), cosine in _cosines(study, child_relation("0", "1"), links, vectors).items():
        same = f"{study.name(child)} has the same tokens as {study.name(parent)}, so there is no difference vector."
        note = "" if cosine is not None else concepts[child].note or concepts[parent].note or same
        edges[parent, child] = EdgeResult(parent, child, cosine, note)
    triples = [(top, parent, child) for parent, child in links for top in hierarchy[parent].parents]
    chains = _cosines(study, chain_relation("0", "1", "2"), triples, vectors)
    left_out = sum(not match.word.tokens for match in study.matches.values())
    space = study.space
    return Analysis(study.project, space.info, study.matches, concepts, edges, left_out, chains, space.basis)


def _cosines[Link: tuple[str, ...]](
    study: Study, relation: Relation, links: Sequence[Link], vectors: Tensor
) -> dict[Link, float | None]:
    """One relation along each link, in steps of bounded memory. The relation names a concept by its place in a link."""
    row = {id: number for number, id in enumerate(study.hierarchy.order)}
    values: list[float] = []
    for start in range(0, len(links), _LINKS_A_STEP):
        study.task.check()
        rows = [[row[id] for id in link] for link in links[start : start + _LINKS_A_STEP]]
        roles = vectors[torch.tensor(rows, device=vectors.device).T]
        values += relation.cosine({str(place): role for place, role in enumerate(roles)}).tolist()
    return dict(zip(links, map(finite, values)))


def _why_no_vector(study: Study, id: str, tokens: int) -> str:
    if study.reads_texts:
        if tokens == len(study.space.matrix) >= MIN_TOKENS:
            return "It holds every text, and texts are centred on their mean."
        return f"It has too few texts for a vector, which is fitted on at least {MIN_TOKENS}. Add texts."
    if tokens < MIN_TOKENS:
        has = f"{tokens} token{'' if tokens == 1 else 's'}"
        cure = "Add common single words, or use a layer" if layer_would_help(study, id) else "Add words"
        return f"It has {has}, and a vector needs {MIN_TOKENS}. {cure}."
    return f"The fitted 70% of its words has fewer than {MIN_TOKENS} tokens. Add words, or use the whole fit."


def with_verdicts(analysis: Analysis, study: Study) -> Analysis:
    """As `with_findings`, and gives notice where a results file that the project came from has other verdicts."""
    if changed := changed_verdicts(study.project, judge(study).verdicts):
        study.task.on_notice(changed)
    return with_findings(analysis, study)


def with_findings(analysis: Analysis, study: Study) -> Analysis:
    findings, verdicts, moves, answer = judge(study)
    tree = about(findings, "tree", None)
    edges = {}
    for link, edge in study.task.checking(analysis.edges.items()):
        found = about(findings, "edge", link)
        edges[link] = replace(edge, outcomes=outcomes_in(found), sentence=sentence_of(found))
    return replace(
        analysis,
        concepts={id: replace(result, verdict=verdicts[id]) for id, result in analysis.concepts.items()},
        edges=edges,
        outcomes=outcomes_in(tree),
        sentence=sentence_of(tree),
        moves=moves,
        answer=answer,
        judged=True,
    )


def with_word_fits(analysis: Analysis, study: Study) -> Analysis:
    return replace(analysis, fits=word_fits(study), best_parents=best_parents(study), states=_states(study))


def _states(study: Study) -> np.ndarray | None:
    if not study.reads_texts:
        return None
    rows = np.array([next(iter(match.word.tokens), -1) for match in study.matches.values()], np.int64)
    states = np.full((len(rows), study.space.info.width), np.nan, np.float32)
    states[rows >= 0] = study.space.rows(rows[rows >= 0]).cpu().numpy()
    return states
