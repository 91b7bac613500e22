"""Examples with spans, groups and values: their file, their edits, and what counts as a text."""

import json
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from conceptlens.engine import Concept, Hierarchy, InputError, Project, open_project
from conceptlens.engine.concepts import edits
from conceptlens.engine.concepts.examples import Example, clean_example, is_sentence
from conceptlens.engine.concepts.project import project_from_data

FIXTURES = Path(__file__).parents[2] / "fixtures"
SENTENCES = ["The canoe drifted toward the bank", "We fished from the bank"]
CHASE = Example("The cat chased the dog.", (4, 7), "1", (("size", 2.0),))


def opened(words, format=2):
    return project_from_data({"format": format, "concepts": [{"id": "a", "words": words}]}, "p.json")


def test_format_2_opens_whole_and_saves_unchanged():
    project = open_project(FIXTURES / "format-2.json")
    assert project.hierarchy["subject"].examples == (
        CHASE,
        Example("The cat chased the dog.", (19, 22)),
        Example("Q: Who ran?\n  A: nobody, really"),
    )
    assert project.reads_texts and project.settings.chat
    saved = json.loads((FIXTURES / "format-2.json").read_text("utf-8"))
    assert json.loads(project.to_json())["concepts"] == saved["concepts"]


def test_the_words_of_format_1_stay_words_even_after_saving():
    old = opened(SENTENCES, format=1)
    assert not old.reads_texts and not project_from_data(json.loads(old.to_json()), "p.json").reads_texts
    assert opened(SENTENCES).reads_texts and not opened(SENTENCES).with_settings(examples="words").reads_texts
    assert not Project("p", Hierarchy([Concept("a", "a", words=("dog", "polar bear"))])).reads_texts


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"text": "a cat", "focus": [2, 9]}, "marks nothing"),
        ({"text": "a cat", "focus": [1, 2]}, "marks nothing"),
        ({"text": "a cat", "values": {"size": "big"}}, "values.size"),
        ({"text": "a cat", "grop": 1}, "grop"),
        ("word " * 30_000, "100,000 characters"),
    ],
    ids=range(5),
)
def test_a_bad_example_names_the_cause(entry, message):
    with pytest.raises(InputError, match=message):
        opened([entry])


def test_cleaning_keeps_a_span_on_its_characters():
    text = " \ufeffCafe\u0301 by the\r\n bank , closed "
    cleaned = clean_example(Example(text, (text.index(" bank"), text.index(","))))
    assert cleaned.label == "Café by the\n ⟦bank⟧ , closed"


@pytest.mark.parametrize("text", ["Cats purr.", "Tell me a joke", "i loved every minute of it", "猫が好きです。"])
def test_sentences(text):
    assert is_sentence(text)


@pytest.mark.parametrize("text", ["St. Louis", "Apple Inc.", "Bird Cage Food & Water Dishes", "lily of the valley"])
def test_phrases_and_names(text):
    assert not is_sentence(text)


def test_a_pasted_sentence_keeps_its_commas():
    pasted = "Well, we sat down on the bank.\ndog, cat, lily of the valley"
    assert edits.parse_words(pasted) == ("Well, we sat down on the bank.", "dog", "cat", "lily of the valley")
    assert edits.parse_words("Yes, no\nmaybe", texts=True) == ("Yes, no", "maybe")


def test_edits_keep_what_they_do_not_change():
    tree = Hierarchy([Concept("a", "a").listing(["x", CHASE, "y"]), Concept("b", "b")])
    assert edits.move_words(tree, [("a", CHASE.label)], "b")["b"].examples == (CHASE,)
    assert edits.merge(tree, ["b", "a"])["b"].details == (CHASE,)
    assert edits.remove_words(tree, [("a", CHASE.label)])["a"] == Concept("a", "a", words=("x", "y"))
    assert edits.reorder_words(tree, "a", ["y"], 1)["a"].examples == (Example("x"), Example("y"), CHASE)
    longer = edits.respell(tree, "a", CHASE.label, "Oh, the cat chased the dog.")["a"].examples[1]
    assert longer == CHASE._replace(text="Oh, the cat chased the dog.", focus=(8, 11))


def test_setting_and_clearing_a_span_a_group_and_a_value():
    plain = Hierarchy([Concept("a", "a", words=(CHASE.text, "y"))])
    tree = edits.set_values(edits.set_group(plain, [("a", CHASE.text)], "1"), "size", {("a", CHASE.text): 2})
    tree = edits.set_focus(tree, "a", CHASE.text, (4, 7))
    assert tree["a"].examples == (CHASE, Example("y"))
    tree = edits.set_focus(tree, "a", CHASE.label, None)
    assert (
        edits.set_values(edits.set_group(tree, [("a", CHASE.text)], None), "size", {("a", CHASE.text): None}) == plain
    )


PIECES = ["We", "sat", "down", ".", " ", "  ", "\n", "\r", "\t", "\x0c", "\x85", "\u200b", "\u0301", "e", "x" * 38]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.booleans())
@example("We\x0csat down  .", False)
@example("We  sat\x0cdown\x0cthere now", False)
def test_a_saved_example_reopens_unchanged(text, marked):
    entry = Example(f"{text} it {text}", (len(text), len(text) + 3)) if marked else text
    project = Project("p", Hierarchy([Concept("a", "a").listing([entry])]))
    assert project_from_data(json.loads(project.to_json()), "p.json") == project
