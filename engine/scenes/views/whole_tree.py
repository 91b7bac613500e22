"""Relations a and d for every node of a branch, against the paper's two controls."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...measures.relations import Relation, chain_relation, child_relation, control_vectors, many_cosines
from ...measures.study import Study
from ..context import Context, NothingToShow, Waiting
from ..marks import rule, span, xy
from ..scene import Axis, Key, Mark, Panel, Pick, Points, Row, Scene, Table

_SERIES = {
    "observed": Key("observed", "accent"),
    "random-parent": Key("random parent", "caution", "ring"),
    "shuffled": Key("shuffled rows", "muted", "ring"),
}
_FITS = {"split": "Split, as in the paper", "whole": "Whole"}
_QUICK_CONCEPTS = 50


class _Plot(NamedTuple):
    title: str
    relations: Sequence[Relation]
    cosines: dict[str, np.ndarray]

    def typical(self, series: str) -> str:
        values = np.abs(self.cosines[series][np.isfinite(self.cosines[series])])
        return f"{np.median(values):.2f}" if len(values) else "undefined"


def _relations(context: Context) -> tuple[list[str], dict[str, list[Relation]]]:
    hierarchy, ids = context.study.hierarchy, context.branch()
    within = set(ids)
    edges = [edge for edge in hierarchy.edges if within.issuperset(edge)]
    if not edges:
        raise NothingToShow("Select a concept that has children.")
    if len(ids) > _QUICK_CONCEPTS and not context.thorough:
        raise Waiting(f"Fitting {len(ids):,} concepts and their controls…")
    chains = [chain_relation(top, *edge) for edge in edges for top in hierarchy[edge[0]].parents if top in within]
    return ids, {"a": [child_relation(*edge) for edge in edges], **({"d": chains} if chains else {})}


def _measure(title: str, study: Study, ids: list[str], relations: Sequence[Relation]) -> _Plot:
    cosines = {"observed": many_cosines(relations, dict(zip(ids, study.vectors(ids))))}
    for control in list(_SERIES)[1:]:
        drawn = control_vectors(study, ids, control)
        cosines[control] = drawn.first_cosines(relations)
    return _Plot(title, relations, cosines)


def _scene(study: Study, plots: Sequence[_Plot], sentence: str, columns: int) -> Scene:
    heights = span([[-0.1, 0.1], *(values for plot in plots for values in plot.cosines.values())])
    panels, rows = [], []
    for plot in plots:
        count = len(plot.relations)
        limits = (-0.7, count - 0.3, *heights)
        labels = [relation.text(study) for relation in plot.relations]
        picks = [Pick("select", relation.second.head) for relation in plot.relations]
        marks: list[Mark] = [rule(limits)]
        for series, key in reversed(_SERIES.items()):
            positions = xy(np.arange(count), plot.cosines[series])
            marks.append(
                Points(positions, key.colour, 7 if count < 60 else 3.5, key.style == "ring", 0.85, labels, picks)
            )
        ticks = [(float(at), study.name(relation.second.head)) for at, relation in enumerate(plot.relations)]
        panels.append(
            Panel(plot.title, marks, limits, Axis("concepts, in tree order", ticks), Axis("cosine"), link=str(count))
        )
        rows += [
            Row((plot.title, *cells)) for cells in zip(labels, *(values.tolist() for values in plot.cosines.values()))
        ]
    return Scene(panels, sentence, Table(("panel", "relation", *_SERIES), rows), list(_SERIES.values()), columns)


def build(context: Context) -> Scene:
    fit = context.choice("fit", "Fit", _FITS, help="In the split fit a parent's words no longer contain its child's.")
    ids, relations = _relations(context)
    study = context.study.varied(fit=fit)
    claims = {"a": "parent ⊥ child − parent", "d": "parent − grandparent ⊥ child − parent"}
    plots = [
        _measure(f"Relation {kind}: {claims[kind]} ({fit} fit)", study, ids, own) for kind, own in relations.items()
    ]
    first = plots[0]
    sentence = (
        f"The median cosine of relation a is {first.typical('observed')} from zero, against "
        f"{first.typical('random-parent')} with a random parent and {first.typical('shuffled')} with shuffled rows. "
        "Neither control keeps what the words have in common, so a gap does not show that the categories are "
        "right: the verdicts test that. Select a concept to zoom to its subtree."
    )
    return _scene(study, plots, sentence, columns=1)


def build_variants(context: Context) -> Scene:
    """The same plot with each estimator and each inner product."""
    fit = context.choice("fit", "Fit", _FITS)
    ids, relations = _relations(context)
    kind = context.choice("kind", "Relation", {kind: kind for kind in relations})
    plots = [
        _measure(
            f"{name}, {product.capitalize()} ({fit} fit)",
            context.study.varied(fit=fit, estimator=estimator, product=product),
            ids,
            relations[kind],
        )
        for estimator, name in (("lda", "LDA"), ("mean", "Mean"))
        for product in ("causal", "euclidean")
    ]
    medians = "; ".join(f"{plot.title.partition(' (')[0]} {plot.typical('observed')}" for plot in plots)
    sentence = f"The median distance of relation {kind} from zero: {medians}. Read each against its own controls."
    return _scene(context.study, plots, sentence, columns=2)
