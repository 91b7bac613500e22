"""Verdicts on texts."""

from dataclasses import replace
from pathlib import Path

import pytest
from planted_texts import project_of, relabelled

from conceptlens.engine import Task, analyse, open_project
from conceptlens.engine.concepts.examples import Example
from conceptlens.engine.measures.verdicts.distinct import distinctions_of
from conceptlens.engine.session import Session

THINGS = ["film", "play", "meal", "hotel", "book", "album", "game", "show", "concert", "lecture", "tour", "exhibition"]


def test_pairs_are_distinct_where_the_model_knows_and_not_by_their_wording(knowing):
    verdict = analyse("cities", model=knowing)["true"].verdict
    assert (verdict.label, verdict.qualifiers, verdict.coherent) == ("distinct", (), None)
    assert verdict.distinct.effect > 0.99
    assert analyse("cities", model=knowing, layer=0)["true"].verdict.label == "indistinct"


def test_a_keyword_is_surface(knowing):
    reviews = {word: [f"The {thing} was {word}, I thought." for thing in THINGS] for word in ("superb", "awful")}
    verdict = analyse(project_of(**reviews), model=knowing)["superb"].verdict
    assert (verdict.label, verdict.qualifiers) == ("distinct", ("surface",))
    assert "a bag of words reaches an AUC of 1.00" in verdict.sentence


def test_length_is_surface(knowing):
    long = [" ".join(f"w{at}x{step}" for step in range(8)) + f" superb{at}." for at in range(12)]
    short = [" ".join(f"v{at}x{step}" for step in range(5)) + "." for at in range(12)]
    verdict = analyse(project_of(long=long, short=short), model=knowing)["long"].verdict
    assert verdict.qualifiers == ("surface",) and "length reaches" in verdict.sentence


@pytest.mark.parametrize("paired", [True, False])
def test_shuffled_labels_seldom_pass(knowing, paired):
    session, project = Session("cpu"), open_project("facts", model=knowing)
    studies = (session.study(relabelled(project, seed, paired), Task()) for seed in range(60))
    assert sum(distinctions_of(study, ["true"], 99)["true"][0].outcome.p <= 0.05 for study in studies) <= 6


def test_near_copies_in_one_group_do_not_vouch_for_each_other(tiny_llama):
    def copies(things, grouped):
        starts = ("I", "We", "You", "They", "All", "Some")
        return [Example(f"{s} really did like the {t}", group=t if grouped else None) for t in things for s in starts]

    alone, grouped = (project_of(a=copies(THINGS[:6], g), b=copies(THINGS[6:], g)) for g in (False, True))
    assert analyse(alone, model=tiny_llama)["a"].verdict.label == "distinct"
    assert analyse(grouped, model=tiny_llama)["a"].verdict.label == "indistinct"


def test_groups_that_share_an_example_or_a_word_are_one(planted):
    words = [Example("dog", group="1"), Example("cat", group="2")]
    project = project_of(a=words, b=[Example("dogs", group="3"), Example("owl", group="3"), Example("cat", group="4")])
    matches = Session("cpu").study(project.with_settings(model=planted), Task()).matches
    assert [matches[word].word.group for word in ("dog", "owl", "cat")] == ["1", "1", "2"]


def test_too_few_groups_say_so(knowing):
    project = open_project("facts", model=knowing)
    sides = {
        id: [e._replace(group=str(len(e.text) % 2)) for e in project.hierarchy[id].examples] for id in ("true", "false")
    }
    verdict = analyse(replace(project, hierarchy=project_of(**sides).hierarchy))["true"].verdict
    assert verdict.distinct is None and "5 groups" in verdict.sentence


@pytest.mark.real
def test_two_senses_of_one_word_are_distinct_in_a_real_model():
    analysis = analyse(
        Path(__file__).parents[3] / "tests/fixtures/word-lists/two-senses.json", model="openai-community/gpt2"
    )
    assert analysis.space.layer == 8 and analysis["river"].found == analysis["money"].found == 8
    assert analysis["river"].verdict.label == "distinct" and analysis["river"].verdict.distinct.effect > 0.9
