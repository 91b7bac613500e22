"""The numbers of the papers' views, against plain NumPy and scikit-learn on the planted matrix."""

from functools import cache
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pytest
from sklearn.covariance import ledoit_wolf
from toys import words_of

from conceptlens.engine import Figure, InputError, Session, Task, measure, open_project
from conceptlens.engine.measures.study import Study
from conceptlens.engine.measures.views import intervention, similarity


@cache
def rows_of(planted, product):
    matrix = np.load(planted).astype(float)
    matrix -= matrix.mean(0)
    if product == "causal":
        variances, axes = np.linalg.eigh(matrix.T @ matrix / len(matrix))
        matrix = matrix @ axes / np.sqrt(variances)
    return dict(zip(Path(planted).with_suffix(".txt").read_text("utf-8").split("\n"), matrix))


def vector(planted, concept, product="causal", estimator="lda"):
    rows = np.array([rows_of(planted, product)[word] for word in words_of("animals", concept)])
    mean = rows.mean(0)
    if estimator == "mean":
        return mean
    direction = np.linalg.solve(ledoit_wolf(rows)[0], mean)
    return direction * (direction @ mean) / (direction @ direction)


def cosine(one, other):
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


def measured(planted, view, **figure):
    return measure("animals", Figure(view=view, **figure), model=planted, forms="exact")


@cache
def children(concept):
    return open_project("animals").hierarchy.children(concept)


def test_opposites(planted):
    result = measured(planted, "opposites", options={"first": "mammal", "second": "bird"})
    for found in result.products:
        parent = vector(planted, "animal", found.product)
        plain = {id: vector(planted, id, found.product) for id in children("animal")}
        rest = {id: own - parent * (own @ parent) / (parent @ parent) for id, own in plain.items()}
        for stage, vectors in enumerate((plain, rest)):
            assert found.pair[stage] == pytest.approx(cosine(vectors["mammal"], vectors["bird"]), abs=1e-3)
            every = [cosine(*pair) for pair in combinations(vectors.values(), 2)]
            assert found.average[stage] == pytest.approx(np.mean(every), abs=1e-3)


def test_dimension(planted):
    result = measured(planted, "dimension", selection="animal")
    parent, own = vector(planted, "animal"), [vector(planted, id) for id in children("animal")]
    expected = {
        "relation a": [cosine(parent, child - parent) for child in own],
        "relation b": [cosine(parent, second - first) for first, second in pairwise(own)],
        "next siblings": [cosine(*pair) for pair in pairwise(own)],
    }
    assert {group.name: pytest.approx(group.cosines, abs=1e-3) for group in result.groups} == expected
    randoms = np.random.default_rng(0).standard_normal((2, 4000, result.dimension))
    assert np.mean([abs(cosine(*pair)) <= result.band for pair in zip(*randoms)]) == pytest.approx(0.95, abs=0.015)


def naive_relations(planted, series, kind, **method):
    hierarchy = open_project("animals").hierarchy
    for child in series.children:
        [parent] = hierarchy[child.id].parents
        own, above = vector(planted, child.id, **method), vector(planted, parent, **method)
        top = vector(planted, hierarchy[parent].parents[0], **method) if kind == "d" else 0
        yield cosine(above - top, own - above)


def test_the_whole_tree(planted):
    result = measured(planted, "whole-tree", options={"fit": "whole"})
    assert [len(series.children) for series in result.series] == [12, 10]
    for series, kind in zip(result.series, "ad"):
        assert series.observed == pytest.approx(list(naive_relations(planted, series, kind)), abs=1e-3)
        assert not np.allclose(series.observed, series.random_parent, atol=0.05)


@pytest.mark.parametrize("kind", "ad")
def test_variants(planted, kind):
    result = measured(planted, "variants", options={"fit": "whole", "kind": kind})
    assert len({series.title for series in result.series}) == 4
    for series in result.series:
        estimator, product = series.title.lower().split(", ")
        naive = naive_relations(planted, series, kind, estimator=estimator, product=product)
        assert series.observed == pytest.approx(list(naive), abs=1e-3)


def test_the_simplex(planted):
    ids = ("mammal", "bird", "fish")
    result = measured(planted, "simplex", concepts=ids, options={"held-out": "no"})
    lengths = [np.linalg.norm(vector(planted, one) - vector(planted, other)) for one, other in combinations(ids, 2)]
    assert result.corners[0].edge_lengths == pytest.approx(lengths, rel=1e-3)
    drawn = [np.linalg.norm(result.plots[0].place(a) - result.plots[0].place(b)) for a, b in combinations(ids, 2)]
    assert drawn == pytest.approx(lengths, rel=1e-3)


def test_too_many_concepts_are_refused_and_never_cut(planted, monkeypatch):
    monkeypatch.setattr(intervention, "_MOST_CONCEPTS", 2)
    monkeypatch.setattr(similarity, "_MOST_CONCEPTS", 6)
    with pytest.raises(InputError, match="at most 2"):
        measured(planted, "intervention", concepts=("mammal", "bird", "fish"))
    with pytest.raises(InputError, match="over 6 concepts"):
        measured(planted, "similarity", concepts=("mammal", "bird"), beside="project:emotions")


def test_a_study_that_is_held_to_some_words_stays_so_under_other_settings(planted):
    only = frozenset(words_of("animals", "mammal")[:9])
    study = Study(open_project("animals", model=planted), Session("cpu"), Task(), only)
    assert {word.text for word in study.varied(product="euclidean").words["animal"]} == only


def test_the_whole_trees_progress_runs_once_through_its_three_fits(planted):
    seen = []
    project = open_project("animals", model=planted, seed=77)
    measure(project, Figure(view="whole-tree"), task=Task(seen.append))
    first = [step.done for step in seen if step.message.startswith("Relation a") and step.total == 3]
    assert {int(done) for done in first} == {0, 1, 2}
