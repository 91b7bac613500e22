"""The spellings that a word stands for."""

import inflect
import pytest
from hypothesis import given
from hypothesis import strategies as st

from conceptlens.engine.concepts.english import english, other_number, spellings


def test_the_table_gives_inflects_plurals():
    plural = inflect.engine().plural
    known = [word for word in sorted(english().common)[::9] if word.isalpha()]
    new = ["selfie", "emojis", "blockchain", "zorch", "glorpy", "superwoman", "werewolves", "megamouse", "fanboy"]
    assert [word for word in known + new if other_number(word) != plural(word).lower()] == []


def test_spellings():
    assert spellings("mouse", "expanded") == ("mouse", "mice", "Mouse", "Mice")
    assert spellings("iPhone", "expanded")[0] == "iPhone"
    assert (spellings("US", "expanded"), spellings("mouse", "exact")) == (("US",), ("mouse",))


@pytest.mark.parametrize("name", ["France", "france", "Frances", "William", "Roberts", "Peter", "Turkey", "Zendaya"])
def test_a_name_gets_no_plural(name):
    assert set(spellings(name, "expanded")) == {name.lower(), name.capitalize()}


@pytest.mark.parametrize(("word", "other"), [("Dog", "dogs"), ("Rakes", "rake"), ("turkey", "turkeys")])
def test_a_common_word_keeps_its_plural_however_it_is_typed(word, other):
    assert other in spellings(word, "expanded")


@given(st.text(min_size=1, max_size=12))
def test_any_text_has_spellings(text):
    assert spellings(text, "expanded")[0] == text
