"""The paper's intervention table: what moving along ℓ_w1 − ℓ_w0 does to pairs of tokens."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ...base.errors import NothingToShow
from ...concepts.words import Word, tokens_of
from ...geometry.linalg import unit
from ..steering.choice import steered_model, vocabulary_of
from ..steering.report import logit_changes
from ..study import Study
from .form import Form
from .options import option
from .selection import other_study, own_title
from .token_plot import Fit, HoldingOut, control_fit, fit_caption, real_fit

_MOST_CONCEPTS = 30


class Options(HoldingOut):
    from_: str = option("Move from", "The concept that the step leaves.", kind="concept")
    to: str = option("to", "The concept that it goes toward.", kind="concept")

    @classmethod
    def settle(cls, form: Form) -> None:
        form.study.need_words("The Intervention view")
        parent, children = form.family(least=2, usual=4)
        if len(children) > _MOST_CONCEPTS:
            raise NothingToShow(f"Tick at most {_MOST_CONCEPTS} concepts: the pairs grow with their square.")
        rivals = form.study.with_vectors(form.study.siblings(parent)) if parent else []
        start = form.concept("from_", rivals[0] if rivals else children[0])
        if start == form.concept("to", str(parent) if rivals else children[1]):
            raise NothingToShow("Choose two different concepts.")


class Side(NamedTuple):
    title: str
    mean: np.ndarray
    deviation: np.ndarray


@dataclass(frozen=True)
class Intervention:
    pairs: tuple[str, ...]
    """The first is the one that is moved."""
    sides: tuple[Side, ...]
    fit: str
    held_out: bool
    layer: int | None
    """Where the step is taken. None for the unembedding."""


def measure(study: Study, options: Options) -> Intervention:
    moved, held_out = (options.from_, options.to), options.held_out
    pairs = [moved, *combinations([id for id in options.concepts if id not in moved], 2)]
    ids = list(dict.fromkeys(id for pair in pairs for id in pair))
    fits = [real_fit(own_title(study), study, ids, held_out), control_fit(study, ids, (), held_out)]
    if (second := other_study(study, options.beside)) and second[1].hierarchy is study.hierarchy:
        fits[1] = real_fit(*second, ids, held_out)
    if not all(fit.vectors[id].any() for fit in fits for id in moved):
        raise NothingToShow("One of the two has fewer than 3 tokens to fit on. Add words, or untick “Hold out 30%”.")
    names = tuple(" ⇒ ".join(map(study.name, pair)) for pair in pairs)
    sides = tuple(Side(fit.title, *logit_differences(fit, pairs).T) for fit in fits)
    return Intervention(names, sides, fit_caption(study, held_out), held_out, study.space.info.layer)


def logit_differences(fit: Fit, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    """For each pair, the mean and standard deviation over all pairs of tokens. The first pair gives the step."""
    changes = _logit_changes(fit, unit(fit.vectors[pairs[0][1]] - fit.vectors[pairs[0][0]]))
    moments = {}
    for id, words in fit.words.items():
        along = changes([word for word in words if not fit.held or word.text in fit.held])
        moments[id] = (float(along.mean()), float(along.var())) if len(along) else (np.nan, np.nan)
    return np.array(
        [(moments[to][0] - moments[start][0], (moments[to][1] + moments[start][1]) ** 0.5) for start, to in pairs]
    )


def _logit_changes(fit: Fit, direction: Tensor) -> Callable[[Sequence[Word]], np.ndarray]:
    """From words to what one step does to their tokens' logits, up to a constant.

    In the unembedding that is g(y) · v after any prompt. From a layer, the rest of the model has to be run.
    """
    space, study = fit.sample.space, fit.study
    if (layer := study.space.info.layer) is None:
        return lambda words: (space.whitened(tokens_of(words)) @ direction).cpu().numpy()
    model, vocabulary = steered_model(study, "Intervening at a layer"), vocabulary_of(study).space
    changes = logit_changes(model, layer, space.whitening.addend(direction).to(model.device), study.task)

    def of_words(words: Sequence[Word]) -> np.ndarray:
        matches = vocabulary.match([word.text for word in words], study.settings.word_forms, study.task)
        return changes[list(tokens_of(match.word for match in matches.values()))]

    return of_words
