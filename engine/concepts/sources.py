"""Anything that names a project: a project file, a results file, a word list or an example."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..base.errors import InputError
from ..base.files import read_bytes, read_text, user_path
from ..base.shipped import EXAMPLES, RESOURCES
from .edits import graft
from .hierarchy import Concept, Hierarchy
from .importers.cut import cut
from .importers.draft import Choices, Imported
from .importers.reading import read_file
from .project import Project, is_project, project_from_data
from .wordnet import ROOT_NAMES, wordnet

RESULTS_SUFFIXES = (".h5", ".hdf5")
_WORDNET_EXAMPLES = {f"wordnet-{name}": part for part, name in ROOT_NAMES.items()}


def example_names() -> list[str]:
    return [*sorted(path.stem for path in EXAMPLES.glob("*.json")), *_WORDNET_EXAMPLES]


def wordnet_project(part: str, synsets: list[str]) -> Project:
    """A project of these synsets. WordNet's words are clean already, so they skip the importers' cleaning."""
    name, hierarchy = f"WordNet {ROOT_NAMES[part]}", wordnet().whole(synsets)
    if len(hierarchy.roots) > 1:
        hierarchy = graft(Hierarchy([Concept(name, name)]), hierarchy, name)
    credit = "WordNet 3.0 (Princeton University): synsets with more than 50 tokens, only children merged."
    return Project(name, hierarchy, description=credit)


def load(source: str | Path, choices: Choices | None = None) -> Imported:
    """A file wins over an example of the same name."""
    choices = choices or Choices()
    return cut(_load(source, choices), choices.branch, choices.depth)


def _load(source: str | Path, choices: Choices) -> Imported:
    path = user_path(source)
    if str(source) in example_names() and not path.is_file():
        if part := _WORDNET_EXAMPLES.get(str(source)):
            return Imported(wordnet_project(part, json.loads(read_bytes(RESOURCES / "wordnet-examples.json"))[part]))
        return Imported(project_from_data(json.loads(read_bytes(EXAMPLES / f"{source}.json")), str(source)))
    if not path.exists():
        raise InputError(
            f"There is no file {source}. Check the path, or name an example: {', '.join(example_names())}."
        )
    imported = _read(path, choices)
    return replace(imported, project=imported.project.also_read_from(path, choices.graph, choices.names))


def _read(path: Path, choices: Choices) -> Imported:
    suffix = path.suffix.lower()
    if suffix in RESULTS_SUFFIXES:
        return _project_in_results(path)
    if suffix == ".json":
        data = None
        with suppress(ValueError, RecursionError):  # the importer explains what is wrong with it
            data = json.loads(read_text(path))
        if isinstance(data, dict) and is_project(data):
            return Imported(project_from_data(data, path.name), is_project_file=True)
    return read_file(path, choices)


def read_word_list(source: str | Path) -> tuple[str, ...]:
    """All the words of a file, whatever its categories."""
    return tuple(load(source, Choices(as_is=True)).project.hierarchy.words)


def _project_in_results(path: Path) -> Imported:
    from ..base.hdf5 import reading_hdf5

    try:
        with reading_hdf5(path) as file:
            data, is_sweep = json.loads(file["project"][()]), "jobs" in file
        if not is_project(data):
            raise ValueError
    except (OSError, KeyError, ValueError, TypeError) as error:
        raise InputError(f"{path.name} is not a whole ConceptLens results file. Export the results again.") from error
    return Imported(project_from_data(data, path.name), is_sweep=is_sweep)
