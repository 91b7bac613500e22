"""Related: does a child go with the rest of its parent, more than WordNet's other categories do?"""

from typing import NamedTuple

import numpy as np
from torch import Tensor

from ...base.memory import remembered
from ...base.task import Task
from ...concepts.wordnet import wordnet
from ...concepts.words import Word
from ...geometry.batches import set_sums, sums_of
from ...geometry.linalg import unit
from ...geometry.statistics import p_value
from ...spaces import store
from ...spaces.space import Space
from ..study import Study, merged_words
from .background import Background, background_of
from .outcomes import Finding, Outcome
from .table import LEAST_WORDS, LEVEL

LEAST_DECOYS = 99
_DECOY_SIZES = range(15, 401)
_MOST_SHARED = 0.1


class Decoys(NamedTuple):
    directions: Tensor
    members: np.ndarray
    """Places in the background, one decoy after another."""
    sizes: np.ndarray
    is_verb: np.ndarray
    verb_lean: np.ndarray
    """For each background word: 1 if it is only a verb, −1 if only a noun, otherwise 0."""


@remembered
def _categories(texts: tuple[str, ...]) -> store.Arrays:
    net = wordnet()
    places = {text: (place,) for place, text in enumerate(texts)}
    parts = {"n": np.zeros(len(texts), np.int8), "v": np.zeros(len(texts), np.int8)}
    categories: dict[tuple[int, ...], bool] = {}
    for row, members in net.gather(places).items():
        if not net.parents[row]:
            parts[net.part_of_speech(row)][list(members)] = 1
        if len(members) in _DECOY_SIZES:
            categories[tuple(sorted(members))] = net.part_of_speech(row) == "v"
    return {
        "members": np.array([place for members in categories for place in members], dtype=np.int64),
        "sizes": np.array([len(members) for members in categories], dtype=np.int64),
        "is_verb": np.array(list(categories.values()), dtype=np.uint8),
        "verb_lean": parts["v"] - parts["n"],
    }


@remembered
def decoys_of(background: Background, task: Task) -> Decoys:
    def build() -> store.Arrays:
        task.report("Preparing WordNet's categories")
        arrays = _categories(tuple(background.texts))
        sums = set_sums(background.vectors, arrays["members"], arrays["sizes"])
        return {**arrays, "directions": unit(sums.float()).cpu().numpy()}

    arrays = background.cached("decoys", build, task)
    return Decoys(store.to_tensor(arrays.pop("directions")).to(background.vectors.device), **arrays)


def findings(study: Study) -> dict[tuple[str, str], Finding]:
    if not study.settings.english:
        untested = Finding(sentence="Its link to the parent is untested: the decoy categories are English.")
        return dict.fromkeys(study.hierarchy.edges, untested)
    found: dict[tuple[str, str], Finding] = {}
    parents = [id for id in study.hierarchy.order if study.hierarchy.children(id)]
    for parent in study.task.each("Testing edges", parents):
        children = study.hierarchy.children(parent)
        word_sets = tuple(study.words[child] for child in children)
        outcomes = _children_related(study.space, background_of(study), study.words[parent], word_sets, study.task)
        found |= {(parent, child): _worded(outcome, study.name(parent)) for child, outcome in zip(children, outcomes)}
    return found


@remembered
def _children_related(
    space: Space, background: Background, parent: tuple[Word, ...], children: tuple[tuple[Word, ...], ...], task: Task
) -> list[Outcome | str]:
    decoys = decoys_of(background, task)
    merged = merged_words(parent)
    vectors = space.word_vectors(merged.words)
    members = [np.array(sorted(merged.places(words)), np.int64) for words in children]
    sums = sums_of(vectors, members)
    rests = unit(vectors.sum(0) - sums)
    observed = (unit(sums) * rests).sum(1).tolist()
    nulls = (rests @ decoys.directions.T).cpu().numpy()

    in_parent = np.zeros(len(background.texts))
    in_parent[background.places(parent)] = 1
    owners = np.repeat(np.arange(len(decoys.sizes)), decoys.sizes)
    unrelated = np.bincount(owners, in_parent[decoys.members], len(decoys.sizes)) <= _MOST_SHARED * decoys.sizes

    results: list[Outcome | str] = []
    for words, places, cosine, row in zip(children, members, observed, nulls):
        verbs = decoys.verb_lean[background.places(words)].sum() > 0
        null = row[unrelated & (decoys.is_verb == verbs)]
        if len(places) < LEAST_WORDS:
            results.append(f"it has fewer than {LEAST_WORDS} usable words")
        elif len(merged.words) - len(places) < LEAST_WORDS:
            results.append(f"the parent has fewer than {LEAST_WORDS} other usable words")
        elif len(null) < LEAST_DECOYS:
            results.append(f"fewer than {LEAST_DECOYS} WordNet categories lie outside the parent")
        else:
            p = p_value(cosine, null)
            results.append(Outcome(cosine, null, p, cosine, passed=p <= LEVEL))
    return results


def _worded(outcome: Outcome | str, parent: str) -> Finding:
    if isinstance(outcome, str):
        return Finding(sentence=f"Its link to {parent} is untested: {outcome}.")
    if outcome.passed:
        return Finding(outcome, f"It goes with the rest of {parent}, which shows relatedness, not “is a”.")
    return Finding(outcome, f"Nothing shows that it goes with the rest of {parent} more than other categories do.")
