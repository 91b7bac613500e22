"""What the training cases give: the direction at each layer, and the null of its effect."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...base.task import Task
from ...geometry.statistics import p_value
from ...models.extraction import extract_batches
from ...models.model import Model
from .cases import Case, deals, side_means
from .question import Prompt


class Trained(NamedTuple):
    """Each has a row a layer."""

    difference: Tensor
    """The second side's mean state less the first's."""
    variance: Tensor
    null: np.ndarray
    """The gradient's product with that difference, under each deal of the cases."""


def train(model: Model, prompt: Prompt, cases: Sequence[Case], gradient: Tensor, seed: int, task: Task) -> Trained:
    """In one pass, which keeps of each case only a number a layer. `gradient` is on the CPU."""
    weights, layers = side_means(deals(cases, seed)), range(len(gradient))
    difference, total, squares = torch.zeros(3, *gradient.shape, dtype=torch.float64)
    along = np.zeros((len(cases), len(layers)))

    def report(done: int) -> None:
        task.report("Running the training examples", done, len(cases))

    entries = [prompt.entry(case.item) for case in cases]
    for part in extract_batches(model, entries, layers, prompt.template, prompt.pooling, report):
        for layer, rows in part.states.items():
            states = rows.double()
            difference[layer] += torch.from_numpy(weights[0, part.places]) @ states
            total[layer] += states.sum(0)
            squares[layer] += states.square().sum(0)
            along[part.places, layer] = (states @ gradient[layer].double()).numpy()
    variance = squares / len(cases) - (total / len(cases)).square()
    return Trained(difference.float(), variance.float(), (weights[1:] @ along).T)


def adjusted_p_values(effects: Sequence[float], null: np.ndarray) -> list[float]:
    """Each effect against the largest of all under each deal, in standard units. `null` is effects × deals."""
    both = np.column_stack([effects, null])
    standard = both / np.sqrt(np.square(both).mean(1, keepdims=True)).clip(1e-12)
    return [p_value(effect, standard[:, 1:].max(0)) for effect in standard[:, 0]]
