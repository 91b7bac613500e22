"""Placed: does a child go with the rest of its parent, more than with any parent that it could move to?"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...base.task import Task
from ...geometry.batches import like_sized, padded, sums_of
from ...geometry.branches import placements
from ...geometry.statistics import welch_freedom
from ..study import Study
from .branches import Branches, branches_of, is_flat
from .outcomes import Finding, Outcome
from .table import LEAST_WORDS, LEVEL

Edge = tuple[str, str]
NEAREST = 3
"""So many of a child's rivals are tested: those that its words are nearest."""
SAMPLED = 64
"""The words of each side that a variance is estimated from. The effect uses them all."""
_EDGES_A_STEP = 256


class _Contest(NamedTuple):
    edge: Edge
    rival: str
    rivals: int
    """How many the child has, of this one's kind."""
    sides: tuple[np.ndarray, ...]
    """The places of the child's words, the parent's other words and the rival's, with none on two sides."""
    shared: np.ndarray
    """Those that the rival has in common with the parent."""


def findings(study: Study) -> dict[Edge, Finding]:
    if is_flat(study.hierarchy):
        return {}
    branches = branches_of(study)
    vectors = study.space.word_vectors(branches.words)
    placed = place_edges(branches, vectors, study.hierarchy.edges, study.task)
    return {edge: Finding(outcome, _sentence(study, edge[0], outcome)) for edge, outcome in placed.items()}


def _sentence(study: Study, parent_id: str, outcome: Outcome) -> str:
    parent, rival = study.name(parent_id), study.name(str(outcome.rival))
    if outcome.verdict == "placed":
        return f"It is nearer the rest of {parent} than its nearest other parent, {rival}."
    if outcome.verdict == "misplaced":
        return f"The model would put it under {rival}: it is nearer that than the rest of {parent}."
    return f"Nothing shows whether it is nearer the rest of {parent} or {rival}."


def place_edges(branches: Branches, vectors: Tensor, edges: Sequence[Edge], task: Task) -> dict[Edge, Outcome]:
    """Each edge's result against the rival that does best. One without a rival, or too few words, has no entry."""
    parents = branches.parents()
    sizes = {id: len(members) for id, members in branches.members.items()}
    edges = [(parent, id) for parent, id in edges if min(sizes[id], sizes[parent] - sizes[id]) >= LEAST_WORDS]
    placed: dict[Edge, Outcome] = {}
    for start in task.each("Placing branches", range(0, len(edges), _EDGES_A_STEP)):
        contests = _contests(branches, edges[start : start + _EDGES_A_STEP], parents)
        for contest, result in zip(contests, _decide(branches, vectors, contests)):
            if result and (contest.edge not in placed or _rank(result) < _rank(placed[contest.edge])):
                placed[contest.edge] = result
    return placed


def _rank(outcome: Outcome) -> tuple[bool, float]:
    """Of the rivals that win, the one that wins by most stands first. Otherwise, the one that is hardest to beat."""
    wins = outcome.verdict == "misplaced"
    return not wins, outcome.effect if wins else -outcome.p


def _contests(branches: Branches, edges: Sequence[Edge], parents: Sequence[str]) -> list[_Contest]:
    """Each edge against its nearest rivals: uncles and parents that are not above the child, or within its parents."""
    hierarchy, members = branches.hierarchy, branches.members

    @cache
    def uncles(parent: str) -> frozenset[str]:
        return frozenset(id for above in hierarchy[parent].parents or (None,) for id in hierarchy.children(above))

    homes = list(dict.fromkeys([*parents, *branches.testable(list(set().union(*(uncles(p) for p, _ in edges))))]))
    is_parent = np.arange(len(homes)) < len(parents)

    @cache
    def among(ids: frozenset[str]) -> np.ndarray:
        return np.fromiter(map(ids.__contains__, homes), bool)

    @cache
    def kin(above: tuple[str, ...]) -> np.ndarray:
        return among(frozenset([*hierarchy.lineage(*above), *hierarchy.subtree(*above)]))

    @cache
    def divided(parent: str, rival: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        shared = _without(members[rival], theirs := _without(members[rival], members[parent]))
        return _without(members[parent], shared), theirs, shared

    contests = []
    for (parent, child), fits in zip(edges, branches.fits([child for _, child in edges], homes)):
        is_uncle = among(uncles(parent))
        rivals = np.flatnonzero((is_parent | is_uncle) & ~kin(hierarchy[child].parents) & np.isfinite(fits))
        for column in rivals[np.argsort(-fits[rivals], kind="stable")[:NEAREST]].tolist():
            own, theirs, shared = divided(parent, homes[column])
            sides = members[child], _without(own, members[child]), theirs
            count = int(is_uncle[rivals].sum()) if is_uncle[column] else len(rivals)
            if min(map(len, sides)) >= LEAST_WORDS:
                contests.append(_Contest((parent, child), homes[column], count, sides, shared))
    return contests


def _without(places: np.ndarray, unwanted: np.ndarray) -> np.ndarray:
    """The places that are not unwanted. Both arrays are sorted."""
    return places[unwanted.take(unwanted.searchsorted(places), mode="clip") != places] if len(unwanted) else places


def _decide(branches: Branches, vectors: Tensor, contests: Sequence[_Contest]) -> list[Outcome | None]:
    if not contests:
        return []
    ids = [id for contest in contests for id in (*reversed(contest.edge), contest.rival)]
    sums = branches.sums_and_sizes(ids)[0].unflatten(0, (-1, 3))
    sums[:, 1] -= sums[:, 0] + sums_of(vectors, [_without(each.shared, each.sides[0]) for each in contests])
    sums[:, 2] -= sums_of(vectors, [contest.shared for contest in contests])
    sizes = sums.new_tensor([list(map(len, contest.sides)) for contest in contests])
    effects, spreads = np.empty(len(contests)), np.empty((len(contests), 3))
    longest = [max(contest.sides, key=len)[:SAMPLED] for contest in contests]
    for batch in like_sized(longest, lambda size: 3 * size * vectors.shape[1], vectors.device):
        sampled = [side[:SAMPLED] for number in batch for side in contests[number].sides]
        places, present = (each.unflatten(0, (-1, 3)) for each in padded(sampled, vectors.device))
        samples = torch.nn.functional.embedding(places, vectors)
        found = placements(sums[batch], sizes[batch], samples, present)
        effects[batch], spreads[batch] = (each.cpu().numpy() for each in found)
    return [
        _t_test(effect, spread, _independent(branches, contest.sides) if branches.has_groups else size, contest)
        for contest, effect, spread, size in zip(contests, effects.tolist(), spreads, sizes.cpu().numpy())
    ]


def _independent(branches: Branches, sides: Sequence[np.ndarray]) -> np.ndarray:
    """How many examples each side counts as: a group is only one."""
    return np.array([len({branches.words[place].group or place for place in side.tolist()}) for side in sides])


def _t_test(effect: float, spreads: np.ndarray, counts: np.ndarray, contest: _Contest) -> Outcome | None:
    """Welch's test over three sides. The rival must win at a level that is shared among the child's rivals."""
    from scipy.special import stdtr

    variances = spreads / counts
    if counts.min() < LEAST_WORDS or not variances.sum() > 0:
        return None
    error = float(np.sqrt(variances.sum()))
    freedom = welch_freedom(variances, np.minimum(counts, SAMPLED))
    p, against = float(stdtr(freedom, -effect / error)), float(stdtr(freedom, effect / error))
    verdict = "placed" if p <= LEVEL else "misplaced" if against <= LEVEL / max(contest.rivals, 2) else "unclear"
    return Outcome(effect, np.empty(0), p, effect, None, p <= LEVEL, contest.rival, verdict, error)
