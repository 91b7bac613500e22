"""The behaviour as a number for each case: how far what comes next leans from the first concept to the second."""

import unicodedata
from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from ...base.errors import InputError
from ...geometry.statistics import auc, p_value
from ...models.model import Model
from ...models.runner import head
from ..verdicts.table import LEVEL
from .cases import Case, deals, side_means
from .outcome import Behaviour
from .question import Prompt

_EXPECTED_TOKENS = 20
_MOST_ANSWER_TOKENS = 256
_ROWS_A_SOFTMAX = 64


class Score(Protocol):
    def of(self, finals: Tensor, rows: Sequence[int]) -> Tensor:
        """From final states, as … × endings × cases × positions × width, with the prompt's last position first."""

    def dealt(self, sides: np.ndarray) -> np.ndarray:
        """The unchanged cases' scores, for each deal of their sides."""


def behaviour_of(score: Score, cases: Sequence[Case], seed: int) -> Behaviour:
    """The gap between the sides' mean scores, against that of the cases dealt at random."""
    sides = deals(cases, seed)
    scores = score.dealt(sides)
    gaps = (scores * side_means(sides)).sum(1)
    first, second = (torch.tensor(scores[0, sides[0] == side]) for side in (0, 1))
    p = p_value(gaps[0], gaps[1:])
    return Behaviour(
        auc(second, first),
        p,
        float(gaps[0]),
        bool(p <= LEVEL and gaps[0] > 0),
        (tuple(first.tolist()), tuple(second.tolist())),
    )


def continuing(model: Model, prompt: Prompt, text: str) -> tuple[int, ...]:
    """The tokens of a text that follows the prompt. A word gets its space, where its script has spaces."""
    new_line = prompt.chat or prompt.text.endswith("\n")
    spaced = not new_line and text[0].isalnum() and unicodedata.east_asian_width(text[0]) != "W"
    anchor = "a" if spaced or text[0].isspace() else "a\n"
    encoding = model.tokenizer.encode(anchor + " " * spaced + text, add_special_tokens=False)
    return tuple(id for id, (_, end) in zip(encoding.ids, encoding.offsets) if end > len(anchor))


def _likeliest(model: Model, finals: Tensor, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each final state, the likeliest next tokens and their probabilities."""
    tops = [head(model, rows).softmax(1).topk(count) for rows in finals.split(_ROWS_A_SOFTMAX)]
    shares, tokens = (torch.cat(parts).cpu().numpy() for parts in zip(*tops))
    return tokens, shares


class OtherCases:
    """The mean logit of the tokens that stand for the second side's other cases, less that for the first's.

    A word stands as its first token, weighted by how much of the word that is. A text stands as the tokens that the
    model expects after it. No training case takes part, so a swap cannot score by copying what it was made from.
    """

    def __init__(
        self, model: Model, prompt: Prompt, cases: Sequence[Case], lasts: Tensor, standing: Sequence[Case] = ()
    ) -> None:
        """`lasts` are the cases' unchanged final states at the end of the prompt. `standing` are more words."""
        self._model, self._standing_sides = model, np.array([case.side for case in standing], int)
        groups = np.array([case.item.group for case in (*cases, *standing)])
        others = groups[: len(cases), None] != groups
        if cases[0].item.span is None:
            firsts = [_first_token(model, prompt, case.item.text) for case in (*cases, *standing)]
            tokens, coverage = map(np.array, zip(*firsts))
            others &= tokens[: len(cases), None] != tokens
            tokens, shares, self._counts = tokens[:, None], np.ones((len(tokens), 1)), others * coverage
        else:
            tokens, shares = _likeliest(model, lasts, _EXPECTED_TOKENS)
            shares, self._counts = shares / shares.sum(1, keepdims=True), others * 1.0
        read, columns = np.unique(tokens, return_inverse=True)
        mixtures = np.zeros((len(tokens), len(read)))
        np.put_along_axis(mixtures, columns.reshape(tokens.shape), shares, 1)
        self._tokens = torch.as_tensor(read, device=model.device)
        self._logits = head(model, lasts, self._tokens).cpu().numpy() @ mixtures.T
        for axis in (1, 0):  # less each token's usual logit, or leaving out a frequent word would shift a score
            self._logits -= (self._logits * others).sum(axis, keepdims=True) / others.sum(axis, keepdims=True).clip(1)
        sides = self._with_standing(np.array([case.side for case in cases]))
        first, second = (self._counts * (sides == side) for side in (0, 1))
        weights = second / second.sum(1, keepdims=True).clip(1e-9) - first / first.sum(1, keepdims=True).clip(1e-9)
        self._weights = torch.as_tensor((weights @ mixtures).astype(np.float32), device=model.device)

    def _with_standing(self, sides: np.ndarray) -> np.ndarray:
        return np.concatenate([sides, np.tile(self._standing_sides, (*sides.shape[:-1], 1))], -1)

    def of(self, finals: Tensor, rows: Sequence[int]) -> Tensor:
        return (head(self._model, finals[..., 0, :, 0, :], self._tokens) * self._weights[list(rows)]).sum(-1)

    def dealt(self, sides: np.ndarray) -> np.ndarray:
        masks = (1.0 * (self._with_standing(sides) == side) for side in (0, 1))
        first, second = (
            (mask @ (self._counts * self._logits).T) / (mask @ self._counts.T).clip(1e-9) for mask in masks
        )
        return second - first


def _first_token(model: Model, prompt: Prompt, word: str) -> tuple[int, float]:
    """With the share of the word that it spells. A bare space, with which some tokenizers start a word, is passed."""
    spelled = [(id, len(model.tokenizer.decode([id]).strip())) for id in continuing(model, prompt, word)]
    id, letters = next((token for token in spelled if token[1]), spelled[0])
    return id, min(1.0, max(1, letters) / len(word))


class Answers:
    """The log-probability of the second answer, less that of the first."""

    def __init__(self, model: Model, prompt: Prompt, answers: Sequence[str]) -> None:
        self._model, self._ids = model, [continuing(model, prompt, answer) for answer in answers]
        if self._ids[0] == self._ids[1] or not all(0 < len(ids) <= _MOST_ANSWER_TOKENS for ids in self._ids):
            raise InputError(f"Give two different answers, each of 1 to {_MOST_ANSWER_TOKENS} tokens.")
        self.endings = list(dict.fromkeys(ids[:-1] for ids in self._ids))
        """What must be run after each prompt."""
        self.unchanged = np.zeros(0)

    def of(self, finals: Tensor, rows: Sequence[int]) -> Tensor:
        if len(self.endings) == 1:  # they differ in their last tokens alone, so all else cancels
            tokens = torch.as_tensor([ids[-1] for ids in self._ids], device=self._model.device)
            return head(self._model, finals[..., 0, :, len(self.endings[0]), :], tokens).diff()[..., 0]
        first, second = (self.log_probability(finals[..., side, :, :, :], side) for side in (0, 1))
        return second - first

    def log_probability(self, finals: Tensor, side: int) -> Tensor:
        """Of that side's answer, from final states as … × positions × width."""
        ids = self._ids[side]
        states = finals[..., : len(ids), :]
        rows = states.flatten(0, -2).split(_ROWS_A_SOFTMAX)
        wanted = torch.as_tensor(ids, device=states.device).expand(states.shape[:-1]).reshape(-1, 1)
        parts = [
            head(self._model, part).log_softmax(1).gather(1, own)
            for part, own in zip(rows, wanted.split(_ROWS_A_SOFTMAX))
        ]
        return torch.cat(parts).view(states.shape[:-1]).sum(-1)

    def dealt(self, sides: np.ndarray) -> np.ndarray:
        return np.broadcast_to(self.unchanged, sides.shape)
