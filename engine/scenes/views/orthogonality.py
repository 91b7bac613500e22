"""The paper's right angles against the control's range, and two or three vectors in their own span."""

from typing import TYPE_CHECKING

import numpy as np

from ...concepts.figures import Camera
from ..labels import signed
from ..scene import Arrow, Cell, Label, Lines, Mark, Panel, Pick, Points, Row, Scene, Strip, Table
from ..token_plot import at_one_scale, concept_keys, token_keys, token_panel

if TYPE_CHECKING:
    from ...measures.views.orthogonality import Claim, Orthogonality, Span
    from ...measures.views.token_plot import TokenPlot


def draw(result: "Orthogonality") -> Scene:
    table, sentence, answer = _relations(result) if result.claims else _pair(result)
    if not result.plots:
        return Scene(table=table)
    return Scene(
        at_one_scale([_panel(*side, result.plot_fit) for side in zip(result.plots, result.spans)]),
        sentence,
        table,
        [*concept_keys(result.plots[0].concepts), *token_keys(result.plots)],
        camera=Camera(azimuth=40, elevation=16),
        answer=answer,
    )


def _panel(plot: "TokenPlot", span: "Span", caption: str) -> Panel:
    marks: list[Mark] = []
    for (_, name, colour), tip in zip(plot.concepts, plot.places):
        marks += [Arrow(0 * tip, tip, colour), Points(tip[None], colour, 0.1), Label(tip, name, colour)]
    marks += [Arrow(plot.place(tail), plot.place(head), "ink", dashed=True) for head, tail in span.steps if tail]
    for one, corner, other in (map(plot.place, angle) for angle in span.angles):
        marks += _corner(corner, one - corner, other - corner)
    along = (f"along {span.along[0]}", f"along the rest of {span.along[1]}") if span.along else ()
    return token_panel(plot, f"{plot.title}, cos {signed(span.cosine)} ({caption})", marks, *along)


def _corner(corner: np.ndarray, one: np.ndarray, other: np.ndarray) -> list[Mark]:
    """The mark between two directions, which is square only where the angle is right."""
    lengths = np.linalg.norm(one), np.linalg.norm(other)
    if min(lengths) < 1e-6:
        return []
    one, other = one / lengths[0], other / lengths[1]
    degrees = np.degrees(np.arccos(np.clip(one @ other, -1, 1)))
    square = corner + 0.14 * min(lengths) * np.stack([one, one + other, other])
    return [Lines(square, "ink", 1.2), Label(square[1], f"{degrees:.0f}°")]


def _relations(result: "Orthogonality") -> tuple[Table, str, str]:
    rows, sentence, answer = [], "", ""
    for claim in result.claims:
        cell, reading, detail = _against_control(claim, result.control)
        cells = claim.kind, claim.text, claim.cosine if cell else None, cell, reading
        rows.append(Row(cells, Pick("option", "relation", claim.key)))
        if claim.key == result.plotted:
            sentence = f"{claim.text}, {result.fit} fit with no words held out: {detail}"
            answer = f"This corner is {reading}." if isinstance(cell, Strip) else f"{reading.capitalize()}"
    if result.plots and result.plots[0].holds_out:
        sentence += " The pictures are fitted on 70% of the words, so their cosines differ a little from the table's."
    columns = ("", "Claim", "Cosine, all words", "Control's range", "Reading")
    return Table(columns, rows, shown=True, current=Pick("option", "relation", result.plotted)), sentence, answer


def _against_control(claim: "Claim", control: str) -> tuple[Cell, str, str]:
    """A claim's cell in the table, its reading, and that reading with its numbers."""
    if not np.isfinite(cosine := claim.cosine):
        reading = "no difference vector: two of the concepts have the same tokens, or one has too few"
        return None, reading, f"{reading}."
    if claim.null is None or not len(null := claim.null[np.isfinite(claim.null)]):
        reading = "drawing the control…" if claim.null is None else "the control gives no angle"
        return "…", reading, f"cosine {signed(cosine, 3)}; {reading}"
    low, high = float(null.min()), float(null.max())
    lesson = "So this angle is no evidence for the hierarchy."
    if low - 1e-6 <= cosine <= high + 1e-6:
        reading = f"as right-angled as with {control}"
    elif abs(cosine) < abs(np.median(null)):
        reading, lesson = f"more right-angled than with {control}", "That holds for this control alone: try the others."
    else:
        reading = f"less right-angled than with {control}"
    numbers: dict[str, float | None] = {"low": low, "high": high, "draws": len(null)}
    strip = Strip(f"{signed(low)} to {signed(high)}", cosine, null, "ink", numbers)
    return strip, reading, f"cosine {signed(cosine, 3)}, {reading} ({strip.text} in {len(null)} draws). {lesson}"


def _pair(result: "Orthogonality") -> tuple[Table, str, str]:
    rows = [
        Row((plot.title, concept.name, *place.tolist()))
        for plot in result.plots
        for concept, place in zip(plot.concepts, plot.places)
    ]
    sentence = "The axes are made from the fitted words, so those spread along them on both sides. "
    held_out = result.plots[0].holds_out
    sentence += "Only the held-out words can differ." if held_out else "Hold out some words to see what generalises."
    left, right = (f"{np.degrees(np.arccos(np.clip(span.cosine, -1, 1))):.0f}°" for span in result.spans)
    answer = f"{' and '.join(result.spans[0].along)} stand at {left}, against {right} on the right."
    return Table(("panel", "concept", "x", "y"), rows), sentence, answer
