"""Grouped: do a parent's children belong together, more than with their cousins?"""

from dataclasses import replace
from math import comb

import torch

from ...base.seeds import generator
from ...geometry.branches import group_deals, groupings
from ...geometry.statistics import p_value
from ..study import Study
from .branches import branches_of, is_flat
from .correction import corrected
from .outcomes import Finding, Outcome
from .table import DRAWS, LEAST_DEALS, LEVEL, MANY_DRAWS

_MOST_A_SIDE = 100
_TIE_BREAK = 1e-3
"""Of two deals with the same ranks, the closer one is better."""
NO_COUSINS = "it has no cousins to compare its branches with"
FEW_DEALS = "its branches are too few to deal"


def findings(study: Study) -> dict[str, Finding]:
    hierarchy = study.hierarchy
    parents = [id for id in hierarchy.order if hierarchy.children(id)]
    found = dict.fromkeys(parents, Finding(untested=NO_COUSINS))
    if is_flat(hierarchy):
        return found
    branches, sides, few = branches_of(study), {}, []
    for parent in study.task.checking(parents):
        children = hierarchy.children(parent)
        uncles = [id for id in study.siblings(parent) if hierarchy.children(id)]
        beside = {cousin for uncle in uncles for cousin in hierarchy.children(uncle)}
        cousins = branches.testable(list(beside.difference(hierarchy.subtree(parent))))[:_MOST_A_SIDE]
        own = branches.testable(children)[:_MOST_A_SIDE]
        deals = comb(len(own) + len(cousins), len(own)) if len(own) > 1 else 1
        if deals >= LEAST_DEALS:
            sides[parent] = own, cousins
        if cousins and deals < LEAST_DEALS * (1 + len(uncles)):  # each uncle's own children are a good deal too
            few.append(parent)

    def dealt(ids: list[str], draws: int) -> dict[str, Outcome]:
        outcomes = {}
        for parent in study.task.each("Dealing branches", ids):
            own, cousins = sides[parent]
            cosines = branches.cosines(own + cousins)
            masks = group_deals(len(own), len(cosines), draws, generator(study.settings.seed, f"branches {draws}"))
            scores = groupings(cosines, torch.as_tensor(masks, device=cosines.device).to(cosines))
            aucs, closeness = (each.cpu().numpy().astype(float) for each in scores)
            values = aucs + _TIE_BREAK * closeness
            p = p_value(values[0], values[1:])
            outcomes[parent] = Outcome(float(values[0]), values[1:], p, float(aucs[0]), passed=p <= LEVEL)
        return outcomes

    outcomes = dealt(list(sides), DRAWS)
    outcomes |= corrected({id: outcomes[id] for id in sides.keys() - set(few)}, lambda ids: dealt(ids, MANY_DRAWS))
    found |= {parent: Finding(outcome) for parent, outcome in outcomes.items()}
    for parent in few:
        outcome = outcomes.get(parent)
        undecided = replace(outcome, verdict="unclear") if outcome and not outcome.passed else outcome
        found[parent] = Finding(undecided, untested=FEW_DEALS)
    return found
