"""Concept vectors and their tokens on a few axes, over the vocabulary: the ground of simplex and span plots."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from torch import Tensor

from ..base.memory import remembered
from ..base.seeds import generator
from ..concepts.words import Word, merge_variants, tokens_of
from ..geometry.linalg import unit
from ..geometry.statistics import class_separation
from ..measures.controls import Sample
from ..measures.relations import hold_out, one_draw
from ..measures.study import Study, estimate, fitted_words
from ..spaces.space import Space
from .context import Context
from .marks import span
from .scene import Axis, Cloud, Key, Mark, Panel, Points

_INSTANT_NUMBERS = 8_000_000
_MOST_POINTS = 600
"""For each concept and kind. A larger concept is drawn as an even sample of its tokens, and the legend says so."""


def wants_held_out(context: Context) -> bool:
    return context.flag(
        "held-out", "Hold out 30%", True, "Fit the vectors on 70% of the words, and see where the other 30% land."
    )


@dataclass(frozen=True)
class Fit:
    """One panel's concepts, fitted."""

    title: str
    study: Study
    sample: Sample
    words: Mapping[str, Sequence[Word]]
    vectors: dict[str, Tensor]
    held: set[str]
    sampled: set[str] = field(default_factory=set)
    """The concepts that were drawn with only some of their tokens."""

    def stack(self, ids: Sequence[str]) -> Tensor:
        return torch.stack([self.vectors[id] for id in ids])

    def lacking(self) -> str | None:
        return next((self.study.name(id) for id, vector in self.vectors.items() if not vector.any()), None)

    def token_marks(self, ids: Sequence[str], axes: Tensor, faint: Sequence[str] = ()) -> list[Mark]:
        """Held-out words are solid and lie on top. A `faint` concept shows only tokens that the others lack."""
        taken = set(tokens_of(word for id in ids for word in self.words[id]))
        marks: list[Mark] = []
        for held in (False, True):
            for id in (*faint, *ids):
                tokens = tokens_of(word for word in self.words[id] if (word.text in self.held) == held)
                tokens = tuple(token for token in tokens if token not in taken) if id in faint else tokens
                if len(tokens) > _MOST_POINTS:
                    tokens = tokens[:: 1 + (len(tokens) - 1) // _MOST_POINTS]
                    self.sampled.add(id)
                if tokens:
                    hollow = bool(self.held) and not held
                    positions = (self.sample.space.whitened(tokens) @ axes.T).cpu().numpy()
                    size, opacity = (4.5, 0.55) if hollow else (4.5, 0.6) if id in faint else (6.5, 0.9)
                    labels = [self.sample.label(token) for token in tokens]
                    marks.append(Points(positions, self.study.colour(id), size, hollow, opacity, labels))
        return marks

    def separation(self, ids: Sequence[str]) -> tuple[float, bool] | None:
        """The AUC with which held-out words go to their own concept, and whether chance explains it."""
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
        return auc, p <= 0.05 and auc >= 0.7


def fit_sample(title: str, study: Study, sample: Sample, parents: Sequence[str], held_out: bool) -> Fit:
    settings = study.settings
    words = sample.as_parents(parents)
    held = hold_out(words, settings.seed) if held_out else set()
    kept = [[word for word in each if word.text not in held] for each in words.values()]
    token_sets = [tokens_of(fitted_words(each, settings)) for each in kept]
    vectors = estimate(sample.space, settings.estimator, token_sets, study.task)
    return Fit(title, study, sample, words, dict(zip(words, vectors)), held)


def real_fit(title: str, study: Study, ids: Sequence[str], held_out: bool) -> Fit:
    return fit_sample(title, study, Sample(study.space, {id: study.words[id] for id in ids}), (), held_out)


def control_fit(context: Context, ids: Sequence[str], parents: Sequence[str], held_out: bool) -> Fit:
    sample = one_draw(context.study, ids)
    return fit_sample(f"Control: {context.control}", context.study, sample, parents, held_out)


def fit_caption(study: Study, held_out: bool) -> str:
    return f"{study.settings.fit} fit{', 30% held out' if held_out else ''}"


def token_keys(fits: Sequence[Fit]) -> list[Key]:
    sampled = any(fit.sampled for fit in fits)
    held = [Key("held out", "ink"), Key("fitted", "muted", "ring")] if fits[0].held else []
    return [*held, Key("vocabulary", "muted", "band"), *([Key("large concepts sampled", "muted")] if sampled else [])]


@remembered
def _cloud(space: Space, axes: Tensor, step: int) -> np.ndarray:
    return space.cloud(axes, step).T.contiguous().cpu().numpy()


def token_panels(context: Context, plots: Sequence[tuple[Fit, Tensor, Panel]]) -> list[Panel]:
    """Give each panel its cloud, and all the same scale. One pass over the matrix serves all that share it."""
    clouds: dict[int, Cloud] = {}
    for space in {fit.sample.space for fit, _, _ in plots}:
        sharing = [index for index, (fit, _, _) in enumerate(plots) if fit.sample.space is space]
        axes = torch.cat([plots[index][1] for index in sharing])
        strides = space.matrix.numel() // _INSTANT_NUMBERS
        step = strides if context.pace == "instant" and strides > 5 and _cloud.known(space, axes, 1) is None else 1
        positions = _cloud(space, axes, step)
        context.sampled |= step > 1
        for index, part in zip(sharing, np.split(positions, len(sharing))):
            clouds[index] = Cloud(part.T, plots[index][0].sample.space.label, step)

    def outline(panel: Panel) -> np.ndarray:
        parts = [mark.positions for mark in panel.marks if isinstance(mark, Points)]
        return np.vstack([*parts, np.zeros((1, parts[0].shape[1]))])

    outlines = [outline(panel) for _, _, panel in plots]
    if outlines[0].shape[1] == 3:
        centres = [(points.min(0) + points.max(0)) / 2 for points in outlines]
        reach = max(float(np.quantile(np.linalg.norm(p - c, axis=1), 0.97)) for p, c in zip(outlines, centres))
        limits = (-reach, reach, -reach, reach)
    else:
        centres = [None] * len(plots)
        limits = (*span([[-2], *(p[:, 0] for p in outlines)]), *span([[-2], *(p[:, 1] for p in outlines)]))
    return [
        replace(panel, marks=[clouds[index], *panel.marks], limits=limits, centre=centre)
        for index, ((_, _, panel), centre) in enumerate(zip(plots, centres))
    ]


def token_panel(title: str, marks: list[Mark], x: str = "", y: str = "") -> Panel:
    return Panel(title, marks, (0, 1, 0, 1), Axis(x), Axis(y), square=True, link="tokens")
