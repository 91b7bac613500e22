"""Edits of a hierarchy."""

import pytest
from toys import words_under

from conceptlens.engine import InputError, open_project
from conceptlens.engine.concepts import edits

ANIMALS = open_project("animals").hierarchy


def test_reorder_and_reparent():
    moved = edits.move(ANIMALS, [("animal", "insect"), ("plant", "tree")], "animal", 1)
    assert list(moved.children("animal")) == ["mammal", "insect", "tree", "bird", "fish", "reptile", "amphibian"]
    assert "tree" not in moved.children("plant")


def test_a_cycle_is_refused():
    with pytest.raises(InputError, match="under itself"):
        edits.move(ANIMALS, [("organism", "animal")], "bird")


def test_a_concept_stays_until_its_last_parent_goes():
    shared = edits.move(ANIMALS, [("animal", "fish")], "plant", keep_parent=True)
    remaining = edits.delete(shared, [("organism", "animal")])
    assert remaining["fish"].parents == ("plant",) and "bird" not in remaining


def test_merging_loses_no_word_and_makes_no_cycle():
    for ids in (["bird", "tree"], ["organism", "bird"], ["animal", "plant"]):
        merged = edits.merge(ANIMALS, ids)
        assert len(merged) == len(ANIMALS) - 1
        assert set(words_under(merged, "organism")) == set(ANIMALS.words)


def test_pasted_words():
    assert edits.parse_words('dog, cat\tpolar  bear\r\n\n"NA",dog\u200b') == ("dog", "cat", "polar bear", "NA")


def test_grafting_renames_taken_ids():
    doubled = edits.graft(ANIMALS, ANIMALS, "fish")
    assert len(doubled) == 2 * len(ANIMALS) and doubled["organism-2"].parents == ("fish",)
