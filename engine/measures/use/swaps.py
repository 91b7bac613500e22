"""Two concepts of a project swapped inside its model: at every layer for a verdict, or along every source."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from ...base.errors import InputError
from ...base.memory import remembered
from ...base.registry import SOURCES
from ...base.task import Task
from ...concepts.project import Project
from ...models.causal import load_causal_model
from ...models.model import Model
from ...spaces.opener import Opener
from ..directions.bench import find_direction, find_directions, random_directions
from ..directions.direction import Direction
from ..directions.inputs import Inputs
from ..directions.scores import Bench
from ..study import Study
from .cases import hold_out
from .experiment import Axis, Experiment
from .outcome import PER_LAYER, Use
from .question import Question, ask, without_mentioned
from .scores import Answers
from .wording import method


def measure_use(
    project: Project, opener: Opener, task: Task, ids: Sequence[str], question: Question, source: str = PER_LAYER,
    inputs: Inputs | None = None,
) -> Use:  # fmt: skip
    """A `source` of the bench gives one direction, of the first concept against the second, in the project's space."""
    if source != PER_LAYER and source not in SOURCES:
        raise InputError(f"There is no source “{source}”. Choose from: {', '.join([PER_LAYER, *SOURCES])}.")
    model = _causal_model(project, opener, task)
    if source == PER_LAYER:
        result = swap_everywhere(model, question, task, None, None)
    else:
        study, inputs = Study(project, opener, task), replace(inputs or Inputs(), rival=ids[1])
        question = without_mentioned(question, [*inputs.toward_prompts, *inputs.away_prompts])
        direction = find_direction(study, ids[0], source, inputs, _held_labels(model, question, task))
        result = swap_everywhere(model, question, task, direction.addend, direction.reader)
        layer = study.space.info.layer
        result = replace(result, source=source, fitted_in="the unembedding" if layer is None else f"layer {layer}")
    return replace(result, method=method(result))


def _causal_model(project: Project, opener: Opener, task: Task) -> Model:
    return load_causal_model(project.space, opener.device, task, "Swapping a concept")


def _held_labels(model: Model, question: Question, task: Task) -> set[str]:
    """What a source may not see: the held-out examples, and the rest of their groups."""
    endings = Answers(model, question.prompt, question.answers).endings if question.answers else [()]
    parts, _ = hold_out(model, question, task, max(map(len, endings)))
    groups = {case.item.group for case in (*parts.held, *parts.standing)}
    return {item.label for side in question.sides for item in side.items if item.group in groups}


@remembered
def swap_everywhere(model: Model, question: Question, task: Task, addend: Tensor | None, reader: Tensor | None) -> Use:
    """Along each layer's own mean difference, unless a direction is given. Each result on the way is previewed."""
    task.preview(f"Running {model.name}…")
    experiment = Experiment(model, question, task)
    result = experiment.opening
    if not result.behaviour.passed:
        return replace(result, verdict="no-behaviour")
    task.preview(result)
    axis = None if addend is None or reader is None else Axis(addend, reader)
    swaps = [experiment.swap(layer, axis) for layer in range(model.layers)]
    result = experiment.with_side_contrast(result)
    for layers in experiment.results(swaps):
        task.preview(result := replace(result, layers=layers))
    return replace(result, verdict="used" if any(layer.used for layer in result.layers) else "not-shown")


def with_swaps(bench: Bench, study: Study, inputs: Inputs, prompt: str = "", answers: Sequence[str] = ()) -> Bench:
    """The bench, with what each source's direction does when the concept and its rival are swapped along it.

    The swap is at the space's layer. No token reads the final state of another, so the unembedding's directions and
    the last layer's are swapped at the middle layer.
    """
    if inputs.rival is None:
        raise InputError("A swap needs a second concept. Name the one to contrast with.")
    task, layer = study.task, study.space.info.layer
    model = _causal_model(study.project, study.opener, task)
    question = ask(study.project, (bench.concept, inputs.rival), prompt, answers)
    question = without_mentioned(question, [*inputs.toward_prompts, *inputs.away_prompts])
    directions = find_directions(study, bench.concept, inputs, _held_labels(model, question, task))
    directions["random"] = Direction(random_directions(study, 1)[0], study.space, "random")
    addends, readers = (
        torch.stack([getattr(each, role) for each in directions.values()]) for role in ("addend", "reader")
    )
    layer = model.layers // 2 if layer in (None, model.layers) else layer
    if not _swap_along.known(model, question, task, layer, addends, readers):
        task.preview(bench)
    found = _swap_along(model, question, task, layer, addends, readers)
    swaps = dict(zip(directions, found.layers[1:]))
    scores = {source: replace(score, swap=swaps.get(source)) for source, score in bench.scores.items()}
    return replace(bench, scores=scores, swapped=replace(found, layers=found.layers[:1]))


@remembered
def _swap_along(model: Model, question: Question, task: Task, layer: int, addends: Tensor, readers: Tensor) -> Use:
    """Its `layers` are all at one layer: first along that layer's mean difference, and then along each direction."""
    experiment = Experiment(model, question, task)
    if not experiment.opening.behaviour.passed:
        return replace(experiment.opening, verdict="no-behaviour")
    swaps = [experiment.swap(layer, axis) for axis in (None, *map(Axis, addends, readers))]
    *_, layers = experiment.results(swaps, examples=False)
    result = experiment.with_side_contrast(experiment.opening)
    return replace(result, layers=layers, verdict="used" if layers[0].used else "not-shown")
