"""Every source of a concept's direction: what it reads, what it does, and how alike the sources are."""

from collections.abc import Sequence

import numpy as np

from ...base.registry import SOURCES
from ...measures.directions.scores import Bench, Interval, source_title
from ..labels import shortened
from ..marks import named_rows, rule, segments, span, xy
from ..scene import Axis, Heatmap, Key, Mark, Panel, Pick, Points, Row, Scene, Table

_HELPS = {
    "Recovered": "The share of the gap in behaviour that swapping the two concepts along the direction moves.",
    "Side effect": "The share of its own gap that the parent's contrast moves by.",
    "Stability": "The cosine between directions that were fitted on disjoint halves.",
}


def draw(bench: Bench) -> Scene:
    rows = [
        Row(cells, Pick("option", "source", source) if source in SOURCES else None)
        for source, cells in bench.rows().items()
    ]
    legend = [
        *([] if bench.texts else [Key("against random words", "accent")]),
        Key("against siblings", "caution", "ring"),
        *([Key("recovered", "good")] if bench.has_swaps else []),
        Key("95% interval", "muted", "line"),
    ]
    table = Table(bench.columns, rows, True, Pick("option", "source", bench.chosen), _HELPS)
    panels = [_reading(bench), _doing(bench) if bench.has_swaps else _cosines(bench)]
    return Scene(panels, bench.sentence(), table, legend, answer=bench.answer())


def _intervals(intervals: Sequence[Interval | None], colour: str, shift: float) -> list[Mark]:
    value, low, high = np.array([interval or (np.nan,) * 3 for interval in intervals]).T
    y = shift - np.arange(len(value))
    return [segments(low, y, high, y, colour), Points(xy(value, y), colour, 7, hollow=shift < 0)]


def _reading(bench: Bench) -> Panel:
    axis, heights = named_rows(list(map(source_title, bench.scores)))
    limits, scores = (-0.03, 1.03, *heights), bench.scores.values()
    marks = [
        rule(limits, x=0.5),
        *_intervals([score.against_random for score in scores], "accent", 0.14),
        *_intervals([score.against_siblings for score in scores], "caution", -0.001 if bench.texts else -0.14),
    ]
    return Panel(f"Held-out {bench.kind} of {shortened(bench.name)}", marks, limits, Axis("AUC"), axis)


def _doing(bench: Bench) -> Panel:
    assert bench.swapped is not None
    axis, heights = named_rows(list(map(source_title, bench.scores)))
    recovered = [score.recovered for score in bench.scores.values()]
    ends = [np.clip(each, min(-0.5, each.auc), max(1.8, each.auc)) for each in recovered if each]
    limits = (*span([[0, 1], *ends], 0.04), *heights)
    marks = [rule(limits, x=0), rule(limits, x=1), *_intervals(recovered, "good", 0)]
    title = f"Swapped for {shortened(bench.swapped.concepts[1], 14)} at layer {bench.swapped.layers[0].layer}"
    return Panel(title, marks, limits, Axis("share of the gap"), axis)


def _cosines(bench: Bench) -> Panel:
    names = list(map(source_title, bench.scores))[:-1]
    edge, across = len(names) - 0.5, Axis("the same sources, in the same order", ())
    marks = [Heatmap(bench.cosines, names, names)]
    return Panel("Cosines between sources", marks, (-0.5, edge, -edge, 0.5), across, named_rows(names)[0])
