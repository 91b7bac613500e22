"""Concept vectors and probes, against scikit-learn."""

import numpy as np
import pytest
import torch
from sklearn.covariance import ledoit_wolf
from sklearn.linear_model import LogisticRegression

from conceptlens.engine.base.registry import ESTIMATORS
from conceptlens.engine.geometry import estimators, linalg, probes


def rows(count, width, seed=0):
    random = np.random.default_rng(seed)
    mixing = np.eye(width) + 3 * np.outer(*random.standard_normal((2, width))) / width**0.5
    return torch.tensor(random.standard_normal((count, width)) @ mixing + 0.7, dtype=torch.float32)


def naive_lda(tokens):
    tokens = tokens.double().numpy()
    direction = np.linalg.solve(ledoit_wolf(tokens)[0], tokens.mean(0))
    return direction * (direction @ tokens.mean(0)) / (direction @ direction)


@pytest.mark.parametrize("sizes", [[3], [4, 5, 6, 40], [96], [97, 700], [30] * 40, [5, 50, 200]])
def test_lda_equals_scikit_learn(sizes):
    table = rows(700 if max(sizes) > 30 else 60, 96)
    sets = [np.random.default_rng(at).permutation(len(table))[:size] for at, size in enumerate(sizes)]
    for vector, members in zip(estimators.lda(table, sets), sets):
        expected = naive_lda(table[members])
        assert np.linalg.norm(vector.numpy() - expected) < 1e-4 * np.linalg.norm(expected)


@pytest.mark.parametrize("tokens", [rows(1, 20).repeat(5, 1), rows(2, 20).repeat(2, 1), rows(1, 20).repeat(30, 1)])
def test_lda_is_the_mean_where_the_covariance_says_nothing(tokens):
    assert torch.allclose(estimators.lda(tokens, [np.arange(len(tokens))])[0], tokens.mean(0), atol=1e-4)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_every_estimator_follows_rotation_and_scale_and_ignores_order(name):
    estimate, table, members = estimators.estimator_named(name), rows(40, 64), np.arange(40)
    rotation = torch.linalg.qr(rows(64, 64, 1))[0]
    vector = estimate(table, [members])
    assert torch.allclose(estimate(5 * table @ rotation, [members]), 5 * vector @ rotation, atol=1e-3)
    assert torch.allclose(estimate(table, [members[::-1].copy(), members[:7]])[0], vector[0], atol=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_lda_for_many_tokens_in_more_dimensions(seed):
    table = rows(520, 600, seed)
    expected = naive_lda(table)
    assert np.linalg.norm(estimators.lda(table, [np.arange(520)])[0].numpy() - expected) < 1e-4 * np.linalg.norm(
        expected
    )


def test_lda_for_large_sets_that_hold_each_other():
    table = rows(900, 96) + (torch.arange(900)[:, None] < 510) * rows(1, 96, 1)
    sets = [np.arange(510), np.arange(700)[::-1].copy(), np.arange(700), np.arange(1, 900)]
    for vector, members in zip(estimators.lda(table, sets), sets):
        expected = naive_lda(table[members])
        assert np.linalg.norm(vector.numpy() - expected) < 1e-4 * np.linalg.norm(expected)


@pytest.mark.parametrize(("count", "width"), [(300, 30), (700, 30), (1024, 128), (2100, 600)])
def test_gram_and_scatter_equal_the_full_products(count, width):
    table = rows(count, width)
    for found, wide in (
        (linalg.gram(table), table.double()),
        (linalg.scatter_of(table.split(1024), table[0]), table.double().T),
    ):
        expected = wide @ wide.T
        assert (found - expected).abs().max() < 1e-5 * expected.max()


@pytest.mark.parametrize(("few", "many", "width"), [(20, 200, 30), (2, 1000, 300), (400, 400, 5), (5, 20, 800)])
@pytest.mark.parametrize("apart", [0, 0.7, 50])
def test_the_probe_equals_scikit_learn(few, many, width, apart):
    positive, negative = linalg.unit(rows(few, width)), linalg.unit(rows(many, width, 1) - apart)
    fitted = LogisticRegression(class_weight="balanced", tol=1e-10, max_iter=1000).fit(
        torch.cat([positive, negative]).double(), [1] * few + [0] * many
    )
    assert np.allclose(probes.logistic_probe(positive, negative), fitted.coef_[0], atol=1e-3)


@pytest.mark.parametrize(("clumps", "error"), [(0, 1e-5), (4, 2e-4)])  # with clumps, float32 products set the error
def test_lda_for_many_draws_from_one_pool(clumps, error, monkeypatch):
    table = torch.randn(300, 160, generator=torch.Generator().manual_seed(0)) * torch.linspace(0.3, 2, 160) + 0.1
    if clumps:  # which leave little shrinkage, and so a system too hard for iteration
        table += 2 * rows(clumps, 160, 1).repeat(300 // clumps, 1)
    else:
        monkeypatch.delattr(estimators, "_token_weights")
    sets = [np.random.default_rng(at).permutation(300)[: 101 + at % 50] for at in range(60)]
    monkeypatch.delattr(estimators, "_solve_among_tokens")
    for vector, members in list(zip(estimators.lda(table, sets), sets))[::7]:
        expected = naive_lda(table[members])
        assert np.linalg.norm(vector.numpy() - expected) < error * np.linalg.norm(expected)


@pytest.mark.parametrize("batch", [(), (2,)])
@pytest.mark.parametrize("count", [5, 500])
def test_row_products_are_the_same_by_either_library(batch, count):
    torch.manual_seed(0)
    first, second = torch.randn(*batch, count, 700)[..., ::2], torch.randn(*batch, 400, 350)
    assert torch.allclose(linalg.row_products(first, second).double(), first.double() @ second.double().mT, atol=1e-3)


def test_onednn_is_given_no_strided_matrix_since_it_would_take_a_hundred_times_as_long():
    seen = []

    class Watching(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, arguments=(), named=None):
            if "_linear_pointwise" in str(function):
                seen.extend(matrix.is_contiguous() for matrix in arguments[:2])
            return function(*arguments, **named or {})

    with Watching():
        linalg.gram(rows(700, 800).T)
    assert seen and all(seen)
