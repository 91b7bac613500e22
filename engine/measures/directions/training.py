"""Everything that a source may see. Words that will score a direction are never in it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import torch
from torch import Tensor

from ...base.errors import InputError
from ...base.files import user_path
from ...base.memory import remembered
from ...base.registry import SOURCES
from ...base.seeds import generator
from ...base.settings import SpaceSpec
from ...base.task import Task
from ...concepts.words import Word, merge_variants
from ...geometry.linalg import unit
from ...models.extraction import extract
from ...models.loading import load_model
from ...spaces.space import Space
from ..study import Study
from ..verdicts.background import background_of
from .direction import Direction
from .inputs import Inputs, read_pairs, read_vectors, vectors_file

_RANDOM_WORDS = 1000


@dataclass(frozen=True)
class Training:
    study: Study
    words: Sequence[Word]
    rival: Sequence[Word] = ()
    random: Sequence[Word] = ()
    pairs: Sequence[tuple[Word, Word]] = ()
    toward_states: Sequence[Tensor] = ()
    away_states: Sequence[Tensor] = ()
    dictionary: Tensor | None = field(default=None, repr=False)
    """Unit vectors, whitened."""

    def direction(self, source: str) -> Direction | None:
        """None if the source lacks what it needs."""
        vector = SOURCES[source].load(__package__)(self)
        return None if vector is None or not vector.any() else Direction(unit(vector), self.study.space, source)

    def halves(self, number: int) -> tuple["Training", "Training"]:
        """Two resamples with nothing in common. A group stays whole."""
        random = generator(self.study.settings.seed, f"halves {number}")
        dealt, side_of = list[dict[str, list]]([{}, {}]), dict[str, int]()
        for name in ("words", "rival", "random", "pairs", "toward_states", "away_states"):
            items = getattr(self, name)
            for half in dealt:
                half[name] = []
            for turn, place in enumerate(random.permutation(len(items))):
                group = getattr(items[place], "group", "")
                dealt[side_of.setdefault(group, len(side_of) % 2) if group else turn % 2][name].append(items[place])
        return replace(self, **dealt[0]), replace(self, **dealt[1])  # type: ignore[arg-type]


def random_words(study: Study, avoiding: Sequence[Word]) -> tuple[list[Word], list[Word]]:
    """Background words to train on, and others to score with. Texts have no background."""
    if study.reads_texts:
        return [], []
    background = background_of(study)
    taken = set(background.places(avoiding).tolist())
    places = [place for place in background.draw(2 * _RANDOM_WORDS, study.settings.seed).tolist() if place not in taken]
    if len(places) < 20:
        raise InputError("These concepts hold nearly all the background words. Select a smaller concept.")
    words = sorted(merge_variants(map(background.word, places)).words)
    return words[::2], words[1::2]


def gather(study: Study, concept: str, inputs: Inputs, held: set[str], random: Sequence[Word]) -> Training:
    def fitted(id: str) -> Sequence[Word]:
        return merge_variants(word for word in study.words[id] if word.text not in held).words

    toward, away = _prompt_states(study, inputs)
    scoring = [study.matches[text].word for text in held]
    rival = fitted(inputs.rival) if inputs.rival else ()
    if study.reads_texts:  # the probe's other class
        others = study.words_of([inputs.rival] if inputs.rival else study.siblings(concept))
        random = [word for word in others if word.text not in held]
    file = vectors_file(inputs.vectors)
    dictionary = _dictionary(study.space, file, inputs.role, study.task) if inputs.vectors else None
    return Training(study, fitted(concept), rival, random, _pairs(study, inputs, scoring), toward, away, dictionary)


def _pairs(study: Study, inputs: Inputs, scoring: Sequence[Word]) -> list[tuple[Word, Word]]:
    if not inputs.pairs:
        return []
    study.need_words("A file of word pairs")
    sections = read_pairs(user_path(inputs.pairs))
    if inputs.section not in sections and (inputs.section or len(sections) > 1):
        raise InputError(f"Choose a section of {Path(inputs.pairs).name}: {', '.join(sections)}.")
    texts = sections.get(inputs.section) or next(iter(sections.values()))
    # As typed, since the pairs may differ in nothing but number or case.
    matches = study.space.match(list({word for pair in texts for word in pair}), "exact", study.task)
    usable = [(matches[a].word, matches[b].word) for a, b in texts if matches[a].word.tokens and matches[b].word.tokens]
    merged = merge_variants([*scoring, *(word for pair in usable for word in pair)])
    unseen = merged.places(scoring)
    if not (pairs := [pair for pair in usable if unseen.isdisjoint(merged.places(pair))]):
        raise InputError(
            f"None of the {len(texts)} pairs is two usable words that are not held out. Add pairs, or use a layer."
        )
    return pairs


def _prompt_states(study: Study, inputs: Inputs) -> tuple[list[Tensor], list[Tensor]]:
    if not (inputs.toward_prompts and inputs.away_prompts):
        return [], []
    prompts = (*inputs.toward_prompts, *inputs.away_prompts)
    states = list(_last_states(study.space, study.settings.space, prompts, study.task))
    return states[: len(inputs.toward_prompts)], states[len(inputs.toward_prompts) :]


@remembered
def _last_states(space: Space, spec: SpaceSpec, prompts: tuple[str, ...], task: Task) -> Tensor:
    layer = space.info.layers if space.info.layer is None else space.info.layer
    template, pooling = (spec.template, spec.pooling) if spec.texts else ("{word}", "last")
    entries = [(prompt, 0, len(prompt)) for prompt in prompts] if spec.texts else prompts
    found = extract(load_model(spec, space.device, task), entries, [layer], template, pooling, lambda _: task.check())
    if (found.lengths <= 0).any():
        raise InputError(f"The prompt “{prompts[found.lengths.argmin()][:40]}” is too long or unreadable. Reword it.")
    return found.states[layer].to(space.device)


@remembered
def _dictionary(space: Space, path: Path, role: str, task: Task) -> Tensor:
    whiten = space.whitening.from_addend if role == "add" else space.whitening.from_reader
    chunks = task.each("Whitening the vectors", read_vectors(path, role, space.info).split(2048))
    return torch.cat([unit(whiten(chunk.to(space.device))) for chunk in chunks])
