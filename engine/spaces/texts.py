"""A layer's hidden states as a space for texts, which are centred and scaled on each other."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from ..base.errors import InputError
from ..base.memory import remembered
from ..base.settings import Forms, SpaceSpec
from ..base.task import Task
from ..concepts.examples import Example
from ..concepts.words import Match, Word
from ..geometry.linalg import precise
from ..models.extraction import Entry, why_unread
from .space import Space
from .states import States, fill, model_facts
from .whitening import Whitening

NO_BACKGROUND = (
    "Texts have no background of random words: beside ordinary words, any sentences look alike. "
    "Set them beside their siblings, or beside the re-dealt control."
)
_ROUNDING = 1e-5
"""A spread this small, as a share of the states' size, is rounding error and no difference between texts."""


def default_layer(layers: int) -> int:
    """Two thirds of the depth, where a sentence's meaning is usually easiest to read."""
    return round(2 * layers / 3)


def entry_of(example: Example) -> Entry:
    return (example.text, *(example.focus or (0, len(example.text))))


def standardising(states: Tensor) -> Whitening:
    """Each coordinate centred and scaled to variance 1.

    A full whitening on these few texts would shrink the very directions in which their concepts differ.
    """
    mean = precise(states).mean(0).to(states) if len(states) else states.new_zeros(states.shape[1])
    spread = (states - mean).square().mean(0).nan_to_num().sqrt()
    floor = _ROUNDING * mean.square().mean().sqrt().clamp_min(1e-20)
    if not (spread > floor).any():  # all are one point
        return Whitening(mean, len(mean), torch.diag(0 * spread), torch.diag(spread), of_states=True)
    scale = spread.maximum(floor)
    return Whitening(mean, len(mean), torch.diag(1 / scale), torch.diag(scale), of_states=True)


class TextSpace(Space):
    """A text is one row of `matrix`. As it is opened it holds none, and has loaded no model."""

    def __init__(self, states: States, examples: Sequence[Example] = ()) -> None:
        self._states = states
        self._unread = {example.label: why_unread(states.lengths[entry_of(example)]) for example in examples}
        read = [example for example in examples if not self._unread[example.label]]
        self._ids = {example.label: id for id, example in enumerate(read)}
        self.lengths = [states.lengths[entry_of(example)] for example in read]
        """How many tokens each text, or its marked span, has."""
        matrix = states.of([entry_of(example) for example in read]) if read else torch.zeros(0, 1)
        whitening = standardising(matrix.to(states.device))
        super().__init__(
            replace(states.info(*matrix.shape), rank=whitening.rank), matrix, [*self._ids], whitening, None
        )

    def for_examples(self, examples: Sequence[Example], task: Task) -> Space:
        """The space that holds these. Neither their order nor their concepts, groups or values enter it."""
        return _holding(self, _distinct(examples), task)

    def holding(self, examples: Sequence[Example], task: Task) -> "TextSpace":
        fill([self._states], [entry_of(example) for example in examples], task)
        return TextSpace(self._states, examples)

    def match(self, texts: Sequence[str], forms: Forms, task: Task) -> dict[str, Match]:
        return {
            text: Match(Word(text, (self._ids[text],), is_text=True), (text,))
            if text in self._ids
            else Match(Word(text, (), is_text=True), reason=self._unread.get(text, "not among the project's texts"))
            for text in texts
        }

    def background(self, forms: Forms, task: Task) -> list[Word]:
        raise InputError(NO_BACKGROUND)

    def label(self, id: int) -> str:
        return self.labels[id]


_holding = remembered(TextSpace.holding)


def _distinct(examples: Sequence[Example]) -> tuple[Example, ...]:
    by_label = {example.label: Example(example.text, example.focus) for example in examples}
    return tuple(by_label[label] for label in sorted(by_label))


def text_states(spec: SpaceSpec, device: torch.device, task: Task) -> States:
    layer = default_layer(model_facts(spec, task).layers) if spec.layer is None else spec.layer
    return States(replace(spec, layer=layer), device, task)


def open_texts(spec: SpaceSpec, device: torch.device, task: Task) -> TextSpace:
    return TextSpace(text_states(spec, device, task))
