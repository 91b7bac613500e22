"""Which words carry a concept, and which would sit better in another leaf."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
import torch
from torch import Tensor

from ...base.memory import remembered
from ...base.task import Task
from ...concepts.words import Word, numbered
from ...geometry.batches import flattened, sums_of
from ...geometry.branches import true_lengths
from ...geometry.linalg import row_products
from ...geometry.statistics import left_out_cosines, mean_cosine
from ...spaces.space import Space
from ..study import Study, merged_words
from .branches import Branches, branches_of
from .outcomes import WordFit
from .table import LEAST_WORDS, LEVEL

MARGIN = 0.2
"""By how much a word must fit another leaf better, as a share of how well its concept's words fit their own."""
_LEAST_IN_A_HOME = LEAST_WORDS - 1
"""The word that is sent there makes up the number."""
_WORDS_A_STEP = 2048


def word_fits(study: Study) -> dict[str, dict[str, WordFit]]:
    """For each concept, the fit of each usable word that it lists itself."""
    listing, better = [concept for concept in study.hierarchy if concept.words], _better_leaves(study)
    typicalities = _typicalities.each(study.space, study.task, [study.words[concept.id] for concept in listing])
    return {
        concept.id: {text: WordFit(own[text], better.get((concept.id, text))) for text in concept.words if text in own}
        for concept, own in study.task.checking(zip(listing, typicalities))
    }


@remembered
def _typicalities(space: Space, task: Task, word_sets: Sequence[tuple[Word, ...]]) -> list[dict[str, float]]:
    """For each set, each entry's cosine with the direction of the other words."""
    merged = [merged_words(words) for words in task.checking(word_sets)]
    words, sets = numbered(each.words for each in merged)
    vectors = space.word_vectors(words)
    sums = sums_of(vectors, sets)
    squares, cosines = sums.square().sum(1), []
    for members, owners in zip(*(each.split(_WORDS_A_STEP) for each in flattened(sets, vectors.device))):
        task.check()
        cosines += left_out_cosines(torch.linalg.vecdot(vectors[members], sums[owners]), squares[owners]).tolist()
    starts = np.cumsum([0, *map(len, sets)]).tolist()
    return [
        {text: cosines[start + place] for text, place in own.position.items() if len(own.words) > 1}
        for own, start in zip(merged, starts)
    ]


def _better_leaves(study: Study) -> dict[tuple[str, str], str]:
    """By concept and word: a leaf that the word is nearer than chance, and fits better by the margin."""
    hierarchy, branches = study.hierarchy, branches_of(study)
    chance = study.space.info.rank**-0.5
    if not (leaves := _cohesive_leaves(branches, chance)):
        return {}
    vectors = study.space.word_vectors(branches.words)
    sums, sizes = branches.sums_and_sizes(leaves)
    lengths = true_lengths(sums.square().sum(1), sizes)
    beyond_chance = NormalDist().inv_cdf(1 - LEVEL / len(leaves)) * chance * sums.norm(dim=1)
    listing = branches.testable([concept.id for concept in hierarchy if concept.words])
    entries = [(id, text) for id in listing for text in hierarchy[id].words if text in branches.place]
    mates, holders = _group_mates(branches, leaves), _holders(branches, leaves)
    below = {id: set(hierarchy.subtree(id)) for id in listing}
    better = {}
    for start in study.task.each("Seeking misplaced words", range(0, len(entries), _WORDS_A_STEP)):
        step = entries[start : start + _WORDS_A_STEP]
        places = [branches.place[text] for _, text in step]
        rows = vectors[places]
        along, counts = row_products(rows, sums), sizes.repeat(len(step), 1)
        cells = [
            (row, *cell) for row, place in enumerate(places) for cell in mates.get(branches.words[place].group, ())
        ]
        if cells:  # the other text of a pair would draw a text to its side
            at, columns, members = map(list, zip(*cells))
            along[at, columns] -= (rows[at] * sums_of(vectors, members)).sum(1)
            counts[at, columns] -= counts.new_tensor(list(map(len, members)))
        margins = along / (counts.clamp_min(1) * lengths) - _bars(branches, [id for id, _ in step], rows)[:, None]
        leads = margins.masked_fill_((along < beyond_chance) | (counts < _LEAST_IN_A_HOME), 0).cpu().numpy()
        for row in np.flatnonzero(leads.max(1) > 0).tolist():
            (id, text), winners = step[row], np.flatnonzero(leads[row] > 0)
            ranked = (leaves[column] for column in winners[np.argsort(-leads[row, winners], kind="stable")])
            unfair = below[id], holders.get(places[row], ())
            if leaf := next((leaf for leaf in ranked if all(leaf not in ids for ids in unfair)), None):
                better[id, text] = leaf
    return better


def _cohesive_leaves(branches: Branches, chance: float) -> list[str]:
    """Those whose words are more alike than random vectors, by three standard errors. The others have no direction."""
    hierarchy = branches.hierarchy
    leaves = branches.testable([id for id in hierarchy.order if not hierarchy.children(id)], _LEAST_IN_A_HOME)
    sums, sizes = branches.sums_and_sizes(leaves)
    cohesive = mean_cosine(sums, sizes) > 3 * chance * (sizes * (sizes - 1) / 2).rsqrt()
    return [id for id, passes in zip(leaves, cohesive.tolist()) if passes]


def _bars(branches: Branches, ids: Sequence[str], rows: Tensor) -> Tensor:
    """What another leaf must reach: each word's fit with the rest of its own concept, and the margin."""
    sums, sizes = branches.sums_and_sizes(ids)
    rests = sums - rows
    lengths = true_lengths(rests.square().sum(1), sizes - 1)
    return torch.linalg.vecdot(rows, rests) / ((sizes - 1) * lengths) + MARGIN * lengths


def _holders(branches: Branches, leaves: Sequence[str]) -> dict[int, list[str]]:
    """The leaves that list each word. They have it in their direction, which is no fair contest."""
    holders: dict[int, list[str]] = {}
    for id in leaves:
        for place in branches.members[id].tolist():
            holders.setdefault(place, []).append(id)
    return holders


def _group_mates(branches: Branches, leaves: Sequence[str]) -> dict[str, list[tuple[int, np.ndarray]]]:
    """For each group: the leaves that it has examples in, by their place in `leaves`, with those examples."""
    mates: dict[str, dict[int, list[int]]] = {}
    for column, id in enumerate(leaves if branches.has_groups else ()):
        for place in branches.members[id].tolist():
            if group := branches.words[place].group:
                mates.setdefault(group, {}).setdefault(column, []).append(place)
    return {group: [(column, np.array(own)) for column, own in cells.items()] for group, cells in mates.items()}
