"""Text from the clipboard."""

import pytest

from conceptlens.engine import InputError
from conceptlens.engine.concepts.importers.reading import read_pasted


def outline(text):
    return [(concept.name, concept.parents, concept.words) for concept in read_pasted(text)]


def test_the_tops_of_an_outline_are_its_roots():
    assert outline("animal\n  bird\n    owl\n    hen\nplant\n  fern, moss\n") == [
        ("animal", (), ()),
        ("bird", ("animal",), ("owl", "hen")),
        ("plant", (), ("fern", "moss")),
    ]


def test_loose_words_get_a_concept():
    assert outline("owl\nhen") == [("pasted", (), ("owl", "hen"))]


@pytest.mark.parametrize(("text", "cause"), [(" \n", "no words"), ("pets,birds\ndog,hen\ncat,jay", "import that")])
def test_what_cannot_be_read_says_why(text, cause):
    with pytest.raises(InputError, match=cause):
        read_pasted(text)
