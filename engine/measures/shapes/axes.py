"""Words on their own principal axes."""

import numpy as np
import torch

from ...base.memory import remembered
from ...concepts.words import Word
from ...geometry.linalg import gram, precise, unit
from ...spaces.space import Space

AXES = 3


@remembered
def own_axes(space: Space, words: tuple[Word, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Each word's position on three axes, and each axis's share of the variance.

    The axes are those of the words' directions from their mean (spherical PCA), or one odd word, such as `may` among
    the months, would take an axis for itself. Give the words sorted: the picture then cannot depend on their order.
    """
    rows = space.word_vectors(words)
    rows = rows - rows.mean(0)
    directions, few = unit(rows), len(rows) <= rows.shape[1]
    variances, axes = torch.linalg.eigh(precise(gram(directions if few else directions.T.contiguous())))
    axes = (axes * (variances > 1e-5 * variances[-1])).flip(1)[:, :AXES].to(rows)
    positions = (rows @ (unit(axes.T @ directions).T if few else axes)).cpu().numpy()
    positions = np.pad(positions, ((0, 0), (0, AXES - positions.shape[1])))
    positions *= np.sign(np.take_along_axis(positions, abs(positions).argmax(0)[None], 0))
    return positions, np.square(positions).sum(0) / max(float(rows.square().sum()), 1e-12)
