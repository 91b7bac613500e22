"""Two curves over the layers: where the concepts can be decoded, and where swapping them moves the behaviour."""

import numpy as np

from ...measures.use import wording
from ...measures.use.outcome import Example, Layer, Use
from ..labels import shortened
from ..marks import band, curve, rule, span, xy
from ..scene import Axis, Key, Mark, Panel, Passage, Pick, Points, Row, Scene, Span, Stripes, Table

_TONES = {"used": "good", "not-shown": "caution", "no-behaviour": "neutral", None: "neutral"}
_LOWEST, _HIGHEST = -0.5, 1.8
"""An interval may reach further. It is cut there, or it would flatten the curves."""


def draw(use: Use) -> Scene:
    words = {"sentence": wording.sentence(use), "answer": wording.answer(use), "tone": _TONES[use.verdict]}
    source = use.model.rpartition("/")[2]
    if use.verdict == "no-behaviour":
        row = Row((use.verdict, use.behaviour.effect, use.behaviour.p, use.behaviour.gap))
        return Scene(table=Table(("verdict", "behaviour AUC", "p", "gap"), [row]), source=source, **words)
    shown = next((layer for layer in use.layers if layer.layer == use.shown), use.best) if use.verdict else None
    legend = [
        Key("recovered: share of the gap", "accent", "line"),
        Key("counts as used", "accent"),
        Key("decodable: AUC", "ink", "line"),
        *(
            [Key(f"side effect: {' against '.join(use.side_contrast)}", "caution", "dashed")]
            if use.side_contrast
            else []
        ),
        Key("recovered by re-dealt lists", "muted", "band"),
    ]
    table = Table(tuple(wording.COLUMNS), [Row(wording.cells(layer)) for layer in use.layers], helps=wording.COLUMNS)
    passages = [[_passage(use, shown, each) for each in shown.examples[:2]]] if shown else []
    return Scene(
        [_curves(use, shown)], table=table, legend=legend, columns=1, passages=passages, source=source, **words
    )


def _curves(use: Use, shown: Layer | None) -> Panel:
    def column(name: str, width: int = 1) -> np.ndarray:
        return np.array([getattr(layer, name) for layer in use.layers], float).reshape(-1, width).T

    (x,), (recovered,), (decodable,), (side_effect,) = map(column, ("layer", "recovered", "decodable", "side_effect"))
    null, interval = column("null", 2), column("recovered_interval", 2)
    heights = span(
        [[0, 1], recovered, side_effect, null.clip(_LOWEST, _HIGHEST), interval.clip(_LOWEST, _HIGHEST)], 0.05
    )
    limits, used = (-0.5, use.depth - 0.5, *heights), column("used")[0] > 0
    marks: list[Mark] = [rule(limits, y=0), rule(limits, y=1)]
    if use.layers:
        picks = [Pick("option", "show", str(layer.layer)) for layer in use.layers] if shown else []
        marks += [
            Stripes(x.tolist(), list(map(_tip, use.layers)), picks, shown and use.layers.index(shown)),
            band(x, *null, "muted", 0.3),
            band(x, *column("decodable_interval", 2), "ink", 0.07),
            *curve(x, decodable, "ink", dots=False),
            *(curve(x, side_effect, "caution", dashed=True, dots=False) if use.side_contrast else []),
            *curve(x, recovered, "accent", (*interval,), dots=False),
            Points(xy(x[~used], recovered[~used]), "accent", 6, hollow=True),
            Points(xy(x[used], recovered[used]), "accent", 7),
        ]
    ticks = [(layer, str(layer)) for layer in range(use.depth)]
    return Panel(" ↔ ".join(use.concepts), marks, limits, Axis("layer", ticks), Axis("share of the gap, or AUC"))


def _tip(layer: Layer) -> str:
    low, high = layer.recovered_interval
    lines = [
        f"Layer {layer.layer}{': used' * layer.used}",
        f"recovered {layer.recovered:z.2f} ({low:z.2f} to {high:z.2f}), p = {layer.p:.3f}",
        f"decodable {layer.decodable:.2f}",
        *([] if layer.side_effect is None else [f"side effect {layer.side_effect:.2f}"]),
        *(["Click for examples"] if layer.examples else []),
    ]
    return "\n".join(lines)


def _passage(use: Use, layer: Layer, example: Example) -> Passage:
    """Tokens that the swap brought among the likeliest are marked."""
    before, after = map(wording.next_tokens, (example.before, example.after))
    spans = [Span("\nbefore:  " + "  ·  ".join(f"{token} {share}" for token, share in before)), Span("\nafter:  ")]
    for place, (token, share) in enumerate(after):
        new = token not in dict(before)
        spans += [Span("  ·  " * bool(place)), Span(token, "accent" * new), Span(f" {share}")]
    own, other = (shortened(use.concepts[side]) for side in (example.side, 1 - example.side))
    prompt = example.prompt.replace("\n", "⏎")
    prompt = prompt if len(prompt) <= 160 else f"…{prompt[-159:]}"
    return Passage(f"The next token, with {own} swapped for {other} at layer {layer.layer}", spans, prompt)
