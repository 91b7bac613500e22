"""Which examples fit the direction, which choose its layer, and which measure it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ...base.errors import InputError
from ...concepts.words import Word, merge_variants, shuffled, units_of
from ..directions.training import random_words
from ..study import Study

_REPORTING_SHARE, _CHOOSING_SHARE = 0.3, 0.2
_ENOUGH_TOKENS = 7
"""With fewer single-token words on a side, all examples are scored by their likelihood."""
_MOST_FITTED_WORDS = 100
_MOST_LIKELIHOODS = {"choosing": 3, "reporting": 16}
"""Each of them is a text to run for every setting."""


class Sides(NamedTuple):
    """A word's tokens are those of the vocabulary, and it may have none."""

    toward: tuple[Word, ...]
    away: tuple[Word, ...]


class Split(NamedTuple):
    fitted: Sides
    choosing: Sides
    reporting: Sides
    by_logits: bool
    """The examples are scored as next tokens, and not by the likelihood of their whole text."""


def sides_of(study: Study, toward: str, away: Sequence[str]) -> Sides:
    """The examples that only one side has. With nothing to move `away` from, that side is ordinary words."""

    def examples(ids: Sequence[str]) -> list[Word]:
        words = [study.matches[text].word for text in set().union(*(study.entries[id] for id in ids))]
        grouped = [w._replace(group=w.group or study.hierarchy.example(w.text).group or "") for w in words]
        return [word for word in grouped if word.tokens or not study.reads_texts]

    first, second = examples([toward]), examples(away)
    if not second and not study.reads_texts:
        with suppress(InputError):  # a direction that needs no other side can go without its effect
            ordinary = random_words(study, study.words[toward])[0]
            second = shuffled(ordinary, study.settings.seed, "ordinary")[:_MOST_FITTED_WORDS]
    merged = merge_variants([*first, *second])
    own, other = merged.places(first), merged.places(second)
    # A concept that lies wholly within the other keeps the words that they share.
    return Sides(merged.at(own - other or own), merged.at(other - own or other)) if own != other else Sides((), ())


def dealt(sides: Sides, seed: int) -> Split:
    """Three parts with nothing in common. A group, such as a pair, stays whole."""
    by_logits = _by_logits(sides)
    toward = set(sides.toward)
    kinds: dict[tuple[bool, ...], dict[Word, tuple[Word, ...]]] = {}
    for unit in units_of([*sides.toward, *sides.away]):
        scored = not by_logits or all(word.tokens for word in unit)
        kinds.setdefault((scored, not toward.isdisjoint(unit), not toward.issuperset(unit)), {})[unit[0]] = unit
    parts: dict[str, set[Word]] = {"fitted": set(), "choosing": set(), "reporting": set()}
    for (scored, *_), units in kinds.items():
        order = [units[first] for first in shuffled(list(units), seed, "steering")]
        for part, share in (("reporting", _REPORTING_SHARE), ("choosing", _CHOOSING_SHARE)) * (
            scored and len(order) > 2
        ):
            count = min(round(share * len(units)), len(units) if by_logits else _MOST_LIKELIHOODS[part])
            parts[part].update(*order[:count])
            del order[:count]
        parts["fitted"].update(*order)
    fitted, choosing, reporting = (_among(sides, words) for words in parts.values())
    split = _limited(fitted, choosing, reporting, by_logits, seed)
    if not all(map(all, split[:3])):
        raise InputError(
            "To hold some out, each side needs 3 examples, or groups of them, that the other lacks. Add examples."
        )
    return split


def undealt(sides: Sides, held: set[str] | None, seed: int) -> Split:
    """For a direction that was fitted without the words `held`, or on all of them."""
    scored = _among(sides, {word for side in sides for word in side if held is None or word.text in held})
    by_logits = all(any(word.tokens and not word.is_text for word in side) for side in scored)
    if by_logits:
        scored = _among(scored, {word for side in scored for word in side if word.tokens})
    return _limited(sides, scored, scored, by_logits, seed)


def _by_logits(sides: Sides) -> bool:
    enough = (sum(bool(word.tokens) for word in side) >= min(_ENOUGH_TOKENS, len(side)) for side in sides)
    return all(enough) and not any(word.is_text for word in sides.toward)


def _among(sides: Sides, words: set[Word]) -> Sides:
    return Sides(*(tuple(word for word in side if word in words) for side in sides))


def _limited(fitted: Sides, choosing: Sides, reporting: Sides, by_logits: bool, seed: int) -> Split:
    def sample(sides: Sides, most: int) -> Sides:
        """Both sides draw their groups in one order, so pairs stay together."""
        units = {unit[0]: unit for unit in units_of([*sides.toward, *sides.away])}
        order = [word for first in shuffled(list(units), seed, "sample") for word in units[first]]
        return Sides(*(tuple(sorted([word for word in order if word in side][:most])) for side in map(set, sides)))

    if not by_logits:
        choosing, reporting = map(sample, (choosing, reporting), _MOST_LIKELIHOODS.values())
    texts = any(word.is_text for word in fitted.toward)
    return Split(fitted if texts else sample(fitted, _MOST_FITTED_WORDS), choosing, reporting, by_logits)
