"""Two or three concept vectors in their own span."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ..geometry.linalg import orthonormal
from ..geometry.relations import cosines
from ..measures.relations import Relation, Term
from .labels import signed
from .scene import Arrow, Label, Lines, Mark, Panel, Points
from .token_plot import Fit, token_panel

Plot = tuple[Fit, Tensor, Panel]


def _place(vector: Tensor, axes: Tensor) -> np.ndarray:
    return (axes @ vector).cpu().numpy()


def _name(fit: Fit, id: str, parents: Sequence[str]) -> str:
    return "random parent" if fit.sample.stand_ins and id in parents else fit.study.name(id)


def _vector(fit: Fit, id: str, axes: Tensor, parents: Sequence[str] = ()) -> list[Mark]:
    tip, colour = _place(fit.vectors[id], axes), fit.study.colour(id)
    return [Arrow(0 * tip, tip, colour), Points(tip[None], colour, 0.1), Label(tip, _name(fit, id, parents), colour)]


def _step(fit: Fit, term: Term, axes: Tensor) -> list[Mark]:
    if term.tail is None:
        return []
    return [Arrow(_place(fit.vectors[term.tail], axes), _place(fit.vectors[term.head], axes), "ink", dashed=True)]


def _corner(at: np.ndarray, one: np.ndarray, other: np.ndarray) -> list[Mark]:
    """The mark between two directions, which is square only where the angle is right."""
    lengths = np.linalg.norm(one), np.linalg.norm(other)
    if min(lengths) < 1e-6:
        return []
    size = 0.14 * min(lengths)
    one, other = one / lengths[0], other / lengths[1]
    degrees = np.degrees(np.arccos(np.clip(one @ other, -1, 1)))
    square = at + size * np.stack([one, one + other, other])
    return [Lines(square, "ink", 1.2), Label(square[1], f"{degrees:.0f}°")]


def _title(fit: Fit, caption: str, cosine: Tensor) -> str:
    return f"{fit.title}, cos {signed(float(cosine))} ({caption})"


def relation_plot(fit: Fit, relation: Relation, caption: str) -> Plot:
    first, second = relation.first.vector(fit.vectors), relation.second.vector(fit.vectors)
    axes = orthonormal(torch.stack([first, second]))
    parents = relation.parents
    marks = fit.token_marks([id for id in relation.ids if id not in parents], axes, faint=parents)
    for id in relation.ids:
        marks += _vector(fit, id, axes, parents)
    marks += _step(fit, relation.first, axes) + _step(fit, relation.second, axes)
    if relation.kind in "ad":
        marks += _corner(_place(fit.vectors[relation.first.head], axes), -_place(first, axes), _place(second, axes))
    x, y = (term.text(fit.study) for term in (relation.first, relation.second))
    return (
        fit,
        axes,
        token_panel(_title(fit, caption, cosines(first, second)), marks, f"along {x}", f"along the rest of {y}"),
    )


def spatial_plot(fit: Fit, relation: Relation, sibling: str | None, caption: str) -> Plot:
    """Relation a with a second child, or the chain of relation d, with the top concept pointing up."""
    parents = relation.parents
    ids = [*relation.ids, *([sibling] if sibling else [])]
    axes = orthonormal(torch.nn.functional.pad(fit.stack(ids), (0, 0, 0, 3 - len(ids))))[[1, 2, 0]]
    marks = fit.token_marks(ids[len(parents) :], axes)
    for id in ids:
        marks += _vector(fit, id, axes, parents)
    places = {id: _place(fit.vectors[id], axes) for id in ids}
    steps = [relation.first, relation.second, *([Term(sibling, parents[0])] if sibling else [])]
    above = {step.head: places[step.tail] if step.tail else np.zeros(3) for step in steps}
    for step in steps:
        if step.tail:
            at = places[step.tail]
            marks += _step(fit, step, axes) + _corner(
                at, above.get(step.tail, np.zeros(3)) - at, places[step.head] - at
            )
    return fit, axes, token_panel(_title(fit, caption, relation.cosine(fit.vectors)), marks)


def pair_plot(fit: Fit, x: str, y: str, shown: Sequence[str], caption: str) -> Plot:
    """Any concepts' tokens, in the span of any two."""
    axes = orthonormal(fit.stack([x, y]))
    marks = fit.token_marks(shown, axes, faint=[id for id in dict.fromkeys((x, y)) if id not in shown])
    for id in dict.fromkeys([x, y, *shown]):
        marks += _vector(fit, id, axes)
    title = _title(fit, caption, cosines(fit.vectors[x], fit.vectors[y]))
    return (
        fit,
        axes,
        token_panel(title, marks, f"along {fit.study.name(x)}", f"along the rest of {fit.study.name(y)}"),
    )
