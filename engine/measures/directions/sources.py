"""Each maps what it may see to a whitened vector, or to None if it lacks what it needs."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ...concepts.words import Word, tokens_of
from ...geometry.estimators import MIN_TOKENS
from ...geometry.linalg import unit
from ...geometry.probes import logistic_probe, top_component
from ...geometry.relations import difference
from ..study import estimate
from .training import Training


def _estimated(training: Training, estimator: str, words: Sequence[Word]) -> Tensor:
    return estimate(training.study.space, estimator, [tokens_of(words)], training.study.task)[0]


def lda(training: Training) -> Tensor:
    return _estimated(training, "lda", training.words)


def mean(training: Training) -> Tensor:
    return _estimated(training, "mean", training.words)


def first_component(training: Training) -> Tensor | None:
    tokens = tokens_of(training.words)
    return top_component(training.study.space.whitened(tokens)) if len(tokens) >= MIN_TOKENS else None


def probe(training: Training) -> Tensor | None:
    if len(training.words) < 2 or not training.random:
        return None
    return logistic_probe(*map(training.study.space.word_vectors, (training.words, training.random)))


def contrast(training: Training) -> Tensor:
    return difference(lda(training), _estimated(training, "lda", training.rival))


def mean_difference(training: Training) -> Tensor | None:
    if not (training.words and training.rival):
        return None
    own, other = (training.study.space.whitened(tokens_of(words)) for words in (training.words, training.rival))
    return own.mean(0) - other.mean(0)


def pairs(training: Training) -> Tensor | None:
    if not training.pairs:
        return None
    first, second = (training.study.space.whitened([word.tokens[0] for word in side]) for side in zip(*training.pairs))
    return (second - first).mean(0)


def prompts(training: Training) -> Tensor | None:
    """A difference of states is something that is added to a state."""
    if not (training.toward_states and training.away_states):
        return None
    toward, away = (torch.stack(list(states)).mean(0) for states in (training.toward_states, training.away_states))
    return training.study.space.whitening.from_addend(toward - away)


def dictionary_matches(training: Training) -> Tensor | None:
    """Each vector's cosine with the direction of the concept's words."""
    if training.dictionary is None or not training.words:
        return None
    return training.dictionary @ unit(training.study.space.word_vectors(training.words).sum(0))


def from_file(training: Training) -> Tensor | None:
    matches = dictionary_matches(training)
    return None if matches is None or training.dictionary is None else training.dictionary[matches.argmax()]
