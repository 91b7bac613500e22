"""What is held out, trained on and dealt."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import toys
from hypothesis import given
from hypothesis import strategies as st

from conceptlens.engine import InputError, Task, open_project
from conceptlens.engine.concepts.examples import Example
from conceptlens.engine.concepts.hierarchy import Concept, Hierarchy
from conceptlens.engine.measures.use.cases import Case, deals, hold_out, in_prompt, split
from conceptlens.engine.measures.use.question import Item, Prompt, ask
from conceptlens.engine.measures.use.scores import continuing


def cases_of(members):
    return [Case(Item(str(at), str(at), None, str(group)), side, (), 0) for at, (group, side) in enumerate(members)]


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 1)), min_size=1, max_size=150), st.integers(4, 12))
def test_no_group_is_in_two_parts(members, most):
    parts = split(cases_of(members), most, 0)
    groups = [{case.item.group for case in part} for part in parts]
    assert sum(map(len, groups)) == len(set().union(*groups))
    assert max(Counter((case.item.group, case.side) for case in parts.held).values(), default=1) == 1
    assert max(Counter(case.side for case in parts.held).values(), default=0) <= most
    assert split(cases_of(members)[::-1], most, 0) == parts


def test_a_deal_swaps_pairs_and_moves_groups_whole():
    sides = deals(cases_of([("pair", 0), ("pair", 1), ("big", 0), ("big", 0), ("a", 1), ("b", 1)]), 0)
    assert sides[0].tolist() == [0, 1, 0, 0, 1, 1] and len(np.unique(sides, axis=0)) == 6
    assert (sides[:, 0] != sides[:, 1]).all() and (sides[:, 2] == sides[:, 3]).all()


def test_forms_of_a_word_and_spans_of_a_text_are_one_group():
    sides = ask(open_project({"a": ["walk", "sea lion", "cat"], "b": ["walked", "lion"]}), ("a", "b")).sides
    groups = {item.label: item.group for side in sides for item in side.items}
    assert groups["walk"] == groups["walked"] != groups["cat"] != groups["lion"] == groups["sea lion"]
    first = Concept("a", "a").listing([Example("one two", (0, 3)), Example("three", (0, 5), "g")])
    second = Concept("b", "b").listing([Example("one two", (4, 7), "g"), Example("four", (0, 4))])
    sides = ask(replace(open_project("nonsense"), hierarchy=Hierarchy([first, second])), ("a", "b")).sides
    assert sorted(Counter(item.group for side in sides for item in side.items).values()) == [1, 3]


def test_too_few_pairs_to_pass_any_test_are_refused(tiny_llama):
    sides = [Concept(id, id).listing(Example(f"It is {id} {at}.", group=str(at)) for at in range(11)) for id in "ab"]
    question = ask(replace(open_project("nonsense"), hierarchy=Hierarchy(sides)), ("a", "b"))
    with pytest.raises(InputError, match="12 usable pairs"):
        hold_out(toys.load(tiny_llama), question, Task(), 0)


@pytest.mark.parametrize("span", [None, (0, 3)])
def test_nothing_is_swapped_at_the_first_position(tmp_path, span):
    model = toys.load(toys.save_model(tmp_path, "llama", adds_start=False)[0])
    (case,) = in_prompt(model, Prompt("{word} joy"), [Item("The", "The", span, "")], 0, Task())
    assert (case.position, list(case.ids)) == (1, toys.tokenizer().encode("The joy"))


def test_an_answer_gets_a_space_only_where_one_belongs(tiny_llama):
    model = toys.load(tiny_llama)
    asked = [
        (Prompt("a"), "joy"),
        (Prompt("a"), "."),
        (Prompt("a"), "狗"),
        (Prompt("a\n"), "joy"),
        (Prompt("a", True), "No"),
    ]
    assert [model.tokenizer.decode(continuing(model, *each)) for each in asked] == [" joy", ".", "狗", "joy", "No"]
