"""The tree: are sibling leaves more alike than when the same leaves are dealt over the same tree?"""

from itertools import combinations

import numpy as np
import torch

from ...base.seeds import generator
from ...geometry.branches import pair_deals
from ...geometry.statistics import auc, p_value
from ..study import Study
from .branches import Branches, branches_of, is_flat, sole_root
from .outcomes import Finding, Outcome
from .table import DRAWS, LEAST_DEALS, LEAST_TREE_EFFECT, LEVEL

_MOST_LEAVES = 1000
_MOST_SIBLINGS = 25


def findings(study: Study) -> dict[None, Finding]:
    if is_flat(study.hierarchy):
        return {}
    too_small = {None: Finding(sentence="The tree has too few leaves to set against scrambled trees.")}
    branches = branches_of(study)
    leaves, pairs = _sibling_leaves(branches)
    if not pairs.size:
        return too_small
    orders = pair_deals(pairs, len(leaves), DRAWS, generator(study.settings.seed, "tree"))
    if len(orders) < LEAST_DEALS:
        return too_small
    cosines = branches.cosines(leaves).cpu().numpy()
    means = np.array([cosines[order[pairs[0]], order[pairs[1]]].mean() for order in study.task.checking(orders)])
    others = np.triu(np.ones(cosines.shape, bool), 1)
    others[*pairs] = False
    effect = auc(torch.from_numpy(cosines[*pairs]), torch.from_numpy(cosines[others]))
    p = p_value(float(means[0]), means[1:])
    outcome = Outcome(float(means[0]), means[1:], p, effect, passed=p <= LEVEL and effect >= LEAST_TREE_EFFECT)
    if outcome.passed:
        said = "Sibling leaves are more alike than in scrambled trees"
    elif p <= LEVEL:
        said = "Sibling leaves are only a little more alike than in scrambled trees, too little to count"
    else:
        said = "Nothing shows that sibling leaves are more alike than in scrambled trees"
    return {None: Finding(outcome, f"{said} (AUC {effect:.2f}, p {p:.3f}).")}


def _sibling_leaves(branches: Branches) -> tuple[list[str], np.ndarray]:
    """The leaves to deal, and the pairs of places among them that are siblings. A large tree gives a sample."""
    hierarchy = branches.hierarchy
    places: dict[str, int] = {}
    pairs: set[tuple[int, ...]] = set()
    for parent in (*branches.parents(), None):
        if len(places) >= _MOST_LEAVES:
            break
        leaves = branches.testable([id for id in hierarchy.children(parent) if not hierarchy.children(id)])
        family = sorted(places.setdefault(id, len(places)) for id in leaves[:_MOST_SIBLINGS])
        pairs.update(combinations(family, 2) if parent not in (sole_root(hierarchy), None) else ())
    return list(places), np.array(sorted(pairs), np.int64).reshape(-1, 2).T
