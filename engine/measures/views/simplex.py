"""Siblings as the corners of a simplex, beside the control."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from ...base.errors import NothingToShow
from ...geometry.linalg import unit
from ...geometry.relations import angle_to_simplex, edge_lengths, edge_spread, normal_foot, simplex_axes
from ..relations import DrawnVectors, control_range
from ..study import Study
from .form import Form
from .selection import control_title, nearest_family, other_study, own_title
from .token_plot import (
    Fit,
    HoldingOut,
    Projection,
    Separation,
    TokenPlot,
    control_fit,
    fit_caption,
    real_fit,
    token_plots,
)

_MOST_VERTICES = 200


class Options(HoldingOut):
    @classmethod
    def settle(cls, form: Form) -> None:
        least = 2 if form.study.reads_texts else 3  # texts often come as two kinds
        if len(form.family(least, usual=3)[1]) > _MOST_VERTICES:
            raise NothingToShow(f"Tick at most {_MOST_VERTICES} concepts.")


class Corners(NamedTuple):
    """One panel's simplex. It is measured in the full space, not in the three axes that are drawn."""

    ids: tuple[str, ...]
    parent: str | None
    edge_lengths: np.ndarray
    spread: float
    parent_angle: float | None
    separation: Separation | None
    variance_shown: float
    foot: np.ndarray | None
    """For a triangle: where the normal from the origin meets it, along the axes."""


@dataclass(frozen=True)
class Simplex:
    plots: tuple[TokenPlot, ...]
    corners: tuple[Corners, ...]
    fit: str
    control: str
    spread: float
    """Of the edge lengths, with no words held out, like the two fields that follow."""
    parent_angle: float | None
    control_spreads: np.ndarray | None
    """None in a preview."""


def measure(study: Study, options: Options) -> Simplex:
    ids, parent = list(options.concepts), options.parent
    projections, corners = zip(*(_project(*side) for side in _sides(study, options)))
    vertices = study.vectors(ids)
    spread = float(edge_spread(vertices))
    angle = angle_to_simplex(vertices, study.vectors([parent])[0]) if parent else None

    def result(plots: Sequence[TokenPlot], drawn: DrawnVectors | None) -> Simplex:
        spreads = drawn and edge_spread(torch.stack([drawn.own[id] for id in ids], dim=1)).cpu().numpy()
        caption = fit_caption(study, options.held_out)
        return Simplex(tuple(plots), corners, caption, control_title(study), spread, angle, spreads)

    drawn = control_range(study, ids, compute=False)
    plots = token_plots(study, projections, lambda plots: result(plots, drawn))
    if drawn is None:
        study.task.preview(result(plots, None))
    return result(plots, drawn or control_range(study, ids, compute=True))


def _sides(study: Study, options: Options) -> list[tuple[Fit, str | None, list[str]]]:
    ids, parent, held_out = list(options.concepts), options.parent, options.held_out
    above = [parent] if parent else []
    real = real_fit(own_title(study), study, [*ids, *above], held_out), parent, ids
    if (beside := other_study(study, options.beside)) is None:
        return [real, (control_fit(study, [*ids, *above], above, held_out), parent, ids)]
    (title, other), least = beside, min(3, len(ids))
    top, theirs = (parent, ids) if other.hierarchy is study.hierarchy else nearest_family(other, None, least)
    top = top if top and other.with_vectors([top]) else None
    if len(theirs := theirs[: len(ids)]) < least:
        raise NothingToShow(f"{title} has no {least} siblings with vectors. Choose another second panel.")
    return [real, (real_fit(title, other, [*theirs, *([top] if top else [])], held_out), top, theirs)]


def _project(fit: Fit, parent: str | None, ids: Sequence[str]) -> tuple[Projection, Corners]:
    vertices = fit.checked().stack(ids)
    if len(ids) == 2:
        along = unit(vertices[1] - vertices[0])
        axes, share = torch.stack([along, fit.residual_axis(ids, along)]), 1.0
    else:
        axes, share = simplex_axes(vertices)
    return Projection(fit, axes, ids), Corners(
        tuple(ids),
        parent,
        edge_lengths(vertices).cpu().numpy(),
        float(edge_spread(vertices)),
        angle_to_simplex(vertices, fit.vectors[parent]) if parent else None,
        fit.separation(ids),
        share,
        (axes @ normal_foot(vertices)).cpu().numpy() if len(ids) == 3 else None,
    )
