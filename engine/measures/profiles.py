"""An effect's profile over spaces, and the layer that is best."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base.memory import remembered
from ..base.seeds import digest
from ..base.task import Task
from ..concepts import edits
from ..concepts.hierarchy import Concept, Hierarchy
from ..concepts.project import Project
from ..models.locate import local_fingerprint
from ..spaces.opener import Opener
from .comparison import at_layers, space_name
from .effects import Blocks, Effect, Score, effects
from .study import Study
from .verdicts.table import TESTS

MOST_TEXTS = 500
"""Of each concept. Every layer's states are held at once, and an effect uses no more than these."""
NEARLY = 0.9


class Place(NamedTuple):
    """One space in a comparison."""

    model: str
    revision: str | None
    layer: int | None
    layers: int

    @property
    def title(self) -> str:
        return space_name(self.model, self.revision, self.layer)

    @property
    def depth(self) -> float | None:
        """From 0 at the embeddings to 1 at the final state."""
        return None if self.layer is None else self.layer / max(1, self.layers)


class Best(NamedTuple):
    """Of some places, as indices into all that were compared."""

    place: int
    nearly: tuple[int, int]
    """The first and last of the run of places around it that come within a tenth, or a standard error, of it."""
    effect: float
    low: float
    high: float
    chance: float
    held_out: bool
    """Chosen on half of the examples, and scored on the others. Otherwise there were too few, and it is flattered."""

    @property
    def beats_chance(self) -> bool:
        return not (self.effect <= self.chance or self.low <= 0)


def best_of(places: Sequence[int], found: Sequence[Sequence[Effect]]) -> Best | None:
    """`found` holds each place's effects, one a concept. Their mean decides."""
    own = [found[place] for place in places]
    halved = [[e for e in each if np.isfinite(e.choosing + e.scoring.effect)] for each in own]
    if held_out := any(halved):
        choosing = np.array([np.mean([e.choosing for e in each]) if each else np.nan for each in halved])
        scores = [Score.mean([e.scoring for e in each]) for each in halved]
    else:
        scores = [Score.mean([e.whole for e in each]) for each in own]
        choosing = np.array([score.effect for score in scores])
    if not np.isfinite(choosing).any():
        return None
    top = int(np.nanargmax(choosing))
    slack = np.fmax((1 - NEARLY) * abs(choosing[top]), scores[top].error)
    short = np.flatnonzero(~(choosing >= choosing[top] - slack))
    first, last = short[short < top].max(initial=-1) + 1, short[short > top].min(initial=len(places)) - 1
    score = scores[top]
    (low, high), nearly = score.interval, (places[first], places[last])
    return Best(places[top], nearly, float(score.effect), low, high, float(score.chance), held_out)


def _surplus(concept: Concept) -> list[str]:
    """The labels beyond MOST_TEXTS. Paired concepts keep the same groups, and large groups all keep a share."""
    if len(concept.words) <= MOST_TEXTS:
        return []
    met: Counter[str] = Counter()
    ranks = {}
    for example in sorted(concept.examples, key=lambda example: digest(example.label)):
        met[group := example.group or example.label] += 1
        ranks[example.label] = met[group], digest(group)
    return sorted(ranks, key=ranks.__getitem__)[MOST_TEXTS:]


@remembered
def _sampled(hierarchy: Hierarchy) -> Hierarchy:
    surplus = [(concept.id, label) for concept in hierarchy for label in _surplus(concept)]
    return edits.remove_words(hierarchy, surplus) if surplus else hierarchy


def comparable(project: Project) -> Project:
    """Without what no effect depends on, and with a long list of texts sampled."""
    hierarchy = _sampled(project.hierarchy) if project.reads_texts else project.hierarchy
    return Project("", hierarchy, project.settled, project.excluded).with_settings(layer=None)


class Question(NamedTuple):
    """What is measured in every space."""

    effect: str
    ids: tuple[str, ...]
    only: frozenset[str] | None

    @property
    def needs_background(self) -> bool:
        return self.effect in TESTS and TESTS[self.effect].needs_words


def profile(
    opener: Opener, project: Project, layers: Sequence[int | None], question: Question, task: Task
) -> list[tuple[Effect, ...]]:
    """Each layer's effects, for one model."""
    return _profile.each(opener, project, local_fingerprint(project.space), question, task, list(layers))


@remembered
def _profile(
    opener: Opener, project: Project, _files: str | None, question: Question, task: Task, layers: Sequence[int | None]
) -> list[tuple[Effect, ...]]:
    task.preview("Testing the concepts in each space…")
    found, blocks = [], None
    for done, each in enumerate(at_layers(opener, project, layers, task, question.needs_background)):
        name = space_name(each.settings.model, each.settings.revision, each.settings.layer)
        task.report(f"Testing {name}", done, len(layers))
        study = Study(each, opener, task.part(f"Testing {name}", done, len(layers)), question.only)
        blocks = blocks or Blocks.dealt(study)
        found.append(tuple(effects(study, question.ids, question.effect, blocks)))
    return found
