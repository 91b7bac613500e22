"""From what the user asked for to a steering vector. Whatever they left open is searched for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...base.errors import InputError
from ...base.memory import remembered
from ...base.seeds import generator
from ...base.task import Task
from ...concepts.words import Word, tokens_of
from ...models.causal import load_causal_model
from ...models.extraction import extract, why_unread
from ...models.model import Model
from ...spaces.space import Space
from ..directions.bench import find_direction, held_out_words, random_directions
from ..directions.direction import Direction
from ..directions.inputs import Inputs
from ..study import Study, files_read
from .prompts import Frame
from .search import Search, candidate_layers, search
from .split import Sides, Split, dealt, sides_of, undealt
from .vector import SteeringVector

DIFFERENCE = "difference"


class Aim(NamedTuple):
    toward: str
    inputs: Inputs
    """Its `rival` is the concept to move away from. Without one, the siblings are."""
    source: str
    layer: int | None
    alpha: float | None
    held_out: bool
    budget: float
    frame: Frame


@dataclass(frozen=True)
class Choice:
    vector: SteeringVector
    random: Tensor
    """An addend of the same size."""
    split: Split
    search: Search | None
    held: set[str] | None
    """The only words that may be measured, if the direction's source set some aside."""
    seen: set[int]
    """The tokens of the words that may not."""

    def unseen(self, word: Word) -> bool:
        return self.seen.isdisjoint(word.tokens) and (self.held is None or word.text in self.held)


def steered_model(study: Study, purpose: str = "Steering") -> Model:
    """While a model is first loaded, the task's preview says so."""
    spec, device = study.settings.space, study.space.device
    if _has_loaded.known(study.base_space) is None:
        study.task.preview("Loading the model…")
    model = load_causal_model(spec, device, study.task, purpose)
    _has_loaded(study.base_space)
    return model


@remembered
def _has_loaded(_: Space) -> bool:
    return True


def vocabulary_of(study: Study) -> Study:
    """The same words in the unembedding, where they have tokens to be predicted. Texts stay as they are."""
    return study if study.reads_texts or study.settings.layer is None else study.varied(layer=None)


def opposed(study: Study, aim: Aim) -> list[str]:
    return [aim.inputs.rival] if aim.inputs.rival else study.siblings(aim.toward)


def choose(study: Study, model: Model, aim: Aim, task: Task, before_waiting: Callable[[], None]) -> Choice:
    """The previews of `task` are the search so far."""
    if aim.layer is not None and aim.layer > model.layers:
        raise InputError(f"{model.name} has layers 0 to {model.layers}, and no layer {aim.layer}.")
    seed, sides = study.settings.seed, sides_of(vocabulary_of(study), aim.toward, opposed(study, aim))
    whitened, held, seen = None, None, set[int]()
    if aim.inputs.rival == aim.toward:
        raise InputError("Choose two different concepts.")
    if aim.source == DIFFERENCE:
        if not all(sides):
            raise InputError(
                f"{study.name(aim.toward)} needs examples, and another concept with others to set against them."
            )
        split = dealt(sides, seed) if aim.held_out else undealt(sides, None, seed)
        layers = tuple(candidate_layers(model.layers) if aim.layer is None else [aim.layer])
        addends = _differences(study, model, split.fitted, layers, before_waiting)
        seen = set(tokens_of(word for side in (*split.fitted, *split.choosing) for word in side if aim.held_out))
    else:
        study = study if aim.layer in (None, study.settings.layer) else study.varied(layer=aim.layer)
        held = held_out_words(study, study.hierarchy.order) if aim.held_out else None
        whitened = find_direction(study, aim.toward, aim.source, aim.inputs, held)
        split, layers, addends = undealt(sides, held, seed), (whitened.layer,), whitened.addend[None].to(model.device)

    found, layer, alpha = None, layers[0], aim.alpha
    if alpha is None or len(layers) > 1:
        if not all(split.choosing):
            raise InputError("Too few examples are held out to choose a strength. Add examples, or give α.")
        asked = model, layers, addends, split, aim.frame, aim.budget, seed, task
        if not search.known(*asked):
            before_waiting()
        found = search(*asked)
        assert found.chosen
        layer, alpha = found.chosen.layer, found.chosen.alpha if alpha is None else alpha
    addend = addends[layers.index(layer)]
    names = (
        study.name(aim.toward),
        ", ".join(map(study.name, opposed(study, aim) if aim.source in (DIFFERENCE, "contrast") else ())),
    )
    vector = SteeringVector(
        addend, layer, alpha, aim.source, *names, study.space.info, model.module.config.model_type,
        _module_after(model, layer), whitened, (*files_read(study.project), *aim.inputs.files),
    )  # fmt: skip
    return Choice(vector, _random_like(study, vector).to(model.device), split, found, held, seen)


def _differences(
    study: Study, model: Model, fitted: Sides, layers: tuple[int, ...], before_waiting: Callable[[], None]
) -> Tensor:
    """At each layer, the first side's mean state less the second's."""
    if study.reads_texts:
        spaces = [study.varied(layer=layer).space for layer in reversed(layers)][::-1]  # one pass keeps them all
        means = [[space.rows(np.array(tokens_of(side))).mean(0) for side in fitted] for space in spaces]
        found = torch.stack([toward - away for toward, away in means])
    else:
        asked = model, fitted, layers, study.settings.template, study.settings.pooling, study.task
        if _word_differences.known(*asked) is None:
            before_waiting()
        found = _word_differences(*asked)
    if not (found.isfinite().all() and found.any(1).all()):
        raise InputError(f"The two sides have the same mean state at layer {layers[0]}, or none. Choose another layer.")
    return found.to(model.device)


@remembered
def _word_differences(
    model: Model, fitted: Sides, layers: tuple[int, ...], template: str, pooling: str, task: Task
) -> Tensor:
    words = [word.text for side in fitted for word in side]
    found = extract(
        model, words, layers, template, pooling, lambda done: task.report("Reading the words", done, len(words))
    )
    for word, length in zip(words, found.lengths.tolist()):
        if reason := why_unread(length):
            task.on_notice(f"“{word[:40]}” is left out of the direction: it is {reason}.")
    toward, read = torch.arange(len(words)) < len(fitted.toward), torch.from_numpy(found.lengths > 0)
    return torch.stack(
        [found.states[n][toward & read].mean(0) - found.states[n][~toward & read].mean(0) for n in layers]
    )


def _random_like(study: Study, vector: SteeringVector) -> Tensor:
    """Of the same length, measured in the space in which the vector was found."""
    if vector.whitened:
        return Direction(random_directions(study, 1)[0], study.space, "random").addend
    noise = torch.from_numpy(
        generator(study.settings.seed, "random direction").standard_normal(len(vector.addend), np.float32)
    )
    return noise * float(vector.addend.norm()) / noise.norm()


def _module_after(model: Model, layer: int) -> str:
    wanted = model.blocks[layer] if layer < model.layers else model.module.get_output_embeddings()
    return next(name for name, part in model.module.named_modules() if part is wanted)
