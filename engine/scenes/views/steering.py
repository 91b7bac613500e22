"""The texts side by side, and under them how well the steering worked and how its setting was chosen."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...base.numbers import number_text
from ..marks import boxes, named_rows, rule, segments, span, xy
from ..scene import Axis, Button, Key, Label, Lines, Mark, Panel, Passage, Pick, Points, Row, Scene, Span, Table
from ..steering_words import RUN_TITLES, caveats, earlier_layer, judgement, unit

if TYPE_CHECKING:
    from ...measures.steering.report import Report
    from ...measures.steering.search import Search, Setting
    from ...measures.steering.steerer import Steering
    from ...measures.steering.writing import Continuation

_RUN_COLOURS = {"steered": "accent", "random": "muted", "prompted": "ink"}


def draw(result: "Steering") -> Scene:
    answer, tone = judgement(result)
    report, search = result.report, result.search
    panels = [_effects(result, report)] if report and report.steered.effect else []
    panels += [_concepts(result, report)] if report and report.steered.changes else []
    panels += [_trade_off(result, search)] if search else []
    legend = [Key(f"{side.name}, in the texts", side.colour, "band") for side in (result.toward, result.away)]
    legend = legend if any(text.marks for text in result.continuations) else []
    legend += [Key("steered", "accent"), Key("random direction", "muted")] if report and panels else []
    if search and any(setting.fluent is False for setting in search.tried):
        legend.append(Key("not fluent", "bad", "ring"))
    next_seed = Pick("option", "text-seed", str(result.sampling.seed + 1))
    buttons = [Button("Write again", next_seed, "With the next seed.")] * bool(result.sampling.temperature)
    if len(result.steered) == sum(text.run == "steered" for text in result.continuations):
        buttons.append(Button("More strengths", Pick("option", "also", "-1, 2"), "Also backward, and twice as strong."))
    else:
        buttons.append(Button("One strength", Pick("option", "also", "")))
    if earlier := earlier_layer(result):
        tip = "An earlier layer moves the logits less, and often the topic more."
        buttons.append(Button(f"Try layer {earlier}", Pick("option", "layer", str(earlier)), tip))
    elif search and len({setting.layer for setting in search.tried}) == 1 and result.source == "difference":
        buttons.append(Button("Choose the layer for me", Pick("option", "layer", "")))
    buttons.append(Button("Export vector…", Pick("export", "direction"), "For transformers or llama.cpp."))
    where = "" if result.layer is None else f" · layer {result.layer}"
    return Scene(
        panels, caveats(result), _table(result), legend, columns=max(1, len(panels)), answer=answer, tone=tone,
        buttons=buttons, passages=passages(result), source=Path(result.model).name + where,
    )  # fmt: skip


def passages(result: "Steering") -> list[list[Passage]]:
    """A row for each prompt."""
    return [[_passage(result, text) for text in texts] for texts in _by_prompt(result)]


def _by_prompt(result: "Steering") -> list[Sequence["Continuation"]]:
    """Each prompt's texts, which end with the plain request's. A prompt that is given twice has two rows."""
    texts = result.continuations
    width = 1 + [text.run for text in texts].index("prompted")
    return [texts[start : start + width] for start in range(0, len(texts), width)]


def _passage(result: "Steering", written: "Continuation") -> Passage:
    spans, done = [], 0
    for start, end, toward in written.marks:
        spans += [
            Span(written.text[done:start]),
            Span(written.text[start:end], (result.toward if toward else result.away).colour),
        ]
        done = end
    spans.append(Span(written.text[done:]))
    spans = [Span(re.sub(r"[^\S\n]*\n\s*", " ¶ ", text), colour) for text, colour in spans]
    title, prompt = RUN_TITLES[written.run], written.prompt
    if written.run == "steered" and any(text.strength not in (0, 1) for text in result.continuations):
        title += f" × {number_text(written.strength, 'g')}"
    if written.run == "prompted":
        prompt = f"{prompt} {result.request}" if result.chat else f"{result.request}\n{prompt}"
    note = "It repeats itself." if written.repeats else ""
    if not written.text.strip():
        note = "The model wrote nothing." if result.report else "Waiting for the search…" * (result.layer is None)
    return Passage(title, spans, prompt + "\n" * result.chat, note, "accent" if written.run == "steered" else "ink")


def _table(result: "Steering") -> Table:
    rows = [Row(("next token", *token, None)) for token in result.next_tokens]
    if report := result.report:
        outcomes = report.steered, report.random, report.prompted
        for name in ("mean", "low", "high") * bool(report.steered.effect):
            rows.append(Row(("effect", name, None, *(getattr(outcome.effect, name) for outcome in outcomes))))
        rows.append(Row(("KL", "neutral text", None, *(outcome.kl for outcome in outcomes))))
        concepts = zip((result.toward, result.away, *result.siblings), *(outcome.changes for outcome in outcomes))
        rows += [Row(("logit change", concept.name, 0.0, *changes)) for concept, *changes in concepts]
    for texts in _by_prompt(result):
        prompt, by_run = texts[0].prompt, {(text.run, text.strength): text.text for text in texts}
        main = [text for (run, strength), text in by_run.items() if run != "steered" or strength == result.strength]
        rows.append(Row(("continuation", prompt, *main)))
        others = [
            (strength, text)
            for (run, strength), text in by_run.items()
            if run == "steered" and strength != result.strength
        ]
        rows += [Row((f"continuation × {strength:g}", prompt, None, text, None, None)) for strength, text in others]
    return Table(("measure", "of", *RUN_TITLES), rows)


def _effects(result: "Steering", report: "Report") -> Panel:
    effects = {run: effect for run in _RUN_COLOURS if (effect := getattr(report, run).effect)}
    axis, heights = named_rows([RUN_TITLES[run] for run in effects])
    limits = (*span([[0], *([*effect.cases, effect.low, effect.high] for effect in effects.values())]), *heights)
    marks: list[Mark] = [rule(limits, x=0)]
    for row, (run, effect) in enumerate(effects.items()):
        colour, tip = _RUN_COLOURS[run], f"{effect.mean:+.2f} (95% interval {effect.low:.2f} to {effect.high:.2f})"
        marks.append(Points(xy(effect.cases, -row - 0.22), colour, 4, opacity=0.45))
        marks += [
            segments(effect.low, -row, effect.high, -row, colour, 2.2),
            Points(xy(effect.mean, -row), colour, 9, labels=[tip]),
        ]
    return Panel("Effect, with its 95% interval", marks, limits, Axis(f"change in {unit(result)}"), axis)


def _concepts(result: "Steering", report: "Report") -> Panel:
    names = [concept.name for concept in (result.toward, result.away, *result.siblings)]
    axis, heights = named_rows(names)
    limits, y = (*span([[0], report.steered.changes, report.random.changes]), *heights), -np.arange(len(names))
    marks: list[Mark] = [
        rule(limits, x=0),
        boxes(0, report.steered.changes, y - 0.1, y + 0.35, "accent", 0.9),
        boxes(0, report.random.changes, y - 0.35, y - 0.1, "muted", 0.7),
    ]
    return Panel(f"Each concept's {'held-out ' * result.held_out}words", marks, limits, Axis("change in logit"), axis)


def _trade_off(result: "Steering", search: "Search") -> Panel:
    """A curve for each layer, from no steering to the strongest that was tried. A click takes its layer."""
    shown = [setting for setting in search.tried if setting.kl <= 3 * search.budget] or search.tried
    limits = (0, 1.12 * max(search.budget, *(s.kl for s in shown)), *span([[0], [s.effect for s in shown]]))
    marks: list[Mark] = [rule(limits, x=search.budget), Label(np.array([search.budget, limits[2]]), "budget", "muted")]
    for layer in sorted({setting.layer for setting in shown}, key=lambda layer: layer == result.layer):
        steps = sorted((setting for setting in shown if setting.layer == layer), key=lambda setting: setting.alpha)
        colour, places = "accent" if layer == result.layer else "muted", _places(steps)
        marks += [
            Lines(np.vstack([[0, 0], places]), colour, 2 if layer == result.layer else 1),
            Points(
                places,
                colour,
                5,
                labels=list(map(_tip, steps)),
                picks=[Pick("option", "layer", str(layer))] * len(steps),
            ),
        ]
        if layer in (result.layer, earlier_layer(result)) or not search.chosen:  # the others crowd, and have tips
            marks.append(Label(places[-1], f"layer {layer}" if search.chosen else str(layer), colour))
    if broken := [setting for setting in shown if setting.fluent is False]:
        marks.append(Points(_places(broken), "bad", 10, hollow=True))
    if search.chosen:
        marks.append(Points(_places([search.chosen]), "accent", 11, labels=[f"Chosen: {_tip(search.chosen)}"]))
    return Panel("The search, by layer", marks, limits, Axis("KL, nats a token"), Axis("effect"))


def _places(settings: Sequence["Setting"]) -> np.ndarray:
    return xy([setting.kl for setting in settings], [setting.effect for setting in settings])


def _tip(setting: "Setting") -> str:
    fluency = {None: "", True: ", fluent", False: ", not fluent"}[setting.fluent]
    return f"layer {setting.layer}, α = {setting.alpha:g}: effect {setting.effect:+.2f} at KL {setting.kl:.2f}{fluency}"
