"""What a swap does to the likeliest next tokens of a few cases."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ...models.model import Model
from ...models.runner import head
from .cases import Case
from .outcome import SHOWN_TOKENS, Example, NextToken
from .question import Prompt

_A_SIDE = 2
_SWAPS_A_SOFTMAX = 16


def shown_rows(cases: Sequence[Case]) -> list[int]:
    """Each side's shortest cases, in turns. What a swap does to them has no part in the choice."""
    shortest = sorted(range(len(cases)), key=lambda row: len(cases[row].ids))
    sided = ([row for row in shortest if cases[row].side == side][:_A_SIDE] for side in (0, 1))
    return [row for pair in zip(*sided) for row in pair]


def examples_of(
    model: Model, prompt: Prompt, cases: Sequence[Case], unchanged: Tensor, swapped: Tensor
) -> list[tuple[Example, ...]]:
    """For each swap, from the final states as cases × width, and as swaps × cases × width."""
    before, found = head(model, unchanged).softmax(-1), []
    for finals in swapped.split(_SWAPS_A_SOFTMAX):
        after = head(model, finals).softmax(-1)
        ids = torch.cat(
            [before.topk(SHOWN_TOKENS).indices.expand(len(after), -1, -1), after.topk(SHOWN_TOKENS).indices], -1
        )
        shares = (stage.gather(-1, ids).tolist() for stage in (before.expand_as(after), after))
        for swap in zip(ids.tolist(), *shares):
            tokens = (_next_tokens(model, *lists) for lists in zip(*swap))
            found.append(tuple(Example(prompt.filled(case.item), case.side, own) for case, own in zip(cases, tokens)))
    return found


def _next_tokens(model: Model, ids: list[int], before: list[float], after: list[float]) -> tuple[NextToken, ...]:
    once = dict(zip(ids, zip(before, after)))
    return tuple(NextToken(model.tokenizer.decode([id], False), *shares) for id, shares in once.items())
