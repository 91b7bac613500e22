import os
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conceptlens.engine.concepts.words import Word, merge_variants, split_words


def merged_together(*texts):
    return len(merge_variants(Word(text, (at,)) for at, text in enumerate(texts)).words) == 1


@pytest.mark.parametrize(
    "texts",
    [
        ("walk", "walked"),
        ("king penguin", "emperor penguin"),
        ("take", "took"),
        ("ask", "asked"),
        ("Dog", "dog"),
        ("happy", "happiness"),
    ],
)
def test_variants_count_as_one_word(texts):
    assert merged_together(*texts)


@pytest.mark.parametrize("texts", [("cat", "caterpillar"), ("king penguin", "king crab"), ("internal", "interest")])
def test_other_words_stay_apart(texts):
    assert not merged_together(*texts)


@given(
    st.lists(
        st.tuples(st.text("qz", min_size=1, max_size=8), st.integers(0, 60)),
        max_size=14,
        unique_by=lambda entry: entry[0],
    )
)
def test_merging_equals_the_rule_applied_to_every_pair(entries):
    groups = {text: {text} for text, _ in entries}
    for (one, token), (other, other_token) in combinations(entries, 2):
        common = len(os.path.commonprefix([one, other]))  # noqa: RUF071
        if token == other_token or common >= max(4, min(len(one), len(other)) - 2):
            joined = groups[one] | groups[other]
            groups.update(dict.fromkeys(joined, joined))
    position = merge_variants(Word(text, (token,)) for text, token in entries).position
    assert {text: {other for other in position if position[other] == position[text]} for text in position} == groups


def test_a_split_depends_on_the_words_and_not_their_order():
    words = [Word(f"w{at}", (at,)) for at in range(20)]
    fitted, held = split_words(words, 0)
    assert (len(fitted), sorted(fitted + held)) == (14, sorted(words))
    assert split_words(words[::-1], 0) == (fitted, held) != split_words(words, 1)
