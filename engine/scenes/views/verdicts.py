"""The verdicts as a table, and a chart for each test that shows the same numbers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...base.numbers import number_text
from ...measures.verdicts.outcomes import Move, Outcome, repaired
from ...measures.verdicts.table import LEVEL, TESTS
from ..marks import boxes, named_rows, rule, segments, span, xy
from ..scene import Axis, Badge, Button, Cell, Edit, Key, Mark, Panel, Pick, Points, Row, Scene, Strip, Table

if TYPE_CHECKING:
    from ...measures.views.verdicts import Judged, NamedMove, Verdicts

_ROOMY_ROWS = 40


def draw(result: "Verdicts") -> Scene:
    plotted = set(result.plotted)
    rows = [row for row in result.concepts if row.id in plotted]
    tests = [name for name in result.tests if any(name in row.tests for row in rows)]
    panels = [_forest(result, rows, name, named=name == tests[0]) for name in tests]
    legend = [Key("passes", "good"), Key("does not pass", "bad", "ring")]
    if result.show == "statistic":
        panels += [_histogram(name, outcome) for name, outcome in result.tree.items()]
        legend.append(Key("chance, 5th to 95th percentile", "muted", "band"))
    else:
        legend.append(Key("no effect", "muted", "dashed"))
    if edited := [row.name for row in rows if "exploratory" in row.qualifiers]:
        legend.append(Key(f"exploratory: {', '.join(dict.fromkeys(edited))}", "caution", "band"))
    if _picked_out(result, rows).any():
        legend.append(Key("selected", "accent", "band"))
    selected = next(row for row in result.concepts if row.id == result.selection)
    caveat = "A failed test is no evidence, not proof of absence."
    return Scene(
        panels,
        " ".join(filter(None, [f"{selected.name}: {selected.sentence}", result.sentence, caveat * bool(panels)])),
        _table(result),
        legend if panels else (),
        columns=len(panels) or 1,
        answer=result.answer.text,
        tone=result.answer.tone,
        buttons=_buttons(result.moves),
    )


def _buttons(moves: Sequence["NamedMove"]) -> list[Button]:
    def button(text: str, some: Sequence["NamedMove"]) -> Button:
        steps = [Move(*(end.id for end in move)) for move in some]
        listed = "; ".join("{} from {} to {}".format(*(end.name for end in move)) for move in some)
        change = Edit("Repair", lambda hierarchy: repaired(hierarchy, steps))
        return Button(text, change, f"Move {listed}. The result is marked exploratory, and Undo takes it back.")

    first = [button(f"Move {move.concept.name} to {move.target.name}", [move]) for move in moves[:1]]
    return first + [button(f"Make all {len(moves)} moves", moves)] * (len(moves) > 1)


def _value(outcome: Outcome, show: str) -> float:
    return outcome.effect if show == "effect" else outcome.observed


def _tone(outcome: Outcome) -> str:
    return "good" if outcome.passed else "muted" if outcome.verdict == "unclear" else "bad"


def _significance(outcome: Outcome) -> str:
    """A test's p or q in words, or why it fails although it is significant."""
    name, value = ("p", outcome.p) if outcome.q is None else ("q", outcome.q)
    if not outcome.passed and value <= LEVEL:
        return "has a twin" if outcome.rival else "too weak"
    if outcome.verdict and not outcome.passed:
        return outcome.verdict
    return f"{name} {value:.3f}" if value >= 0.0005 else f"{name} <0.001"


def _cell(outcome: Outcome | None, show: str) -> Cell:
    if outcome is None:
        return None
    text = f"{outcome.sign} {number_text(_value(outcome, show))}"
    numbers = {"effect": outcome.effect, "observed": outcome.observed, "p": outcome.p, "q": outcome.q}
    if show == "effect":
        return Strip(text, outcome.observed, np.empty(0), _tone(outcome), numbers, _significance(outcome))
    numbers = {"observed": outcome.observed} | numbers
    return Strip(f"{text}  {_significance(outcome)}", outcome.observed, outcome.null, _tone(outcome), numbers)


def _table(result: "Verdicts") -> Table:
    def cells(row: "Judged") -> tuple[Cell, ...]:
        tests = (_cell(row.tests.get(name), result.show) for name in result.tests)
        return row.name, Badge(row.badge, row.tone), *tests, row.under or ""

    helps = {
        test.title: f"{test.question} The {test.statistic}, against {test.null}. Its effect is the {test.effect}."
        for test in map(TESTS.__getitem__, result.tests)
    }
    rows = [Row(cells(row), Pick("select", row.id)) for row in result.concepts]
    columns = ("Concept", "Verdict", *helps, "Under")
    return Table(columns, rows, shown=True, current=Pick("select", result.selection), helps=helps)


def _picked_out(result: "Verdicts", rows: Sequence["Judged"]) -> np.ndarray:
    """Which rows are marked as the selection. The first is not: then the whole chart is of the selected branch."""
    return np.array([place > 0 and row.id == result.selection for place, row in enumerate(rows)], bool)


def _forest(result: "Verdicts", rows: Sequence["Judged"], name: str, named: bool) -> Panel:
    """One test's number for each row, beside chance. Only the first panel has the names."""
    test, roomy = TESTS[name], len(rows) <= _ROOMY_ROWS
    names, heights = named_rows([row.name for row in rows])
    y = -np.arange(len(rows))
    values = np.array([_value(row.tests[name], result.show) if name in row.tests else np.nan for row in rows])
    if result.show == "effect":
        limits = (*span([values, [test.chance], [1] * (test.effect == "AUC")], 0.12), *heights)
        marks: list[Mark] = [rule(limits, x=test.chance), segments(test.chance, y, values, y, "grid", 2 * roomy or 1)]
        axis = Axis(test.effect, [(0.5, "0.5"), (1, "1")] if test.effect == "AUC" else None)
    else:
        low, high = result.chance[name].T
        limits = (*span([values, low, high, [0]]), *heights)
        marks = [boxes(low, high, y - 0.3, y + 0.3, "muted", 0.4)]
        axis = Axis("statistic")
    edited = np.array(["exploratory" in row.qualifiers for row in rows])
    for banded, colour in ((y[edited], "caution"), (y[_picked_out(result, rows)], "accent")):
        if len(banded):
            marks.insert(0, boxes(*limits[:2], banded - 0.5, banded + 0.5, colour, 0.2))
    for tone in ("good", "muted", "bad"):
        places = [place for place, row in enumerate(rows) if name in row.tests and _tone(row.tests[name]) == tone]
        labels = [f"{rows[at].name}: {values[at]:z.2f}, {_significance(rows[at].tests[name])}" for at in places]
        picks = [Pick("select", rows[place].id) for place in places]
        marks.append(Points(xy(values[places], y[places]), tone, 8 if roomy else 4, tone != "good", 1, labels, picks))
    return Panel(test.title, marks, limits, axis, names if named else Axis(ticks=()))


def _histogram(name: str, outcome: Outcome) -> Panel:
    counts, edges = np.histogram(outcome.null, bins=24)
    marks: list[Mark] = [
        boxes(edges[:-1], edges[1:], 0, counts / counts.max(), "muted", 0.4),
        segments(outcome.observed, 0, outcome.observed, 0.8, _tone(outcome), 2),
        Points(xy(outcome.observed, 0.8), _tone(outcome), 9, not outcome.passed, 1, [_significance(outcome)]),
    ]
    limits = (*span([edges, [outcome.observed]], 0.12), 0, 1.1)
    return Panel(TESTS[name].title, marks, limits, Axis("statistic"), Axis(ticks=()))
