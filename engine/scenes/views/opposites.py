"""Whether two concepts point opposite ways: as they are, without their parent, and beside other siblings."""

from itertools import combinations

import numpy as np
import torch
from torch import Tensor

from ...geometry.relations import pair_cosines, without
from ...measures.analysis import finite
from ...measures.relations import control_vectors
from ..context import Context, NothingToShow, nearest_family
from ..labels import signed
from ..marks import named_rows, rule, segments, span, xy
from ..scene import Axis, Key, Label, Mark, Panel, Points, Row, Scene, Table

_STAGES = ("as they are", "parent removed")
_MOST_DOTS = 2000


def _staged_cosines(vectors: Tensor, parent: Tensor) -> np.ndarray:
    """Each stage's cosines between all the vectors, with NaN for a vector that is zero."""
    return torch.stack([pair_cosines(vectors), pair_cosines(without(vectors, parent))]).cpu().numpy()


def build(context: Context) -> Scene:
    study = context.study
    _, family = nearest_family(study, context.selection, 2)
    usual = list(
        dict.fromkeys(
            [*context.chosen, *([context.selection] if context.selection in family else []), *family, *context.usable]
        )
    )
    if len(usual) < 2:
        raise NothingToShow("This view needs two concepts with at least 3 tokens each.")
    first, second = context.concept("first", "Compare", usual[0]), context.concept("second", "with", usual[1])
    if first == second:
        raise NothingToShow("Choose two different concepts.")
    parent = study.hierarchy.common_ancestor([first, second])
    siblings = study.with_vectors(study.hierarchy.children(parent))
    ids = [*siblings, first, second]
    pairs = np.triu_indices(len(siblings), 1)
    names = [f"{study.name(one)}, {study.name(other)}" for one, other in combinations(siblings[:64], 2)]
    pair = f"{study.name(first)} and {study.name(second)}"

    measured = {}
    for product in ("causal", "euclidean"):
        within = study.varied(product=product)
        above = within.fit([within.words[parent] if parent else within.words_of(within.hierarchy.roots)])[0]
        cosines = _staged_cosines(within.vectors(ids), above)
        drawn = control_vectors(within, [first, second, *([parent] if parent else [])], study.settings.control)
        drawn_parent = (drawn.stand_ins or drawn.own)[parent][0] if parent else above
        control = _staged_cosines(torch.cat([drawn.own[first], drawn.own[second]]), drawn_parent)[:, 0, 1]
        others = cosines[:, pairs[0], pairs[1]]
        means = [float(row[np.isfinite(row)].mean()) if np.isfinite(row).any() else np.nan for row in others]
        measured[product] = cosines[:, -2, -1], others, means, control

    axis, heights = named_rows(_STAGES)
    limits = (*span([[0], *(part for parts in measured.values() for part in parts)], 0.15), *heights)
    y = -np.arange(2)
    panels, rows = [], []
    for product, (own, others, means, control) in measured.items():
        marks: list[Mark] = [rule(limits, x=0), segments(means, y - 0.22, means, y - 0.02, "ink", 2)]
        for stage, values in enumerate(others):
            labels = names if len(names) == len(values) else ()
            marks.append(
                Points(
                    xy(values[:: 1 + len(values) // (_MOST_DOTS + 16)], -stage - 0.12),
                    "muted",
                    6,
                    opacity=0.5,
                    labels=labels,
                )
            )
            marks.append(Label(np.array([own[stage], 0.08 - stage]), signed(own[stage]), "accent"))
            rows.append(Row((product, _STAGES[stage], *(finite(float(part[stage])) for part in (own, means, control)))))
        marks += [Points(xy(control, y + 0.08), "bad", 9, hollow=True), Points(xy(own, y + 0.08), "accent", 11)]
        panels.append(Panel(f"{product.capitalize()} inner product", marks, limits, Axis("cosine"), axis, link="both"))

    own, _, means, _ = measured[study.settings.product]
    sentence = (
        f"{pair} have cosine {signed(own[0])} as they are, and {signed(own[1])} with "
        f"{study.name(parent) if parent else 'all the words'} removed, where the average pair of siblings has "
        f"{signed(means[1])}. Removing a parent pushes any siblings apart, so only a value well below that "
        "average would suggest opposition."
    )
    legend = [
        Key(pair, "accent"),
        Key("pairs of siblings", "muted"),
        Key("their average", "ink", "line"),
        Key(f"control: {context.control}", "bad", "ring"),
    ]
    return Scene(
        panels, sentence, Table(("product", "stage", "cosine", "average sibling pair", "control"), rows), legend
    )
