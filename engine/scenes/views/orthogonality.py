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
        at_one_scale([_panel(*side) for side in zip(result.plots, result.spans)]),
        sentence,
        table,
        [*concept_keys(result.plots[0].concepts), *token_keys(result.plots, result.plot_fit)],
        camera=Camera(azimuth=40, elevation=16),
        answer=answer,
    )


def _panel(plot: "TokenPlot", span: "Span") -> Panel:
    marks: list[Mark] = []
    for (_, name, colour), tip in zip(plot.concepts, plot.places):
        marks += [Arrow(0 * tip, tip, colour), Points(tip[None], colour, 0.1), Label(tip, name, colour)]
    marks += [Arrow(plot.place(tail), plot.place(head), "ink", dashed=True) for head, tail in span.steps if tail]
    for one, corner, other in (map(plot.place, angle) for angle in span.angles):
        marks += _corner(corner, one - corner, other - corner)
    along = (f"along {span.along[0]}", f"along the rest of {span.along[1]}") if span.along else ()
    cosine = f"cos {signed(span.cosine)}" + " on 70%" * plot.holds_out
    return token_panel(plot, f"{plot.title}, {cosine}", marks, *along)


def _angle(cosine: float) -> str:
    return f"{np.degrees(np.arccos(np.clip(cosine, -1, 1))):.0f}°"


def _corner(corner: np.ndarray, one: np.ndarray, other: np.ndarray) -> list[Mark]:
    """The mark between two directions, which is square only where the angle is right."""
    lengths = np.linalg.norm(one), np.linalg.norm(other)
    if min(lengths) < 1e-6:
        return []
    one, other = one / lengths[0], other / lengths[1]
    square = corner + 0.14 * min(lengths) * np.stack([one, one + other, other])
    return [Lines(square, "ink", 1.2), Label(square[1], _angle(one @ other))]


def _relations(result: "Orthogonality") -> tuple[Table, str, str]:
    """The table of claims, and the sentence and the answer of the one that is plotted."""
    rows, sentence, answer = [], "", ""
    for claim in result.claims:
        cell, reading, meaning = _against_control(claim, result.control)
        cells = claim.kind, claim.text, claim.cosine if cell else None, cell, reading
        rows.append(Row(cells, Pick("option", "relation", claim.key)))
        if claim.key == result.plotted:
            answer, sentence = meaning, claim.text
            if isinstance(cell, Strip):
                lesson = (
                    "That holds for this control alone" if reading == "squarer" else "That is no evidence for the tree"
                )
                sentence += (
                    f" has cosine {signed(claim.cosine, 3)} ({result.fit} fit, nothing held out), and the control "
                    f"{cell.text} in {len(cell.null)} draws. {lesson}."
                )
    columns = ("", "Claim", "Cosine on 100%", "Control's range", "Reading")
    helps = {columns[2]: "With nothing held out. Zero is a right angle.", "Reading": "The angle, beside the control's."}
    return Table(columns, rows, True, Pick("option", "relation", result.plotted), helps), sentence, answer


def _against_control(claim: "Claim", control: str) -> tuple[Cell, str, str]:
    """A claim's cell in the table, its reading in a word, and the same as a sentence."""
    if not np.isfinite(cosine := claim.cosine):
        return None, "no angle", "There is no angle: two of the concepts have the same tokens, or one has too few."
    if claim.null is None:
        return "…", "…", "Drawing the control…"
    if not len(null := claim.null[np.isfinite(claim.null)]):
        return "none", "no control", "The control gives no angle to compare with."
    low, high = float(null.min()), float(null.max())
    numbers: dict[str, float | None] = {"low": low, "high": high, "draws": len(null)}
    strip = Strip(f"{signed(low)} to {signed(high)}", cosine, null, "ink", numbers)
    if low - 1e-6 <= cosine <= high + 1e-6:
        return strip, "as square", f"This corner is just as square with {control}."
    reading = "squarer" if abs(cosine) < abs(np.median(null)) else "less square"
    return strip, reading, f"This corner is {reading} than with {control}."


def _pair(result: "Orthogonality") -> tuple[Table, str, str]:
    """The table, the sentence and the answer for two concepts in their own plane."""
    rows = [
        Row((plot.title, concept.name, *place.tolist()))
        for plot in result.plots
        for concept, place in zip(plot.concepts, plot.places)
    ]
    examples, held_out = result.plots[0].examples, result.plots[0].holds_out
    sentence = f"The axes are made from the fitted {examples}, so those spread along them on both sides. "
    sentence += f"Only the held-out {examples} can differ." if held_out else "Hold out some to see what generalises."
    sentence += " Texts are centred on their mean, which pushes their concepts apart." * (examples == "texts")
    left, right = (_angle(span.cosine) for span in result.spans)
    answer = f"{' and '.join(result.spans[0].along)} stand at {left}, against {right} on the right."
    return Table(("panel", "concept", "x", "y"), rows), sentence, answer
