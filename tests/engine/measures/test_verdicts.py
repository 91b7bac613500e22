"""Vectors, controls and verdicts, on a matrix in which the truth is known."""

import json
from dataclasses import replace

import numpy as np
import pytest
from toys import ordinary_words, words_of

from conceptlens.engine import Session, Task, analyse, open_project, to_json
from conceptlens.engine.base.errors import InputError
from conceptlens.engine.concepts import edits
from conceptlens.engine.concepts.words import merge_variants
from conceptlens.engine.measures.verdicts import coherent
from conceptlens.engine.measures.verdicts.background import background_of

MAMMALS, BIRDS, FISH, JOY = (
    *(words_of("animals", name) for name in ("mammal", "bird", "fish")),
    words_of("emotions", "joy"),
)
RANDOM = ordinary_words()[7::101]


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


def test_an_edit_tests_only_what_it_changed(planted, monkeypatch):
    words, tested, test_batch = ordinary_words(), [], coherent._measure_batch
    project = open_project({f"r{at}": words[at::600][:8] for at in range(300)}, model=planted)
    (session := Session("cpu")).analyse(project)
    monkeypatch.setattr(coherent, "_measure_batch", lambda *given: tested.extend(given[-1]) or test_batch(*given))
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


def test_a_concept_is_indistinct_only_beside_a_failed_test(planted):
    analysis = analyse({"a": MAMMALS, "copy": MAMMALS, "part": BIRDS[:6], "all": BIRDS[2:]}, model=planted)
    copy, part = analysis["copy"].verdict, analysis["part"].verdict
    assert (copy.label, copy.distinct.passed, copy.twin) == ("indistinct", False, "a")
    assert (part.label, part.distinct) == ("coherent", None) and "2 words that no sibling has" in part.sentence


def test_merged_words_are_named_and_a_layer_is_offered_only_where_it_helps(tiny_llama):
    lists = {
        "penguins": [f"{kind} penguin" for kind in ("king", "little", "royal", "crested", "emperor")],
        "one": ["a"],
    }
    at_layer = analyse(lists, model=tiny_llama, layer=1)
    assert "5 usable words, which count as 1" in at_layer["penguins"].verdict.sentence
    assert "“king penguin”" in at_layer["penguins"].verdict.sentence
    assert "end in the same word" in at_layer["penguins"].verdict.sentence
    assert "layer" not in at_layer["penguins"].verdict.sentence + at_layer["one"].note
    assert "use a layer" in analyse(lists, model=tiny_llama)["penguins"].verdict.sentence


def test_broad_counts_the_other_words_that_fit_as_well_as_the_better_half(planted):
    lists = {"some": words_of("nonsense", "nonsense")[:15], "mammal": MAMMALS}
    study = Session("cpu").study(open_project(lists, model=planted), Task())
    background, excess = background_of(study), {}
    for id in lists:
        words = merge_variants(study.words[id]).words
        own = study.space.word_vectors(words).numpy()
        fits = [vector @ (rest := own.sum(0) - vector) / np.linalg.norm(rest) for vector in own]
        half = sorted(fits)[len(fits) // 2 :]
        others = np.delete(background.vectors.float().numpy(), background.places(words), 0)
        excess[id] = (others @ own.sum(0) / np.linalg.norm(own.sum(0)) > np.mean(half)).sum() - len(half)
        assert coherent.coherences(study.space, background, 0, Task(), [words])[0].excess == excess[id]
    analysis = analyse(study.project)
    assert excess["some"] > coherent.BROAD_EXCESS > excess["mammal"]
    assert (analysis["some"].verdict.qualifiers, analysis["mammal"].verdict.qualifiers) == (("broad",), ())
