"""The selection's relations a to d against the control's range, and the plot of one of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from ...base.errors import NothingToShow
from ...geometry.linalg import orthonormal
from ...geometry.relations import cosines
from ..relations import Relation, Term, control_range, relations_in
from ..study import Study
from .form import Form
from .options import option
from .selection import CENTRED, control_title, nearest_family, other_study, own_title
from .token_plot import Fit, HoldingOut, Projection, TokenPlot, control_fit, fit_caption, real_fit, token_plots

_MOST_CHILDREN = 30
_PLOTS = {"span": "The relation's span", "3d": "In 3D (relations a and d)", "pair": "The span of any two concepts"}


class Options(HoldingOut):
    plot: str = option("Plot", "Which axes the picture has.", "span", choices=_PLOTS)
    relation: str = option("Relation", "The relation that is plotted: a letter means its first.", kind="click")
    against: str = option("Relation c against", "The parent's sibling in relation c.", kind="concept")
    x: str = option("Span of", "The concept along the first axis of a pair's plot.", kind="concept")
    y: str = option("and", "The concept whose rest lies along the second axis.", kind="concept")

    @classmethod
    def settle(cls, form: Form) -> None:
        study = form.study
        if study.reads_texts and not form.chosen and form.family(least=1, usual=6)[0] is None:
            # The parent holds every text, and so has no vector. Look one level down, or else plot two children.
            if lower := next((id for id in form.usable if study.with_vectors(study.hierarchy.children(id))), None):
                form.selection = lower
            else:
                form.default("plot", "pair")
        if form.options.plot == "pair":
            parent, shown = form.family(least=1, usual=2)
            if form.concept("x", shown[-1]) == form.concept("y", parent or shown[0]):
                raise NothingToShow("Choose two different concepts to span the plot.")
            return
        parent, children = form.family(least=1, usual=6)
        if parent is None:
            cure = CENTRED if study.reads_texts else "Put these under one parent."
            raise NothingToShow(f"The relations are between a parent and its children. {cure}")
        if len(children) > _MOST_CHILDREN:
            raise NothingToShow(f"Tick at most {_MOST_CHILDREN} concepts: relations b and c grow with their square.")
        if uncles := study.with_vectors(study.siblings(parent)):
            form.concept("against", uncles[0], uncles)
        if len(uncles) < 2:
            form.hide("against")
        relations = relations_in(study, parent, children, form.options.against)
        usual = next((each for each in relations if each.second.head == form.selection != parent), relations[0])
        keys = {each.kind: each.key for each in reversed(relations)} | {each.key: each.key for each in relations}
        form.set(relation=keys[form.choose("relation", dict(zip(keys, keys)), usual.key)])


class Claim(NamedTuple):
    """A relation, with no words held out."""

    kind: str
    key: str
    text: str
    cosine: float
    null: np.ndarray | None
    """Its cosine in each draw of the control. None in a preview."""


class Span(NamedTuple):
    """What one plot shows, between its concepts' vectors."""

    cosine: float
    steps: tuple[Term, ...] = ()
    angles: tuple[tuple[str | None, str, str], ...] = ()
    """Each is at the second concept, between the other two. None is the origin."""
    along: tuple[str, ...] = ()
    """The names of a flat plot's axes."""


@dataclass(frozen=True)
class Orthogonality:
    claims: tuple[Claim, ...]
    """None for the plot of a pair."""
    plotted: str
    plots: tuple[TokenPlot, ...]
    spans: tuple[Span, ...]
    fit: str
    plot_fit: str
    control: str


def measure(study: Study, options: Options) -> Orthogonality:
    paired, spans = options.plot == "pair", ()
    relations = [] if paired else relations_in(study, str(options.parent), options.concepts, options.against)

    def result(plots: Sequence[TokenPlot], claims: tuple[Claim, ...]) -> Orthogonality:
        fits = study.settings.fit, fit_caption(study, options.held_out)
        return Orthogonality(claims, options.relation, tuple(plots), spans, *fits, control_title(study))

    try:
        plotted = next((relation for relation in relations if relation.key == options.relation), None)
        projections, spans = zip(
            *(_relation_sides(study, options, plotted) if plotted else _pair_sides(study, options))
        )
    except NothingToShow as reason:
        raise NothingToShow(str(reason), None if paired else result((), _claims(study, relations, True))) from None
    claims = _claims(study, relations, compute=False)
    plots = token_plots(study, projections, lambda plots: result(plots, claims))
    if any(claim.null is None for claim in claims):
        study.task.preview(result(plots, claims))
        claims = _claims(study, relations, compute=True)
    return result(plots, claims)


def _claims(study: Study, relations: Sequence[Relation], compute: bool) -> tuple[Claim, ...]:
    ids = list(dict.fromkeys(id for relation in relations for id in relation.ids))
    vectors = dict(zip(ids, study.vectors(ids)))
    # Words are dealt among the children of each relation's own top concept.
    tops = {relation: study.hierarchy.common_ancestor(relation.ids) for relation in relations}
    scopes: dict[str | None, dict[str, None]] = {}
    for relation, top in tops.items():
        scopes.setdefault(top, {}).update(dict.fromkeys(relation.ids))
    drawn = {top: control_range(study, list(own), compute) for top, own in scopes.items()}

    def claim(relation: Relation) -> Claim:
        null = draws.cosines(relation).cpu().numpy() if (draws := drawn[tops[relation]]) else None
        cosine = float(relation.cosine(vectors))
        return Claim(relation.kind, relation.key, relation.text(study), cosine, null)

    return tuple(map(claim, relations))


def _relation_sides(study: Study, options: Options, relation: Relation) -> list[tuple[Projection, Span]]:
    spatial, held_out = options.plot == "3d" and relation.kind in "ad", options.held_out

    def side(title: str | None, within: Study, shown: Relation, family: Sequence[str]) -> tuple[Projection, Span]:
        others = [id for id in family if id not in shown.ids and shown.first.head in within.hierarchy[id].parents]
        ids = [*shown.ids, *others[: spatial and shown.kind == "a"]]
        fit = (
            control_fit(study, ids, shown.parents, held_out)
            if title is None
            else real_fit(title, within, ids, held_out)
        )
        return _in_space(fit.checked(), shown) if spatial else _in_plane(fit.checked(), shown)

    real = side(own_title(study), study, relation, options.concepts)
    if (beside := other_study(study, options.beside)) is None:
        return [real, side(None, study, relation, options.concepts)]
    title, other = beside
    found = (relation, options.concepts) if other.hierarchy is study.hierarchy else _counterpart(other, relation.kind)
    if found is None:
        raise NothingToShow(f"{title} has no relation {relation.kind}. Choose another row, or another second panel.")
    return [real, side(title, other, *found)]


def _counterpart(study: Study, kind: str) -> tuple[Relation, Sequence[str]] | None:
    """Another project's first relation of this kind, and the children of its family."""
    for parent in study.hierarchy.order:
        if study.with_vectors([parent]) and (children := study.with_vectors(study.hierarchy.children(parent))[:2]):
            uncle = next(iter(study.with_vectors(study.siblings(parent))), None)
            for relation in relations_in(study, parent, children, uncle):
                if relation.kind == kind:
                    return relation, children
    return None


def _in_plane(fit: Fit, relation: Relation) -> tuple[Projection, Span]:
    kind, first, second = relation
    axes = orthonormal(torch.stack([first.vector(fit.vectors), second.vector(fit.vectors)]))
    angles = ((first.tail, first.head, second.head),) if kind in "ad" else ()
    along = first.text(fit.study), second.text(fit.study)
    children = [id for id in relation.ids if id not in relation.parents]
    span = Span(float(relation.cosine(fit.vectors)), (first, second), angles, along)
    return Projection(fit, axes, children, relation.parents), span


def _in_space(fit: Fit, relation: Relation) -> tuple[Projection, Span]:
    """Relation a with a second child, or the chain of relation d, with the top concept pointing up."""
    ids, parents = list(fit.vectors), relation.parents
    axes = orthonormal(torch.nn.functional.pad(fit.stack(ids), (0, 0, 0, 3 - len(ids))))[[1, 2, 0]]
    steps = (relation.first, *(Term(child, parents[-1]) for child in ids[len(parents) :]))
    above = dict(steps)
    angles = tuple((above.get(tail), tail, head) for head, tail in steps if tail)
    return Projection(fit, axes, ids[len(parents) :]), Span(float(relation.cosine(fit.vectors)), steps, angles)


def _pair_sides(study: Study, options: Options) -> list[tuple[Projection, Span]]:
    """Any concepts' tokens, in the span of any two."""
    x, y, shown = options.x, options.y, list(options.concepts)

    def side(title: str | None, within: Study, x: str, y: str, shown: Sequence[str]) -> tuple[Projection, Span]:
        ids, parents = list(dict.fromkeys([x, y, *shown])), [id for id in (x, y) if id == options.parent]
        held_out = options.held_out
        fit = control_fit(study, ids, parents, held_out) if title is None else real_fit(title, within, ids, held_out)
        axes, faint = orthonormal(fit.checked().stack([x, y])), [id for id in (x, y) if id not in shown]
        span = Span(float(cosines(fit.vectors[x], fit.vectors[y])), along=(within.name(x), within.name(y)))
        return Projection(fit, axes, shown, faint), span

    real = side(own_title(study), study, x, y, shown)
    title, other = other_study(study, options.beside) or (None, study)
    if other.hierarchy is not study.hierarchy:
        top, theirs = nearest_family(other, None, 2)
        if len(theirs) < 2:
            raise NothingToShow(f"{title} has no two siblings with vectors. Choose another second panel.")
        shown, x, y = (
            theirs[: max(2, len(shown))],
            theirs[1],
            top if top and y == options.parent and other.with_vectors([top]) else theirs[0],
        )
    return [real, side(title, other, x, y, shown)]
