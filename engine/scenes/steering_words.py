"""How well steering worked, in words, for the window and the terminal."""

import math
from typing import TYPE_CHECKING

from ..base.numbers import number_text
from .labels import signed

if TYPE_CHECKING:
    from ..measures.steering.steerer import Steering

RUN_TITLES = {"without": "Unsteered", "steered": "Steered", "random": "Random direction", "prompted": "Plain request"}
_DISTURBING_KL = 1.0
_TOPIC_DEPTH = 0.7


def unit(result: "Steering") -> str:
    return "logit difference" if result.by_logits else "log-odds a token"


def judgement(result: "Steering") -> tuple[str, str]:
    """The answer and its tone."""
    if result.layer is None:
        return "Choosing the layer and the strength…", "neutral"
    if not (report := result.report):
        return f"Steering at layer {result.layer}, with α = {result.alpha:.3g}…", "neutral"
    if not result.alpha:
        return "At strength 0 nothing is added.", "neutral"
    steering = f"Steering {'toward' if result.sign > 0 else 'away from'} {result.toward.name}"
    own, random, prompted = report.steered.effect, report.random.effect, report.prompted.effect
    if not (own and random and prompted and math.isfinite(own.low)):
        return f"{steering}: too few examples are held out to say if it works.", "neutral"
    if own.low <= 0 <= own.high:
        return f"{steering} has no clear effect.", "bad"
    if result.sign * own.mean < 0:
        return f"{steering} moves the model the wrong way.", "bad"
    if result.sign * (random.mean - own.mean) >= 0:
        return f"{steering} does no better than a random direction.", "bad"
    ours, theirs = _marked_words(result)
    looping = {text.run for text in result.continuations if text.repeats and text.strength in (0, result.strength)}
    shortfalls = {
        "the plain request did better": result.sign * (prompted.mean - own.mean) > 0,
        "the text repeats itself": "steered" in looping and "without" not in looping,
        "it disturbs all the text": (report.steered.kl or 0) > _DISTURBING_KL,
        "the plain request shows more": theirs > 0 == ours,
        "this text does not show it": result.by_logits and not ours,
    }
    if shortfall := next((words for words, holds in shortfalls.items() if holds), None):
        return f"{steering} tilts the odds, but {shortfall}.", "caution"
    if not result.held_out:
        return f"{steering} moves the examples that it was fitted on.", "neutral"
    return f"{steering} works on new {'words and prompts' if result.by_logits else 'examples'}.", "good"


def _marked_words(result: "Steering") -> tuple[int, ...]:
    """Of the side that is steered toward: in the steered texts, and in those of the plain request."""
    asked = [text for text in result.continuations if text.run == "prompted"]
    marks = ([mark for text in texts for mark in text.marks] for texts in (result.steered, asked))
    return tuple(sum(mark.toward == (result.sign > 0) for mark in each) for each in marks)


def earlier_layer(result: "Steering") -> int | None:
    """The best that the search found well before the last layers, if it chose one of those."""
    if not (result.search and result.layer and result.layer > _TOPIC_DEPTH * result.layers):
        return None
    allowed = [s for s in result.search.tried if s.kl <= result.search.budget and s.fluent is not False]
    earlier = [setting for setting in allowed if setting.layer <= _TOPIC_DEPTH * result.layers]
    return max(earlier, key=lambda setting: setting.effect).layer if earlier else None


def caveats(result: "Steering") -> str:
    """The numbers, and what they do not show."""
    if not (report := result.report):
        return ""
    size = "mean differences" if result.source == "difference" else "whitened units"
    where = "The final state" if result.layer == result.layers else f"Layer {result.layer}"
    parts = [f"{where}, α = {result.alpha:.3g} {size}, KL {report.steered.kl:.2f} nats a token."]
    if result.search and result.search.chosen and not result.search.chosen.fluent:
        parts.append("No setting that was tried kept the text fluent, so this is the least repetitive.")
    if (effect := report.steered.effect) and report.random.effect and report.prompted.effect:
        low, high = (number_text(end, "z.1f") for end in (effect.low, effect.high))
        interval = f" ({low} to {high})" * math.isfinite(effect.low)
        parts.append(
            f"Against {result.away.name}, the {'held-out ' * result.held_out}{unit(result)} moves by "
            f"{signed(effect.mean, 1)}{interval}; random {signed(report.random.effect.mean, 1)}, plain request "
            f"{signed(report.prompted.effect.mean, 1)}. {result.wrong_way:.0%} of {len(effect.cases)} "
            f"{'prompts' if result.by_logits else 'cases'} moved the wrong way."
        )
    if others := list(zip(result.siblings, report.steered.changes[2:])):
        sibling, change = max(others, key=lambda pair: abs(pair[1]))
        parts.append(f"Of the siblings, {sibling.name} moves most ({signed(change, 1)}).")
    ours, theirs = _marked_words(result)
    if theirs > ours:
        parts.append(f"The plain request wrote more of the words: {theirs} against {ours}.")
    return " ".join(parts)
