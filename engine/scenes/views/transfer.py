"""Both lists' examples along a direction that was fitted on the first."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..marks import rule, span, xy
from ..scene import Axis, Badge, Button, Mark, Panel, Pick, Points, Row, Scene, Table

if TYPE_CHECKING:
    from ...measures.views.transfer import Scored, Transfer, Transferred

_TONES = {"transfers": "good", "inverted": "bad", "not-shown": "bad"}
_COLUMNS = {
    "Concept": "Fitted against its siblings.",
    "As": "The concept of the other list that should score high.",
    "Verdict": "transfers, inverted or not-shown.",
    "AUC here": "On this project's own examples, each held out with its group.",
    "AUC there": "On the other list. 0.5 is chance, and 0 is the exact reverse.",
    "Accuracy": "Balanced, on the other list, at this project's threshold.",
    "Bag of words": "The AUC there of a classifier that sees only which words occur.",
    "p": "Two-sided, against labels dealt anew in either list.",
}


def draw(result: "Transfer") -> Scene:
    if not result.concepts:
        buttons = [
            Button(f"Score “{name}”", Pick("option", "to", name), "A shipped example.") for name in result.offered
        ]
        return Scene(answer="Does a direction that is found here hold on another list?", buttons=buttons)
    shown = result.concepts[0]
    limits = (*span([shown.here.scores, shown.there.scores, [-1, 1]], 0.04), -1.5, 0.5)
    panels = [
        _strips(f"{result.source}: held out", shown.here, (shown.concept.name, shown.rivals[0]), shown, limits),
        _strips(f"{result.target}: not fitted", shown.there, (shown.counterpart, shown.rivals[1]), shown, limits),
    ]
    panels[0] = replace(panels[0], x=Axis())
    rows = list(map(_row, result.concepts))
    table = Table(tuple(_COLUMNS), rows, len(rows) > 1, rows[0].pick, _COLUMNS)
    answer = {
        "transfers": f"The direction of “{shown.concept.name}” holds on the other list",
        "inverted": f"The direction of “{shown.concept.name}” points the wrong way on the other list",
        "not-shown": f"Nothing shows that the direction of “{shown.concept.name}” holds on the other list",
    }[shown.verdict]
    tone = "caution" if shown.surface else _TONES[shown.verdict]
    answer += ", but so does a bag of words." if shown.surface else "."
    return Scene(panels, _sentence(result, shown), table, columns=1, answer=answer, tone=tone)


def _row(scored: "Transferred") -> Row:
    names = scored.concept.name, scored.counterpart
    numbers = scored.here.auc, scored.effect, scored.accuracy, scored.bag_of_words, scored.p
    verdict = Badge(scored.verdict, _TONES[scored.verdict])
    return Row((*names, verdict, *numbers), Pick("option", "concept", scored.concept.id))


def _strips(
    title: str,
    scored: "Scored",
    names: tuple[str, str],
    shown: "Transferred",
    limits: tuple[float, float, float, float],
) -> Panel:
    marks: list[Mark] = [rule(limits, x=0)]
    for row, (side, colour) in enumerate(((scored.own, shown.concept.colour), (~scored.own, "muted"))):
        places = np.flatnonzero(side)
        heights = 0.7 * (np.arange(len(places)) * 0.618 % 1 - 0.5) - row
        labels = [scored.labels[place] for place in places]
        size = 6 if len(places) < 300 else 4
        marks.append(Points(xy(scored.scores[places], heights), colour, size, opacity=0.75, labels=labels))
    x = Axis(f"along the fitted direction: {shown.rivals[0]} at −1, {shown.concept.name} at 1")
    y = Axis(ticks=[(0, names[0]), (-1, names[1])])
    return Panel(f"{title}, AUC {scored.auc:.2f}", marks, limits, x, y, link="transfer")


def _sentence(result: "Transfer", shown: "Transferred") -> str:
    there, kind = shown.there, result.examples
    parts = [
        f"On {len(there.scores):,} new {kind} the AUC is {there.auc:.2f} (95% interval {there.low:.2f} to "
        f"{there.high:.2f}; chance {shown.chance[0]:.2f} to {shown.chance[1]:.2f}; p = {shown.p:.3f}).",
        f"At this project's threshold, the dashed line, {shown.accuracy:.0%} are right.",
        "" if shown.bag_of_words is None else f"A bag of words reaches {shown.bag_of_words:.2f} there.",
        "So the direction follows something that the two lists reverse, and not the concept itself."
        * (shown.verdict == "inverted"),
        f"{shown.shared:,} {kind} that the fit has too were left out." * bool(shown.shared),
    ]
    if result.unread:
        some = "; ".join(label[:40] for label in result.unread[:3])
        parts.append(f"{len(result.unread):,} of its {kind} could not be read, such as: {some}.")
    return " ".join(filter(None, parts))
