"""A prompt steered along a direction, beside a random direction of equal length."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...measures.directions.bench import find_direction, held_out_words
from ...measures.directions.steering import RUNS, Effect, Steerer
from ..context import Context, Waiting
from ..direction_options import chosen_source
from ..labels import signed
from ..marks import boxes, named_rows, rule, span, xy
from ..scene import Axis, Key, Lines, Mark, Panel, Points, Row, Scene, Table

_COLOURS = dict(zip(RUNS, ("muted", "ink", "bad")))
_MOST_CONCEPTS = 14
_CURVE_POINTS = 13


def build(context: Context) -> Scene:
    study, hierarchy = context.study, context.study.hierarchy
    concept, source, inputs = chosen_source(context)
    prompt = context.text("prompt", "Prompt", "When I think about it, I see")
    # A step of 1 is a standard deviation. At the final state that is already several logits.
    reach = 3.0 if study.settings.layer is None else 15.0
    alpha = context.slider("alpha", "α", reach / 3, reach, "How far to move the state, in either direction.")
    holding = context.flag("held-out", "Hold out 30%", True, "Fit on 70% of the words, and measure the others.")
    moved = [concept, *([inputs.rival] if inputs.rival else [])]
    related = set(hierarchy.lineage(*moved)) | set(hierarchy.subtree(*moved))
    leaves = [id for id in hierarchy.order if id not in related and not hierarchy.children(id)]
    ids = [*moved, *leaves[:: 1 + len(leaves) // _MOST_CONCEPTS]]

    def prepare() -> tuple[Steerer, set[str] | None, list[Effect]]:
        if not context.thorough:
            raise Waiting("Running the model on the prompt…")
        held = held_out_words(study, ids) if holding else None
        vocabulary = context.session.study(study.project.with_settings(layer=None), study.task)
        steerer = Steerer(study, vocabulary, find_direction(study, concept, source, inputs, held), prompt)
        steps = np.linspace(-reach, reach, _CURVE_POINTS).tolist()
        return steerer, held, [steerer.effect(step, ids, held) for step in study.task.each("Steering", steps)]

    steerer, held, curve = prepare()
    steerer.study = study  # for its task
    effect = steerer.effect(alpha, ids, held)
    texts = steerer.continuations(alpha)

    shown = list(effect.logit_change)
    words = "held-out words" if holding else "words"
    changes = " and ".join(
        f"{study.name(id)} by {signed(effect.logit_change[id][1], 1)}" for id in moved if id in shown
    )
    sentence = f"At α = {alpha:g} the logits of the {words} move: {changes}. " if changes else ""
    sentence += (
        "The contrast of any two distinct concepts steers both ways, so that is no sign of opposition."
        if inputs.rival
        else ""
    )
    for run, text in zip(RUNS, texts or ["…"] * len(RUNS)):
        sentence += f"\n{run.capitalize()}: {' '.join((prompt[-50:] + text).split())}"
    rows = [Row(("next token", label, *values.tolist())) for label, values in effect.next_tokens]
    for measure, values in (("probability", effect.probability), ("logit change", effect.logit_change)):
        rows += [Row((measure, study.name(id), *own.tolist())) for id, own in values.items()]
    rows += [Row(("continuation", prompt, *texts))] if texts else []
    tokens, probabilities = zip(*effect.next_tokens)
    panels = [
        _bars("The next token", "probability", tokens, probabilities, RUNS),
        _curves(context, curve, [id for id in shown if id in moved], shown, alpha, reach),
        _bars(
            f"Each concept's {words}",
            "change in logit",
            [study.name(id) for id in shown],
            list(effect.logit_change.values()),
            RUNS[1:],
        ),
    ]
    legend = [Key(name, _COLOURS[run], "band") for run, name in zip(RUNS, ("without", "steered", "random direction"))]
    legend += [
        *context.keys(moved),
        *[Key("other concepts", "muted", "line")] * any(id not in moved for id in shown),
        Key("along the random direction", "ink", "dashed"),
    ]
    return Scene(
        panels, sentence.strip(), Table(("measure", "of", *RUNS), rows), legend, columns=3, partial=texts is None
    )


def _bars(title: str, measure: str, names: Sequence[str], values: Sequence[np.ndarray], runs: Sequence[str]) -> Panel:
    axis, heights = named_rows(names)
    table, height = np.reshape(values, (-1, len(RUNS))), 0.8 / len(runs)
    marks: list[Mark] = []
    for place, run in enumerate(runs):
        top = 0.4 - place * height - np.arange(len(names))
        marks.append(boxes(0, table[:, RUNS.index(run)], top - height, top, _COLOURS[run], 0.85))
    return Panel(title, marks, (*span([[0], table], 0.04), *heights), Axis(measure), axis)


def _curves(
    context: Context, curve: Sequence[Effect], moved: Sequence[str], ids: Sequence[str], alpha: float, reach: float
) -> Panel:
    steps = np.linspace(-reach, reach, len(curve))
    logs = {id: np.log10(np.clip([effect.probability[id] for effect in curve], 1e-12, 1)) for id in ids}
    limits = (-reach, reach, *span(logs.values(), 0.04))
    marks: list[Mark] = [replace(rule(limits, x=alpha), colour="ink", dashed=False)]
    for id in reversed(ids):
        colour = context.study.colour(id) if id in moved else "muted"
        marks.append(Lines(xy(steps, logs[id][:, 1]), colour, 2.2 if id in moved else 0.8))
        marks.append(Points(xy(steps, logs[id][:, 1]), colour, 0.1, labels=[context.study.name(id)] * len(steps)))
        marks += [Lines(xy(steps, logs[id][:, 2]), colour, 1.1, dashed=True)] if id in moved else []
    return Panel("Each concept's probability", marks, limits, Axis("α"), Axis("log₁₀ probability"))
