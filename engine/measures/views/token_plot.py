"""Concept vectors and their tokens on a few axes, over the vocabulary: the ground of simplex and span plots."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...base.errors import NothingToShow
from ...base.memory import remembered
from ...base.seeds import generator
from ...concepts.words import Word, merge_variants, tokens_of
from ...geometry.linalg import principal_axes, unit
from ...geometry.statistics import class_separation
from ...spaces.space import Space
from ..controls import Sample
from ..relations import hold_out, one_draw
from ..study import Study, estimate, fitted_words
from ..verdicts.table import LEVEL
from .options import ViewOptions, option
from .results import ONLY_DRAWN, Named
from .selection import control_title, examples_noun, named

_INSTANT_NUMBERS = 8_000_000
_MOST_POINTS = 600
"""For each concept and kind. A larger concept is drawn as an even sample of its tokens, and the legend says so."""


class HoldingOut(ViewOptions):
    BESIDE = "any"

    held_out: bool = option(
        "Hold out 30%", "Fit the vectors on 70% of the words, and see where the other 30% land.", True
    )


class Tokens(NamedTuple):
    """Some tokens of one concept, along a plot's axes."""

    concept: Named
    held_out: bool
    faint: bool
    """The concept is only the others' setting, and shows just the tokens that they lack."""
    sampled: bool
    positions: np.ndarray
    labels: tuple[str, ...]


@dataclass(frozen=True)
class TokenPlot:
    title: str
    concepts: tuple[Named, ...]
    places: np.ndarray
    """Each concept's vector along the axes."""
    tokens: tuple[Tokens, ...]
    holds_out: bool
    examples: str
    """Words or texts."""
    cloud: np.ndarray = field(repr=False, metadata=ONLY_DRAWN)
    """Every `step`th row of the vocabulary."""
    step: int = field(repr=False, metadata=ONLY_DRAWN)
    label: Callable[[int], str] = field(repr=False, metadata=ONLY_DRAWN)

    def concept(self, id: str) -> Named:
        return next(concept for concept in self.concepts if concept.id == id)

    def place(self, id: str | None) -> np.ndarray:
        """With no concept, the origin."""
        return self.places[self.concepts.index(self.concept(id))] if id else np.zeros(self.places.shape[1])


class Separation(NamedTuple):
    """How well held-out words go to their own concept."""

    auc: float
    clear: bool


@dataclass(frozen=True)
class Fit:
    """One panel's concepts, fitted."""

    title: str
    study: Study
    sample: Sample
    words: Mapping[str, Sequence[Word]]
    vectors: dict[str, Tensor]
    held: set[str]
    parents: Sequence[str]

    def stack(self, ids: Sequence[str]) -> Tensor:
        return torch.stack([self.vectors[id] for id in ids])

    def checked(self) -> "Fit":
        for id, vector in self.vectors.items():
            if not vector.any():
                cure = "Untick it or “Hold out 30%”" if self.held else "Untick it"
                raise NothingToShow(
                    f"{self.study.name(id)} has fewer than 3 tokens to fit on ({self.title}). {cure}, or add words."
                )
        return self

    def tokens(self, ids: Sequence[str], axes: Tensor, faint: Sequence[str]) -> tuple[Tokens, ...]:
        """The fitted ones, and then the held-out ones."""
        taken = set(tokens_of(word for id in ids for word in self.words[id]))
        groups = []
        for held in (False, True):
            for id in (*faint, *ids):
                tokens = tokens_of(word for word in self.words[id] if (word.text in self.held) == held)
                tokens = tuple(token for token in tokens if token not in taken) if id in faint else tokens
                if shown := tokens and tokens[:: 1 + (len(tokens) - 1) // _MOST_POINTS]:
                    positions = (self.sample.space.whitened(shown) @ axes.T).cpu().numpy()
                    labels = tuple(map(self.sample.label, shown))
                    groups.append(Tokens(named(self.study, id), held, id in faint, shown != tokens, positions, labels))
        return tuple(groups)

    def residual_axis(self, ids: Sequence[str], axis: Tensor) -> Tensor:
        """The direction across `axis` in which the fitted words vary most."""
        fitted = tokens_of(word for id in ids for word in self.words[id] if word.text not in self.held)
        rows = self.sample.space.whitened(fitted[:: 1 + len(fitted) // _MOST_POINTS])
        return principal_axes(rows - (rows @ axis)[:, None] * axis, 1)[0][0]

    def separation(self, ids: Sequence[str]) -> Separation | None:
        merged = merge_variants(word for id in ids for word in self.words[id] if word.text in self.held)
        places = [merged.places(word for word in self.words[id] if word.text in self.held) for id in ids]
        owned = [
            (place, label)
            for label, own in enumerate(places)
            for place in sorted(own)
            if sum(place in p for p in places) == 1
        ]
        labels = np.array([label for _, label in owned])
        if len(set(labels.tolist())) < 2:
            return None
        directions = unit(self.stack(ids))
        vectors = self.sample.space.word_vectors([merged.words[place] for place, _ in owned])
        scores = (vectors @ (directions - directions.mean(0)).T).cpu().numpy()
        auc, p = class_separation(scores, labels, generator(self.study.settings.seed, "separation"))
        return Separation(auc, bool(p <= LEVEL and auc >= 0.7))


def fit_sample(title: str, study: Study, sample: Sample, parents: Sequence[str], held_out: bool) -> Fit:
    settings = study.settings
    words = sample.as_parents(parents)
    held = hold_out(words, settings.seed) if held_out else set()
    kept = [[word for word in each if word.text not in held] for each in words.values()]
    token_sets = [tokens_of(fitted_words(each, settings)) for each in kept]
    vectors = estimate(sample.space, settings.estimator, token_sets, study.task)
    return Fit(title, study, sample, words, dict(zip(words, vectors)), held, parents)


def real_fit(title: str, study: Study, ids: Sequence[str], held_out: bool) -> Fit:
    return fit_sample(title, study, Sample(study.space, {id: study.words[id] for id in ids}), (), held_out)


def control_fit(study: Study, ids: Sequence[str], parents: Sequence[str], held_out: bool) -> Fit:
    return fit_sample(f"Control: {control_title(study)}", study, one_draw(study, ids), parents, held_out)


def fit_caption(study: Study, held_out: bool) -> str:
    return f"{study.settings.fit} fit{', 30% held out' if held_out else ''}"


class Projection(NamedTuple):
    """A fit, the axes to see it along, and whose tokens to show."""

    fit: Fit
    axes: Tensor
    shown: Sequence[str]
    faint: Sequence[str] = ()


@remembered
def _cloud(space: Space, axes: Tensor, step: int) -> np.ndarray:
    return space.cloud(axes, step).T.contiguous().cpu().numpy()


def token_plots(
    study: Study, projections: Sequence[Projection], result_with: Callable[[list[TokenPlot]], object]
) -> list[TokenPlot]:
    """A plot of each. Over a large vocabulary, the view's result is first previewed with a sample of the cloud."""
    sharing: dict[Space, list[int]] = {}  # one pass over a matrix serves all its plots
    for index, projection in enumerate(projections):
        sharing.setdefault(projection.fit.sample.space, []).append(index)
    axes = {space: torch.cat([projections[index].axes for index in indices]) for space, indices in sharing.items()}

    def plots(steps: Mapping[Space, int]) -> list[TokenPlot]:
        made = {
            index: _plot(projections[index], cloud.T, steps.get(space, 1))
            for space, indices in sharing.items()
            for index, cloud in zip(indices, np.split(_cloud(space, axes[space], steps.get(space, 1)), len(indices)))
        }
        return [made[index] for index in sorted(made)]

    strides = {space: space.matrix.numel() // _INSTANT_NUMBERS for space in sharing}
    slow = {space: step for space, step in strides.items() if step > 5 and _cloud.known(space, axes[space], 1) is None}
    if slow and study.task.on_preview:
        study.task.preview(result_with(plots(slow)))
    return plots({})


def _plot(projection: Projection, cloud: np.ndarray, step: int) -> TokenPlot:
    fit, axes, shown, faint = projection
    stand_ins = fit.parents if fit.sample.stand_ins else ()
    concepts = [named(fit.study, id) for id in fit.vectors]
    return TokenPlot(
        fit.title,
        tuple(concept._replace(name="random parent") if concept.id in stand_ins else concept for concept in concepts),
        (fit.stack(list(fit.vectors)) @ axes.T).cpu().numpy(),
        fit.tokens(shown, axes, faint),
        bool(fit.held),
        examples_noun(fit.study),
        cloud,
        step,
        fit.sample.space.label,
    )
