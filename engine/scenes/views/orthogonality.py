"""The selection's relations a to d against the control's range, and the plot of one of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...concepts.figures import Camera
from ...measures.relations import Relation, control_range, relations_in
from ...measures.study import Study
from ..context import Context, NothingToShow, nearest_family
from ..labels import signed
from ..scene import Cell, Pick, Row, Scene, Strip, Table
from ..span_plot import Plot, pair_plot, relation_plot, spatial_plot
from ..token_plot import Fit, control_fit, fit_caption, real_fit, token_keys, token_panels, wants_held_out

_MOST_CHILDREN = 30
_PLOTS = {"span": "The relation's span", "3d": "In 3D (relations a and d)", "pair": "The span of any two concepts"}


def build(context: Context) -> Scene:
    study = context.study
    mode = context.choice("plot", "Plot", _PLOTS)
    held_out = wants_held_out(context)
    if mode == "pair":
        return _pair_scene(context, held_out)
    parent, children = context.family(least=1, usual=6)
    if parent is None:
        raise NothingToShow("The relations are between a parent and its children. Put these concepts under one parent.")
    if len(children) > _MOST_CHILDREN:
        raise NothingToShow(f"Tick at most {_MOST_CHILDREN} concepts: relations b and c grow with their square.")
    uncles = study.with_vectors(study.siblings(parent))
    uncle = (
        context.concept("against", "Relation c against", uncles[0], uncles)
        if len(uncles) > 1
        else next(iter(uncles), None)
    )
    relations = relations_in(study, parent, children, uncle)
    by_key = {relation.key: relation for relation in relations}
    usual = next(
        (relation for relation in relations if relation.second.head == context.selection != parent), relations[0]
    )
    # A bare letter, as on the command line, means the first relation of that kind.
    by_key = {relation.kind: relation for relation in reversed(relations)} | by_key
    current = by_key[context.choice("relation", "", dict(zip(by_key, by_key)), usual.key)]

    table, ranges, partial = _table(context, relations)
    scene = Scene(table=replace(table, current=Pick("option", "relation", current.key)), partial=partial)
    try:
        plots = _relation_plots(context, current, children, mode == "3d" and current.kind in "ad", held_out)
    except NothingToShow as reason:
        if context.strict:
            raise
        return replace(scene, sentence=str(reason))
    return replace(
        scene,
        panels=token_panels(context, plots),
        sentence=ranges[current],
        legend=[*context.keys(list(plots[0][0].vectors)), *token_keys([fit for fit, _, _ in plots])],
        camera=Camera(azimuth=40, elevation=16),
    )


def _checked(fit: Fit) -> Fit:
    if name := fit.lacking():
        raise NothingToShow(
            f"{name} has fewer than 3 tokens to fit on ({fit.title}). Add words, or untick “Hold out 30%”."
        )
    return fit


def _counterpart(study: Study, kind: str) -> tuple[Relation, list[str]] | None:
    for parent in study.hierarchy.order:
        if children := study.with_vectors(study.hierarchy.children(parent))[:2]:
            uncle = next(iter(study.with_vectors(study.siblings(parent))), None)
            for relation in relations_in(study, parent, children, uncle):
                if relation.kind == kind:
                    return relation, children
    return None


def _relation_plots(
    context: Context, relation: Relation, children: Sequence[str], spatial: bool, held_out: bool
) -> list[Plot]:
    study = context.study
    caption = fit_caption(study, held_out)

    def plot(title: str | None, within: Study, shown: Relation, family: Sequence[str]) -> Plot:
        others = [id for id in family if id not in shown.ids and shown.first.head in within.hierarchy[id].parents]
        sibling = others[0] if spatial and shown.kind == "a" and others else None
        ids = [*shown.ids, *([sibling] if sibling else [])]
        fit = real_fit(title, within, ids, held_out) if title else control_fit(context, ids, shown.parents, held_out)
        return (
            spatial_plot(_checked(fit), shown, sibling, caption)
            if spatial
            else relation_plot(_checked(fit), shown, caption)
        )

    real = plot(study.project.name or "Project", study, relation, children)
    if context.other is None:
        return [real, plot(None, study, relation, children)]
    title, other = context.other
    found = (relation, list(children)) if other.hierarchy is study.hierarchy else _counterpart(other, relation.kind)
    if found is None:
        raise NothingToShow(f"{title} has no relation {relation.kind}. Choose another row, or another second panel.")
    return [real, plot(title, other, *found)]


def _table(context: Context, relations: Sequence[Relation]) -> tuple[Table, dict[Relation, str], bool]:
    study = context.study
    ids = list(dict.fromkeys(id for relation in relations for id in relation.ids))
    vectors = dict(zip(ids, study.vectors(ids)))
    # Words are dealt among the children of each relation's own top concept.
    scopes: dict[str | None, dict[str, None]] = {}
    tops = {relation: study.hierarchy.common_ancestor(relation.ids) for relation in relations}
    for relation, top in tops.items():
        scopes.setdefault(top, {}).update(dict.fromkeys(relation.ids))
    drawn = {top: control_range(study, list(own), context.thorough) for top, own in scopes.items()}
    rows, sentences = [], {}
    for relation in relations:
        cosine = float(relation.cosine(vectors))
        draws = drawn[tops[relation]]
        null = draws.cosines(relation).cpu().numpy() if draws else np.empty(0)
        null = null[np.isfinite(null)]
        cell, reading, detail = _against_control(cosine, null, context.control, waiting=draws is None)
        rows.append(
            Row(
                (relation.kind, relation.text(study), cosine if cell else None, cell, reading),
                Pick("option", "relation", relation.key),
            )
        )
        sentences[relation] = f"{relation.text(study)}, {study.settings.fit} fit with no words held out: {detail}"
    columns = ("", "Claim", "Cosine", "Control's range", "Reading")
    return Table(columns, rows, shown=True), sentences, None in drawn.values()


def _against_control(cosine: float, null: np.ndarray, control: str, waiting: bool) -> tuple[Cell, str, str]:
    if not np.isfinite(cosine):
        reading = "no difference vector: two of the concepts have the same tokens, or one has too few"
        return None, reading, f"{reading}."
    if not len(null):
        reading = "drawing the control…" if waiting else "the control gives no angle"
        return "…", reading, f"cosine {signed(cosine, 3)}; {reading}"
    low, high = float(null.min()), float(null.max())
    if low - 1e-6 <= cosine <= high + 1e-6:
        reading, lesson = (f"as right-angled as with {control}", "So this angle is no evidence for the hierarchy.")
    elif abs(cosine) < abs(np.median(null)):
        reading, lesson = (
            f"more right-angled than with {control}",
            "That holds for this control alone: try the others.",
        )
    else:
        reading, lesson = (f"less right-angled than with {control}", "So this angle is no evidence for the hierarchy.")
    strip = Strip(
        f"{signed(low)} to {signed(high)}", cosine, null, "ink", {"low": low, "high": high, "draws": len(null)}
    )
    return (strip, reading, f"cosine {signed(cosine, 3)}, {reading} ({strip.text} in {len(null)} draws). {lesson}")


def _pair_scene(context: Context, held_out: bool) -> Scene:
    study = context.study
    parent, shown = context.family(least=1, usual=2)
    x = context.concept("x", "Span of", shown[-1])
    y = context.concept("y", "and", parent or shown[0])
    if x == y:
        raise NothingToShow("Choose two different concepts to span the plot.")
    ids, caption = list(dict.fromkeys([x, y, *shown])), fit_caption(study, held_out)
    sides = [(real_fit(study.project.name, study, ids, held_out), x, y, shown)]
    if context.other is None:
        sides.append((control_fit(context, ids, [id for id in (x, y) if id == parent], held_out), x, y, shown))
    else:
        title, other = context.other
        if other.hierarchy is not study.hierarchy:
            top, theirs = nearest_family(other, None, 2)
            if len(theirs) < 2:
                raise NothingToShow(f"{title} has no two siblings with vectors. Choose another second panel.")
            shown, x, y = theirs[: max(2, len(shown))], theirs[1], top if top and y == parent else theirs[0]
        sides.append((real_fit(title, other, list(dict.fromkeys([x, y, *shown])), held_out), x, y, shown))
    plots = [pair_plot(_checked(fit), across, up, own, caption) for fit, across, up, own in sides]
    rows = [
        Row((fit.title, fit.study.name(id), *(axes @ vector).tolist()))
        for fit, axes, _ in plots
        for id, vector in fit.vectors.items()
    ]
    sentence = "The axes are made from the fitted words, so those spread along them on both sides. "
    sentence += "Only the held-out words can differ." if held_out else "Hold out some words to see what generalises."
    legend = [*context.keys(ids), *token_keys([fit for fit, _, _ in plots])]
    return Scene(token_panels(context, plots), sentence, Table(("panel", "concept", "x", "y"), rows), legend)
