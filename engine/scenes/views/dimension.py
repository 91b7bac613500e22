"""The observed cosines over the band that random vectors fill, and how that band narrows with dimension."""

from itertools import pairwise

import numpy as np

from ...base.seeds import generator
from ...measures.relations import Relation, Term, chain_relation, child_relation, control_vectors, many_cosines
from ..context import Context, NothingToShow
from ..marks import boxes, named_rows, rule, span, xy
from ..scene import Axis, Face, Key, Label, Lines, Mark, Panel, Points, Row, Scene, Table


def build(context: Context) -> Scene:
    study, hierarchy = context.study, context.study.hierarchy
    ids = study.with_vectors(context.branch())
    within = set(ids)
    edges = [(parent, child) for parent, child in hierarchy.edges if {parent, child} <= within]
    if not edges:
        raise NothingToShow("Select a parent whose children have at least 3 tokens each.")
    neighbours = [
        (parent, *pair) for parent in ids for pair in pairwise(c for c in hierarchy.children(parent) if c in within)
    ]
    groups = {
        "relation a": [child_relation(*edge) for edge in edges],
        "relation b": [Relation("b", Term(parent), Term(second, first)) for parent, first, second in neighbours],
        "relation d": [
            chain_relation(top, *edge) for edge in edges for top in hierarchy[edge[0]].parents if top in within
        ],
        "next siblings": [Relation("", Term(first), Term(second)) for _, first, second in neighbours],
    }
    groups = {name: relations for name, relations in groups.items() if relations}
    vectors = dict(zip(ids, study.vectors(ids)))
    drawn = control_vectors(study, ids, study.settings.control)
    observed = {name: many_cosines(relations, vectors) for name, relations in groups.items()}
    control = {name: drawn.first_cosines(relations) for name, relations in groups.items()}

    dimension = study.space.whitening.rank
    band = 2 / np.sqrt(dimension)
    axis, heights = named_rows(list(groups))
    limits = (*span([[-3 * band, 3 * band], *observed.values(), *control.values()]), *heights)
    marks: list[Mark] = [
        boxes(-band, band, *heights, "muted", 0.22),
        boxes(-band / 2, band / 2, *heights, "muted", 0.22),
        rule(limits, x=0),
    ]
    rows = []
    for row, (name, relations) in enumerate(groups.items()):
        jitter = generator(0, "jitter").uniform(-0.1, 0.1, len(relations)) - row
        labels = [relation.text(study).replace("⊥", "⊥" if relation.kind else "and") for relation in relations]
        marks.append(Points(xy(control[name], jitter - 0.16), "bad", 6, hollow=True, opacity=0.8))
        marks.append(Points(xy(observed[name], jitter + 0.16), "accent", 6.5, opacity=0.8, labels=labels))
        rows += [Row((name, *cells)) for cells in zip(labels, observed[name].tolist(), control[name].tolist())]

    angles = np.concatenate([values for name, values in observed.items() if name.startswith("relation")])
    angles = angles[np.isfinite(angles)]
    sentence = (
        f"In {dimension:,} dimensions, 95% of pairs of random vectors have a cosine within ±{band:.3f}, and so do "
        f"{int((np.abs(angles) <= band).sum())} of the {len(angles)} relations here. A right angle is what "
        "unrelated vectors give, so it shows nothing by itself."
    )
    return Scene(
        [
            Panel(f"Observed cosines ({study.settings.fit} fit)", marks, limits, Axis("cosine"), axis),
            _funnel(dimension, angles),
        ],
        sentence,
        Table(("kind", "vectors", "cosine", "control"), rows),
        [
            Key("observed", "accent"),
            Key(f"control: {context.control}", "bad", "ring"),
            Key("random vectors, ±1/√d and ±2/√d", "muted", "band"),
        ],
    )


def _funnel(dimension: int, angles: np.ndarray) -> Panel:
    powers = np.linspace(2, max(14, np.log2(dimension) + 1), 80)
    deviation, here = 2 ** (-powers / 2), np.log2(dimension)
    marks: list[Mark] = [
        Face(np.vstack([xy(powers, width * deviation), xy(powers, -width * deviation)[::-1]]), "muted", 0.22)
        for width in (1, 2)
    ]
    marks += [
        Lines(xy(here, [-1, 1]), "muted", 1, dashed=True),
        Points(xy(here, angles) if len(angles) else np.empty((0, 2)), "accent", 6, opacity=0.6),
        Label(np.array([here, 0.6]), f"this space, d = {dimension:,}"),
    ]
    ticks = [(float(power), f"{2**power:,}") for power in range(2, int(powers[-1]) + 1, 2)]
    return Panel(
        "The band narrows as d grows",
        marks,
        (1.8, powers[-1] + 0.8, -1, 1),
        Axis("dimensions, d", ticks),
        Axis("cosine"),
    )
