"""One project in several spaces: the ground of the Compare view and of sweeps."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..base.hdf5 import reading_hdf5
from ..base.settings import SpaceSpec
from ..base.task import Task
from ..concepts.project import Project
from ..models.extraction import Entry
from ..spaces.layer import background_words
from ..spaces.opener import Opener
from ..spaces.states import States, fill, model_facts
from ..spaces.texts import default_layer, entry_of
from .analysis import Analysis, measure, with_verdicts
from .study import Study

UNEMBEDDING = "unembedding"
USUAL = "two-thirds"


def own_layer(project: Project) -> str:
    """The name of the space that a project opens in."""
    layer = project.settings.layer
    return str(layer) if layer is not None else USUAL if project.reads_texts else UNEMBEDDING


def layers_named(names: Sequence[str], spec: SpaceSpec, task: Task) -> list[int | None]:
    """From numbers, `unembedding`, `two-thirds`, `all`, and `some`: nine layers from the first to the last."""
    layers: list[int | None] = []
    for name in names:
        if name in ("all", "some"):
            count = model_facts(spec, task).layers
            layers += range(count + 1) if name == "all" else [round(count * step / 8) for step in range(9)]
        elif name == USUAL:
            layers.append(default_layer(model_facts(spec, task).layers))
        elif name == UNEMBEDDING and spec.texts:
            raise InputError("The unembedding has no vector for a text. Give layers.")
        elif name == UNEMBEDDING or name.isdecimal():
            layers.append(None if name == UNEMBEDDING else int(name))
        else:
            raise InputError(f"“{name}” is not a layer. Give numbers, all, some or {UNEMBEDDING}.")
    return list(dict.fromkeys(layers))


def _wanted(
    opener: Opener, project: Project, layers: Sequence[int | None], tested: bool, task: Task
) -> tuple[list[States], list[Entry]]:
    """The states of these layers, and all that they must hold. With `tested`, the whole background."""
    specs = [project.with_settings(layer=layer).space for layer in layers if layer is not None]
    stores, hierarchy = [States(spec, opener.device, task) for spec in specs], project.hierarchy
    if project.reads_texts:
        return stores, [entry_of(hierarchy.example(label)) for label in hierarchy.words]
    return stores, [*background_words(stores[0], tested), *hierarchy.words] if stores else []


def still_to_run(
    opener: Opener, project: Project, layers: Sequence[int | None], tested: bool, task: Task
) -> dict[int, int]:
    """For each layer, how many words or texts the model has yet to be run on."""
    stores, entries = _wanted(opener, project, layers, tested, task)
    return {states.layer: states.count_missing(entries) for states in stores}


def at_layers(
    opener: Opener, project: Project, layers: Sequence[int | None], task: Task, tested: bool = True
) -> list[Project]:
    """The project at each layer, with all their states cached from one pass."""
    stores, entries = _wanted(opener, project, layers, tested, task)
    fill([states for states in stores if states.count_missing(entries)], entries, task)
    return [project.with_settings(layer=layer) for layer in layers]


def usable_words(
    opener: Opener, project: Project, layers: Sequence[int | None], task: Task, tested: bool = True
) -> frozenset[str]:
    """The words that have a vector at all these layers of the project's model."""
    usable = set(project.hierarchy.words)
    # A word that one layer can read, all can.
    projects = at_layers(opener, project, layers, task, tested)
    for at_layer in {each.settings.layer is None: each for each in projects}.values():
        matches = Study(at_layer, opener, task).matches
        usable &= {text for text, match in matches.items() if match.word.tokens}
    return frozenset(usable)


def analyse_layers(
    opener: Opener, project: Project, layers: Sequence[int | None], only: frozenset[str] | None, task: Task
) -> Iterator[Analysis]:
    projects = at_layers(opener, project, layers, task)
    for done, each in enumerate(projects):
        name = space_name(each.settings.model, each.settings.revision, each.settings.layer)
        inner = task.part(f"Testing {name}", done, len(projects))
        study = Study(each, opener, inner, only)
        yield with_verdicts(measure(study), study)


def space_name(model: str, revision: str | None, layer: int | None) -> str:
    return f"{model_name(model, revision)}, {UNEMBEDDING if layer is None else f'layer {layer}'}"


def model_name(model: str, revision: str | None) -> str:
    short = revision[:7] if revision and len(revision) == 40 else revision
    return Path(model).name + (f"@{short}" if short and short != "main" else "")


def read_sweep(path: Path) -> list[dict[str, Any]]:
    try:
        with reading_hdf5(path) as file:
            return json.loads(file["rows"][()])
    except (OSError, KeyError, ValueError) as error:
        raise InputError(f"{path.name} is not a sweep's HDF5 file. Make one with `conceptlens sweep`.") from error
