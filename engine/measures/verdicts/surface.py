"""Surface: would the words alone, or the length alone, tell a concept's texts from its siblings' about as well?"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch

from ...base.memory import remembered
from ...concepts.examples import Example
from ...concepts.words import Word
from ...geometry.linalg import gram
from ...geometry.statistics import auc
from ...spaces.texts import TextSpace
from ..contrast import Contrast
from ..study import Study

AS_WELL = 0.8
"""The share of the model's lead over chance from which a baseline does about as well."""
_RIDGE = 0.1
_PIECES = re.compile(r"[\u0e00-\u0fff\u3040-\u30ff\u3400-\u9fff]|\w+|[^\w\s]")
"""Words and punctuation marks, and the single characters of scripts without spaces."""


class Surface(NamedTuple):
    """Held-out AUCs on the same examples and groups."""

    model: float
    baselines: Mapping[str, float]

    @property
    def best(self) -> tuple[str, float]:
        return max(self.baselines.items(), key=lambda baseline: baseline[1])

    @property
    def suffices(self) -> bool:
        return self.best[1] - 0.5 >= AS_WELL * (self.model - 0.5) > 0

    @property
    def sentence(self) -> str:
        return f"Without the model, {self.best[0]} reaches an AUC of {self.best[1]:.2f}, against {self.model:.2f}."


def bags(example: Example) -> tuple[set[str], set[str]]:
    """All its words, and those that the model is read at: the marked ones, or else the last with its punctuation."""
    read = example.text[slice(*example.focus)] if example.focus else example.text.split()[-1][-20:]
    return set(_PIECES.findall(example.text.casefold())), set(_PIECES.findall(read.casefold()))


def shared_counts(first: Sequence[set[str]], second: Sequence[set[str]]) -> np.ndarray:
    """How many words each bag of `first` shares with each of `second`."""
    from scipy.sparse import csr_array

    columns: dict[str, int] = {}
    cells = [(row, columns.setdefault(w, len(columns))) for row, bag in enumerate([*first, *second]) for w in bag]
    counts = csr_array((np.ones(len(cells)), tuple(np.array(cells).T)), (len(first) + len(second), len(columns)))
    return (counts[: len(first)] @ counts[len(first) :].T).toarray()


def _ridge_inverse(shared: np.ndarray) -> np.ndarray:
    return np.linalg.inv(shared + _RIDGE * shared.diagonal().mean() * np.eye(len(shared)))


def _targets(first: np.ndarray) -> np.ndarray:
    return first - first.mean()


def held_out_ridge(shared: np.ndarray, contrast: Contrast) -> np.ndarray:
    """Each text's prediction by a ridge regression on the other groups, all from one inverse."""
    inverse, predicted = _ridge_inverse(shared), _targets(contrast.first)
    weights = inverse @ predicted
    for members in np.split(np.arange(len(shared)), np.flatnonzero(np.diff(contrast.groups)) + 1):
        predicted[members] -= np.linalg.solve(inverse[np.ix_(members, members)], weights[members])
    return predicted


def bag_scores(fitted: Sequence[Example], first: np.ndarray, scored: Sequence[Example]) -> np.ndarray:
    """The predictions for new texts of a ridge regression on the words of the fitted ones."""
    known, new = ([bags(example)[0] for example in examples] for examples in (fitted, scored))
    return shared_counts(new, known) @ (_ridge_inverse(shared_counts(known, known)) @ _targets(first))


def side_auc(scores: np.ndarray, first: np.ndarray) -> float:
    """Scores that differ only by rounding are ties."""
    rounded = torch.from_numpy(np.round(scores.astype(float), 9))
    return auc(rounded[first], rounded[~first])


def baselines(examples: Sequence[Example], tokens: Sequence[int], contrast: Contrast) -> dict[str, float]:
    """The held-out AUC of each classifier that knows no model. `tokens` are those of each text or span."""
    found = {}
    for name, own in zip(("a bag of words", "the word that is read"), zip(*map(bags, examples))):
        shared = shared_counts(own, own)
        scores = held_out_ridge(shared, contrast), contrast.scores(torch.from_numpy(shared)).numpy()
        found[name] = max(side_auc(each, contrast.first) for each in scores)
    words = [len(example.text[: example.focus and example.focus[1]].split()) for example in examples]
    return found | {"length": 0.5 + max(abs(side_auc(np.array(n), contrast.first) - 0.5) for n in (tokens, words))}


@remembered
def _surface(
    space: TextSpace, own: tuple[Word, ...], siblings: tuple[Word, ...], marked: tuple[Example, ...], seed: int
) -> tuple[Surface, ...]:
    if not (contrast := Contrast.against_siblings(own, siblings, seed)).testable:
        return ()
    scores = contrast.scores(gram(space.word_vectors(contrast.words))).cpu().numpy()
    spans = {example.label: example for example in marked}
    examples = [spans.get(word.text) or Example(word.text) for word in contrast.words]
    tokens = [space.lengths[word.tokens[0]] for word in contrast.words]
    return (Surface(side_auc(scores, contrast.first), baselines(examples, tokens, contrast)),)


def surfaces(study: Study, ids: Sequence[str]) -> dict[str, Surface]:
    """For each concept of texts that can be tested against its siblings."""
    if not isinstance(study.space, TextSpace):
        return {}
    marked = tuple(example for example in study.hierarchy.details.values() if example.focus)
    return {
        id: surface
        for id in study.task.each("Trying a bag of words", ids)
        for surface in _surface(
            study.space, study.words[id], study.words_of(study.siblings(id)), marked, study.settings.seed
        )
    }
