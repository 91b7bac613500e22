"""How the verdicts in the results file that a project was opened from differ from today's."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...base.errors import InputError
from ...base.hdf5 import reading_hdf5
from ...base.memory import remembered
from ...concepts.project import Project, project_from_data
from ...concepts.sources import RESULTS_SUFFIXES
from .outcomes import Verdict

_LISTED = 5


class _Stored(NamedTuple):
    project: Project
    release: str
    verdicts: dict[str, list[str]]
    """By id: the verdict and its qualifiers."""


@remembered
def _stored(path: Path) -> _Stored:
    with reading_hdf5(path) as file:
        ids, labels, qualifiers = (file[f"concepts/{name}"].asstr()[:] for name in ("id", "verdict", "qualifiers"))
        return _Stored(
            project_from_data(json.loads(file["project"][()]), path.name),
            json.loads(file["versions"][()])["conceptlens"],
            {id: [label, *own.split()] for id, label, own in zip(ids, labels, qualifiers) if label},
        )


def _judged_by(project: Project) -> tuple:
    return [concept._replace(colour=None) for concept in project.hierarchy], project.settings, project.excluded


def changed_verdicts(project: Project, verdicts: Mapping[str, Verdict]) -> str:
    """A sentence, or nothing if they agree or the project has been changed since it was opened."""
    for path in project.read_from:
        with suppress(OSError, KeyError, ValueError, InputError):  # a sweep, or a file that has gone since
            stored = _stored(path) if path.suffix.lower() in RESULTS_SUFFIXES else None
            if stored and _judged_by(stored.project) == _judged_by(project):
                return _sentence(project, path.name, stored, verdicts)
    return ""


def _sentence(project: Project, file: str, stored: _Stored, verdicts: Mapping[str, Verdict]) -> str:
    changes = [
        f"{project.hierarchy[id].name} was “{', '.join(was)}” and is “{', '.join(now)}”"
        for id, was in stored.verdicts.items()
        if set(was) != set(now := [verdicts[id].label, *verdicts[id].qualifiers])
    ]
    if not changes:
        return ""
    listed = "; ".join(changes[:_LISTED]) + f"; and {len(changes) - _LISTED:,} more" * (len(changes) > _LISTED)
    return f"The verdicts that ConceptLens {stored.release} stored in {file} differ from today's: {listed}."
