"""One request to steer, from the choice of a vector to the texts and the report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.special import softmax

from ...base.errors import InputError
from ...base.task import Task
from ...concepts.words import Word
from ...models.generation import Sampling
from ...models.resuming import Addition
from ..directions.inputs import Inputs
from ..shapes.ends import with_value_ends
from ..study import Study
from ..views.results import Named
from ..views.selection import named
from .choice import Aim, Choice, choose, opposed, steered_model, vocabulary_of
from .options import MOST_PROMPTS, Options, first_prompt
from .prompts import Frame
from .report import Report, next_logits, report
from .search import Search
from .vector import SteeringVector
from .writing import (
    LEAST_SHARE,
    USUAL_TEMPERATURE,
    Column,
    Continuation,
    Run,
    distinct_bigrams,
    marks_in,
    phrases_to_mark,
    prompt_ids,
    write,
)  # fmt: skip

_USUAL_LENGTH, _LENGTH_WITH_ALPHA = 40, 24
_OPENING_TOKENS = 6
"""So many of the unsteered text are shown while the search runs."""
_MOST_SIBLINGS = 10
_TOP_TOKENS = 6


class NextToken(NamedTuple):
    """Its probability after the first prompt."""

    token: str
    without: float
    steered: float
    random: float


@dataclass(frozen=True)
class Steering:
    """What is None is still to come. Only `search` stays so, if nothing was left to choose."""

    model: str
    toward: Named
    away: Named
    """Several concepts, or ordinary words, have no id."""
    source: str
    chat: bool
    request: str
    sampling: Sampling
    held_out: bool
    continuations: tuple[Continuation, ...]
    search: Search | None = None
    layer: int | None = None
    layers: int = 0
    alpha: float | None = None
    """With the strength in it."""
    strength: float = 1
    by_logits: bool = True
    fitted: int = 0
    measured: int = 0
    """How many examples, of both sides."""
    siblings: tuple[Named, ...] = ()
    report: Report | None = None
    next_tokens: tuple[NextToken, ...] = ()

    @property
    def sign(self) -> int:
        """Of the effect that is meant."""
        return -1 if (self.alpha or 0) < 0 else 1

    @property
    def steered(self) -> list[Continuation]:
        """Each prompt's text at the main strength."""
        return [text for text in self.continuations if (text.run, text.strength) == ("steered", self.strength)]

    @property
    def wrong_way(self) -> float | None:
        """The share of the test prompts, or of the held-out texts or pairs, that moved against the steering."""
        effect = self.report and self.report.steered.effect
        return float(np.mean(self.sign * effect.cases < 0)) if effect else None

    @property
    def method(self) -> str:
        searched = self.search and (
            f" The setting was that with the largest effect on other examples and text, among those within a KL "
            f"divergence of {self.search.budget:g} nats a token on neutral text whose samples stayed fluent."
        )
        direction = "mean difference" if self.source == "difference" else f"unit {self.source} direction"
        return (
            f"To steer toward {self.toward.name}, {self.alpha:g} times the {direction} was added at every position of "
            f"layer {self.layer}.{searched or ''} The effect was the change in the "
            f"{'logits' if self.by_logits else 'log-probability a token'} of {'held-out ' * self.held_out}examples of "
            f"{self.toward.name} less those of {self.away.name}, beside a random direction of equal length and a "
            "request in the prompt."
        )


class Steerer:
    def __init__(
        self, study: Study, options: Options, inputs: Inputs | None = None, prompts: Sequence[str] = ()
    ) -> None:
        """`inputs` and `prompts` replace those of the options, which hold them as lines of text."""
        inputs, toward = inputs or options.inputs(options.away), options.toward
        self._topic = study.name(toward)
        if options.value:
            project, toward, low = with_value_ends(study.project, toward, options.value)
            study, inputs = Study(project, study.opener, study.task), replace(inputs, rival=low)
        self.study, self.options, self.model = study, options, steered_model(study)
        self._frame = Frame(self.model.chat is not None and not options.raw)
        self._aim = Aim(
            toward, inputs, options.source, options.layer, options.alpha, options.held_out, options.budget, self._frame
        )
        lines = [line for line in options.prompt.splitlines() if line.strip()]
        self._prompts = tuple(prompts or lines or [first_prompt(study, options.toward, options, self._frame.chat)])
        if len(self._prompts) > MOST_PROMPTS:
            raise InputError(f"There are {len(self._prompts):,} prompts. Give up to {MOST_PROMPTS}.")
        length, temperature = (_USUAL_LENGTH, USUAL_TEMPERATURE) if options.alpha is None else (_LENGTH_WITH_ALPHA, 0)
        self._sampling = Sampling(
            options.length or length,
            temperature if options.temperature is None else options.temperature,
            study.settings.seed if options.text_seed is None else options.text_seed,
            LEAST_SHARE,
        )
        self._asking = self._frame._replace(request=options.request.strip() or self._usual_request())
        for frame, prompt in product((self._frame, self._asking), self._prompts):
            prompt_ids(self.model, frame, prompt, self._sampling.length)  # before any slow work

    def _usual_request(self) -> str:
        """For what the steering points at, which below zero is the other side."""
        study, aim = self.study, self._aim
        backward = self.options.strength * (self.options.alpha or 1) < 0
        if backward and not aim.inputs.rival:
            return f"Do not write about {self._topic}."
        wanted = aim.inputs.rival if backward and aim.inputs.rival else aim.toward
        if self.options.value:
            return f"Write about {self._topic}, with {study.name(wanted)}."
        if study.reads_texts and study.words[wanted]:
            example = study.hierarchy.example(min(study.words[wanted], key=lambda word: len(word.text)).text)
            return f"Write something {study.name(wanted)}, like this: {example.text[:200]}"
        return f"Write about {study.name(wanted)}."

    @cached_property
    def _empty(self) -> Steering:
        study, others = self.study, opposed(self.study, self._aim)
        away = (
            named(study, others[0])
            if len(others) == 1
            else Named("", "its siblings" if others else "ordinary words", "muted")
        )
        return Steering(
            self.model.name, named(study, self._aim.toward), away, self._aim.source, self._frame.chat,
            self._asking.request, self._sampling, self._aim.held_out, self._marked(self._columns(), {}),
            layers=self.model.layers, strength=self.options.strength,
        )  # fmt: skip

    def _watched(self, as_result: Callable[[Any], Steering]) -> Task:
        """The study's task, for a step whose previews are only a part of the result."""
        task = self.study.task
        return replace(task, on_preview=task.on_preview and (lambda part: task.preview(as_result(part))))

    @cached_property
    def choice(self) -> Choice:
        opening: dict[str, list[str]] = {}

        def so_far(search: Search | None = None) -> Steering:
            return replace(self._empty, continuations=self._marked(self._columns(), opening), search=search)

        def keep(texts: list[str]) -> Steering:
            opening.update(without=texts[::2], prompted=texts[1::2])
            return so_far()

        def show_opening() -> None:
            if self.study.task.on_preview and not opening:
                columns, short = self._columns(), min(_OPENING_TOKENS, self._sampling.length)
                unsteered, sampling = [columns[0], columns[-1]], self._sampling._replace(length=short)
                self.study.task.preview(
                    keep(write(self.model, self._prompts, unsteered, sampling, self._watched(keep)))
                )

        return choose(self.study, self.model, self._aim, self._watched(so_far), show_opening)

    @property
    def vector(self) -> SteeringVector:
        """At the strength that is set."""
        return replace(self.choice.vector, alpha=self.options.strength * self.choice.vector.alpha)

    @cached_property
    def _addends(self) -> torch.Tensor:
        """The steering vector and the random one."""
        return self.vector.alpha * torch.stack([self.vector.addend, self.choice.random])

    def _columns(self, chosen: SteeringVector | None = None) -> list[Column]:
        """Until a vector is `chosen`, they add nothing."""

        def adding(run: Run, strength: float) -> Column:
            if chosen is None:
                return Column(run, self._frame, strength)
            addend = chosen.addend if run == "steered" else self.choice.random
            return Column(run, self._frame, strength, Addition(chosen.layer, strength * chosen.alpha * addend))

        steered = [adding("steered", strength) for strength in self.options.strengths]
        random = adding("random", self.options.strength)
        return [Column("without", self._frame), *steered, random, Column("prompted", self._asking)]

    def _marked(
        self, columns: Sequence[Column], texts: Sequence[str] | dict[str, list[str]]
    ) -> tuple[Continuation, ...]:
        """`texts` has every prompt's columns in turn, or only some runs."""
        if isinstance(texts, dict):
            texts = [texts[c.run][row] if c.run in texts else "" for row in range(len(self._prompts)) for c in columns]
        return tuple(
            Continuation(
                prompt, column.run, column.strength, text, marks_in(text, self._phrases), distinct_bigrams(text.split())
            )
            for (prompt, column), text in zip(product(self._prompts, columns), texts)
        )

    @cached_property
    def _phrases(self) -> dict[tuple[str, ...], bool]:
        if self.study.reads_texts:
            return {}
        study, sides = self.study, ([self._aim.toward], opposed(self.study, self._aim))
        names = (map(study.name, study.hierarchy.subtree(*ids) if ids else ()) for ids in sides)
        return phrases_to_mark(
            *(frozenset(own).union(*map(study.entries.__getitem__, ids)) for own, ids in zip(names, sides))
        )

    def measured_words(self, id: str) -> tuple[Word, ...]:
        """A concept's words that have tokens, without any that shaped the vector."""
        return () if self.study.reads_texts else tuple(filter(self.choice.unseen, self._vocabulary.words[id]))

    @cached_property
    def _vocabulary(self) -> Study:
        return vocabulary_of(self.study)

    @cached_property
    def logits(self) -> np.ndarray:
        """Of the token after the first prompt: without steering, steered, and along the random direction."""
        ids = self._frame.prompt(self.model, self._prompts[0])
        return next_logits(self.model, ids, self.vector.layer, self._addends)[
            :, : self.model.tokenizer.get_vocab_size()
        ]

    def _siblings(self) -> dict[str, tuple[Word, ...]]:
        moved = [id for id in (self._aim.toward, self._aim.inputs.rival) if id]
        near = dict.fromkeys(other for id in moved for other in self.study.siblings(id) if other not in moved)
        words = {id: self.measured_words(id) for id in near if self.choice.split.by_logits}
        return dict([pair for pair in words.items() if pair[1]][:_MOST_SIBLINGS])

    def result(self) -> Steering:
        """The texts come first, and are previewed as they are written."""
        choice, vector, task, siblings = self.choice, self.vector, self.study.task, self._siblings()
        split, columns = choice.split, self._columns(choice.vector)
        chosen = replace(
            self._empty, search=choice.search, layer=vector.layer, alpha=vector.alpha, by_logits=split.by_logits,
            fitted=sum(map(len, split.fitted)), measured=sum(map(len, split.reporting)),
            siblings=tuple(named(self.study, id) for id in siblings),
        )  # fmt: skip

        def with_texts(texts: list[str]) -> Steering:
            return replace(chosen, continuations=self._marked(columns, texts))

        written = with_texts(write(self.model, self._prompts, columns, self._sampling, self._watched(with_texts)))
        asked = self.model, vector.layer, self._addends, split, tuple(siblings.values()), self._asking, task
        if not report.known(*asked):
            task.preview(written)
        probabilities = softmax(self.logits, 1)
        top = dict.fromkeys(np.argsort(-self.logits[[1, 0]])[:, :_TOP_TOKENS].flatten().tolist())
        label = (
            (lambda token: self.model.tokenizer.decode([token]))
            if self.study.reads_texts
            else self._vocabulary.space.label
        )
        tokens = tuple(NextToken(label(token), *probabilities[:, token].tolist()) for token in top)
        return replace(written, report=report(*asked), next_tokens=tokens)
