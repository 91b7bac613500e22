"""An effect across layers, models or revisions, with the best of them named."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ...base.numbers import finite
from ...concepts.colours import PALETTE
from ..marks import boxes, curve, named_rows, segments, span, xy
from ..scene import Axis, Button, Heatmap, Key, Lines, Mark, Panel, Pick, Points, Row, Scene, Stripes, Table
from ..token_plot import concept_keys

if TYPE_CHECKING:
    from ...measures.profiles import Best, Place
    from ...measures.views.compare import Comparison, Series


def _opens(place: "Place", view: str = "compare") -> Pick:
    return Pick("space", view, json.dumps({"model": place.model, "revision": place.revision, "layer": place.layer}))


def _model(place: "Place") -> str:
    return place.title.rpartition(", ")[0]


def _layer(place: "Place") -> str:
    return place.title.rpartition(", ")[2]


def draw(result: "Comparison") -> Scene:
    buttons = _buttons(result)
    if not result.places:
        return Scene(
            answer=_unrun_line(result), sentence="Its states are kept, so it is run only once.", buttons=buttons
        )
    profile, legend = _profile(result) if result.by_layer else _side_by_side(result)
    panels = [profile, *([_grid(result)] if len(result.concepts) > 1 or result.verdicts else [])]
    badges = sorted({badge.split(",")[0] for row in result.verdicts for badge in row if badge})
    answer, tone = _answer(result)
    return Scene(
        panels,
        " ".join(filter(None, [*(_scored(result, each) for each in result.series), *_caveats(result)])),
        _table(result),
        legend + [Key(badge, "ink", "text") for badge in badges],
        columns=len(panels),
        answer=answer,
        tone=tone,
        buttons=buttons,
        source=" · ".join(dict.fromkeys(map(_model, result.places))),
    )


def _buttons(result: "Comparison") -> list[Button]:
    if result.unrun:
        text = f"Run the other {result.unrun.layers} layers" if result.places else "Run the model"
        return [Button(text, Pick("option", "run", result.unrun.name), _unrun_line(result))]
    buttons = []
    if (best := _overall(result)) and best.beats_chance and best.place != result.current:
        place = result.places[best.place]
        buttons.append(Button(f"Open {_layer(place) if result.by_layer else _model(place)}", _opens(place, "")))
    if result.offered:
        name = result.offered.rpartition("/")[2]
        buttons.append(Button(f"Add {name}", Pick("option", "with", result.offered), "It is already on this machine."))
    return buttons


def _unrun_line(result: "Comparison") -> str:
    if not (unrun := result.unrun):
        return ""
    layers = f"{unrun.layers} {'more ' * bool(result.places)}layer{'s' * (unrun.layers > 1)}"
    return f"To compare {layers}, the model must first read {unrun.entries:,} {result.examples}."


def _overall(result: "Comparison") -> "Best | None":
    """The best place of all the series."""
    return max((each.best for each in result.series if each.best), key=lambda best: best.effect, default=None)


def _answer(result: "Comparison") -> tuple[str, str]:
    bests = [each.best for each in result.series if each.best and each.best.beats_chance]
    if not bests:
        return f"No {'layer' if result.by_layer else 'model'} {'so far ' * bool(result.unrun)}beats chance.", "bad"
    tone = "good" if all(best.held_out for best in bests) and not result.unrun else "caution"
    clearest = f"{'Clearest' if all(best.held_out for best in bests) else 'Highest'}{' so far' * bool(result.unrun)}"
    places = [result.places[best.place] for best in bests]
    if not result.by_layer:
        reaching = result.mean.high[0] >= result.mean.effect[0, bests[0].place]
        close = [_model(place) for place, near in zip(result.places, reaching) if near and place != places[0]]
        rivals = f", but {close[0] if len(close) == 1 else f'{len(close)} others'} may be as clear" if close else ""
        return f"{clearest} in {_model(places[0])}{rivals}.", tone
    if len(result.series) > 1:
        return f"{clearest} at {'; '.join(f'{_layer(place)} of {_model(place)}' for place in places[:3])}.", tone
    first, last = (result.places[at].layer for at in bests[0].nearly)
    nearly = f"; layers {first} to {last} are close" if first != last and None not in (first, last) else ""
    return (
        f"{clearest} at {_layer(places[0])}{f' of {places[0].layers}' * bool(places[0].depth is not None)}{nearly}.",
        tone,
    )


def _scored(result: "Comparison", series: "Series") -> str:
    """A sentence with the numbers of a series' best place."""
    if not (best := series.best):
        return ""
    place, mean = result.places[best.place], "mean " * (len(result.concepts) > 1)
    depth = "" if place.depth is None else f" ({place.depth:.0%} of the depth)"
    numbers = f"{best.effect:.2f}"
    if best.low < best.high:
        numbers += f" (95% interval {best.low:.2f} to {best.high:.2f}; chance reaches {best.chance:.2f})"
    if best.held_out:
        return (
            f"Half of the {result.examples} chose {place.title}{depth}, and on the other half its "
            f"{mean}{result.unit} is {numbers}."
        )
    return (
        f"The {mean}{result.unit} is highest in {place.title}{depth}: {numbers}. Picking the best of many flatters it."
    )


def _caveats(result: "Comparison") -> list[str]:
    return [
        _unrun_line(result),
        "d′ is the gap in standard deviations: 1 is an AUC of 0.76." * ("d′" in result.unit),
        "Values below zero are drawn at zero." * bool(_stops_at_zero(result) and (result.curves.effect < 0).any()),
        *result.notes,
        f"Click a {'layer' if result.by_layer else 'model'} to open it.",
    ]


def _stops_at_zero(result: "Comparison") -> bool:
    return result.unit.startswith("held-out")


def _drawn(result: "Comparison", values: np.ndarray) -> np.ndarray:
    return values.clip(0) if _stops_at_zero(result) else values


def _heights(result: "Comparison", *more: np.ndarray) -> tuple[float, float]:
    return span([_drawn(result, each) for each in (*result.mean, *more, np.array([result.floor]))], 0.05)


def _tips(result: "Comparison") -> list[str]:
    """One for each place: its mean effect, with the interval."""
    effects, lows, highs, _ = (rows[0] for rows in result.mean)
    return [
        f"{place.title}: {effect:.2f}" + f" ({low:.2f} to {high:.2f})" * bool(np.isfinite(low))
        for place, effect, low, high in zip(result.places, effects, lows, highs)
    ]


def _profile(result: "Comparison") -> tuple[Panel, list[Key]]:
    """The effect as curves: one model's by layer, with each concept's line, or several models' means by depth."""
    places, several = result.places, len(result.series) > 1
    depths = np.array([1.12 if place.depth is None else place.depth for place in places])
    x = depths if several else depths * max(1, places[0].layers)
    end = max(x.max(), 1 if several else places[0].layers)
    own_lines = not several and len(result.concepts) > 1
    limits = (-0.03 * end, (1.08 if several else 1.03) * end, *_heights(result, *[result.curves.effect] * own_lines))
    effect, low, high, chance = (_drawn(result, each[0]) for each in result.mean)
    marks: list[Mark] = []
    legend = [key._replace(style="line") for key in concept_keys(result.concepts)] if own_lines else []
    for number, series in enumerate(result.series):
        part = np.array(sorted(series.places, key=x.__getitem__))
        colour = PALETTE[number % len(PALETTE)] if several else "ink" if own_lines else result.concepts[0].colour
        for concept, values in zip(result.concepts, _drawn(result, result.curves.effect)) if own_lines else ():
            marks.append(Lines(xy(x[part], values[part]), concept.colour, 1, opacity=0.65))
        known = bool(np.isfinite(low[part]).any())
        marks += curve(x[part], effect[part], colour, (low[part], high[part]) if known else None)
        marks.append(Lines(xy(x[part], chance[part]), colour if several else "muted", 1, dashed=True))
        legend.append(Key(series.name if several else "mean" if own_lines else result.concepts[0].name, colour, "line"))
        if (best := series.best) and best.beats_chance:
            marks.append(Points(xy(x[best.place], effect[best.place]), colour, 13, hollow=True))
            if not several:
                first, last = x[list(best.nearly)]
                marks.insert(0, boxes(first - end / 80, last + end / 80, *limits[2:], "good", 0.1))
                legend += [Key("chosen as best", colour, "ring"), Key("close to it", "good", "band")]
    legend += [Key("95% interval", "muted", "band"), Key("chance", "muted", "dashed")] * bool(np.isfinite(low).any())
    tips, picks = _tips(result), list(map(_opens, places))
    if several:
        marks.append(Points(xy(x, effect), "ink", 5, opacity=0, labels=tips, picks=picks))
        ticks = [(step / 4, f"{step / 4:.0%}") for step in range(5)]
    else:
        marks.append(Stripes(x.tolist(), tips, picks, result.current))
        ticks = [(layer, str(layer)) for layer in range(0, places[0].layers + 1, 1 + (places[0].layers - 1) // 8)]
    ticks += [(x.max(), "unemb.")] * any(place.layer is None for place in places)
    axis = Axis("relative depth" if several else "layer", ticks)
    return Panel(result.title, marks, limits, axis, Axis(result.unit)), legend


def _side_by_side(result: "Comparison") -> tuple[Panel, list[Key]]:
    x = np.arange(len(result.places))
    effect, low, high, chance = (_drawn(result, each[0]) for each in result.mean)
    marks: list[Mark] = [
        Points(xy(x - 0.12, values), concept.colour, 5, labels=[concept.name] * len(x))
        for concept, values in zip(result.concepts, _drawn(result, result.curves.effect))
        if len(result.concepts) > 1
    ]
    legend = concept_keys(result.concepts) if marks else []
    marks += [
        segments(x, low, x, high, "ink", 1.6),
        replace(segments(x - 0.3, chance, x + 0.3, chance, "muted", 1), dashed=True),
        Points(xy(x, effect), "ink", 9),
        Stripes(x.tolist(), _tips(result), list(map(_opens, result.places)), result.current),
    ]
    legend.append(Key("mean" if len(result.concepts) > 1 else result.concepts[0].name, "ink"))
    legend += [Key("95% interval", "ink", "line"), Key("chance", "muted", "dashed")] * bool(np.isfinite(low).any())
    limits = (-0.5, len(x) - 0.5, *_heights(result, result.curves.effect))
    return Panel(result.title, marks, limits, _columns(result), Axis(result.unit)), legend


def _columns(result: "Comparison") -> Axis:
    if not result.by_layer:
        return Axis("", list(enumerate(map(_model, result.places))), upright=len(result.places) > 3)
    ticks = ["unemb." if place.layer is None else str(place.layer) for place in result.places]
    return Axis(
        f"layer of {' | '.join(each.name for each in result.series)}" if result.series[1:] else "layer",
        list(enumerate(ticks)),
    )


def _grid(result: "Comparison") -> Panel:
    values, names = _drawn(result, result.curves.effect), [concept.name for concept in result.concepts]
    signs = [[badge[:1] for badge in row] for row in result.verdicts]
    reach = max(float(np.nanmax(np.abs(values - result.floor))), 0.01) + result.floor
    titles, picks = [place.title for place in result.places], list(map(_opens, result.places))
    marks: list[Mark] = [Heatmap(values, names, titles, reach, picks, signs, result.floor, result.unit)]
    starts = np.array([each.places[0] - 0.5 for each in result.series[1:]])
    marks += [segments(starts, 0.5 - len(names), starts, 0.5, "ink", 2)] * bool(len(starts))
    limits = (-0.5, len(titles) - 0.5, 0.5 - len(names), 0.5)
    return Panel("Verdicts" if signs else "Each concept", marks, limits, _columns(result), named_rows(names)[0])


def _table(result: "Comparison") -> Table:
    columns = ("model", "revision", "layer", "depth", "id", "name", "effect", "low", "high", "chance")
    rows = [
        Row(
            (
                *place[:3],
                place.depth,
                *concept[:2],
                *(finite(float(values[row, column])) for values in result.curves),
                *([result.verdicts[row][column][2:]] if result.verdicts else []),
            )
        )
        for column, place in enumerate(result.places)
        for row, concept in enumerate(result.concepts)
    ]
    return Table(columns + ("verdict",) * bool(result.verdicts), rows)
