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
        ("walking", "walked"),
        ("walks", "walked"),
        ("carry", "carries", "carried", "carrying"),
        ("hop", "hopped"),
        ("big", "bigger", "biggest"),
        ("mouse", "mice"),
        ("selfie", "selfies"),
        ("Beetle", "Beetles"),
    ],
)
def test_variants_count_as_one_word(texts):
    assert merged_together(*texts)


@pytest.mark.parametrize(
    "texts",
    [
        ("beet", "beetle"),
        ("soldier", "solder"),
        ("France", "Frances"),
        ("Austria", "Australia"),
        ("Niger", "Nigeria"),
        ("ear", "earring"),
        ("corn", "corner"),
        ("live", "liver"),
        ("hop", "hoped"),
        ("see", "seed"),
        ("base", "basis"),
        ("king penguin", "king crab"),
    ],
)
def test_other_words_stay_apart(texts):
    assert not merged_together(*texts)


def test_it_says_which_words_were_merged_and_why():
    texts = [
        "walk",
        "walked",
        "Dog",
        "dog",
        "cat",
        *(f"{kind} owl" for kind in ("barn", "elf", "snowy", "tawny", "wood")),
    ]
    merged = merge_variants([*(Word(text, (at,)) for at, text in enumerate(texts)), Word("kitty", (4,))])
    assert merged.explain(4) == (
        "“barn owl”, “elf owl”, “snowy owl” and 2 more end in the same word; “Dog” and “dog” differ only in capitals; "
        "“cat” and “kitty” share a token; “walk” and “walked” are forms of one word"
    )
    assert merged.explain(1).endswith("same word; and so on for 3 more")
    assert merge_variants([Word("cat", (0,))]).explain() == ""


@given(
    st.lists(
        st.tuples(st.text("qk", min_size=1, max_size=8), st.integers(0, 60)),
        max_size=14,
        unique_by=lambda entry: entry[0],
    )
)
def test_merging_equals_the_rule_applied_to_every_pair(entries):
    groups = {text: {text} for text, _ in entries}
    for (one, token), (other, other_token) in combinations(entries, 2):
        if token == other_token:
            joined = groups[one] | groups[other]
            groups.update(dict.fromkeys(joined, joined))
    position = merge_variants(Word(text, (token,)) for text, token in entries).position
    assert {text: {other for other in position if position[other] == position[text]} for text in position} == groups


def test_a_split_depends_on_the_words_and_not_their_order():
    words = [Word(f"w{at}", (at,)) for at in range(20)]
    fitted, held = split_words(words, 0)
    assert (len(fitted), sorted(fitted + held)) == (14, sorted(words))
    assert split_words(words[::-1], 0) == (fitted, held) != split_words(words, 1)
