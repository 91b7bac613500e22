"""How far fitted, held-out and random words reach along each concept's vector."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ...base.numbers import finite, number_text
from ..marks import named_rows, rule, segments, span, xy
from ..scene import Axis, Key, Mark, Panel, Pick, Points, Row, Scene, Table

if TYPE_CHECKING:
    from ...measures.views.projection import Projections, Side

_KINDS = (Key("fitted", "muted", "ring"), Key("held out", "accent"), Key("random tokens", "caution"))


def draw(result: "Projections") -> Scene:
    sides, texts = result.sides, result.examples == "texts"
    kinds = (*_KINDS[:2], _KINDS[2]._replace(text="any text")) if texts else _KINDS
    # A control's short vector can have a huge deviation, which must not set the scale.
    ends = [s.projections[..., 0] + sign * s.projections[..., 1].clip(max=0.5) for s in sides for sign in (-1, 1)]
    reach, link = span([[0, 1], *ends], 0.04), "same" * (sides[0].concepts == sides[1].concepts)
    rows = [
        Row((side.title, concept.name, *map(finite, values.ravel().tolist())))
        for side in sides
        for concept, values in zip(side.concepts, side.projections)
    ]
    left, right = ("nothing" if side.median_leaf is None else number_text(side.median_leaf) for side in sides)
    caveat = (
        "This split leaks: other spellings of a held-out token are in the fit, so even random lists score well."
        if result.split == "token"
        else "Centring on all the texts pushes held-out ones below 0 where there is no signal, which is no evidence."
        if texts
        else "Re-dealt words keep what their parent shares, so it is the gap that shows a category."
        if result.beside_redealt
        else "Fitted words reach 1 for any list."
    )
    columns = ("panel", "concept", *(f"{kind.text} {number}" for kind in kinds for number in ("mean", "sd")))
    return Scene(
        [_panel(side, "text" if texts else result.split, reach, link) for side in sides],
        f"That is the median leaf. The paper expects 1 for held-out {result.examples}, and 0 for others. {caveat}",
        Table(columns, rows),
        [*kinds, Key("± one standard deviation", "muted", "line")],
        answer=f"New {result.examples} reach {left} of the way to their concept, against {right} on the right.",
    )


def _panel(side: "Side", split: str, reach: tuple[float, float], link: str) -> Panel:
    ids, names, _ = zip(*side.concepts)
    axis, heights = named_rows(names)
    limits, few = (*reach, *heights), len(ids) <= 40
    marks: list[Mark] = [rule(limits, x=0), rule(limits, x=1)]
    for index, kind in enumerate(_KINDS):
        mean, deviation = side.projections[:, index].T
        y = -np.arange(len(ids)) - 0.2 * (index - 1)
        bars = segments(mean - deviation, y, mean + deviation, y, kind.colour)
        picks = [Pick("select", id) for id in ids]
        marks += [
            replace(bars, opacity=0.7 if few else 0.12),
            Points(xy(mean, y), kind.colour, 7 if few else 3.5, kind.style == "ring", 1, names, picks),
        ]
    x = Axis("projection on the concept's vector")
    return Panel(f"{side.title} (split by {split})", marks, limits, x, axis, link=link)
