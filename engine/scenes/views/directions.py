"""Every source of the selected concept's direction, on the same held-out words."""

import numpy as np

from ...base.registry import SOURCES
from ...measures.directions.bench import Bench, run_bench, source_title
from ..context import Context
from ..direction_options import chosen_concept, chosen_inputs
from ..marks import named_rows, rule, segments, xy
from ..scene import Axis, Heatmap, Key, Mark, Panel, Pick, Points, Row, Scene, Table


def build(context: Context) -> Scene:
    study = context.study
    concept = chosen_concept(context)
    extra = any(key in context.figure.options for key in ("pairs", "vectors", "toward-prompts"))
    more = context.flag("more", "More sources", extra, "Word pairs, contrastive prompts, and vectors from a file.")
    inputs = chosen_inputs(context, concept, SOURCES if more else ["contrast"])
    bench = run_bench(study, concept, inputs)

    rows = [
        Row(cells, Pick("option", "source", source) if source in SOURCES else None)
        for source, cells in bench.rows().items()
    ]
    current = Pick("option", "source", context.choice("source", "", dict(zip(SOURCES, SOURCES)), "contrast"))
    names = [source_title(source) for source in bench.scores][:-1]
    edge = len(names) - 0.5
    across = Axis("the same sources, in the same order", ())
    cosines = Panel(
        "Cosines between sources",
        [Heatmap(bench.cosines, names, names)],
        (-0.5, edge, -edge, 0.5),
        across,
        named_rows(names)[0],
    )
    legend = [
        Key("against random words", "accent"),
        Key("against siblings", "caution", "ring"),
        Key("95% interval", "muted", "line"),
    ]
    return Scene(
        [_scores(bench, study.name(concept)), cosines],
        bench.sentence(),
        Table(bench.COLUMNS, rows, True, current),
        legend,
    )


def _scores(bench: Bench, concept: str) -> Panel:
    axis, heights = named_rows([source_title(source) for source in bench.scores])
    limits = (-0.03, 1.03, *heights)
    marks: list[Mark] = [rule(limits, x=0.5)]
    for name, colour, shift in (("against_random", "accent", 0.14), ("against_siblings", "caution", -0.14)):
        value, low, high = np.array([getattr(score, name) or (np.nan,) * 3 for score in bench.scores.values()]).T
        y = shift - np.arange(len(value))
        marks += [segments(low, y, high, y, colour), Points(xy(value, y), colour, 7, shift < 0)]
    return Panel(f"Held-out words of {concept}", marks, limits, Axis("AUC"), axis)
