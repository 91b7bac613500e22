"""The paper's intervention table: what moving along ℓ_w1 − ℓ_w0 does to pairs of tokens."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ...concepts.words import tokens_of
from ...geometry.linalg import unit
from ..context import Context, NothingToShow
from ..marks import named_rows, rule, segments, span, xy
from ..scene import Axis, Key, Mark, Panel, Points, Row, Scene, Table
from ..token_plot import Fit, control_fit, fit_caption, real_fit, wants_held_out


def logit_differences(fit: Fit, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    """The mean and standard deviation of (g(y1) − g(y0)) · v over all token pairs. The first pair gives v."""
    direction = unit(fit.vectors[pairs[0][1]] - fit.vectors[pairs[0][0]])
    moments = {}
    for id, words in fit.words.items():
        tokens = tokens_of(word for word in words if not fit.held or word.text in fit.held)
        along = fit.sample.space.whitened(tokens) @ direction
        moments[id] = (float(along.mean()), float(along.var(correction=0))) if tokens else (np.nan, np.nan)
    return np.array(
        [(moments[to][0] - moments[start][0], (moments[to][1] + moments[start][1]) ** 0.5) for start, to in pairs]
    )


def build(context: Context) -> Scene:
    study = context.study
    held_out = wants_held_out(context)
    parent, children = context.family(least=2, usual=4)
    rivals = study.with_vectors(study.siblings(parent)) if parent else []
    start = context.concept("from", "Move from", rivals[0] if rivals else children[0])
    to = context.concept("to", "to", str(parent) if rivals else children[1])
    if start == to:
        raise NothingToShow("Choose two different concepts.")
    pairs = list(dict.fromkeys([(start, to), *combinations([id for id in children[:30] if id not in (start, to)], 2)]))
    ids = list(dict.fromkeys(id for pair in pairs for id in pair))
    fits = [real_fit(study.project.name, study, ids, held_out), control_fit(context, ids, (), held_out)]
    if context.other and context.other[1].hierarchy is study.hierarchy:
        fits[1] = real_fit(*context.other, ids, held_out)
    if not all(fit.vectors[id].any() for fit in fits for id in (start, to)):
        raise NothingToShow("One of the two has fewer than 3 tokens to fit on. Add words, or untick “Hold out 30%”.")
    results = [logit_differences(fit, pairs) for fit in fits]

    names = [f"{study.name(first)} ⇒ {study.name(second)}" for first, second in pairs]
    axis, heights = named_rows(names)
    limits = (*span([[0], *(r[:, 0] + sign * r[:, 1] for r in results for sign in (-1, 1))]), *heights)
    panels, y = [], -np.arange(len(pairs))
    for fit, (mean, deviation) in zip(fits, (result.T for result in results)):
        marks: list[Mark] = [rule(limits, x=0), segments(mean - deviation, y, mean + deviation, y, "muted", 1.5)]
        marks += [Points(xy(mean, y)[:1], "accent", 10), Points(xy(mean, y)[1:], "ink", 7)]
        title = f"{fit.title} ({fit_caption(study, held_out)})"
        panels.append(Panel(title, marks, limits, Axis("change in logit difference"), axis, link="both"))
    (mean, deviation), (rival, _) = results[0][0], results[1][0]
    sentence = (
        f"One step along {names[0]} changes their {'held-out ' * held_out}tokens' logit difference by {mean:.2f} ± "
        f"{deviation:.2f}, against {rival:.2f} on the right. The paper expects no change for the other pairs."
        if np.isfinite(mean + rival)
        else "Too few words are held out to measure the change."
    )
    rows = [Row((name, *own.tolist(), *other.tolist())) for name, own, other in zip(names, *results)]
    table = Table(("Pair", "Mean", "Deviation", "Second panel's mean", "Second panel's deviation"), rows, shown=True)
    legend = [
        Key("the pair that is moved", "accent"),
        Key("other pairs", "ink"),
        Key("± one standard deviation", "muted", "line"),
    ]
    return Scene(panels, sentence, table, legend)
