"""Two curves over the layers: where the concepts can be decoded, and where swapping them moves the behaviour."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...measures.use import wording
from ...measures.use.outcome import Example, Layer, NextToken, Use
from ...measures.use.wording import percent, visible
from ..labels import shortened
from ..marks import band, curve, named_rows, rule, segments, span, xy
from ..scene import Axis, Key, Label, Mark, Panel, Pick, Points, Row, Scene, Stripes, Table

_TOKENS, _PROMPT_LETTERS = 4, 26
_TONES = {"used": "good", "not-shown": "caution", "no-behaviour": "neutral", None: "neutral"}
_LOWEST, _HIGHEST = -0.5, 1.8
"""Where an interval is cut off, since a longer one would flatten the curves."""


def draw(use: Use) -> Scene:
    return replace(
        _without_a_gap(use) if use.verdict == "no-behaviour" else _over_the_layers(use),
        answer=wording.answer(use),
        sentence=wording.sentence(use),
        tone=_TONES[use.verdict],
        source=Path(use.model).name,
    )


def _without_a_gap(use: Use) -> Scene:
    sides = zip(use.concepts, use.setup.held_out, use.behaviour.scores)
    rows = [Row((name, *scored)) for name, labels, scores in sides for scored in zip(labels, scores)]
    return Scene([_scores(use)], table=Table(("concept", "example", "score"), rows))


def _over_the_layers(use: Use) -> Scene:
    shown = next((layer for layer in use.layers if layer.layer == use.shown and layer.examples), None)
    legend = [
        Key("recovered", "accent", "line"),
        Key("used", "accent"),
        Key("decodable", "ink", "line"),
        *([Key("side effect", "caution", "dashed")] if use.side_contrast else []),
        Key("re-dealt lists", "muted", "band"),
        *([Key("before", "muted", "ring"), Key("after", "good")] if shown else []),
    ]
    panels = [_curves(use, shown), *([_examples(use, shown)] if shown else [])]
    table = Table(tuple(wording.COLUMNS), [Row(wording.cells(layer)) for layer in use.layers], helps=wording.COLUMNS)
    return Scene(panels, table=table, legend=legend)


def _scores(use: Use) -> Panel:
    """The two concepts' scores, which mingle. It stands in for the curves, which need a gap."""
    axis, heights = named_rows(list(map(shortened, use.concepts)))
    marks: list[Mark] = []
    for side, (labels, scores) in enumerate(zip(use.setup.held_out, use.behaviour.scores)):
        y, colour = np.linspace(0.3, -0.3, len(scores)) - side, ("accent", "caution")[side]
        mean, names = np.mean(scores), list(map(shortened, labels))
        marks += [
            segments(mean, -side - 0.4, mean, -side + 0.4, colour, 2),
            Points(xy(scores, y), colour, labels=names, tips=labels, named=not use.setup.texts),
        ]
    across = Axis(f"what follows leans to {shortened((use.setup.answers or use.concepts)[1])}, in logits")
    return Panel(
        f"Held-out {'texts' if use.setup.texts else 'words'}, and their means",
        marks,
        (*span(use.behaviour.scores), *heights),
        across,
        axis,
    )


def _curves(use: Use, shown: Layer | None) -> Panel:
    def column(name: str, width: int = 1) -> np.ndarray:
        return np.array([getattr(layer, name) for layer in use.layers], float).reshape(-1, width).T

    (x,), (recovered,), (decodable,), (side_effect,) = map(column, ("layer", "recovered", "decodable", "side_effect"))
    null, interval, readable = (column(name, 2) for name in ("null", "recovered_interval", "decodable_interval"))
    heights = span(
        [[0, 1], recovered, side_effect, null.clip(_LOWEST, _HIGHEST), interval.clip(_LOWEST, _HIGHEST)], 0.05
    )
    limits, used = (-0.5, use.depth - 0.5, *heights), column("used")[0] > 0
    marks: list[Mark] = [rule(limits, y=0), rule(limits, y=1)]
    if use.layers:
        picks = [
            Pick("option", "show", "" if layer is shown else str(layer.layer)) for layer in use.layers if layer.examples
        ]
        marks += [
            Stripes(x.tolist(), list(map(_tip, use.layers)), picks, use.layers.index(shown) if shown else None),
            band(x, null[0], null[1], "muted", 0.3),
            band(x, readable[0], readable[1], "ink", 0.07),
            *curve(x, decodable, "ink", dots=False),
            *(curve(x, side_effect, "caution", dashed=True, dots=False) if use.side_contrast else []),
            *curve(x, recovered, "accent", (*interval,), dots=False),
            Points(xy(x[~used], recovered[~used]), "accent", 6, hollow=True),
            Points(xy(x[used], recovered[used]), "accent", 7),
        ]
    ticks = [(layer, str(layer)) for layer in range(0, use.depth, 1 << (use.depth // 13).bit_length())]
    return Panel(" ↔ ".join(use.concepts), marks, limits, Axis("layer", ticks), Axis("share, or AUC"))


def _tip(layer: Layer) -> str:
    lines = [
        f"Layer {layer.layer}{': used' * layer.used}",
        f"recovered {layer.recovered:z.2f} ({wording.interval(layer)}), p = {layer.p:.3f}",
        f"decodable {layer.decodable:.2f}",
        *([] if layer.side_effect is None else [f"side effect {layer.side_effect:.2f}"]),
        *(["Click for examples"] if layer.examples else []),
    ]
    return "\n".join(lines)


def _examples(use: Use, layer: Layer) -> Panel:
    """One example of each concept: a row for its prompt, and one for each of its likeliest next tokens."""
    rows: list[NextToken | Example] = []
    for example in layer.examples[:2]:
        likeliest = {*example.likeliest("before", _TOKENS), *example.likeliest("after", _TOKENS)}
        rows += [example, *sorted(likeliest, key=lambda token: token.before - token.after)]
    y = -np.flatnonzero([isinstance(row, NextToken) for row in rows])
    tokens = [row for row in rows if isinstance(row, NextToken)]
    before, after = 100 * np.array([token[1:] for token in tokens]).T
    axis, heights = named_rows(
        [shortened(visible(row.token), 14) if isinstance(row, NextToken) else "" for row in rows]
    )
    right = 1.08 * max(*before, *after)
    tips = [f"{visible(token)}: {percent(old)} before, {percent(new)} after" for token, old, new in tokens]
    marks: list[Mark] = [
        segments(before, y, after, y, "muted"),
        Points(xy(before, y), "muted", 7, hollow=True, labels=tips),
        Points(xy(after, y), "good", 7, labels=tips),
    ]
    for place, row in enumerate(rows):
        if isinstance(row, Example):
            other, prompt = shortened(use.concepts[1 - row.side], 10), visible(row.prompt)
            text = f"{prompt if len(prompt) <= _PROMPT_LETTERS else '…' + prompt[1 - _PROMPT_LETTERS :]} → {other}"
            marks.append(Label(np.array([right / 2, -place]), text, centred=True))
    return Panel(
        f"The next token, swapped at layer {layer.layer}", marks, (0, right, *heights), Axis("probability, %"), axis
    )
