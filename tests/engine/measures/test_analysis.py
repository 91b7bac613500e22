"""Counts and vectors, which depend on the words alone."""

import json
import random
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from toys import ordinary_words, words_of

from conceptlens.engine import (
    Concept,
    Hierarchy,
    InputError,
    Project,
    Session,
    Settings,
    analyse,
    open_project,
    to_json,
)
from conceptlens.engine.concepts import edits
from conceptlens.engine.concepts.words import tokens_of

MAMMALS, BIRDS, FISH, JOY = (
    *(words_of("animals", name) for name in ("mammal", "bird", "fish")),
    words_of("emotions", "joy"),
)


def numbers(analysis):
    def rounded(text):
        return round(float(text), 3)

    data = json.loads(json.dumps(to_json(analysis), allow_nan=False), parse_float=rounded)
    concepts = {
        c["id"]: {key: value for key, value in c.items() if key not in ("used", "left_out")} for c in data["concepts"]
    }
    return concepts, {(edge["parent"], edge["child"]): edge for edge in data["edges"]}


@pytest.mark.parametrize("fit", ["whole", "split"])
def test_the_order_in_the_file_changes_nothing(planted, fit):
    project, dice = open_project("animals", model=planted, fit=fit), random.Random(0)
    concepts = [c._replace(words=tuple(dice.sample(c.words, len(c.words)))) for c in project.hierarchy]
    mixed = replace(project, hierarchy=Hierarchy(dice.sample(concepts, len(concepts))))
    assert numbers(Session("cpu").analyse(mixed)) == numbers(Session("cpu").analyse(project))


def test_an_edit_gives_the_numbers_of_a_fresh_run(planted):
    session, project = Session("cpu"), open_project("animals", model=planted)
    session.analyse(project)
    edited = replace(
        project, hierarchy=edits.move_words(project.hierarchy, [("mammal", word) for word in MAMMALS[:30]], "fish")
    )
    assert numbers(session.analyse(edited)) == numbers(Session("cpu").analyse(edited))


def test_counts_ignore_case_and_exclusions_apply(planted):
    project = Project(
        "p", Hierarchy([Concept("a", "a", (), ("Dog", "dog", "cat", "cow", "xqz"))]), Settings(model=planted)
    )
    assert (analyse(project)["a"].words, analyse(project)["a"].found) == (4, 3)
    without = analyse(replace(project, excluded=("cat",)))
    assert without["a"].tokens == 2 and "excluded" in without.matches["cat"].reason


def test_the_euclidean_mean_is_the_centred_mean(planted):
    analysis = analyse({"fish": FISH}, model=planted, estimator="mean", product="euclidean")
    rows = np.load(planted)
    own = rows[list(tokens_of(match.word for match in analysis.matches.values()))]
    assert np.allclose(analysis["fish"].vector, own.mean(0) - rows.mean(0), atol=1e-4)


def layered(widths, planted):
    """Each level's concepts are under all those of the level above."""
    levels = [[f"{depth}.{place}" for place in range(width)] for depth, width in enumerate(widths)]
    words = iter(ordinary_words())
    concepts = [
        Concept(id, id, tuple(above), tuple(islice(words, 3)))
        for above, own in zip([[], *levels], levels)
        for id in own
    ]
    return Project("layers", Hierarchy(concepts), Settings(model=planted))


def test_cost_follows_edges_and_not_paths(planted):
    analysis = analyse(layered([1, *[2, 1] * 30], planted))  # a billion paths
    top, middle, low = (analysis[id].vector for id in ("57.1", "58.0", "59.0"))
    expected = np.dot(middle - top, low - middle) / np.linalg.norm(middle - top) / np.linalg.norm(low - middle)
    assert analysis.chains["57.1", "58.0", "59.0"] == pytest.approx(expected, abs=1e-4)
    with pytest.raises(InputError, match="250,000 edges and chains"):
        analyse(layered([1, 100, 100, 100], planted))
