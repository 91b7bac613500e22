"""Vectors, controls and verdicts, on a matrix in which the truth is known."""

import json
import random
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from toys import ordinary_words, words_of

from conceptlens.engine import Concept, Hierarchy, Project, Session, Settings, Task, analyse, open_project, to_json
from conceptlens.engine.concepts import edits
from conceptlens.engine.controls import draws_of, scope_of
from conceptlens.engine.errors import InputError
from conceptlens.engine.registry import CONTROLS
from conceptlens.engine.relations import child_relation, control_range, hold_out
from conceptlens.engine.verdicts import coherent
from conceptlens.engine.words import merge_variants, tokens_of

MAMMALS, BIRDS, FISH, JOY = (
    *(words_of("animals", name) for name in ("mammal", "bird", "fish")),
    words_of("emotions", "joy"),
)
RANDOM = ordinary_words()[7::101]


def numbers(analysis):
    def rounded(text):
        return round(float(text), 3)

    data = json.loads(json.dumps(to_json(analysis), allow_nan=False), parse_float=rounded)
    concepts = {
        c["id"]: {key: value for key, value in c.items() if key not in ("used", "left_out")} for c in data["concepts"]
    }
    return concepts, {(edge["parent"], edge["child"]): edge for edge in data["edges"]}


def test_each_verdict(planted):
    lists = {
        "mammal": MAMMALS,
        "random": RANDOM,
        "few": FISH[:4],
        "half": BIRDS[::2],
        "other half": BIRDS[1::2],
        "none": ["xqz"],
    }
    analysis = analyse({"top": lists, "words": []}, model=planted)
    labels = {name: analysis[name].verdict.label for name in lists}
    assert labels == {
        "mammal": "distinct",
        "random": "incoherent",
        "few": "too-few",
        "half": "indistinct",
        "other half": "indistinct",
        "none": "too-few",
    }
    assert analysis["half"].verdict.twin == "other half"
    assert analysis["none"].norm is None and "needs 3" in analysis["none"].note
    assert analysis.matches["xqz"].reason
    assert "NaN" not in json.dumps(to_json(analysis))


def test_a_concept_with_too_few_words_is_no_twin(planted):
    analysis = analyse({"five": MAMMALS[:5], "four": MAMMALS[:4], "birds": BIRDS}, model=planted)
    assert (analysis["five"].verdict.twin, analysis["four"].verdict.twin) == (None, None)


def test_a_graft_is_not_related(planted):
    edges = analyse({"animal": {"mammal": MAMMALS, "bird": BIRDS, "joy": JOY}}, model=planted).edges
    assert [edge.related.passed for edge in edges.values()] == [True, True, False]


def test_an_only_child_equals_its_parent(planted):
    for fit in ("whole", "split"):
        analysis = analyse({"animal": {"mammal": MAMMALS}}, model=planted, fit=fit)
        (edge,) = analysis.edges.values()
        assert analysis["mammal"].verdict.label == "coherent"
        assert edge.cosine_a is None and "same tokens" in edge.note and edge.related is None


def test_a_word_in_two_siblings_counts_for_neither(planted):
    def distinct(shared):
        return analyse({"a": MAMMALS[:20] + shared, "b": BIRDS[:20] + shared}, model=planted)[
            "a"
        ].verdict.distinct.observed

    assert distinct(JOY[:6]) == pytest.approx(distinct([]), abs=1e-5)
    same = analyse({"a": MAMMALS, "b": MAMMALS, "c": BIRDS}, model=planted)["a"].verdict
    assert (same.label, same.twin) == ("indistinct", "b")


def test_several_parents(planted):
    project = open_project("animals", model=planted)
    hierarchy = edits.move(project.hierarchy, [("animal", "fish")], "plant", keep_parent=True)
    before, after = analyse(project), analyse(replace(project, hierarchy=hierarchy))
    assert after["organism"].tokens == before["organism"].tokens
    assert after["plant"].words == before["plant"].words + before["fish"].words
    assert after.edges["animal", "fish"].related.effect > after.edges["plant", "fish"].related.effect
    assert after["fish"].verdict.label == "distinct"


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


def test_an_edit_tests_only_what_it_changed(planted, monkeypatch):
    words, tested, test_batch = ordinary_words(), [], coherent._test_batch
    project = open_project({f"r{at}": words[at::600][:8] for at in range(300)}, model=planted)
    (session := Session("cpu")).analyse(project)
    monkeypatch.setattr(coherent, "_test_batch", lambda *given: tested.extend(given[2]) or test_batch(*given))
    session.analyse(replace(project, hierarchy=edits.add_words(project.hierarchy, "r7", ["trout"])))
    assert len(tested) == 2


def test_the_seed_changes_the_draws_and_not_the_statistic(planted):
    first, second = (analyse("nonsense", model=planted, seed=seed)["random 1"].verdict.distinct for seed in (0, 1))
    assert first.observed == pytest.approx(second.observed, abs=1e-6)
    assert not np.array_equal(first.null, second.null)


def test_more_draws_where_the_correction_needs_them(planted):
    words = ordinary_words()
    lists = {f"r{at}": words[at::700][:8] for at in range(90)}
    verdict = analyse({"mammal": MAMMALS[:8]} | lists, model=planted)["mammal"].verdict
    assert len(verdict.coherent.null) == 9999 and verdict.coherent.passed


def test_words_to_blame(planted):
    analysis = analyse({"mammal": [*MAMMALS[:40], "salmon"], "fish": FISH[1:]}, model=planted)
    fits = analysis.fits["mammal"]
    assert [word for word, fit in fits.items() if fit.better == "fish"] == ["salmon"]
    assert min(fits, key=lambda word: fits[word].typicality) == "salmon"
    assert set(analysis["mammal"].verdict.suggestions) <= set(MAMMALS[40:])


def test_the_start_of_a_listed_word_is_not_suggested(tmp_path):
    rows = np.random.default_rng(0).standard_normal((400, 64)).astype(np.float32)
    near = ["kangaroo", "wombat", "koala", "possum", "quokka", "k", "ka", "kangar", "wallaby"]
    rows[: len(near)] += 3
    np.save(tmp_path / "m.npy", rows)
    labels = [*near, *ordinary_words()[: 400 - len(near)]]
    (tmp_path / "m.txt").write_text("\n".join(labels))
    analysis = analyse({"marsupials": near[:5]}, model=str(tmp_path / "m.npy"), background=tuple(labels))
    assert set(analysis["marsupials"].verdict.suggestions) & set(near) == {"wallaby"}


def test_exploratory_marks_the_concept_and_its_ancestors(planted):
    project = open_project("animals", model=planted)
    analysis = analyse(replace(project, hierarchy=edits.add_words(project.hierarchy, "bird", ["nest"], suggested=True)))
    assert {id for id, c in analysis.concepts.items() if "exploratory" in c.verdict.qualifiers} == {
        "bird",
        "animal",
        "organism",
    }


def test_counts_ignore_case_and_exclusions_apply(planted):
    project = Project(
        "p", Hierarchy([Concept("a", "a", (), ("Dog", "dog", "cat", "cow", "xqz"))]), Settings(model=planted)
    )
    assert (analyse(project)["a"].words, analyse(project)["a"].found) == (4, 3)
    without = analyse(replace(project, excluded=("cat",)))
    assert without["a"].tokens == 2 and "excluded" in without.matches["cat"].reason


def test_another_language_is_untested_without_its_background(planted):
    analysis = analyse("animals", model=planted, language="de")
    assert analysis["mammal"].verdict.coherent is None and analysis["mammal"].verdict.label == "distinct"
    assert analysis["organism"].verdict.label == "untested"
    assert not any(edge.related for edge in analysis.edges.values())
    assert analyse("animals", model=planted, language="de", background=ordinary_words()[::5])[
        "mammal"
    ].verdict.coherent.passed
    with pytest.raises(InputError, match="only 3 usable"):
        analyse("animals", model=planted, background=RANDOM[:3])


def test_the_euclidean_mean_is_the_centred_mean(planted):
    analysis = analyse({"fish": FISH}, model=planted, estimator="mean", product="euclidean")
    rows = np.load(planted)
    own = rows[list(tokens_of(match.word for match in analysis.matches.values()))]
    assert np.allclose(analysis["fish"].vector, own.mean(0) - rows.mean(0), atol=1e-4)


@pytest.mark.parametrize("control", CONTROLS)
def test_a_control_keeps_the_tree_and_the_sizes(planted, control):
    study = Session("cpu").study(open_project("emotions", model=planted, control=control), Task())
    ids = study.hierarchy.order
    first, second = islice(draws_of(scope_of(study, ids), control), 2)
    assert (first.words, first.stand_ins) != (second.words, second.stand_ins)
    assert set(first.words["joy"]) <= set(first.words["emotion"])
    assert abs(len(merge_variants(first.words["joy"]).words) - len(merge_variants(study.words["joy"]).words)) <= 1
    assert (set(first.words["emotion"]) == set(study.words["emotion"])) == (control in ("redealt", "random-parent"))
    null = control_range(study, ids, compute=True).cosines(child_relation("emotion", "joy"))
    assert len(null) == 199
    assert (abs(float(null.nanmedian())) > 0.3) == (control == "random-parent")


def test_a_held_out_word_is_in_no_fit_in_any_form(planted):
    study = Session("cpu").study(
        open_project({"a": [*MAMMALS, "horse"], "b": BIRDS + MAMMALS[:9]}, model=planted), Task()
    )
    held, position = hold_out(study.words, 0), merge_variants(study.words["concepts"]).position
    assert 0.25 < len(held) / len(position) < 0.35
    assert {position[text] for text in held}.isdisjoint(position[text] for text in position.keys() - held)
