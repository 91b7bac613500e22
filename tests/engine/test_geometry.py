"""The fast maths against naive versions."""

from itertools import combinations

import numpy as np
import pytest
import torch
from scipy import stats
from sklearn.covariance import ledoit_wolf
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from conceptlens.engine.geometry import estimators, linalg, probes, relations, statistics
from conceptlens.engine.registry import ESTIMATORS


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
    estimate, table, members = ESTIMATORS[name].load(), rows(40, 64), np.arange(40)
    rotation = torch.linalg.qr(rows(64, 64, 1))[0]
    vector = estimate(table, [members])
    assert torch.allclose(estimate(5 * table @ rotation, [members]), 5 * vector @ rotation, atol=1e-3)
    assert torch.allclose(estimate(table, [members[::-1].copy(), members[:7]])[0], vector[0], atol=1e-4)


def test_lda_for_many_tokens_in_more_dimensions():
    table = rows(520, 600)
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


def test_gram_equals_the_full_product():
    table = rows(700, 30)
    assert torch.allclose(linalg.gram(table), table @ table.T, atol=1e-3)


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


def test_auc_counts_ties_half():
    positive, negative = torch.tensor([1.0, 2, 2, 5]), torch.tensor([0.0, 2, 3])
    assert statistics.auc(positive, negative) == pytest.approx(roc_auc_score([1] * 4 + [0] * 3, [*positive, *negative]))


def test_q_values_equal_scipy():
    p = np.random.default_rng(0).random(40).round(1) ** 3
    assert np.allclose(statistics.q_values(p), stats.false_discovery_control(p))


def mean_pair(vectors):
    return np.mean([float(one @ other) for one, other in combinations(vectors, 2)])


def test_the_null_of_every_size_comes_from_one_pass():
    table, draws = linalg.unit(rows(50, 16)), torch.stack([torch.randperm(50)[:9] for _ in range(130)])
    null = statistics.running_mean_cosines(table, draws)
    for draw, size in ((0, 2), (129, 9), (64, 5)):
        assert float(null[draw, size]) == pytest.approx(mean_pair(table[draws[draw, :size]]), abs=1e-5)


def padded_cosines(tables):
    rows = torch.nn.utils.rnn.pad_sequence(tables, batch_first=True)
    return rows @ rows.mT, rows.any(2)


def test_all_deals_in_one_product_equal_each_deal_alone():
    tables, chosen = [linalg.unit(rows(14, 16)), linalg.unit(rows(9, 16, 1))], [6, 2]
    cosines, present = padded_cosines(tables)
    masks = statistics.Deals.draw(32, 5, np.random.default_rng(0), "cpu").masks(present, torch.tensor(chosen))
    distances = statistics.mean_distances(cosines, present, masks.float())
    for table, count, own, found in zip(tables, chosen, masks, distances):
        own = own[:, : len(table)]
        assert own.sum(1).tolist() == [count] * 6 and own[0, :count].all()
        expected = [mean_pair(table[a]) + mean_pair(table[~a]) - 2 * (table[a] @ table[~a].T).mean() for a in own]
        assert np.allclose(found, expected, atol=1e-5)


def test_every_deal_is_as_likely():
    deals = statistics.Deals.draw(16, 9999, np.random.default_rng(0), "cpu")
    masks = deals.masks(torch.ones(1, 6, dtype=torch.bool), torch.tensor([2]))[0, 1:]
    counts = masks.unique(dim=0, return_counts=True)[1]
    assert len(counts) == 15 and stats.chisquare(counts).pvalue > 0.01


def others(vectors, at):
    return linalg.unit(vectors.sum(0) - vectors[at])


def test_coherence_leaves_each_word_out():
    table, background = linalg.unit(rows(160, 40) - 0.6).split([130, 30])
    sets, wanted = [np.arange(12), np.arange(5, 130)], torch.arange(30) >= torch.tensor([[0], [7]])
    for effect, members, mask in zip(statistics.coherence_effects(table, sets, background, wanted)[0], sets, wanted):
        own = table[members]
        wins = [own[at] @ others(own, at) > background[mask] @ others(own, at) for at in range(min(100, len(own)))]
        assert float(effect) == pytest.approx(np.mean(wins))


def test_separation_leaves_each_word_out():
    tables, counts = [linalg.unit(rows(30, 40) - 0.6), linalg.unit(rows(11, 40, 1))], [12, 5]
    cosines, present = padded_cosines(tables)
    in_a = torch.arange(30) < torch.tensor(counts)[:, None]
    effects = statistics.separation_effects(cosines, torch.stack([in_a, present & ~in_a], 1).float())
    for effect, table, count in zip(effects, tables, counts):
        first, second = table[:count], table[count:]
        scores = [row @ (others(first, at) - linalg.unit(second.sum(0))) for at, row in enumerate(first)]
        scores += [row @ (linalg.unit(first.sum(0)) - others(second, at)) for at, row in enumerate(second)]
        assert float(effect) == pytest.approx(roc_auc_score(np.arange(len(table)) < count, scores))


def test_an_interval_stays_open_at_a_perfect_score():
    low, high = statistics.auc_interval(1.0, 6, 500)
    assert 0.7 < low < 0.95 and high == 1


@pytest.mark.parametrize(("few", "many", "width"), [(20, 200, 30), (2, 1000, 300), (400, 400, 5), (5, 20, 800)])
@pytest.mark.parametrize("apart", [0, 0.7, 50])
def test_the_probe_equals_scikit_learn(few, many, width, apart):
    positive, negative = linalg.unit(rows(few, width)), linalg.unit(rows(many, width, 1) - apart)
    fitted = LogisticRegression(class_weight="balanced", tol=1e-10, max_iter=1000).fit(
        torch.cat([positive, negative]).double(), [1] * few + [0] * many
    )
    assert np.allclose(probes.logistic_probe(positive, negative), fitted.coef_[0], atol=1e-3)
