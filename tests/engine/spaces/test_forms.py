"""The spellings that a word stands for."""

import inspect
import re

import inflect
from hypothesis import given
from hypothesis import strategies as st

from conceptlens.engine.concepts.wordnet import wordnet
from conceptlens.engine.spaces.forms import spellings
from conceptlens.engine.spaces.lexicon import Lexicon


def test_no_plural_is_ruled_out_unseen():
    net = wordnet()
    words = sorted({word for word in net.words(range(len(net.names))) if word.isalpha() and word.islower()})
    special = set(re.findall(r'"([a-z]+)"', inspect.getsource(inflect).lower()))  # the words in its own tables
    for word in (*words, *special, *(f"zq{word}" for word in special), "salesperson", "cookies"):
        plural = spellings(word, "expanded")[1].lower()
        assert plural == word or Lexicon([f" {plural}"]).may_hold_plural(word), (word, plural)
    assert not Lexicon([" cats"]).may_hold_plural("camel")
    assert Lexicon([" sons-in-law"]).may_hold_plural("son-in-law")


def test_spellings():
    assert spellings("mouse", "expanded") == ("mouse", "mice", "Mouse", "Mice")
    assert spellings("iPhone", "expanded")[0] == "iPhone"
    assert (spellings("US", "expanded"), spellings("mouse", "exact")) == (("US",), ("mouse",))


@given(st.text(min_size=1, max_size=12))
def test_any_text_has_spellings(text):
    assert spellings(text, "expanded")[0] == text
