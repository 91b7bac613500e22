"""Small files in the shapes of well-known lexicons and taxonomies. Their words are model-labelled."""

from pathlib import Path

import pytest
from word_lists import lists

from conceptlens.engine.concepts.sources import load

FOLDER = Path(__file__).parents[3] / "fixtures" / "word-lists"
EMOTIONS = {"trust": "anchor harvest", "fear": "landslide", "joy": "picnic harvest"}
RIGHT = {
    "flag-rows.tsv": EMOTIONS,
    "flag-columns.csv": EMOTIONS,
    "paths.txt": {"Garden/Tools": "Rakes Spades", "Garden/Plants": "Ferns Roses", "Kitchen": "Pans Knives"},
    "child-ids.json": {"Weather": "Rain Thunder", "Traffic": "Siren Horn"},
    "several-categories.csv": {
        "animal": "heron wren otter badger",
        "bird": "heron wren",
        "food": "plum quince bread rice",
        "fruit": "plum quince",
    },
    "comment-lines.csv": {"pets": "hamster budgie", "farm": "goat hen"},
    "spaced-edges.txt": {"vehicle": "tram barge", "utensil": "ladle whisk"},
    "sheet-per-category.xlsx": {
        "Gain": "profit surplus reward bonus windfall dividend",
        "Loss": "deficit debt penalty shortfall default bankruptcy",
    },
    "ontology.obo": {"fear": "dread panic", "joy": "delight"},
}


@pytest.mark.parametrize("name", RIGHT)
def test_each_is_read_with_no_choice(name):
    assert lists(load(FOLDER / name)) == {path: words.split() for path, words in RIGHT[name].items()}


@pytest.mark.parametrize(("name", "root"), [("spaced-edges.txt", "thing"), ("ontology.obo", "feeling")])
def test_a_single_top_is_the_root(name, root):
    assert list(load(FOLDER / name).project.hierarchy.roots) == [root]


def test_an_obsolete_term_is_listed():
    assert [str(left) for left in load(FOLDER / "ontology.obo").left_out] == ["Left out as obsolete: “glee”."]


def test_a_stem_stands_for_the_words_that_start_with_it():
    found = lists(load(FOLDER / "dictionary.dic"))
    for category, whole, stem, expected in (
        ("care", {"shelter", "decent"}, "nurtur", {"nurture", "nurturance"}),
        ("fairness", {"equal", "decent"}, "impartial", {"impartial", "impartiality"}),
    ):
        assert set(found[category]) >= whole | expected
        assert all(word.startswith(stem) and word.isalpha() for word in set(found[category]) - whole)
