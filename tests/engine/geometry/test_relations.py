"""Angles and simplices."""

import numpy as np
import pytest
import torch

from conceptlens.engine.geometry import relations


def rows(count, width, seed=0):
    random = np.random.default_rng(seed)
    mixing = np.eye(width) + 3 * np.outer(*random.standard_normal((2, width))) / width**0.5
    return torch.tensor(random.standard_normal((count, width)) @ mixing + 0.7, dtype=torch.float32)


def test_an_undefined_angle_is_not_a_right_angle():
    vector = rows(1, 8)[0]
    assert relations.cosines(vector, relations.difference(vector, vector * (1 + 1e-7))).isnan()
    assert relations.cosines(vector, relations.difference(0 * vector, vector)).isnan()


def test_a_regular_simplex():
    vertices = torch.eye(6)[:4]
    assert float(relations.edge_spread(vertices)) == pytest.approx(0, abs=1e-6)
    assert torch.allclose(relations.normal_foot(vertices), vertices.mean(0), atol=1e-6)
    assert relations.angle_to_simplex(vertices, vertices.sum(0)) == pytest.approx(90, abs=1e-3)
    assert relations.angle_to_simplex(vertices, vertices[0] - vertices[1]) == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize("count", [3, 4])
def test_the_axes_of_a_small_simplex_keep_its_edges(count):
    vertices = rows(count, 50)
    axes, share = relations.simplex_axes(vertices)
    assert share == 1
    assert torch.allclose(relations.edge_lengths(vertices @ axes.T), relations.edge_lengths(vertices), rtol=1e-4)
