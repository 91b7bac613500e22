"""Every concept's verdict and tests, whether the model shares the hierarchy, and how to repair it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..analysis import Analysis, with_findings
from ..analysis import measure as measure_geometry
from ..study import Study
from ..verdicts.judge import is_judged
from ..verdicts.outcomes import Answer, Outcome
from ..verdicts.table import of_unit
from .options import ViewOptions, option
from .results import ONLY_DRAWN, Named
from .selection import branch, named


class Options(ViewOptions):
    show: str = option(
        "Show",
        "Each test's effect size, or its raw statistic beside what chance gives.",
        "effect",
        choices={"effect": "effect sizes", "statistic": "statistics against chance"},
        advanced=True,
    )


class Judged(NamedTuple):
    """A concept where it hangs. One with several parents is listed under each."""

    id: str
    name: str
    under: str | None
    verdict: str
    qualifiers: tuple[str, ...]
    badge: str
    tone: str
    sentence: str
    tests: Mapping[str, Outcome]


class NamedMove(NamedTuple):
    concept: Named
    source: Named
    target: Named


@dataclass(frozen=True)
class Verdicts:
    answer: Answer
    sentence: str
    """What the tests of the whole tree found."""
    tree: Mapping[str, Outcome]
    moves: tuple[NamedMove, ...]
    tests: tuple[str, ...]
    """Those of concepts and edges that gave any outcome."""
    concepts: tuple[Judged, ...]
    selection: str
    show: str
    plotted: tuple[str, ...] = field(metadata=ONLY_DRAWN)
    chance: Mapping[str, np.ndarray] = field(metadata=ONLY_DRAWN)
    """By test: the 5th and 95th percentile of what chance gives each plotted row. NaN where it was not tested."""


def measure(study: Study, options: Options) -> Verdicts:
    if not is_judged(study):
        study.task.preview("Testing the concepts against chance…")
    analysis, hierarchy = with_findings(measure_geometry(study), study), study.hierarchy
    rows = [
        _judged(analysis, id, parent)
        for id in study.task.checking(hierarchy.order)
        for parent in hierarchy[id].parents or (None,)
    ]
    tests = tuple(name for name in of_unit("concept", "edge") if any(analysis.results_of(name)))
    plotted = options.concepts or tuple(branch(study, options.selection))
    ids = set(plotted)
    in_plot = [row for row in rows if row.id in ids] if options.show == "statistic" else []
    return Verdicts(
        analysis.answer,
        analysis.sentence,
        analysis.outcomes,
        tuple(NamedMove(*(named(study, id) for id in move)) for move in analysis.moves),
        tests,
        tuple(rows),
        options.selection,
        options.show,
        plotted,
        {name: np.array([_chance(row.tests.get(name)) for row in in_plot]) for name in tests},
    )


def _judged(analysis: Analysis, id: str, parent: str | None) -> Judged:
    result = analysis.concepts[id]
    verdict = result.verdict
    assert verdict is not None
    edge = analysis.edges[parent, id].sentence if parent and verdict.label != "too-few" else ""
    under = analysis.concepts[parent].name if parent else None
    badge, tone = analysis.badge(parent, id)
    sentence, tests = f"{verdict.sentence} {edge}".strip(), analysis.beside(parent, id)
    return Judged(id, result.name, under, verdict.label, verdict.qualifiers, badge, tone, sentence, tests)


def _chance(outcome: Outcome | None) -> np.ndarray:
    if outcome and len(outcome.null):
        return np.quantile(outcome.null, [0.05, 0.95])
    return np.array([-1.645, 1.645]) * ((outcome and outcome.error) or np.nan)
