"""What each control keeps, and which words are held out."""

from itertools import islice

import pytest
from toys import words_of

from conceptlens.engine import Session, Task, open_project
from conceptlens.engine.base.registry import CONTROLS
from conceptlens.engine.concepts.words import merge_variants
from conceptlens.engine.measures.controls import scope_of, scrambled
from conceptlens.engine.measures.relations import child_relation, control_range, hold_out

MAMMALS, BIRDS, FISH, JOY = (
    *(words_of("animals", name) for name in ("mammal", "bird", "fish")),
    words_of("emotions", "joy"),
)


@pytest.mark.parametrize("control", sorted(CONTROLS.keys() - {"scrambled"}))
def test_a_control_keeps_the_tree_and_the_sizes(planted, control):
    study = Session("cpu").study(open_project("emotions", model=planted, control=control), Task())
    ids = study.hierarchy.order
    first, second = islice(scope_of(study, ids, control).draws(), 2)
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


def test_a_scrambled_tree_has_the_same_leaves_under_other_parents(planted):
    study = Session("cpu").study(open_project("animals", model=planted), Task())
    hierarchy = study.hierarchy
    leaves = [id for id in hierarchy.order if not hierarchy.children(id)]
    for sample in islice(scrambled(scope_of(study, hierarchy.order, "scrambled")), 3):
        assert sorted(tuple(sample.words[id]) for id in leaves) == sorted(study.words[id] for id in leaves)
        assert set(sample.words["plant"]) == {word for id in hierarchy.children("plant") for word in sample.words[id]}
        assert set(sample.words["plant"]) != set(study.words["plant"])
