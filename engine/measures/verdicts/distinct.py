"""Distinct: can the model tell a concept's words from its siblings'?"""

from collections import Counter
from collections.abc import Sequence
from itertools import compress, filterfalse, islice
from typing import NamedTuple

import numpy as np
import torch

from ...base.memory import remembered
from ...base.seeds import generator
from ...concepts.words import Word
from ...geometry.batches import like_sized, padded, products_within, renumbered, sizes_of, sums_of
from ...geometry.linalg import gram
from ...geometry.statistics import Deals, auc, mean_cosine, mean_distances, p_value, separation_effects
from ...spaces.space import Space
from ..contrast import Contrast
from ..study import Study, merged_words
from .background import MOST_WORDS
from .outcomes import Outcome
from .table import DRAWS, LEAST_WORDS, LEVEL

TWIN_RATIO = 0.8
_SAME_WORDS = 0.8
"""The share of their words that two siblings must have in common to be twins without a test."""
_BATCH = 64
_WORDS_A_PRODUCT = 1500


class Distinction(NamedTuple):
    outcome: Outcome | None
    twin: int | None
    """A place in the family."""
    own_words: int
    """How many of the concept's words no sibling has."""


Pair = tuple[list[int], list[int]]
"""Two lists of places among a family's words."""


class Family:
    """Siblings' merged words, prepared once for all their tests."""

    most_words: int | None = MOST_WORDS

    def __init__(self, study: Study, word_sets: Sequence[tuple[Word, ...]]) -> None:
        self._study = study
        merged = merged_words(tuple(sorted(set().union(*word_sets))))
        self._words = merged.words
        self._members = [merged.places(words) for words in word_sets]
        self._holders = Counter(place for members in self._members for place in members)
        # One random order serves every sample from this family, and depends on its words alone.
        random = generator(study.settings.seed, "distinct", merged.position)
        self._order: list[int] = random.permutation(len(merged.words)).tolist()
        self._rank = {place: rank for rank, place in enumerate(self._order)}
        self._vectors = study.space.word_vectors(merged.words)
        sets = [np.array(sorted(members), np.int64) for members in self._members]
        self._sizes = sizes_of(sets, self._vectors)
        sums = sums_of(self._vectors, sets)
        within = mean_cosine(sums, self._sizes).clamp_min(1e-9)
        self._scaled = sums / (self._sizes * within.sqrt())[:, None]
        """The product of two is their cosine between, over the root of those within."""

    def test(self, indices: Sequence[int], draws: int) -> list[Distinction]:
        pairs = [self.against_siblings(index) for index in indices]
        found = zip(self._compare(pairs, draws), self._twins(indices), pairs)
        return [Distinction(outcome, twin, len(own)) for outcome, twin, (own, _) in found]

    def against_siblings(self, index: int) -> Pair:
        """A concept's words that no sibling has, and its siblings' words that it lacks."""
        members = self._members[index]
        others = list(islice(filterfalse(members.__contains__, self._order), self.most_words))
        return self._sample({place for place in members if self._holders[place] == 1}), others

    def _sample(self, places: set[int]) -> list[int]:
        return sorted(places, key=self._rank.__getitem__)[: self.most_words]

    def _compare(self, pairs: Sequence[Pair], draws: int) -> list[Outcome | None]:
        """One product serves as many pairs as fit in it, since they share most of their words."""
        outcomes: dict[int, Outcome] = {}
        groups: list[list[int]] = []
        used: set[int] = set()
        for at, (first, second) in enumerate(pairs):
            if min(len(first), len(second)) >= LEAST_WORDS:
                used.update(first, second)
                if not groups or len(used) > _WORDS_A_PRODUCT:
                    groups.append([])
                    used = {*first, *second}
                groups[-1].append(at)
        for group in groups:
            self._study.task.check()
            outcomes.update(zip(group, self._deal([pairs[at] for at in group], draws)))
        return [outcomes.get(at) for at in range(len(pairs))]

    def _deal(self, pairs: Sequence[Pair], draws: int) -> list[Outcome]:
        seed, device = self._study.settings.seed, self._vectors.device
        most = min(2 * MOST_WORDS, 1 << len(self._order).bit_length())
        deals = _deals(most, draws, seed, device)
        used, sets = renumbered([np.array(first + second) for first, second in pairs])
        products = gram(self._vectors.index_select(0, torch.as_tensor(used, device=device)))
        outcomes = {}
        for batch in like_sized(sets, lambda size: size * max(draws, len(used)), device):
            places, present = padded([sets[at] for at in batch], device)
            cosines = products_within(products, places).mul_(present[:, None]).mul_(present[:, :, None])
            masks = deals.masks(present, torch.tensor([len(pairs[at][0]) for at in batch], device=device)).to(cosines)
            effects = separation_effects(cosines, torch.stack([masks[:, 0], present * (1 - masks[:, 0])], 1))
            for at, row, effect in zip(batch, mean_distances(cosines, present, masks).cpu().numpy(), effects.tolist()):
                outcomes[at] = Outcome(float(row[0]), row[1:].copy(), p_value(float(row[0]), row[1:]), effect)
        return [outcomes[at] for at in range(len(pairs))]

    def _twins(self, indices: Sequence[int]) -> list[int | None]:
        """For each, the most alike sibling that has nearly the same words, or that it cannot be told from."""
        # Shared words only raise this estimate of the likeness, so a low one rules a sibling out.
        rows, small = list(indices), self._sizes < LEAST_WORDS
        likeness = (self._scaled[rows] @ self._scaled.T).masked_fill_(small | small[rows, None], 0)
        waiting = {}
        for index, row in zip(indices, likeness.cpu().numpy()):
            row[index] = 0
            likely = np.flatnonzero(row > 0.75 * TWIN_RATIO)
            waiting[index] = likely[np.argsort(-row[likely], kind="stable")]
        twins: dict[int, int] = {}
        step = 1  # the first candidate is usually the twin, if there is one
        while couples := [(index, int(other)) for index, others in waiting.items() for other in others[:step]]:
            for (index, other), same in zip(couples, self._are_twins(couples)):
                if same:
                    twins.setdefault(index, other)
            waiting = {index: others[step:] for index, others in waiting.items() if index not in twins}
            step = min(2 * step, 16)
        return [twins.get(index) for index in indices]

    def _are_twins(self, couples: Sequence[tuple[int, int]]) -> list[bool]:
        same, pairs = [], {}
        for at, (own, theirs) in enumerate((self._members[one], self._members[other]) for one, other in couples):
            same.append(len(own & theirs) >= _SAME_WORDS * max(len(own), len(theirs)))
            first, second = sorted([self._sample(own - theirs), self._sample(theirs - own)])
            if not same[at] and min(len(first), len(second)) >= LEAST_WORDS:
                pairs[at] = first, second
        alike = list(compress(pairs, self._alike(list(pairs.values())))) if pairs else []
        for at, outcome in zip(alike, self._compare([pairs[at] for at in alike], DRAWS)):
            same[at] = outcome is not None and outcome.p > LEVEL
        return same

    def _alike(self, pairs: Sequence[Pair]) -> list[bool]:
        sets = [np.array(side) for pair in pairs for side in pair]
        sums = sums_of(self._vectors, sets).unflatten(0, (-1, 2))
        sizes = sizes_of(sets, sums).view(-1, 2)
        between = sums.prod(1).sum(1) / sizes.prod(1)
        return (between >= TWIN_RATIO * mean_cosine(sums, sizes).clamp_min(0).prod(1).sqrt()).tolist()


class GroupedFamily(Family):
    """Texts, or words in groups: a group is held out whole, and a pair's labels are swapped and never split."""

    most_words = None

    def _compare(self, pairs: Sequence[Pair], draws: int) -> list[Outcome | None]:
        return [self._test(*pair, draws) for pair in pairs]

    def _test(self, first: list[int], second: list[int], draws: int) -> Outcome | None:
        study, seed = self._study, self._study.settings.seed
        study.task.check()
        own, others = ([self._words[place] for place in side] for side in (first, second))
        contrast = Contrast.between(own, others, seed)
        if not contrast.testable:
            return None
        products = gram(study.space.word_vectors(contrast.words))
        distances = contrast.distances(products, contrast.deals(draws, generator(seed, "grouped deals")))
        observed, null, scores = float(distances[0]), distances[1:], contrast.scores(products).cpu()
        return Outcome(observed, null, p_value(observed, null), auc(scores[contrast.first], scores[~contrast.first]))


@remembered
def _deals(places: int, draws: int, seed: int, device: torch.device) -> Deals:
    return Deals.draw(places, draws, generator(seed, f"deals {draws}"), device)


@remembered
def _tested_so_far(space: Space, seed: int, draws: int, family: tuple[tuple[Word, ...], ...]) -> dict[int, Distinction]:
    return {}


def distinctions_of(study: Study, ids: Sequence[str], draws: int) -> dict[str, tuple[Distinction, str | None]]:
    """Each concept's result and the id of its twin. A concept without siblings has no entry."""
    results: dict[str, tuple[Distinction, str | None]] = {}
    for ordered, tested in study.families(ids).items():
        if len(ordered) == 1:
            continue
        word_sets = tuple(study.words[id] for id in ordered)
        known = _tested_so_far(study.space, study.settings.seed, draws, word_sets)
        places = {id: place for place, id in enumerate(ordered)}
        if missing := [places[id] for id in tested if places[id] not in known]:
            grouped = study.reads_texts or any(word.group for words in word_sets for word in words)
            family = (GroupedFamily if grouped else Family)(study, word_sets)
            for start in range(0, len(missing), _BATCH):
                study.task.report("Testing siblings against each other", len(results) + start, len(ids))
                batch = missing[start : start + _BATCH]
                known.update(zip(batch, family.test(batch, draws)))
        for id in tested:
            result = known[places[id]]
            results[id] = (result, None if result.twin is None else ordered[result.twin])
    return results
