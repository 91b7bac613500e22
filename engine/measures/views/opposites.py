"""Whether two concepts point opposite ways: as they are, without their parent, and beside other siblings."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...base.errors import NothingToShow
from ...geometry.relations import pair_cosines, without
from ..relations import control_vectors
from ..study import Study
from .form import Form
from .options import ViewOptions, option
from .selection import control_title, nearest_family


class Options(ViewOptions):
    BESIDE = "control"

    first: str = option("Compare", "One concept.", kind="concept")
    second: str = option("with", "The concept that may be its opposite.", kind="concept")

    @classmethod
    def settle(cls, form: Form) -> None:
        if form.study.reads_texts:
            raise NothingToShow(
                "Texts are centred on their mean, which makes opposites of any two halves. This view needs words."
            )
        _, family = nearest_family(form.study, form.selection, 2)
        usual = list(dict.fromkeys([*form.chosen, *{form.selection}.intersection(family), *family, *form.usable]))
        if len(usual) < 2:
            raise NothingToShow("This view needs two concepts with at least 3 tokens each.")
        if form.concept("first", usual[0]) == form.concept("second", usual[1]):
            raise NothingToShow("Choose two different concepts.")


class Cosines(NamedTuple):
    """In one inner product. Each field holds two stages: as they are, and with the parent removed."""

    product: str
    pair: np.ndarray
    sibling_pairs: np.ndarray
    average: np.ndarray
    control: np.ndarray


@dataclass(frozen=True)
class Opposites:
    first: str
    second: str
    parent: str | None
    siblings: tuple[str, ...]
    products: tuple[Cosines, ...]
    product: str
    """The project's own."""
    control: str


def measure(study: Study, options: Options) -> Opposites:
    first, second = options.first, options.second
    parent = study.hierarchy.common_ancestor([first, second])
    siblings = study.with_vectors(study.hierarchy.children(parent))
    rows, columns = np.triu_indices(len(siblings), 1)

    def cosines_in(product: str) -> Cosines:
        within = study.varied(product=product)
        above = within.fit([within.words[parent] if parent else within.words_of(within.hierarchy.roots)])[0]
        cosines = _staged_cosines(within.vectors([*siblings, first, second]), above)
        drawn = control_vectors(within, [first, second, *([parent] if parent else [])], study.settings.control)
        drawn_parent = (drawn.stand_ins or drawn.own)[parent][0] if parent else above
        control = _staged_cosines(torch.cat([drawn.own[first], drawn.own[second]]), drawn_parent)[:, 0, 1]
        others = cosines[:, rows, columns]
        average = np.ma.masked_invalid(others).mean(1).filled(np.nan)
        return Cosines(product, cosines[:, -2, -1], others, average, control)

    return Opposites(
        study.name(first),
        study.name(second),
        parent and study.name(parent),
        tuple(map(study.name, siblings)),
        (cosines_in("causal"), cosines_in("euclidean")),
        study.settings.product,
        control_title(study),
    )


def _staged_cosines(vectors: Tensor, parent: Tensor) -> np.ndarray:
    """Each stage's cosines between all the vectors, with NaN for a vector that is zero."""
    return torch.stack([pair_cosines(vectors), pair_cosines(without(vectors, parent))]).cpu().numpy()
