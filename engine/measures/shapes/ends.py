"""A value as a direction: the regression's, to read it, and the contrast of its two ends, to steer along it."""

from dataclasses import replace

import numpy as np
import torch

from ...base.errors import InputError
from ...concepts import edits
from ...concepts.project import Project
from ...geometry.linalg import unit
from ..directions.direction import Direction
from ..study import Study, files_read
from .listing import find_value, listed_values, valued_words
from .ridge import weights


def fitted_direction(study: Study, id: str, name: str, log: bool = False) -> Direction:
    """The ridge regression's weights, fitted on all the examples. The value rises along it."""
    name = find_value(study.hierarchy, id, name)
    valued = valued_words(study, id, name, log)
    rows, values = study.space.word_vectors(valued.words), np.array(valued.values)
    values /= abs(values).max()
    vector = weights(rows, torch.as_tensor(values - values.mean()).to(rows))
    return Direction(unit(vector), study.space, f"value:{name}", tuple(files_read(study.project)))


def with_value_ends(project: Project, id: str, name: str) -> tuple[Project, str, str]:
    """With the concept's top and bottom thirds by a value as two more concepts, and their ids in that order."""
    hierarchy = project.hierarchy
    name = find_value(hierarchy, id, name)
    pairs = list(listed_values(hierarchy, id, name))
    values = np.array([value for _, value in pairs])
    if values.min() == values.max():
        raise InputError(f"All the examples of {hierarchy[id].name} have the same {name}, so it has no direction.")
    low, high = np.quantile(values, [1 / 3, 2 / 3])
    # Where most values are equal, that value belongs to the end that would otherwise be empty, if either.
    tops = values >= high if low < high or high == values.max() else values > high
    bottoms = values <= low if low < high or low == values.min() else values < low
    top, bottom = ({label for (label, _), inside in zip(pairs, end) if inside} for end in (tops, bottoms))
    ids = []
    for title, labels in ((f"high {name}", top - bottom), (f"low {name}", bottom - top)):
        hierarchy = edits.add_concept(hierarchy, title, id)
        ids.append(hierarchy.concepts[-1].id)
        hierarchy = edits.add_words(hierarchy, ids[-1], map(hierarchy.example, sorted(labels)))
    return replace(project, hierarchy=hierarchy), ids[0], ids[1]
