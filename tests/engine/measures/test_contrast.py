"""Scores, deals and baselines that keep groups whole, against naive versions."""

import numpy as np
import pytest
import torch

from conceptlens.engine.concepts.words import Word, split_words
from conceptlens.engine.measures.contrast import Contrast
from conceptlens.engine.measures.verdicts.surface import held_out_ridge


def side(name, groups):
    return [Word(f"{name}{at}", (at,), group, True) for at, group in enumerate(groups)]


MIXED = Contrast.between(side("a", [*"pqrrr", "x", "x", "", ""]), side("b", [*"pqrr", "y", "y", "y", ""]), 0)
VECTORS = np.random.default_rng(0).standard_normal((len(MIXED.words), 6))
PRODUCTS = torch.from_numpy(VECTORS @ VECTORS.T)


def test_a_score_is_fitted_without_its_own_group():
    for at, score in enumerate(MIXED.scores(PRODUCTS).tolist()):
        others = MIXED.groups != MIXED.groups[at]
        direction = VECTORS[others & MIXED.first].mean(0) - VECTORS[others & ~MIXED.first].mean(0)
        assert score == pytest.approx(VECTORS[at] @ direction)


def test_a_deal_swaps_within_a_pair_and_moves_a_one_sided_group_whole():
    deals, names = MIXED.deals(200, np.random.default_rng(0)), np.array([word.group for word in MIXED.words])
    assert (deals[0] == MIXED.first).all()
    assert set(deals[:, names == "p"].sum(1)) == {1} and set(deals[:, names == "r"].sum(1)) == {3}
    assert set(deals[:, names == "y"].sum(1)) == {0, 3}
    assert deals.any(0).all() and not deals.all(0).any()


def test_the_distance_uses_only_products_across_groups():
    deals = MIXED.deals(5, np.random.default_rng(0))
    for deal, distance in zip(deals, MIXED.distances(PRODUCTS, deals)):
        blocks = [np.outer(one, other) & MIXED.apart for one, other in ((deal, deal), (~deal, ~deal), (deal, ~deal))]
        first, second, between = (PRODUCTS.numpy()[block].mean() for block in blocks)
        assert distance == pytest.approx(first + second - 2 * between)


def test_the_ridge_is_that_of_the_other_groups():
    shared, targets = PRODUCTS.numpy(), MIXED.first - MIXED.first.mean()
    for at, predicted in enumerate(held_out_ridge(shared, MIXED)):
        rest = MIXED.groups != MIXED.groups[at]
        system = shared[rest][:, rest] + 0.1 * shared.diagonal().mean() * np.eye(rest.sum())
        assert predicted == pytest.approx(shared[at, rest] @ np.linalg.solve(system, targets[rest]))


def test_a_sample_and_a_split_keep_pairs_whole():
    first, second = (side(name, map(str, range(900))) for name in "ab")
    sample = Contrast.between(first, second, 0)
    assert len(sample.words) == 1000 and set(np.bincount(sample.groups)) == {2}
    held = [{word.group for word in split_words(words, 0)[1]} for words in (first, second, first + second)]
    assert held[0] == held[1] == held[2] and len(held[0]) == 270


def test_a_few_large_groups_all_get_into_the_sample():
    first, second = (side(name, [f"{name}{at % 6}" for at in range(3000)]) for name in "ab")
    assert len(set(Contrast.between(first, second, 0).groups)) == 12
