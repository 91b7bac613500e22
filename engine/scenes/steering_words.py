"""How well steering worked, in words, for the window and the terminal."""

import math
from typing import TYPE_CHECKING

from .labels import signed

if TYPE_CHECKING:
    from ..measures.steering.steerer import Steering

RUN_TITLES = {"without": "Unsteered", "steered": "Steered", "random": "Random direction", "prompted": "Plain request"}
_DISTURBING_KL = 1.0


def unit(result: "Steering") -> str:
    return "change in logit difference" if result.by_logits else "change in log-odds a token"


def judgement(result: "Steering") -> tuple[str, str]:
    """The answer and its tone."""
    if result.layer is None:
        return "Choosing the layer and the strength…", "neutral"
    if not (report := result.report):
        return f"Steering at layer {result.layer}, with α = {result.alpha:.3g}…", "neutral"
    steering = f"Steering {'toward' if result.sign > 0 else 'away from'} {result.toward.name}"
    if not result.alpha:
        return "At strength 0 nothing is added.", "neutral"
    if not (report.steered.effect and report.random.effect and report.prompted.effect):
        return f"{steering}: too few examples are held out to say whether it works.", "neutral"
    effect, random, prompted = (
        result.sign * o.effect.mean for o in (report.steered, report.random, report.prompted) if o.effect
    )
    if not report.steered.effect.low * result.sign > 0 < report.steered.effect.high * result.sign:
        wrong = report.steered.effect.low * result.sign < 0 > report.steered.effect.high * result.sign
        return f"{steering} {'moves the model the wrong way' if wrong else 'has no clear effect'}.", "bad"
    if random >= effect:
        return f"{steering} does no better than a random direction.", "bad"
    moves = f"{steering} moves the model"
    if prompted > effect:
        return f"{moves}, but the plain request did better.", "caution"
    if any(text.repeats for text in result.steered) and not any(
        t.repeats for t in result.continuations if t.run == "without"
    ):
        return f"{moves}, but the text repeats itself.", "caution"
    if (report.steered.kl or 0) > _DISTURBING_KL:
        return f"{moves}, but disturbs all its text.", "caution"
    if not result.held_out:
        return f"{moves}, on the examples that it was fitted on.", "neutral"
    return (
        f"{steering} works, on {'words' if result.by_logits else 'examples'} and prompts that did not shape it.",
        "good",
    )


def caveats(result: "Steering") -> str:
    """The numbers, and what they do not show."""
    if not (report := result.report):
        return ""
    sizes = "mean differences" if result.source == "difference" else "whitened units"
    where = "the final state" if result.layer == result.layers else f"layer {result.layer}"
    parts = [f"At {where}, α = {result.alpha:.3g} {sizes}."]
    if result.search and result.search.chosen and not result.search.chosen.fluent:
        parts.append("No setting that was tried kept the text fluent, so this is the least repetitive.")
    if (effect := report.steered.effect) and report.random.effect and report.prompted.effect:
        interval = f" (95% interval {effect.low:z.1f} to {effect.high:z.1f})" * math.isfinite(effect.low)
        measure = "logit difference" if result.by_logits else "log-odds a token"
        parts.append(
            f"On {result.measured} {'held-out ' * result.held_out}examples, the {measure} of {result.toward.name} "
            f"against {result.away.name} moves by {signed(effect.mean, 1)}{interval}: by "
            f"{signed(report.random.effect.mean, 1)} along a random direction, and by "
            f"{signed(report.prompted.effect.mean, 1)} with the plain request. "
            f"{result.wrong_way:.0%} of {len(effect.cases)} test cases moved the wrong way."
        )
    parts.append(
        f"KL on neutral text is {report.steered.kl:.2f} nats a token ({report.random.kl:.2f} for the random direction)."
    )
    if others := list(zip(result.siblings, report.steered.changes[2:])):
        sibling, change = max(others, key=lambda pair: abs(pair[1]))
        parts.append(f"Of the siblings, {sibling.name} moves most, by {signed(change, 1)}.")
    asked = [text for text in result.continuations if text.run == "prompted"]
    ours, theirs = (
        sum(mark.toward == (result.sign > 0) for t in texts for mark in t.marks) for texts in (result.steered, asked)
    )
    if theirs > ours:
        parts.append(f"In the text itself the plain request did better: {theirs} marked words against {ours}.")
    return " ".join(parts)
