"""Siblings as the corners of a simplex, beside the control."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import torch
from torch import Tensor

from ...concepts.figures import Camera
from ...geometry.relations import angle_to_simplex, edge_lengths, edge_spread, normal_foot, simplex_axes
from ...measures.analysis import finite
from ...measures.relations import control_range
from ..context import Context, NothingToShow, nearest_family
from ..marks import separated
from ..scene import Arrow, Face, Label, Lines, Panel, Points, Row, Scene, Table
from ..token_plot import Fit, control_fit, fit_caption, real_fit, token_keys, token_panel, token_panels, wants_held_out

_MOST_VERTICES = 200
_CAMERAS = {3: Camera(azimuth=195, elevation=48), 4: Camera(azimuth=35, elevation=20)}


def build(context: Context) -> Scene:
    study = context.study
    held_out = wants_held_out(context)
    parent, ids = context.family(least=3, usual=3)
    if len(ids) > _MOST_VERTICES:
        raise NothingToShow(f"Tick at most {_MOST_VERTICES} concepts.")
    above = [parent] if parent else []
    sides = [(real_fit(study.project.name, study, [*ids, *above], held_out), parent, ids)]
    if context.other is None:
        sides.append((control_fit(context, [*ids, *above], above, held_out), parent, ids))
    else:
        title, other = context.other
        top, theirs = (parent, ids) if other.hierarchy is study.hierarchy else nearest_family(other, None, 3)
        theirs = theirs[: len(ids)]
        if len(theirs) < 3:
            raise NothingToShow(f"{title} has no three siblings with vectors. Choose another second panel.")
        sides.append((real_fit(title, other, [*theirs, *([top] if top else [])], held_out), top, theirs))
    for fit, _, _ in sides:
        if name := fit.lacking():
            cure = "Untick it or “Hold out 30%”" if held_out else "Untick it"
            raise NothingToShow(f"{name} has fewer than 3 tokens to fit on ({fit.title}). {cure}, or add words.")

    rows = [row for side in sides for row in _measurements(*side)]
    spread, partial = _spread_sentence(context, ids, above, rows)
    shape = {3: "a triangle", 4: "a tetrahedron"}.get(len(ids), "a simplex")
    opening = f"Both form {shape}, as any {len(ids)} word lists do."
    return Scene(
        token_panels(context, [_plot(*side, fit_caption(study, held_out)) for side in sides]),
        " ".join([opening, _held_out_sentence(sides, rows), spread]),
        Table(("panel", "measure", "value"), rows),
        [*context.keys(ids), *token_keys([fit for fit, _, _ in sides])],
        camera=_CAMERAS.get(len(ids), Camera(azimuth=290, elevation=62)),
        partial=partial,
    )


def _plot(fit: Fit, parent: str | None, ids: Sequence[str], caption: str) -> tuple[Fit, Tensor, Panel]:
    study, vertices = fit.study, fit.stack(ids)
    axes, share = simplex_axes(vertices)
    corners = (vertices @ axes.T).cpu().numpy()
    marks = fit.token_marks(ids, axes)
    faces = _faces(corners)
    marks += [Face(corners[list(face)], "neutral", 0.16 if len(ids) == 3 else 0.07) for face in faces]
    edges = {edge for face in faces for edge in combinations(sorted(face), 2)}
    marks.append(Lines(separated([corners[list(edge)] for edge in sorted(edges)]), "ink", 1.1, opacity=0.65))
    origin = np.zeros(3)
    for id, corner in zip(ids, corners):
        marks += [Points(corner[None], study.colour(id), 10), Label(corner, study.name(id), study.colour(id))]
        marks += [Arrow(origin, corner, study.colour(id))] if len(ids) == 3 else []
    if len(ids) == 3:
        foot = (axes @ normal_foot(vertices)).cpu().numpy()
        marks += [
            Lines(np.stack([origin, foot]), "ink", 1, dashed=True),
            Points(foot[None], "ink", 6, True, 1, ["foot of the normal"]),
        ]
        marks.append(Points(origin[None], "ink", 5, labels=["origin"]))
        if parent:
            tip = (axes @ fit.vectors[parent]).cpu().numpy()
            marks += [
                Arrow(origin, tip, "ink"),
                Label(tip, "random parent" if fit.sample.stand_ins else study.name(parent)),
            ]
    shown = f", {share:.0%} of variance" if len(ids) > 4 else ""
    return fit, axes, token_panel(f"{fit.title} ({caption}{shown})", marks)


def _faces(corners: np.ndarray) -> list[tuple[int, ...]]:
    if len(corners) <= 4:
        return list(combinations(range(len(corners)), 3))
    from scipy.spatial import ConvexHull

    # Joggled, because equal concepts make a flat hull.
    return [tuple(face) for face in ConvexHull(corners + 1e-6 * np.eye(len(corners), 3), qhull_options="QJ").simplices]


def _measurements(fit: Fit, parent: str | None, ids: Sequence[str]) -> list[Row]:
    """In the full space, not in the three axes that are drawn."""
    vertices, name = fit.stack(ids), fit.study.name
    lengths = zip(combinations(ids, 2), edge_lengths(vertices).tolist())
    rows = [Row((fit.title, f"edge {name(first)} to {name(second)}", length)) for (first, second), length in lengths]
    rows.append(Row((fit.title, "spread of edge lengths", finite(float(edge_spread(vertices))))))
    if parent:
        rows.append(Row((fit.title, "parent's angle to the simplex", angle_to_simplex(vertices, fit.vectors[parent]))))
    return rows


def _held_out_sentence(sides: Sequence[tuple[Fit, str | None, Sequence[str]]], rows: list[Row]) -> str:
    left, right = (fit.separation(ids) for fit, _, ids in sides)
    if not (left and right):
        return "Only held-out words can show whether the corners mean anything."
    rows += [Row((fit.title, "held-out AUC", result[0])) for (fit, _, _), result in zip(sides, (left, right))]
    where = {
        (True, False): "separate only on the left",
        (True, True): "separate on both sides",
        (False, True): "separate only on the right",
        (False, False): "do not clearly separate on either side",
    }[left[1], right[1]]
    return f"Held-out words {where} (AUC {left[0]:.2f} against {right[0]:.2f})."


def _spread_sentence(context: Context, ids: list[str], above: list[str], rows: list[Row]) -> tuple[str, bool]:
    study = context.study
    vertices = study.vectors(ids)
    spread = float(edge_spread(vertices))
    if not np.isfinite(spread):
        return "The concepts have the same tokens, so the corners coincide.", False
    angle = f" The parent stands at {angle_to_simplex(vertices, study.vectors(above)[0]):.0f}° to it." if above else ""
    start = f"With no words held out, the edge lengths vary by {spread:.0%}"
    drawn = control_range(study, ids, context.thorough)
    if drawn is None:
        return f"{start} (drawing the control's range…).{angle}", True
    spreads = edge_spread(torch.stack([drawn.own[id] for id in ids], dim=1)).cpu().numpy()
    if not len(spreads := spreads[np.isfinite(spreads)]):
        return f"{start}.{angle}", False
    low, high = float(spreads.min()), float(spreads.max())
    measures = {"spread, nothing held out": spread, "control's least spread": low, "control's greatest spread": high}
    rows += [Row((study.project.name, *measure)) for measure in measures.items()]
    verdict = (
        "more regular than" if spread < low - 1e-6 else "less regular than" if spread > high + 1e-6 else "as regular as"
    )
    return (
        f"{start}: {verdict} with {context.control} ({low:.0%} to {high:.0%} in {len(spreads)} draws).{angle}",
        False,
    )
