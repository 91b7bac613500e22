"""Effects that do not saturate, each with an interval, its level of chance, and its value on two halves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..base.memory import Owner, remembered
from ..base.seeds import generator
from ..concepts.hierarchy import Hierarchy
from ..concepts.words import Word, numbered, units_of
from ..geometry.batches import products_within
from ..geometry.estimators import MOST_POOLED_ROWS
from ..geometry.linalg import gram
from ..spaces.space import Space
from .contrast import Contrast
from .kinship import siblings_of
from .study import Study, merged_words
from .verdicts.background import background_of
from .verdicts.table import TESTS

BLOCKS = 20
"""The examples fall into so many blocks. The even ones choose a layer, and the odd ones score it."""
_STUDENT = 2.093
"""The 97.5th percentile of t, for one degree of freedom fewer than there are blocks."""
_MOST = 200
_DRAWS = 199
_LEAST_IN_A_HALF = 3
SHAPE = "shape:"


class Score(NamedTuple):
    effect: float
    chance: float
    """The effect is below this in 95% of the null's draws."""
    spread: np.ndarray
    """One number a block, whose norm is half the 95% interval. Averaged, it gives the interval of a mean of scores."""
    ceiling: float = np.inf
    """Where the interval ends at the latest, as a correlation's must."""

    @classmethod
    def around(cls, effect: float, chance: float, margin: float) -> "Score":
        return cls(effect, chance, np.full(BLOCKS, margin / BLOCKS**0.5))

    @classmethod
    def mean(cls, scores: Sequence["Score"]) -> "Score":
        known = [score for score in scores if np.isfinite(score.effect)]
        return cls._make(np.mean(part, axis=0) for part in zip(*known)) if known else UNTESTED

    @property
    def margin(self) -> float:
        return float(np.linalg.norm(self.spread))

    @property
    def interval(self) -> tuple[float, float]:
        return float(self.effect - self.margin), float(np.minimum(self.effect + self.margin, self.ceiling))

    @property
    def error(self) -> float:
        """The standard error."""
        return self.margin / _STUDENT


UNTESTED = Score.around(np.nan, np.nan, np.nan)


class Effect(NamedTuple):
    whole: Score = UNTESTED
    choosing: float = np.nan
    """On the even blocks alone."""
    scoring: Score = UNTESTED
    """On the odd blocks."""


@dataclass(frozen=True, eq=False)
class Blocks(Owner):
    of: Mapping[str, int]
    """By label. A group, and the forms of one word, share a block, and each concept is spread over the blocks."""

    @classmethod
    def dealt(cls, study: Study) -> "Blocks":
        """From the lists alone, so that every space has the same blocks."""
        merged = merged_words(tuple(match.word._replace(tokens=()) for match in study.matches.values()))
        holder = {label: row for row, concept in enumerate(study.hierarchy) for label in concept.words}
        units = units_of(merged.words)
        random = generator(study.settings.seed, "blocks", merged.position)
        dealt = sorted((units[place] for place in random.permutation(len(units))), key=lambda u: holder[u[0].text])
        block = {word.text: rank % BLOCKS for rank, unit in enumerate(dealt) for word in unit}
        return cls({label: block[merged.words[place].text] for label, place in merged.position.items()})

    def half(self, study: Study, parity: int) -> Study:
        usable = self.of.keys() if study.only is None else study.only
        only = frozenset(label for label in usable if self.of[label] % 2 == parity)
        return Study(study.project, study.opener, study.task, only)


def cohens_d(scores: Tensor, first: Tensor, second: Tensor) -> Tensor:
    """For each row, the gap between the two masks' mean scores, in pooled standard deviations."""
    counts = [side.sum(1) for side in (first, second)]
    means = [(scores * side).sum(1) / count for side, count in zip((first, second), counts)]
    squares = sum(((scores - mean[:, None]).square() * side).sum(1) for side, mean in zip((first, second), means))
    return (means[0] - means[1]) / (squares / (counts[0] + counts[1] - 2)).sqrt().clamp_min(1e-6)


@remembered
def _masks(contrast: Contrast, blocks: Blocks, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The even blocks, and then each side: as it is, under each deal, without each block, and in the even blocks."""
    block = np.array([blocks.of.get(word.text, at % BLOCKS) for at, word in enumerate(contrast.words)])
    even = block % 2 == 0
    deals = contrast.deals(_DRAWS, generator(seed, "separation"))
    kept = np.vstack([np.ones(deals.shape, bool), block != np.arange(BLOCKS)[:, None], even])
    labels = np.vstack([deals, np.tile(contrast.first, (BLOCKS + 1, 1))])
    return even, labels & kept, ~labels & kept


def separation(contrast: Contrast, products: Tensor, blocks: Blocks, seed: int) -> Effect:
    """d′ between the two sides' held-out scores. The interval is a jackknife that refits without each block.

    Below zero it counts as zero: in a balanced design, held-out scores fall far below chance where there is no signal.
    """
    even, *masks = _masks(contrast, blocks, seed)
    first, second = (torch.as_tensor(mask).to(products) for mask in masks)
    odd = torch.as_tensor(np.flatnonzero(~even), device=products.device)
    scores = contrast.scores_between(products, first, second)
    whole, scoring = (
        cohens_d(scores[:, part], first[:, part], second[:, part]).clamp_min(0).cpu().numpy()
        for part in (slice(None), odd)
    )

    def score(effects: np.ndarray) -> Score:
        null, left_out = effects[1 : _DRAWS + 1], effects[_DRAWS + 1 : -1]
        spread = _STUDENT * (1 - 1 / BLOCKS) ** 0.5 * (left_out - left_out.mean())
        return Score(float(effects[0]), float(np.quantile(np.nan_to_num(null), 0.95)), spread)

    sides = [contrast.groups[side & half] for side in (contrast.first, ~contrast.first) for half in (even, ~even)]
    if min(len(set(groups)) for groups in sides) < _LEAST_IN_A_HALF:
        return Effect(score(whole))
    return Effect(score(whole), float(whole[-1]), score(scoring))


def _random_words(study: Study, own: Sequence[Word]) -> list[Word]:
    background = background_of(study)
    places = np.setdiff1d(background.draw(_MOST, study.settings.seed), background.places(own))
    return [background.word(place) for place in places]


@remembered
def _against_siblings(
    hierarchy: Hierarchy, words: tuple[tuple[str, tuple[Word, ...]], ...], ids: tuple[str, ...], seed: int
) -> tuple[Contrast, ...]:
    """Each concept's contrast. It takes no space, so that all the layers of a model share it."""
    words_of = dict(words)
    rivals = (sorted(set().union(*(words_of[other] for other in siblings_of(hierarchy, id)))) for id in ids)
    return tuple(Contrast.against_siblings(words_of[id], others, seed, _MOST) for id, others in zip(ids, rivals))


def _products(space: Space, contrasts: Sequence[Contrast]) -> Iterator[Tensor]:
    """Those between each contrast's words. Siblings use much the same words, and then one product serves them all."""
    words, sets = numbered(contrast.words for contrast in contrasts)
    if len(words) ** 2 >= min(sum(len(places) ** 2 for places in sets), MOST_POOLED_ROWS**2):
        return (gram(space.word_vectors(contrast.words)) for contrast in contrasts)
    shared = gram(space.word_vectors(words))
    return (products_within(shared, torch.as_tensor(places[None], device=shared.device))[0] for places in sets)


def _tested(study: Study, ids: Sequence[str], name: str) -> list[Score]:
    """An entry of the table of tests, or a shape. An edge counts for its child, and the tree for any concept."""
    if name.startswith(SHAPE):
        from .shapes.summary import shape_scores

        shapes = (shape_scores(study, id).get(name.removeprefix(SHAPE)) for id in ids)
        return [
            Score.around(s.effect, s.chance, s.effect - s.low)._replace(ceiling=s.high) if s else UNTESTED
            for s in shapes
        ]
    test, scores = TESTS[name], []
    found = test.load()(study)
    for id in ids:
        key = {"concept": id, "edge": (next(iter(study.hierarchy[id].parents), None), id), "tree": None}[test.unit]
        if (outcome := found[key].outcome if key in found else None) is None:
            scores.append(UNTESTED)
        elif outcome.error is not None:
            scores.append(Score.around(outcome.effect, 1.645 * outcome.error, 1.96 * outcome.error))
        else:
            centre = outcome.null.mean()  # which itself rises and falls with the layer
            chance = np.quantile(outcome.null, 0.95) - centre
            scores.append(Score.around(outcome.observed - centre, chance, 1.96 * outcome.null.std()))
    return scores


def effects(study: Study, ids: Sequence[str], name: str, blocks: Blocks) -> list[Effect]:
    """One for each concept. `name` is a test's, or SHAPE and then `line`, `circle` or a value's name."""
    if name not in ("distinct", "coherent"):
        whole, even, odd = (_tested(each, ids, name) for each in (study, blocks.half(study, 0), blocks.half(study, 1)))
        return [Effect(all_, choosing.effect, scoring) for all_, choosing, scoring in zip(whole, even, odd)]
    seed = study.settings.seed
    if name == "distinct":
        contrasts = _against_siblings(study.hierarchy, tuple(study.words.items()), tuple(ids), seed)
    else:
        sides = ((study.words[id], _random_words(study, study.words[id])) for id in ids)
        contrasts = tuple(Contrast.against_siblings(*pair, seed, _MOST) for pair in sides)
    families: dict[tuple[str, ...], dict[str, Contrast]] = {}
    for id, contrast in zip(ids, contrasts):
        if contrast.testable:
            families.setdefault(study.hierarchy[id].parents, {})[id] = contrast
    found = {}
    for family in families.values():
        for id, products in zip(family, _products(study.space, list(family.values()))):
            study.task.check()
            found[id] = separation(family[id], products, blocks, seed)
    return [found.get(id, Effect()) for id in ids]
