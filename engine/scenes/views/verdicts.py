"""Every concept's verdict, and each test's observed value against its null."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...measures.analysis import Analysis
from ...measures.verdicts.outcomes import VERDICTS, Outcome, Verdict
from ...measures.verdicts.table import LEVEL
from ..context import Context
from ..marks import boxes, named_rows, segments, span, xy
from ..scene import Axis, Badge, Cell, Key, Label, Mark, Panel, Pick, Points, Row, Scene, Strip, Table

_TESTS = {
    "Coherent": ("mean cosine of its words", "random words"),
    "Distinct": ("distance from its siblings", "re-dealt words"),
    "Related": ("cosine with the parent's rest", "other categories"),
}


def build(context: Context) -> Scene:
    analysis, hierarchy, selection = context.judged(), context.study.hierarchy, context.selection
    listed = context.study.task.each("Listing the verdicts", hierarchy.order)
    rows = [_row(analysis, id, parent) for id in listed for parent in hierarchy[id].parents or (None,)]
    columns = ("Concept", "Verdict", *_TESTS, "Under", "What it shows")
    table = Table(columns, rows, shown=True, current=Pick("select", selection))
    legend = [Key("passes", "good"), Key("does not pass", "bad", "ring"), Key("what chance gives", "muted", "band")]
    own = _sentence(analysis, selection, next(iter(hierarchy[selection].parents), None))
    sentence = f"{hierarchy[selection].name}: {own}"
    if len(ids := context.chosen or hierarchy.subtree(selection)) > 1:
        panels = _forest(analysis, ids)
        legend[-1] = Key("chance, 5th to 95th percentile", "muted", "band")
        sentence = _summary(analysis, [id for id in ids if id != selection], hierarchy[selection].name)
    else:
        panels = [_histogram(test, outcome) for test, outcome in zip(_TESTS, _outcomes(analysis, ids[0]))]
    if not context.strict and all(_verdict(analysis, id).label == "too-few" for id in ids):
        return Scene(sentence=f"{hierarchy[selection].name}: {own}", table=table)
    if edited := [hierarchy[id].name for id in ids if "exploratory" in _verdict(analysis, id).qualifiers]:
        legend.append(Key(f"exploratory: {', '.join(edited)}", "caution", "band"))
    return Scene(panels, sentence, table, legend, columns=3)


def _verdict(analysis: Analysis, id: str) -> Verdict:
    verdict = analysis.concepts[id].verdict
    assert verdict is not None
    return verdict


def _outcomes(analysis: Analysis, id: str, parent: str | None = None) -> list[Outcome | None]:
    parent = parent or next(iter(analysis.project.hierarchy[id].parents), None)
    verdict = _verdict(analysis, id)
    return [verdict.coherent, verdict.distinct, analysis.edges[parent, id].related if parent else None]


def _sentence(analysis: Analysis, id: str, parent: str | None) -> str:
    verdict = _verdict(analysis, id)
    linked = parent is not None and verdict.label != "too-few"
    return f"{verdict.sentence} {analysis.edges[str(parent), id].sentence}" if linked else verdict.sentence


def _significance(outcome: Outcome, test: str) -> str:
    """A test that is significant can still fail, and then says why."""
    if not outcome.passed and outcome.q is not None and outcome.q <= LEVEL:
        return "too weak" if test == "Coherent" else "has a twin"
    name, value = ("p", outcome.p) if outcome.q is None else ("q", outcome.q)
    return f"{name} {value:.3f}" if value >= 0.0005 else f"{name} <0.001"


def _strip(test: str, outcome: Outcome | None) -> Cell:
    if outcome is None:
        return None
    text = f"{'✓' if outcome.passed else '✕'} {outcome.effect:.2f}  {_significance(outcome, test)}"
    numbers = {"effect": outcome.effect, "observed": outcome.observed, "p": outcome.p, "q": outcome.q}
    return Strip(text, outcome.observed, outcome.null, "good" if outcome.passed else "bad", numbers)


def _row(analysis: Analysis, id: str, parent: str | None) -> Row:
    verdict = _verdict(analysis, id)
    strips = map(_strip, _TESTS, _outcomes(analysis, id, parent))
    under = analysis.concepts[parent].name if parent else ""
    cells = (
        analysis.concepts[id].name,
        Badge(verdict.badge, verdict.tone),
        *strips,
        under,
        _sentence(analysis, id, parent),
    )
    return Row(cells, Pick("select", id))


def _summary(analysis: Analysis, ids: Sequence[str], top: str) -> str:
    verdicts = [_verdict(analysis, id) for id in ids]
    counts = Counter(verdict.label for verdict in verdicts)
    parts = {label: f"{counts[label]} {label}" for label in VERDICTS if counts[label]}
    if qualified := sum(verdict.label == "distinct" and bool(verdict.qualifiers) for verdict in verdicts):
        parts["distinct"] += f" ({qualified} with a qualifier)"
    within = set(ids)
    tested = [edge.related for edge in analysis.edges.values() if edge.child in within and edge.related]
    edges = f" {sum(outcome.passed for outcome in tested)} of {len(tested)} tested edges are related." if tested else ""
    return (
        f"Under {top}: {', '.join(parts.values())}.{edges} A failed test is no evidence, not proof of absence, "
        "and a pass says nothing about right angles."
    )


def _forest(analysis: Analysis, ids: Sequence[str]) -> list[Panel]:
    names = [analysis.concepts[id].name for id in ids]
    axis, heights = named_rows(names)
    panels = []
    for (test, (measure, null)), outcomes in zip(_TESTS.items(), zip(*(_outcomes(analysis, id) for id in ids))):
        tested = [(row, outcome) for row, outcome in enumerate(outcomes) if outcome and len(outcome.null)]
        y = -np.array([row for row, _ in tested])
        low, high = np.array([np.quantile(outcome.null, [0.05, 0.95]) for _, outcome in tested]).reshape(-1, 2).T
        marks: list[Mark] = (
            [segments(-2, -np.arange(len(ids)), 2, -np.arange(len(ids)), "grid", 0.5)] if len(ids) <= 40 else []
        )
        marks.append(boxes(low, high, y - 0.3, y + 0.3, "muted", 0.4))
        for passed in (True, False):
            own = [(row, outcome) for row, outcome in tested if outcome.passed == passed]
            positions = np.array([(outcome.observed, -row) for row, outcome in own]).reshape(-1, 2)
            labels, picks = [names[row] for row, _ in own], [Pick("select", ids[row]) for row, _ in own]
            marks.append(
                Points(positions, "good" if passed else "bad", 8 if len(ids) <= 40 else 4, not passed, 1, labels, picks)
            )
        limits = (*span([low, high, [0], [outcome.observed for _, outcome in tested]]), *heights)
        panels.append(Panel(f"{test}, against {null}", marks, limits, Axis(measure), axis))
    return panels


def _histogram(test: str, outcome: Outcome | None) -> Panel:
    measure, null = _TESTS[test]
    blank = Panel(f"{test}: not tested", [], (0, 1, 0, 1), Axis(ticks=()), Axis(ticks=()))
    if outcome is None or not len(outcome.null):
        return blank
    counts, edges = np.histogram(outcome.null, bins=24)
    colour = "good" if outcome.passed else "bad"
    marks: list[Mark] = [
        boxes(edges[:-1], edges[1:], 0, counts / counts.max(), "muted", 0.5),
        segments(outcome.observed, 0, outcome.observed, 0.78, colour, 2),
        Points(xy(outcome.observed, 0.8), colour, 9, not outcome.passed),
        Label(
            np.array([outcome.observed, 0.84]), f"effect {outcome.effect:.2f}, {_significance(outcome, test)}", colour
        ),
    ]
    limits = (*span([edges, [outcome.observed]], 0.12), 0, 1.15)
    return replace(blank, title=f"{test}, against {null}", marks=marks, limits=limits, x=Axis(measure))
