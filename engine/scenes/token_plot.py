"""Plots of concept vectors and their tokens, over the vocabulary."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..measures.views.results import Named
from .labels import shortened
from .marks import span
from .scene import Axis, Cloud, Key, Mark, Panel, Points

if TYPE_CHECKING:
    from ..measures.views.token_plot import TokenPlot


def concept_keys(concepts: Sequence[Named], most: int = 12) -> list[Key]:
    """The legend's entries for these concepts, unless they are too many to tell apart."""
    return [Key(concept.name, concept.colour) for concept in concepts] if len(concepts) <= most else []


def token_keys(plots: Sequence["TokenPlot"], fit: str) -> list[Key]:
    sampled = any(tokens.sampled for plot in plots for tokens in plot.tokens)
    held = [Key("held out", "ink"), Key("fitted", "muted", "ring")] if plots[0].holds_out else []
    cloud = [Key("vocabulary", "muted", "band")] if plots[0].examples == "words" else []
    return [*held, *cloud, *([Key("large concepts sampled", "muted")] if sampled else []), Key(fit, "muted", "text")]


def token_panel(plot: "TokenPlot", title: str, marks: Sequence[Mark], x: str = "", y: str = "") -> Panel:
    """The cloud, the tokens, and then `marks`. Held-out words are solid and lie on top."""
    under: list[Mark] = [Cloud(plot.cloud, plot.label, plot.step)] if plot.examples == "words" else []
    for tokens in plot.tokens:
        hollow = plot.holds_out and not tokens.held_out
        size, opacity = (4.5, 0.55) if hollow else (4.5, 0.6) if tokens.faint else (6.5, 0.9)
        labels = [shortened(label, 40) for label in tokens.labels]
        under.append(Points(tokens.positions, tokens.concept.colour, size, hollow, opacity, labels, tips=tokens.labels))
    return Panel(title, [*under, *marks], (0, 1, 0, 1), Axis(x), Axis(y), square=True, link="tokens")


def at_one_scale(panels: Sequence[Panel]) -> list[Panel]:
    """The panels, with the same limits, which hold their points and the origin."""

    def outline(panel: Panel) -> np.ndarray:
        parts = [mark.positions for mark in panel.marks if isinstance(mark, Points)]
        return np.vstack([*parts, np.zeros((1, parts[0].shape[1]))])

    outlines = list(map(outline, panels))
    if outlines[0].shape[1] == 2:
        limits = (*span([[-2], *(p[:, 0] for p in outlines)]), *span([[-2], *(p[:, 1] for p in outlines)]))
        return [replace(panel, limits=limits) for panel in panels]
    centres = [(points.min(0) + points.max(0)) / 2 for points in outlines]
    reach = max(float(np.quantile(np.linalg.norm(p - c, axis=1), 0.97)) for p, c in zip(outlines, centres))
    return [replace(panel, limits=(-reach, reach) * 2, centre=centre) for panel, centre in zip(panels, centres)]
