"""A concept's words in their order, or its values against their predictions, beside a shuffled control."""

import json
import zlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..labels import shortened
from ..marks import separated, span, xy
from ..scene import Axis, Button, Key, Label, Lines, Mark, Panel, Pick, Points, Row, Scene, Strip, Table
from ..token_plot import concept_keys

if TYPE_CHECKING:
    from ...measures.shapes.shape import Shape
    from ...measures.verdicts.outcomes import Outcome

_MOST_JOINED = 60
_MOST_TIED = 150
_RAMP = ("#0072b2", "#009e73", "#e69f00")
_HELPS = {
    "effect": "For a line or a circle, the rank correlation of the distances with the steps along the list. For a "
    "value, the share of its variance that is predicted for held-out examples (R²).",
    "against shuffles": "The listed order or the true values (the mark), among shuffled ones.",
}


def draw(shape: "Shape") -> Scene:
    value, against, _ = shape.picture
    drawn = [name for name in (against, value) if name in shape.regressions]
    if drawn:
        panels, legend = _map(shape, *drawn) if len(drawn) == 2 else _predictions(shape, drawn[0])
        passed = [shape.regressions[name].regression.test.passed for name in drawn]
        tone = "good" if all(passed) else "caution" if any(passed) else "bad"
    else:
        panels, legend = _words(shape)
        qualified = shape.order and shape.order.qualifiers
        tone = "neutral" if value or not shape.order else "caution" if qualified else "good" if shape.best else "bad"
    rows = list(_rows(shape))
    current = Pick("option", "value", value) if value else None
    table = Table(("test", "effect", "against shuffles"), rows, bool(rows), current, _HELPS)
    return Scene(
        panels, shape.sentence, table, [*_branch_keys(shape), *legend], answer=shape.answer, tone=tone,
        buttons=list(_buttons(shape)),
    )  # fmt: skip


def _buttons(shape: "Shape") -> Iterator[Button]:
    if (layer := shape.offered_layer) is not None:
        help = "A layer has a vector for every word. It needs the whole model, which is downloaded once."
        yield Button(
            f"{len(shape.left_out):,} left out: use a layer", Pick("space", "", json.dumps({"layer": layer})), help
        )
    if (name := shape.picture.value) in shape.regressions:
        help = f"Save the direction along which {name} rises, as safetensors."
        yield Button("Export direction…", Pick("export", "value", name), help)


def _rows(shape: "Shape") -> Iterator[Row]:
    def row(name: str, test: "Outcome", passed: bool, shown: str) -> Row:
        numbers = {"p": test.p, "q": test.q, "observed": test.observed}
        text = f"{'✓' if passed else '✕'} p {test.p:.3f}" + ", but may be spelling" * (test.passed and not passed)
        strip = Strip(text, test.observed, test.null, "good" if passed else "bad", numbers)
        return Row((name, test.effect, strip), Pick("option", "value", shown))

    if (order := shape.order) and (order.best or not shape.picture.value):
        for name, test in (("line", order.line), ("circle", order.circle)):
            yield row(f"{name} (fits best)" if name == order.best else name, test, test.passed and bool(order.best), "")
    for name, value in shape.regressions.items():
        yield row(
            f"log {name}" if value.logarithmic else name, value.regression.test, value.regression.test.passed, name
        )


def _branch_keys(shape: "Shape") -> list[Key]:
    branches = dict.fromkeys(shape.branches[id] for id in dict.fromkeys(shape.words.concepts))
    return concept_keys(list(branches)) if len(branches) > 1 else []


def _spread_first(positions: np.ndarray) -> np.ndarray:
    """An order in which the first few points cover the picture, since the earliest are the ones that are named."""
    low, reach = positions.min(0), np.ptp(positions, axis=0).clip(min=1e-12)
    firsts = [
        np.unique(((positions - low) / reach * cells).astype(int) @ 100 ** np.arange(len(low)), return_index=True)[1]
        for cells in (4, 9, 20)
    ]
    order = np.concatenate([*firsts, np.arange(len(positions))])
    return order[np.sort(np.unique(order, return_index=True)[1])]


def _points(
    shape: "Shape", positions: np.ndarray, texts: Sequence[str], concepts: Sequence[str], colours: Sequence[str] = ()
) -> Points:
    """The examples as named points: coloured by child, unless `colours` has one for each."""
    mixed = np.argsort([zlib.crc32(text.encode()) for text in texts])  # or every name shown would start with an A
    order = mixed[_spread_first(positions[mixed])].tolist()
    size, opacity = (8, 1.0) if len(order) <= 60 else (6, 0.85) if len(order) <= 600 else (3.5, 0.6)
    return Points(
        positions[order], shape.concept.colour, size, opacity=opacity, labels=[texts[row] for row in order],
        picks=[Pick("word", concepts[row], texts[row]) for row in order], named=True,
        colours=[colours[row] if colours else shape.branches[concepts[row]].colour for row in order],
    )  # fmt: skip


def _joined(shape: "Shape", positions: np.ndarray, closed: bool) -> list[Mark]:
    """The path through the positions in their order. A dashed step passes over a word that is left out."""
    places = np.append(shape.path.places, shape.path.places[0] + shape.path.listed)
    steps = np.stack([positions, np.roll(positions, -1, axis=0)], axis=1)[: None if closed else -1]
    gaps = np.diff(places)[: len(steps)] > 1
    opacity = 0.7 if len(steps) <= 40 else 0.3
    parts = ((steps[~gaps], False), (steps[gaps], True))
    return [Lines(separated(part), "muted", 1.4, dashed, opacity) for part, dashed in parts if len(part)]


def _ramp(shares: np.ndarray) -> list[str]:
    """Colours for numbers from 0 to 1."""
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in _RAMP])
    channels = [np.interp(shares, np.linspace(0, 1, len(stops)), channel) for channel in stops.T]
    return [f"#{bytes(colour).hex()}" for colour in np.stack(channels, axis=1).round().astype(int).tolist()]


def _on_own_axes(shape: "Shape", title: str, marks: Sequence[Mark]) -> Panel:
    positions, variance = shape.words.positions, shape.words.variance
    if shape.picture.dimensions == 3:
        centre = (positions.min(0) + positions.max(0)) / 2
        reach = 1.1 * float(np.linalg.norm(positions - centre, axis=1).max()) or 1
        title += f" ({variance.sum():.0%} of variance)"
        return Panel(title, marks, (-reach, reach) * 2, square=True, centre=centre, link="words")
    x, y = (Axis(f"axis {number} ({share:.0%} of variance)", ()) for number, share in enumerate(variance[:2], 1))
    limits = (*span([positions[:, 0]], 0.14), *span([positions[:, 1]], 0.14))
    return Panel(title, marks, limits, x, y, square=True, link="words")


def _words(shape: "Shape") -> tuple[list[Panel], list[Key]]:
    """The words, and a control with their order shuffled. A short order is a path, and a long one a colour ramp."""
    words, path, count = shape.words, shape.path, shape.picture.dimensions
    stops, by_child = path.positions[:, :count], [shape.branches[id].colour for id in words.concepts]
    joined = shape.order is not None and len(stops) <= _MOST_JOINED
    ramped = shape.order is not None and not joined and path.names == words.texts
    colours = _ramp(path.places / (path.listed - 1)) if ramped else by_child
    real, control, legend = list[Mark](), list[Mark](), list[Key]()
    if joined:
        real, control = (_joined(shape, each, shape.best == "circle") for each in (stops, stops[path.shuffled]))
        legend.append(Key("next in the list", "muted", "line"))
        legend += [Key("past one that is left out", "muted", "dashed")] * (len(stops) < path.listed)
    elif ramped:
        legend += [Key("first in the list", _RAMP[0]), Key("middle", _RAMP[1]), Key("last", _RAMP[2])]
    if path.of == "children" and 0 < len(stops) <= _MOST_JOINED:
        named = {branch.name: branch.colour for branch in shape.branches.values()}
        means: list[Mark] = [Points(stops, "ink", 14, True, labels=path.names, colours=[named[n] for n in path.names])]
        means += [Label(stop, shortened(name), named[name]) for stop, name in zip(stops, path.names)]
        real, control = real + means, control + means * joined
        legend.append(Key("a child's mean", "ink", "ring"))

    def panel(title: str, marks: list[Mark], colours: Sequence[str]) -> Panel:
        points = _points(shape, words.positions[:, :count], words.texts, words.concepts, colours)
        return _on_own_axes(shape, title, [*marks, points])

    panels = [panel(shape.concept.name + ", as listed" * (joined or ramped), real, colours)]
    if joined or len(set(colours)) > 1:
        dealt = colours if joined else np.random.default_rng(0).permutation(colours).tolist()
        panels.append(panel(f"Control: {'shuffled order' if joined or ramped else 're-dealt colours'}", control, dealt))
    return panels, legend


def _title(shape: "Shape", name: str) -> str:
    return shortened(f"log₁₀ {name}" if shape.regressions[name].logarithmic else name, 40)


def _predictions(shape: "Shape", name: str) -> tuple[list[Panel], list[Key]]:
    value, title = shape.regressions[name], _title(shape, name)
    fit = value.regression
    reach = span([fit.true, fit.predicted, fit.shuffled_predicted])
    sides = (
        (f"{shape.concept.name}, held out", title, fit.true, fit.predicted),
        ("Control: shuffled values", f"shuffled {title}", fit.shuffled_true, fit.shuffled_predicted),
    )
    panels = []
    for heading, given, true, predicted in sides:
        points = _points(shape, xy(true, predicted), value.texts, value.concepts)
        marks: list[Mark] = [Lines(xy(reach, reach), "muted", 1, dashed=True), points]
        panels.append(Panel(heading, marks, reach * 2, Axis(given), Axis(f"predicted {title}"), link="values"))
    return panels, [Key("a perfect prediction", "muted", "dashed")]


def _map(shape: "Shape", across: str, up: str) -> tuple[list[Panel], list[Key]]:
    """Each word where its two values are predicted, coloured by where it truly is along the first."""
    x, y = shape.regressions[across], shape.regressions[up]
    heights = {entry: row for row, entry in enumerate(zip(y.texts, y.concepts))}
    both = [(row, heights[entry]) for row, entry in enumerate(zip(x.texts, x.concepts)) if entry in heights]
    if not both:
        return _predictions(shape, up)
    rows, others = np.array(both).T
    texts, concepts = ([names[row] for row in rows] for names in (x.texts, x.concepts))
    true, predicted, shuffled = (
        xy(getattr(x.regression, part)[rows], getattr(y.regression, part)[others])
        for part in ("true", "predicted", "shuffled_predicted")
    )
    ramped = not _branch_keys(shape)
    colours = _ramp((true[:, 0] - true[:, 0].min()) / (np.ptp(true[:, 0]) or 1)) if ramped else []
    limits = (*span([true[:, 0], predicted[:, 0]]), *span([true[:, 1], predicted[:, 1]]))
    axes = Axis(_title(shape, across)), Axis(_title(shape, up))
    few = len(rows) <= _MOST_TIED
    truth: list[Mark] = [Points(true, "muted", 5 if few else 3, True, 0.6 if few else 0.25, texts, colours=colours)]
    ties: list[Mark] = [Lines(separated(np.stack([true, predicted], axis=1)), "muted", 1, opacity=0.2)] * few
    sides = ((f"{shape.concept.name}, held out", ties, predicted), ("Control: shuffled values", ties[:0], shuffled))
    panels = [
        Panel(title, [*lines, *truth, _points(shape, positions, texts, concepts, colours)], limits, *axes, link="map")
        for title, lines, positions in sides
    ]
    ends = [Key(f"predicted, truly {end} {shortened(across)}", _RAMP[at]) for end, at in (("low", 0), ("high", 2))]
    return panels, [*(ends if ramped else []), Key("true position", "muted", "ring")]
