"""The fast maths against naive versions."""

from itertools import combinations

import numpy as np
import pytest
import torch
from scipy import stats
from sklearn.metrics import roc_auc_score

from conceptlens.engine.geometry import linalg, statistics


def rows(count, width, seed=0):
    random = np.random.default_rng(seed)
    mixing = np.eye(width) + 3 * np.outer(*random.standard_normal((2, width))) / width**0.5
    return torch.tensor(random.standard_normal((count, width)) @ mixing + 0.7, dtype=torch.float32)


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
    for effect, members, mask in zip(statistics.coherence_effects(table, sets, background, wanted), sets, wanted):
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


@pytest.mark.parametrize("scores", [np.random.default_rng(0).integers(0, 9, (6, 7)), ["b", "a", "b", "ab"], [2.5]])
def test_mid_ranks_are_the_usual_ranks_less_a_half(scores):
    assert np.array_equal(statistics.mid_ranks(scores), stats.rankdata(scores).reshape(np.shape(scores)) - 0.5)
