"""A listed order as a line and as a circle."""

from itertools import permutations

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from toys import ordinary_words

from conceptlens.engine.measures.shapes.order import MOST_ORDERED, order_test
from conceptlens.engine.measures.verdicts.spelling import spelling_vectors


def some_words(count, seed=0):
    return np.random.default_rng(seed).choice(ordinary_words(), count, replace=False).tolist()


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def planted_on(shape, count, seed=0, noise=1.0):
    random, angle = np.random.default_rng(seed), 2 * np.pi * np.arange(count) / count
    flat = np.c_[np.cos(angle), np.sin(angle)] if shape == "circle" else np.linspace(-1.7, 1.7, count)[:, None]
    signal = np.c_[flat, np.ones(count)] @ unit(random.normal(size=(flat.shape[1] + 1, 100)))
    return unit(signal + noise * unit(random.normal(size=(count, 100))))


def judged(vectors, texts=None, places=None, length=None):
    count = len(vectors)
    return order_test(texts or some_words(count), vectors, places or range(count), length or count, 0)


def naive(vectors, places, length):
    steps, distances = pdist(np.c_[list(places)]), pdist(vectors, "cosine")
    return [spearmanr(distances, each).statistic for each in (steps, np.minimum(steps, length - steps))]


def test_effects_are_rank_correlations_in_which_left_out_words_keep_their_places():
    places = [0, 1, 2, 5, 6, 7, 9, 10, 13]
    vectors = planted_on("circle", 15)[places]
    found = judged(vectors, places=places, length=15)
    assert [found.line.effect, found.circle.effect] == pytest.approx(naive(vectors, places, 15))
    assert found.circle.effect != pytest.approx(judged(vectors).circle.effect)


def test_a_short_list_gets_the_exact_p_of_the_better_shape():
    vectors = planted_on("line", 5, noise=2)
    centred = vectors - vectors.mean(0)
    null = np.array([max(naive(centred, order, 5)) for order in permutations(range(5))])
    found = judged(vectors)
    expected = [(null >= observed - 1e-9).mean() for observed in naive(centred, range(5), 5)]
    assert [found.line.p, found.circle.p] == pytest.approx(expected)


@pytest.mark.parametrize("count", [8, 12, 50])
@pytest.mark.parametrize("shape", ["line", "circle"])
def test_planted_shapes_are_told_apart(shape, count):
    found = [judged(planted_on(shape, count, seed), some_words(count, seed)).best for seed in range(8)]
    assert found.count(shape) >= 7 and set(found) <= {shape, None}


def test_five_words_can_be_a_line():
    assert judged(planted_on("line", 5, noise=0.2), ["icy", "cold", "mild", "warm", "hot"]).best == "line"


def test_a_line_whose_likeness_fades_quickly_is_no_circle():
    """About their own mean, its ends would seem to meet."""
    random, places = np.random.default_rng(0), np.arange(24)
    bumps = np.exp(-(((places[:, None] - np.arange(-8, 32)) / 4) ** 2))
    assert (
        judged(unit(unit(bumps @ random.normal(size=(40, 300))) + 0.5 * unit(random.normal(size=(24, 300))))).best
        == "line"
    )


def test_shuffled_orders_rarely_pass():
    vectors, random = planted_on("circle", 12), np.random.default_rng(1)
    texts = some_words(12)
    assert sum(judged(vectors, texts, random.permutation(12).tolist()).best is not None for _ in range(400)) <= 20


@pytest.mark.parametrize("key", [str, lambda word: word[::-1]])
def test_a_sorted_list_does_not_pass_on_spelling(key):
    texts = sorted((word for word in some_words(900) if key(word)[0] in "cdst"), key=key)[::4][:60]
    found = judged(unit(np.hstack(spelling_vectors(texts, "cpu").numpy())), texts)
    assert found.line.passed and found.best is None and found.qualifiers == ("spelling",)


def test_an_alphabetical_list_fails_even_where_the_model_knows_the_alphabet():
    assert judged(planted_on("line", 30), sorted(some_words(30))).qualifiers == ("spelling",)


@pytest.mark.parametrize("texts", [list("ABCDEFGHIJKLMNOP"), [f"It is {year} now." for year in range(1990, 2006)]])
def test_letters_and_numerals_may_lie_in_their_own_order(texts):
    assert judged(planted_on("line", 16), texts).best == "line"


@pytest.mark.parametrize("sizes", [(6, 6), (3, 10, 7), (8, 8, 8, 8, 8)])
def test_a_list_that_only_keeps_its_kinds_together_is_marked(sizes):
    random = np.random.default_rng(0)
    kinds = np.repeat(unit(random.normal(size=(len(sizes), 100))), sizes, axis=0)
    assert "clumps" in judged(unit(kinds + unit(random.normal(size=kinds.shape)))).qualifiers
    assert not judged(planted_on("line", sum(sizes))).qualifiers


def test_an_arc_that_is_nearly_closed_is_close():
    arcs = [judged(planted_on("circle", 17, seed)[:14]) for seed in range(6)]
    assert any("close" in arc.qualifiers for arc in arcs) and not judged(planted_on("circle", 14)).qualifiers


def test_a_long_list_is_sampled_and_equal_vectors_have_no_shape():
    found = judged(planted_on("circle", 1000))
    assert (found.best, found.tested) == ("circle", MOST_ORDERED)
    same = judged(unit(np.ones((9, 4))))
    assert same.best is None and (same.line.effect, same.line.p) == (0, 1)
