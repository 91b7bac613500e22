"""Grouped: do a parent's children belong together, more than with their cousins?"""

from math import comb

import torch

from ...base.seeds import generator
from ...geometry.branches import group_deals, groupings
from ...geometry.statistics import p_value
from ..study import Study
from .branches import branches_of, is_flat
from .correction import corrected
from .outcomes import Finding, Outcome
from .table import DRAWS, LEAST_DEALS, MANY_DRAWS

_MOST_A_SIDE = 100
NO_COUSINS = "it has no cousins to compare its branches with"


def findings(study: Study) -> dict[str, Finding]:
    hierarchy = study.hierarchy
    parents = [id for id in hierarchy.order if hierarchy.children(id)]
    found = dict.fromkeys(parents, Finding(untested=NO_COUSINS))
    if is_flat(hierarchy):
        return found
    branches, sides = branches_of(study), {}
    for parent in study.task.checking(parents):
        children = hierarchy.children(parent)
        beside = {cousin for uncle in study.siblings(parent) for cousin in hierarchy.children(uncle)}
        cousins = branches.testable(list(beside.difference(hierarchy.subtree(parent))))[:_MOST_A_SIDE]
        own = branches.testable(children)[:_MOST_A_SIDE]
        if len(own) > 1 and comb(len(own) + len(cousins), len(own)) >= LEAST_DEALS:
            sides[parent] = own, cousins
        elif cousins:
            found[parent] = Finding(untested="its branches are too few to deal")

    def dealt(ids: list[str], draws: int) -> dict[str, Outcome]:
        outcomes = {}
        for parent in study.task.each("Dealing branches", ids):
            own, cousins = sides[parent]
            cosines = branches.cosines(own + cousins)
            masks = group_deals(len(own), len(cosines), draws, generator(study.settings.seed, f"branches {draws}"))
            values = groupings(cosines, torch.as_tensor(masks, device=cosines.device).to(cosines)).cpu().numpy()
            observed = float(values[0])
            outcomes[parent] = Outcome(observed, values[1:], p_value(observed, values[1:]), observed)
        return outcomes

    outcomes = corrected(dealt(list(sides), DRAWS), lambda ids: dealt(ids, MANY_DRAWS))
    return found | {parent: Finding(outcome) for parent, outcome in outcomes.items()}
