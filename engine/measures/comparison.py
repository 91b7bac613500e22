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
from ..models.locate import hub_name, local_path
from ..reports.summary import tidy_rows
from ..spaces.layer import prepare_layers
from ..spaces.opener import Opener
from ..spaces.states import model_facts
from ..spaces.texts import default_layer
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
            count = model_facts(spec, task)[2]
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


def _projects(opener: Opener, project: Project, layers: Sequence[int | None], task: Task) -> list[Project]:
    """The project at each layer, with all their states cached from one pass."""
    projects = [project.with_settings(layer=layer) for layer in layers]
    if specs := [each.settings.space for each in projects if each.settings.layer is not None]:
        prepare_layers(specs, project.hierarchy.words, opener.device, task)
    return projects


def usable_words(opener: Opener, project: Project, layers: Sequence[int | None], task: Task) -> frozenset[str]:
    """The words that have a vector at all these layers of the project's model."""
    usable = set(project.hierarchy.words)
    # A word that one layer can read, all can.
    for each in {each.settings.layer is None: each for each in _projects(opener, project, layers, task)}.values():
        matches = Study(each, opener, task).matches
        usable &= {text for text, match in matches.items() if match.word.tokens}
    return frozenset(usable)


def analyse_layers(
    opener: Opener, project: Project, layers: Sequence[int | None], only: frozenset[str] | None, task: Task
) -> Iterator[Analysis]:
    projects = _projects(opener, project, layers, task)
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


def comparison_rows(analysis: Analysis) -> list[dict[str, Any]]:
    settings = analysis.project.settings
    model, revision = (settings.model, None) if local_path(settings.space) else hub_name(settings.space)
    where = {"project": analysis.project.name, "model": model, "revision": revision, "commit": analysis.space.revision}
    return [{**where, "layer": settings.layer, **row} for row in tidy_rows(analysis)]


def read_sweep(path: Path) -> list[dict[str, Any]]:
    try:
        with reading_hdf5(path) as file:
            return json.loads(file["rows"][()])
    except (OSError, KeyError, ValueError) as error:
        raise InputError(f"{path.name} is not a sweep's HDF5 file. Make one with `conceptlens sweep`.") from error
