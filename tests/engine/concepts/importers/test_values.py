"""A table's numbers, as each example's named values."""

import json

import pytest
from word_lists import read, table

WORDS = [("robin", "bird"), ("hen", "bird"), ("bat", "bird"), ("ball", "toy"), ("bat", "toy"), ("kite", "toy")]


def values(imported):
    return [(e.text, dict(e.values)) for concept in imported.project.hierarchy for e in concept.examples]


def rated(cells, separator=";"):
    return table([("item", "category", "rating"), *((*row, cell) for row, cell in zip(WORDS, cells))], separator)


def test_values_keep_the_listed_order_and_differ_between_concepts(tmp_path):
    ratings = [1.02, 4.0, 6.15, 1.96, 3.5, -2e-3]
    imported = read(tmp_path, "a.csv", rated(ratings, ","))
    assert values(imported) == [(word, {"rating": rating}) for (word, _), rating in zip(WORDS, ratings)]
    assert not imported.left_out and "values: “rating”" in " ".join(imported.notes)
    assert read(tmp_path, "saved.json", imported.project.to_json()).project == imported.project


@pytest.mark.parametrize(
    "cells",
    [
        ["1,234.5", "0.25", "-3", "12", "1e3", "7"],
        ["1.234,5", "0,25", "−3", "12 %", "1.000", "7,"],
        ["1 234,5", ",25", "(3)", "12 €", "1 000", "+7"],
        ["$1'234.5", ".25", "3-", "12%", "1'000", "7.0"],
    ],
)
def test_numbers_as_spreadsheets_write_them(tmp_path, cells):
    assert [found["rating"] for _, found in values(read(tmp_path, "a.csv", rated(cells)))] == [
        1234.5,
        0.25,
        -3,
        12,
        1000,
        7,
    ]


def test_a_comma_that_could_be_either_mark_is_told_of(tmp_path):
    text = rated(["1,234", "2,500", "3", "4", "5", "6"])
    assert "--decimal" in " ".join(read(tmp_path, "a.csv", text).notes)
    assert [values(read(tmp_path, "a.csv", text, decimal=mark))[0][1]["rating"] for mark in ".,"] == [1234, 1.234]


def test_numbers_with_the_other_mark_are_listed(tmp_path):
    imported = read(tmp_path, "a.csv", rated(["1,5", "2.5", 3, 4, 5, 6]))
    assert values(imported)[0][1] == {"rating": 1.5} and imported.left_out[0].entries == ("2.5",)


def test_values_are_as_a_saved_project_has_them(tmp_path):
    imported = read(tmp_path, "a.csv", "word,z  score,age\nold  oak,1,90\nelm,2,40\nash,3,7")
    assert imported.project.hierarchy.example("old oak").values == (("age", 90), ("z score", 1))


def test_a_gap_has_no_value_and_a_slip_is_listed(tmp_path):
    imported = read(tmp_path, "a.csv", rated([1, "NA", 3, "four", 5, 6]))
    assert [bool(found) for _, found in values(imported)] == [True, False, True, False, True, True]
    assert [left.entries for left in imported.left_out] == [("four",)]


def test_ids_and_row_numbers_are_no_values(tmp_path):
    text = table(
        [
            ("", "city", "city_id", "x", "y"),
            *((n, city, 70 + n, n / 2, -n) for n, city in enumerate(["Oslo", "Lima", "Rome"])),
        ]
    )
    assert values(read(tmp_path, "a.csv", text))[1] == ("Lima", {"x": 0.5, "y": -1})
    assert values(read(tmp_path, "a.csv", text, numbers=("city_id",)))[1] == ("Lima", {"city_id": 71})
    assert values(read(tmp_path, "a.csv", text, numbers=()))[1] == ("Lima", {})


SIZES = {"ant": 0, "cat": 0.4, "cow": 2.5, "whale": 25}


@pytest.mark.parametrize(
    "data",
    [
        SIZES,
        [{"word": word, "value": size} for word, size in SIZES.items()],
        [{"text": word, "values": {"value": size}} for word, size in SIZES.items()],
        {"animal": [{"word": word, "value": size} for word, size in SIZES.items()], "plant": []},
        {word: {"value": size} for word, size in SIZES.items()},
    ],
)
def test_values_in_json(tmp_path, data):
    assert values(read(tmp_path, "a.json", json.dumps(data))) == [
        (word, {"value": size}) for word, size in SIZES.items()
    ]


def test_values_outlive_lower_case_and_a_cut(tmp_path):
    text = rated(range(6)).upper().replace("RATING", "rating")
    assert values(read(tmp_path, "a.csv", text, branch="toy", lowercase=True))[1] == ("bat", {"rating": 4})
