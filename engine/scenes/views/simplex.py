"""Siblings as the corners of a simplex, beside the control."""

from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from ...base.numbers import finite
from ...concepts.figures import Camera
from ..marks import separated
from ..scene import Arrow, Face, Label, Lines, Mark, Panel, Points, Row, Scene, Table
from ..token_plot import at_one_scale, concept_keys, token_keys, token_panel

if TYPE_CHECKING:
    from ...measures.views.simplex import Corners, Simplex
    from ...measures.views.token_plot import TokenPlot

_CAMERAS = {3: Camera(azimuth=195, elevation=48), 4: Camera(azimuth=50, elevation=20)}


def draw(result: "Simplex") -> Scene:
    ids, real = result.corners[0].ids, result.plots[0]
    shape = {2: "a line", 3: "a triangle", 4: "a tetrahedron"}.get(len(ids), "a simplex")
    answer, held_out = _held_out_words(result)
    return Scene(
        at_one_scale([_panel(*side) for side in zip(result.plots, result.corners)]),
        f"{held_out} {_spread_sentence(result)}" if len(ids) > 2 else held_out,
        Table(("panel", "measure", "value"), list(map(Row, _rows(result)))),
        [*concept_keys(list(map(real.concept, ids))), *token_keys(result.plots, result.fit)],
        camera=_CAMERAS.get(len(ids), Camera(azimuth=290, elevation=62)),
        answer=f"Any {len(ids)} lists make {shape}. {answer}",
    )


def _panel(plot: "TokenPlot", simplex: "Corners") -> Panel:
    corners, origin = np.stack([plot.place(id) for id in simplex.ids]), plot.place(None)
    faces = _faces(corners) if len(corners) > 2 else []
    marks: list[Mark] = [Face(corners[list(face)], "neutral", 0.16 if len(corners) == 3 else 0.07) for face in faces]
    edges = {edge for face in faces for edge in combinations(sorted(face), 2)} or {(0, 1)}
    marks.append(Lines(separated([corners[list(edge)] for edge in sorted(edges)]), "ink", 1.1, opacity=0.65))
    for (_, name, colour), corner in zip(map(plot.concept, simplex.ids), corners):
        marks += [Points(corner[None], colour, 10), Label(corner, name, colour)]
        marks += [Arrow(origin, corner, colour)] if len(corners) == 3 else []
    if simplex.foot is not None:
        marks += [
            Lines(np.stack([origin, simplex.foot]), "ink", 1, dashed=True),
            Points(simplex.foot[None], "ink", 6, True, 1, ["foot of the normal"]),
            Points(origin[None], "ink", 5, labels=["origin"]),
        ]
        if simplex.parent:
            tip = plot.place(simplex.parent)
            marks += [Arrow(origin, tip, "ink"), Label(tip, plot.concept(simplex.parent).name)]
    shown = f" ({simplex.variance_shown:.0%} of variance)" if len(corners) > 4 else ""
    axes = ("along their difference", "their largest other axis") if len(corners) == 2 else ()
    return token_panel(plot, plot.title + shown, marks, *axes)


def _faces(corners: np.ndarray) -> list[tuple[int, ...]]:
    if len(corners) <= 4:
        return list(combinations(range(len(corners)), 3))
    from scipy.spatial import ConvexHull

    # Joggled, because equal concepts make a flat hull.
    return [tuple(face) for face in ConvexHull(corners + 1e-6 * np.eye(len(corners), 3), qhull_options="QJ").simplices]


def _rows(result: "Simplex") -> Iterator[tuple[str, str, float | None]]:
    sides = list(zip(result.plots, result.corners))
    for plot, simplex in sides:
        names = [plot.concept(id).name for id in simplex.ids]
        for (first, second), length in zip(combinations(names, 2), simplex.edge_lengths.tolist()):
            yield plot.title, f"edge {first} to {second}", length
        yield plot.title, "spread of edge lengths", finite(simplex.spread)
        if simplex.parent:
            yield plot.title, "parent's angle to the simplex", simplex.parent_angle
    if len(spreads := _control_spreads(result)):
        yield result.plots[0].title, "spread, nothing held out", result.spread
        yield result.plots[0].title, "control's least spread", float(spreads.min())
        yield result.plots[0].title, "control's greatest spread", float(spreads.max())
    yield from ((plot.title, "held-out AUC", simplex.separation.auc) for plot, simplex in sides if simplex.separation)


def _control_spreads(result: "Simplex") -> np.ndarray:
    spreads = result.control_spreads
    return np.empty(0) if spreads is None or np.isnan(result.spread) else spreads[np.isfinite(spreads)]


def _held_out_words(result: "Simplex") -> tuple[str, str]:
    """The answer, and the same with its numbers."""
    left, right = (simplex.separation for simplex in result.corners)
    examples = result.plots[0].examples
    if not (left and right):
        return f"Hold out some {examples} to test it.", "Only they can show whether the corners mean anything."
    answer, where = {
        (True, False): ("find their corner only on the left", "separate only on the left"),
        (True, True): ("find their corner on both sides", "separate on both sides"),
        (False, True): ("find their corner only on the right", "separate only on the right"),
        (False, False): ("do not find their corner", "do not clearly separate on either side"),
    }[left.clear, right.clear]
    return f"New {examples} {answer}.", f"Held-out {examples} {where} (AUC {left.auc:.2f} against {right.auc:.2f})."


def _spread_sentence(result: "Simplex") -> str:
    if not np.isfinite(spread := result.spread):
        return "The concepts have the same tokens, so the corners coincide."
    angle = "" if result.parent_angle is None else f" The parent stands at {result.parent_angle:.0f}° to it."
    start = f"With nothing held out, the edge lengths vary by {spread:.0%}"
    if result.control_spreads is None:
        return f"{start} (drawing the control's range…).{angle}"
    if not len(spreads := _control_spreads(result)):
        return f"{start}.{angle}"
    low, high = float(spreads.min()), float(spreads.max())
    verdict = (
        "more regular than" if spread < low - 1e-6 else "less regular than" if spread > high + 1e-6 else "as regular as"
    )
    return f"{start}: {verdict} with {result.control} ({low:.0%} to {high:.0%} in {len(spreads)} draws).{angle}"
