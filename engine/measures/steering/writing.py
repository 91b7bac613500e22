"""What the model writes with and without steering, with the concepts' words marked."""

import re
import time
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from ...base.errors import InputError
from ...base.memory import remembered
from ...base.task import Task
from ...concepts.english import english, other_number
from ...models.generation import Sampling, Start, generate
from ...models.model import Model
from ...models.resuming import Addition
from .prompts import Frame

Run = Literal["without", "steered", "random", "prompted"]
USUAL_TEMPERATURE, LEAST_SHARE = 0.9, 0.02
"""A small model loops if it is sampled more narrowly, and the tail that is cut off holds broken words."""
_MOST_PROMPT_TOKENS = 512
_SECONDS_A_PREVIEW = 0.05
_LONGEST_PHRASE = 4
_LEAST_DISTINCT = 0.7


class Mark(NamedTuple):
    start: int
    end: int
    toward: bool
    """False for a word of the other side."""


@dataclass(frozen=True)
class Continuation:
    prompt: str
    run: Run
    strength: float
    """In multiples of α."""
    text: str = ""
    marks: tuple[Mark, ...] = ()
    distinct: float = 1
    """The share of its pairs of neighbouring words that differ."""

    @property
    def repeats(self) -> bool:
        return self.distinct < _LEAST_DISTINCT


class Column(NamedTuple):
    """One way of continuing every prompt."""

    run: Run
    frame: Frame
    strength: float = 0
    addition: Addition | None = None

    @property
    def content(self) -> list[object]:
        return [*self[:3], *(self.addition or ())]


def distinct_bigrams(items: Sequence[Hashable]) -> float:
    return len(set(pairwise(items))) / (len(items) - 1) if len(items) > 1 else 1.0


def _stems(text: str) -> list[tuple[str, int, int]]:
    """Each word in the form that its inflections share, with its place."""
    lowered = ((found[0].lower(), *found.span()) for found in re.finditer(r"\w+", text))
    based = ((english().bases.get(word, word), start, end) for word, start, end in lowered)
    return [(min(word, other_number(word), key=lambda form: (len(form), form)), *place) for word, *place in based]  # type: ignore[misc]


@remembered
def phrases_to_mark(toward: frozenset[str], away: frozenset[str]) -> dict[tuple[str, ...], bool]:
    return {tuple(stem for stem, *_ in _stems(text)): text in toward for text in (*away, *toward)}


def marks_in(text: str, phrases: Mapping[tuple[str, ...], bool]) -> tuple[Mark, ...]:
    """Where the phrases stand, in any inflection. Of two that overlap, the earlier and longer is marked."""
    words, marks = _stems(text), list[Mark]()
    for first, (_, start, _) in enumerate(words):
        for last in reversed(range(first, min(first + _LONGEST_PHRASE, len(words)))):
            toward = phrases.get(tuple(stem for stem, *_ in words[first : last + 1]))
            if toward is not None and not (marks and marks[-1].end > start):
                marks.append(Mark(start, words[last][2], toward))
    return tuple(marks)


def prompt_ids(model: Model, frame: Frame, prompt: str, length: int) -> tuple[int, ...]:
    """Checked to leave room for `length` more tokens."""
    ids = frame.prompt(model, prompt)
    context = getattr(model.body.config, "max_position_embeddings", None) or 10**6
    if not 0 < len(ids) <= (limit := min(_MOST_PROMPT_TOKENS, context - length)):
        cure = f"Give one of 1 to {limit}." if limit > 0 else f"{model.name} reads {context} in all: write fewer."
        raise InputError(f"The prompt has {len(ids):,} tokens{', with the request' * bool(frame.request)}. {cure}")
    return ids


@remembered
def write(model: Model, prompts: tuple[str, ...], columns: list[Column], sampling: Sampling, task: Task) -> list[str]:
    """Each column's continuation of the first prompt, then of the next. The task's previews are the texts so far."""
    starts = [
        Start(prompt_ids(model, column.frame, prompt, sampling.length), column.addition, draws)
        for draws, prompt in enumerate(prompts)
        for column in columns
    ]
    shown = 0.0

    def decoded(written: Sequence[Sequence[int]]) -> list[str]:
        """After its prompt, because some tokenizers drop a space at the start."""
        decode = model.tokenizer.decode
        return [decode([*start.ids, *tokens])[len(decode(start.ids)) :] for start, tokens in zip(starts, written)]

    def watch(written: Sequence[Sequence[int]]) -> None:
        nonlocal shown
        task.report("Writing", max(map(len, written)), sampling.length)
        if task.on_preview and time.monotonic() - shown > _SECONDS_A_PREVIEW:
            task.preview([text.rstrip("\ufffd") for text in decoded(written)])  # a letter may take several tokens
            shown = time.monotonic()

    return decoded(generate(model, starts, sampling, watch))
