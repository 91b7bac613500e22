"""A concept's examples as cases of a behaviour: each in the prompt, and either held out or trained on."""

import math
from collections.abc import Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np

from ...base.errors import InputError
from ...base.seeds import generator
from ...base.task import Task
from ...models.extraction import tokenised
from ...models.model import Model
from .outcome import LEAST_HELD
from .question import Item, Prompt, Question

DEALS = 1999
_HALF_TO_HELD = 4
"""Each half of a concept has at most so many times as many cases as may be swapped."""
_LEAST_DEALS = 64


class Case(NamedTuple):
    item: Item
    side: int
    """0 for the first concept, and 1 for the second."""
    ids: tuple[int, ...]
    position: int
    """Of the first token that is swapped."""
    tokens: int = 1
    """How many are."""


class Split(NamedTuple):
    """No group is in two of these."""

    held: list[Case]
    """Run and swapped. A group gives one case a side, so that the cases are independent."""
    standing: list[Case]
    """More held-out words, which only stand for their concept in the score."""
    trained: list[Case]


def in_prompt(
    model: Model, prompt: Prompt, items: Sequence[Item], side: int, task: Task, answer_length: int = 0
) -> list[Case]:
    """Without the items that the tokenizer does not know, or that leave the answer no room."""
    entries = [prompt.entry(item) for item in items]
    context = getattr(model.body.config, "max_position_embeddings", None) or math.inf
    to_swap, to_end = (tokenised(model, entries, prompt.template, at, task.check) for at in (prompt.pooling, "end"))
    cases = []
    for item, (_, opening, swapped), (length, ids, _) in zip(items, to_swap, to_end):
        if ids[: len(opening)] != opening:  # a start token keeps the swap off the first position
            ids = (opening[0], *ids)
        if length > 0 and len(ids) + answer_length <= context:
            cases.append(Case(item, side, ids, swapped.start, swapped.stop - swapped.start))
    return cases


def hold_out(model: Model, question: Question, task: Task, answer_length: int) -> tuple[Split, list[Item]]:
    """The question's cases, and the items that cannot be used."""
    sides = enumerate(question.sides)
    cases = [
        case for side, own in sides for case in in_prompt(model, question.prompt, own.items, side, task, answer_length)
    ]
    parts = split(cases, question.most_held, question.seed)
    usable = {case.item for case in cases}
    unusable = [item for side in question.sides for item in side.items if item not in usable]
    cure = (
        f"{len(unusable):,} are too long with the prompt, or unknown to the tokenizer." if unusable else "Add examples."
    )
    _require_enough([parts.held, parts.trained], [side.name for side in question.sides], cure)
    return parts, unusable


def split(cases: Sequence[Case], most_held: int, seed: int) -> Split:
    """Up to half of each side's groups are held out, and the others are trained on."""
    groups: dict[str, list[Case]] = {}
    ordered = sorted(cases, key=lambda case: case.item.label)
    for place in generator(seed, "use", (case.item.label for case in cases)).permutation(len(cases)):
        groups.setdefault(ordered[place].item.group, []).append(ordered[place])
    covered = [list({case.side: case for case in group}.values()) for group in groups.values()]
    half = np.minimum(_counts([case for cover in covered for case in cover]) // 2, _HALF_TO_HELD * most_held)
    held_room = np.minimum(half, most_held)
    standing_room = (half - held_room) * all(case.item.span is None for case in cases)
    parts, spare = Split([], [], []), list[list[Case]]()
    for group, cover in zip(groups.values(), covered):
        for part, room in ((parts.held, held_room), (parts.standing, standing_room)):
            if (_counts(cover) <= room).all():
                room -= _counts(cover)
                part.extend(cover)
                break
        else:
            spare.append(group)
    for side in (0, 1):  # the groups take turns, so that a large one cannot crowd out the others
        turns = zip_longest(*([case for case in group if case.side == side] for group in spare))
        parts.trained.extend(islice(filter(None, chain.from_iterable(turns)), _HALF_TO_HELD * most_held))
    return parts


def _counts(cases: Sequence[Case]) -> np.ndarray:
    return np.bincount([case.side for case in cases], minlength=2)


def _groups(cases: Sequence[Case]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each case's group, each group's side, and whether it has cases of both."""
    sides = np.array([case.side for case in cases], int)
    _, first, group = np.unique([case.item.group for case in cases], True, True)
    return group, sides[first], np.bincount(group, sides != sides[first][group], len(first)) > 0


def _require_enough(parts: Sequence[Sequence[Case]], names: Sequence[str], cure: str) -> None:
    """With fewer, no permutation test could pass, and the verdict would blame the model."""
    for part in parts:
        _, sides, mixed = _groups(part) if part else (None, np.zeros(0), np.zeros(0, bool))
        alone = [int((sides[~mixed] == side).sum()) for side in (0, 1)]
        if min(alone) + mixed.sum() < LEAST_HELD:
            raise InputError(
                f"{names[int(np.argmin(alone))]} needs {2 * LEAST_HELD} usable examples of its own. A group, or the "
                f"forms of one word, count as one. {cure}"
            )
        if 2 ** int(mixed.sum()) * math.comb(sum(alone), alone[0]) < _LEAST_DEALS:
            raise InputError(f"{names[0]} and {names[1]} need 12 usable pairs, with 6 held out. {cure}")


def deals(cases: Sequence[Case], seed: int) -> np.ndarray:
    """Each case's side as it is, and then in each deal. A group moves whole, and a pair's sides are swapped."""
    random = generator(seed, "use deals", (case.item.label for case in cases))
    group, sides, mixed = _groups(cases)
    flips = random.integers(0, 2, (DEALS, len(sides)))
    alone = np.tile(sides[~mixed], (DEALS, 1))
    flips[:, ~mixed] = alone ^ random.permuted(alone, axis=1)
    real = np.array([case.side for case in cases])
    return np.vstack([real, real ^ flips[:, group]])


def side_means(sides: np.ndarray) -> np.ndarray:
    """The weights that give the second side's mean less the first's."""
    return sides / sides.sum(-1, keepdims=True).clip(1) - (1 - sides) / (1 - sides).sum(-1, keepdims=True).clip(1)
