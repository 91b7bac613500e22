"""Where the model would put each branch: the moves that repair a tree, and each concept's best parents."""

from collections.abc import Mapping

import numpy as np

from ...concepts import edits
from ..study import Study
from .branches import branches_of, sole_root
from .outcomes import Move, Outcome
from .placed import Edge, place_edges
from .table import MOST_MOVES

_MOST_HOMES = 3
_NEARLY_AS_WELL = 0.75
_CONCEPTS_A_STEP = 1024


def _doubts(placed: Mapping[Edge, Outcome]) -> dict[Edge, float]:
    """The t of each misplaced edge."""
    return {edge: own.effect / own.error for edge, own in placed.items() if own.verdict == "misplaced" and own.error}


def moves_of(study: Study, placed: Mapping[Edge, Outcome]) -> tuple[Move, ...]:
    """The most clearly misplaced branch moves first. Each is judged again in the tree that the earlier moves leave."""
    if not (waiting := _doubts(placed)):
        return ()
    branches, current = branches_of(study), dict(placed)
    vectors = study.space.word_vectors(branches.words)
    moves: list[Move] = []

    def judge_again(edges: list[Edge]) -> None:
        current.update(found := place_edges(branches, vectors, edges, study.task))
        for edge in edges:
            waiting.pop(edge, None)
        waiting.update(_doubts(found))

    while waiting and len(moves) < MOST_MOVES:
        source, id = edge = min(waiting, key=lambda edge: (waiting[edge], edge))
        if edge not in current:
            judge_again([edge])
            continue
        target = str(current[edge].rival)
        moves.append(Move(id, source, target))
        hierarchy = edits.move(branches.hierarchy, [edge], target)
        branches = branches.under(hierarchy, hierarchy.lineage(source, target), vectors)
        current.clear()
        waiting = {edge: t for edge, t in waiting.items() if edge[1] != id}
        moved = {move.concept for move in moves}
        judge_again([(p, child) for p in (source, target) for child in hierarchy.children(p) if child not in moved])
    return tuple(moves)


def best_parents(study: Study) -> dict[str, tuple[str, ...]]:
    """For each concept, the parents whose other words it fits best, the best first. Its own may be among them."""
    hierarchy, branches = study.hierarchy, branches_of(study)
    parents = [id for id in branches.parents() if id != sole_root(hierarchy)]
    ids = branches.testable(hierarchy.order) if len(parents) > 1 else []
    best = {}
    for start in range(0, len(ids), _CONCEPTS_A_STEP):
        study.task.check()
        step = ids[start : start + _CONCEPTS_A_STEP]
        for id, fits in zip(step, branches.fits(step, parents)):
            near = np.flatnonzero(fits > max(0, _NEARLY_AS_WELL * fits.max()))
            best[id] = tuple(parents[column] for column in near[np.argsort(-fits[near], kind="stable")][:_MOST_HOMES])
    return best
