"""What the swaps found, as plain data."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

REAL_SHARE = 0.2
"""The least share of the gap that a swap must recover to count."""
LEAST_HELD, USUAL_HELD, MOST_HELD = 4, 12, 200
"""How many examples of each concept are swapped."""
SHOWN_TOKENS = 5
PER_LAYER = "per-layer"
"""In the place of a source: each layer's own mean difference."""


@dataclass(frozen=True)
class Behaviour:
    """Whether the model behaves differently on the two concepts' held-out examples."""

    effect: float
    """The AUC with which the score tells them apart."""
    p: float
    gap: float
    """The second concept's mean score less the first's, in logits."""
    passed: bool
    scores: tuple[tuple[float, ...], tuple[float, ...]]
    """Of each concept's held-out examples."""


class NextToken(NamedTuple):
    """With its probability before the swap and after it."""

    token: str
    before: float
    after: float


@dataclass(frozen=True)
class Example:
    prompt: str
    side: int
    """0 for an example of the first concept, and 1 for the second."""
    next_tokens: tuple[NextToken, ...]
    """The likeliest before the swap, and then any more that are among the likeliest after it."""

    def likeliest(self, stage: Literal["before", "after"], count: int = SHOWN_TOKENS) -> list[NextToken]:
        return sorted(self.next_tokens, key=lambda token: -getattr(token, stage))[:count]


@dataclass(frozen=True)
class Layer:
    """One swap. Intervals hold 95%."""

    layer: int
    decodable: float
    """The held-out AUC along the direction."""
    decodable_interval: tuple[float, float]
    recovered: float
    """The share of the gap that the swap moves the score by."""
    recovered_interval: tuple[float, float]
    null: tuple[float, float]
    """The range of that share under re-dealt training labels, to first order."""
    p: float
    """Adjusted for the choice among the layers."""
    side_effect: float | None
    """The share of its own gap that the parent's contrast moves by."""
    used: bool
    examples: tuple[Example, ...] = ()


@dataclass(frozen=True)
class Setup:
    """What was run. Each pair holds the first concept's value, and then the second's."""

    prompt: str
    chat: bool
    pooling: str
    """What was swapped: the example's "last" token, all that enter its "mean", or the "end" of the chat template."""
    read_there: bool
    """The behaviour is read at a token that was swapped."""
    answers: tuple[str, ...]
    texts: bool
    listed: tuple[int, int]
    held_out: tuple[tuple[str, ...], tuple[str, ...]]
    trained: tuple[int, int]
    shared: tuple[str, ...]
    """Entries that were left out because both concepts, or a source's prompts, have them."""
    unusable: tuple[str, ...]
    """Entries that the tokenizer does not know, or that are too long."""


@dataclass(frozen=True)
class Use:
    concepts: tuple[str, str]
    behaviour: Behaviour
    setup: Setup
    model: str
    depth: int
    """How many blocks the model has."""
    verdict: Literal["used", "not-shown", "no-behaviour"] | None = None
    """None while the layers are still coming."""
    layers: tuple[Layer, ...] = ()
    source: str = PER_LAYER
    fitted_in: str = ""
    """The space that a source's direction came from."""
    side_contrast: tuple[str, str] | None = None
    """The parent and its siblings, whose contrast the swap should leave alone."""
    no_side_effect: str = ""
    """Why none was measured."""
    shown: int | None = None
    """The layer whose examples a picture shows."""
    method: str = ""

    @property
    def best(self) -> Layer | None:
        """The layer that recovers most, among those that count as used if any do."""
        return max(self.layers, key=lambda layer: (layer.used, layer.recovered), default=None)
