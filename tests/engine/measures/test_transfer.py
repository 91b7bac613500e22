"""Fitting on one list and scoring another."""

import json

import pytest
from planted_texts import project_of, relabelled

from conceptlens.engine import InputError, open_project
from conceptlens.engine.api.transfer import transfer


def sides(name):
    return [open_project(name).hierarchy[id].examples for id in ("true", "false")]


def test_a_direction_transfers_or_is_inverted(knowing):
    (found,), (negated,) = (transfer("cities", to, model=knowing).concepts for to in ("facts", "cities-negated"))
    assert (found.verdict, found.surface, found.bag_of_words) == ("transfers", False, pytest.approx(0.5, abs=0.1))
    assert found.effect > 0.99 and found.accuracy > 0.95 and found.here.auc > 0.99
    assert negated.verdict == "inverted" and negated.effect < 0.01
    assert transfer("cities", "facts", model=knowing, layer=0).concepts[0].verdict == "not-shown"


def test_shuffled_labels_on_either_side_seldom_transfer(knowing):
    cities, facts = (open_project(name, model=knowing) for name in ("cities", "facts"))
    trials = [
        pair for seed in range(12) for pair in ((relabelled(cities, seed), facts), (cities, relabelled(facts, seed)))
    ]
    assert sum(transfer(*pair).concepts[0].verdict != "not-shown" for pair in trials) <= 3


def test_fitted_texts_are_not_scored(knowing):
    (true, false), (known_true, known_false) = sides("facts"), sides("cities")
    other = project_of(true=true + known_true[:7], false=false + known_false[:7])
    (found,) = transfer("cities", other, model=knowing).concepts
    assert (found.shared, len(found.there.labels)) == (14, 120)
    with pytest.raises(InputError, match="both lists have"):
        transfer("cities", "cities", model=knowing)


def test_a_counterpart_is_never_guessed(knowing):
    true, false = sides("facts")
    assert transfer("cities", project_of(**{"0": false, "1": true}), model=knowing).concepts[0].counterpart == "1"
    with pytest.raises(InputError, match="wrong, right"):
        transfer("cities", other := project_of(wrong=false, right=true), model=knowing)
    assert transfer("cities", other, "true", "right", model=knowing).concepts[0].verdict == "transfers"


def test_words_transfer_concept_by_concept(planted):
    leaves = [concept for concept in open_project("emotions").hierarchy if concept.words]
    first, second = (project_of(**{leaf.name: leaf.words[start::2] for leaf in leaves}) for start in (0, 1))
    assert [each.verdict for each in transfer(first, second, model=planted).concepts] == ["transfers"] * len(leaves)
    with pytest.raises(InputError, match="lists texts"):
        transfer(first, project_of(joy=sides("facts")[0], fear=sides("facts")[1]), model=planted)


def test_the_command(knowing, command, tmp_path):
    arguments = ("transfer", "cities", "--to", "cities-negated", "--model", knowing)
    assert "points the wrong way" in command(*arguments, "--out", tmp_path / "t.svg")[1]
    assert "Cities, negated" in (tmp_path / "t.svg").read_text("utf-8")
    assert json.loads(command(*arguments, "--json")[1])["concepts"][0]["verdict"] == "inverted"
