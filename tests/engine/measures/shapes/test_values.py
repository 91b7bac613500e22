"""Held-out regression of a value."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from conceptlens.engine import Task
from conceptlens.engine.measures.shapes import values as module
from conceptlens.engine.measures.shapes.ridge import PENALTIES, weights
from conceptlens.engine.measures.shapes.values import adjusted, dealt_folds, factored_folds, regress, shuffles


def planted_values(count, width, noise=0.5):
    random = np.random.default_rng(0)
    values, rows = random.normal(size=count), random.normal(size=(count, width))
    rows[:, :4] += values[:, None] / noise
    return rows / np.linalg.norm(rows, axis=1, keepdims=True), 1900 + 30 * values


def fitted(rows, values, groups=None, seed=0):
    groups, random = np.arange(len(rows)) if groups is None else groups, np.random.default_rng(seed)
    folds = dealt_folds(groups, random)
    return regress(factored_folds(torch.tensor(rows).float(), folds, Task()), folds, groups, values, random, Task())


@pytest.mark.parametrize(("count", "width"), [(12, 60), (60, 200), (150, 20)])
def test_it_agrees_with_scikit_learn_on_the_same_folds(count, width):
    rows, values = planted_values(count, width)
    found = fitted(rows, values)
    for true, predicted in ((values, found.predicted), (found.shuffled_true, found.shuffled_predicted)):
        expected = cross_val_predict(RidgeCV(PENALTIES), rows, true, cv=PredefinedSplit(found.folds))
        assert predicted == pytest.approx(expected, abs=0.02)
    assert found.test.effect == pytest.approx(r2_score(values, found.predicted), abs=1e-4)
    assert found.interval[0] < found.test.effect < found.interval[1]
    direction = weights(torch.tensor(rows), torch.tensor(values))
    assert direction.numpy() == pytest.approx(RidgeCV(PENALTIES).fit(rows, values).coef_, rel=1e-4)


def test_true_values_pass_and_shuffled_ones_rarely_do(monkeypatch):
    monkeypatch.setattr(module, "DRAWS", 79)
    rows, values = planted_values(30, 40)
    random = np.random.default_rng(5)
    assert fitted(rows, values).test.passed
    assert sum(fitted(rows, random.permutation(values), seed=seed).test.passed for seed in range(200)) <= 10


def test_copies_in_one_group_do_not_vouch_for_each_other():
    random, groups = np.random.default_rng(0), np.repeat(np.arange(20), 3)
    rows, values = random.normal(size=(20, 50))[groups] / 7, random.normal(size=20)[groups]
    assert fitted(rows, values).test.passed and not fitted(rows, values, groups).test.passed


def test_a_shuffle_moves_groups_whole_and_swaps_within_them():
    groups = np.tile(np.arange(10), 2)
    orders = shuffles(groups, 50, np.random.default_rng(0))
    assert (np.sort(orders, axis=1) == np.arange(20)).all()
    assert (groups[orders[:, :10]] == groups[orders[:, 10:]]).all() and 0.4 < (orders[:, :10] < 10).mean() < 0.6


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_unit_does_not_matter(scale):
    rows, values = planted_values(30, 40)
    assert fitted(rows, values * scale).test.effect == pytest.approx(fitted(rows, values).test.effect, abs=1e-4)


def test_one_lucky_value_among_many_does_not_pass():

    found = fitted(*planted_values(30, 40))
    family = [replace(found, test=replace(found.test, p=p, passed=p < 0.025)) for p in (0.02, 0.5, 0.6, 0.9)]
    assert [each.test.passed for each in adjusted(family)] == [False] * 4 and adjusted(family[:1])[0].test.passed
