"""A result in words, for the window, the terminal and the methods paragraph."""

from collections.abc import Sequence
from itertools import groupby

from ...base.registry import SOURCES
from ..verdicts.table import LEVEL
from .outcome import PER_LAYER, REAL_SHARE, Layer, Use

COLUMNS = {
    "layer": "The swap is at the input of this block.",
    "decodable": "The AUC with which the direction tells the held-out examples apart.",
    "recovered": "The share of the gap in behaviour that the swap moves.",
    "low": "The lower end of its 95% interval.",
    "high": "The upper end of its 95% interval.",
    "p": "Against re-dealt training examples, and adjusted for the choice among the layers.",
    "side effect": "The share of its own gap that the parent's contrast moves by.",
    "used": "Whether the swap passes the test and recovers a real share.",
}
_OPEN_END = 10
_PLACES = {"last": "the example's last token", "mean": "each of the example's tokens", "end": "the start of the reply"}
_CAVEATS = {
    "used": "This holds for this prompt, and for whatever sets the two lists apart.",
    "not-shown": "The model may still use it along another direction, or at other tokens.",
}


def cells(layer: Layer) -> tuple[str | int | float | None, ...]:
    """A row under `COLUMNS`."""
    numbers = layer.decodable, layer.recovered, *layer.recovered_interval, layer.p, layer.side_effect
    return layer.layer, *numbers, "yes" if layer.used else "no"


def answer(use: Use) -> str:
    pair, best = " and ".join(use.concepts), use.best
    if use.verdict is None:
        return f"Swapping {pair} at each layer…"
    if _is_reversed(use):
        return "Nothing to swap: the answers may be the wrong way round."
    if best is None:
        return f"Nothing to swap: this prompt does not tell {pair} apart."
    if use.verdict == "used":
        return f"Used: swapping {pair} moves behaviour {best.recovered:.0%} of the way."
    return f"Not shown: no swap of {pair} clearly moves behaviour."


def sentence(use: Use) -> str:
    """The numbers, and the caveats."""
    setup, behaviour = use.setup, use.behaviour
    parts = [
        f"The behaviour has AUC {behaviour.effect:.2f} on {sum(map(len, setup.held_out))} held-out {_kind(use)} "
        f"({_p(behaviour.p)})."
    ]
    if _is_reversed(use):
        parts.append(f"It runs against the answers. Give first the one that fits {use.concepts[0]}.")
    elif use.verdict == "no-behaviour":
        parts.append(
            f"{_scored(use)} shows no gap, and a share of no gap would be noise. Try a prompt whose next words depend "
            "on the concept, with an answer for each."
        )
    elif use.verdict:
        parts += [_finding(use), _side_effect(use), _CAVEATS[use.verdict]]
        parts += ["The swapped token is also the one that is read, so late layers prove little."] * setup.read_there
    for entries, why in ((setup.shared, "not one concept's own"), (setup.unusable, "too long or unknown")):
        if entries:
            named = ", ".join(entry[:30] for entry in entries[:3]) + ", …" * (len(entries) > 3)
            parts.append(f"Left out as {why}: {len(entries):,} ({named}).")
    return " ".join(parts)


def _is_reversed(use: Use) -> bool:
    return bool(use.setup.answers) and use.behaviour.gap < 0 and use.behaviour.p > 1 - LEVEL


def _finding(use: Use) -> str:
    best = use.best
    assert best is not None
    along = "" if use.source == PER_LAYER else f" along {_direction(use)}"
    text = (
        f"The swap{along} recovers most at layer {best.layer}: {best.recovered:z.2f} of the gap "
        f"({interval(best)}, {_p(best.p)})."
    )
    if idle := [each.layer for each in use.layers if each.decodable_interval[0] > 0.5 and each.recovered < REAL_SHARE]:
        text += f" At {_spans(idle)} it is decodable, yet does little."
    return text


def _side_effect(use: Use) -> str:
    if use.side_contrast is None:
        return f"No side effect was measured, as {use.no_side_effect}."
    most = max(layer.side_effect or 0 for layer in use.layers)
    return f"The side effect on {' against '.join(use.side_contrast)} is at most {most:.2f}."


def method(use: Use) -> str:
    """For the methods paragraph."""
    setup, (first, second) = use.setup, use.concepts
    held, kind = tuple(map(len, setup.held_out)), _kind(use)
    text = (
        f"To test whether {use.model} uses the distinction between {first} and {second}, {held[0]} and {held[1]} of "
        f"their {setup.listed[0]:,} and {setup.listed[1]:,} {kind} were held out. {_scored(use)} was compared between "
        f"them by a permutation test (AUC {use.behaviour.effect:.2f}, {_p(use.behaviour.p)})."
    )
    if (best := use.best) is None:
        return f"{text} As there was no gap, nothing was swapped (verdict: no-behaviour)."
    along = "" if use.source == PER_LAYER else f", projected on {_direction(use)},"
    return (
        f"{text} At the input of each of the {use.depth} blocks, the mean difference of {setup.trained[0]} and "
        f"{setup.trained[1]} other {kind}{along} was added to or taken from the state at {_PLACES[setup.pooling]}. "
        "A layer counted as "
        f"used where that recovered at least {REAL_SHARE:g} of the gap, with a 95% bootstrap interval above zero, and "
        f"its first-order effect exceeded that of permuted training labels at p ≤ {LEVEL:g}, adjusted for the choice "
        f"among layers by the maximum statistic (verdict: {use.verdict}; {best.recovered:z.2f} recovered at layer "
        f"{best.layer})."
    )


def visible(text: str) -> str:
    """A token or a prompt as it can be read in one line."""
    return text.strip(" ").replace("\n", "⏎").replace("\t", "⇥").replace("\r", "␍") or "␣"


def interval(layer: Layer) -> str:
    """Where the gap itself may be near zero, a share of it has no useful upper end."""
    low, high = layer.recovered_interval
    return f"{low:z.2f} to {high:z.2f}" if high < _OPEN_END else f"{low:z.2f} or more"


def percent(share: float) -> str:
    return f"{share:.{int(share < 0.095)}%}"


def _scored(use: Use) -> str:
    setup = use.setup
    prompt = visible(setup.prompt)
    where = f"In the reply to “{prompt}”" if setup.chat else f"After “{prompt}”"
    if setup.answers:
        return f"{where} the log-probability of “{setup.answers[1]}” against “{setup.answers[0]}”"
    standing = "the tokens that follow each concept's other texts" if setup.texts else "each concept's other words"
    return f"{where} the mean logit of {standing}"


def _direction(use: Use) -> str:
    return f"the direction “{SOURCES[use.source].title}” from {use.fitted_in}"


def _kind(use: Use) -> str:
    return "texts" if use.setup.texts else "words"


def _p(value: float) -> str:
    return f"p = {value:.{4 if value < 0.001 else 3}f}"


def _spans(layers: Sequence[int]) -> str:
    runs = [[layer for _, layer in run] for _, run in groupby(enumerate(layers), lambda pair: pair[1] - pair[0])]
    named = [str(run[0]) if len(run) == 1 else f"{run[0]}–{run[-1]}" for run in runs]
    return f"layer{'s' * (len(layers) > 1)} {', '.join(named)}"
