"""No row that could be data is dropped, and whatever is left out is reported."""

import pytest

from conceptlens.engine import Choices, open_project
from conceptlens.engine.concepts.importers.draft import Ambiguous
from conceptlens.engine.concepts.sources import load

BODY = "dog,pet\ncat,pet\nhamster,pet\nowl,bird\nhen,bird\njay,bird\n"


def read(folder, text, name="a.csv", **choices):
    (folder / name).write_text(text)
    return load(folder / name, Choices(**choices))


@pytest.mark.parametrize(
    ("text", "word"),
    [(f"trout,fish\n{BODY}", "trout"), ("member\nguest\nhost\n", "member"), (f"cod,fish\nitem,kind\n{BODY}", "cod")],
)
def test_a_row_that_may_be_a_header_or_data_is_asked_about(tmp_path, text, word):
    with pytest.raises(Ambiguous, match="--header or --no-header"):
        read(tmp_path, text)
    assert word in read(tmp_path, text, header=False).project.hierarchy.words
    assert word not in read(tmp_path, text, header=True).project.hierarchy.words


@pytest.mark.parametrize(
    "text",
    [
        f"member,family\nuncle,family\naunt,family\n{BODY}",
        f"uncle,family\naunt,family\nmember,family\n{BODY}",
        "gerbil,pet,unrated\n" + BODY.replace("\n", ",1.5\n"),
        "gerbil,pet,NA\n" + BODY.replace("\n", ",1.5\n"),
    ],
)
def test_a_row_that_shares_its_category_is_data(tmp_path, text):
    assert set(read(tmp_path, text).project.hierarchy.words) == {line.split(",")[0] for line in text.splitlines()}


def test_the_words_above_one_with_a_comma_are_no_title(tmp_path):
    imported = read(tmp_path, "Peru\nChad\nKorea, South\nMali\nCuba\n", layout="rows")
    assert imported.left_out[0].entries == ("Peru", "Chad", "Mali", "Cuba")
    assert "title" not in " ".join(imported.notes)


def test_a_category_of_one_word_is_no_remark(tmp_path):
    imported = read(tmp_path, '{"fish": "trout", "pets": ["dog", "cat"], "language": "en"}', "a.json")
    assert imported.project.hierarchy.words == ["trout", "dog", "cat"] and not imported.left_out


@pytest.mark.parametrize(
    ("name", "text", "entries"),
    [
        ("a.csv", f"My animals\nword,category\n{BODY}", ("My animals",)),
        ("a.csv", f"word,category\n{BODY}stray,\n", ("stray",)),
        ("a.csv", f"word,category\n{BODY},fish\n", ("fish",)),
        ("a.csv", "word,category,keeper\n" + BODY.replace("\n", ",Ann\n"), ("keeper",)),
        ("a.csv", "item\nthing\nobject\n", ("item",)),
        ("a.json", '{"fish": "brown trout", "pets": ["dog"], "birds": ["owl"]}', ("fish",)),
    ],
)
def test_what_is_left_out_is_listed(tmp_path, name, text, entries):
    imported = read(tmp_path, text, name)
    assert [left.entries for left in imported.left_out] == [entries]
    assert str(imported.left_out[0]) in imported.notes


@pytest.mark.parametrize(
    "names", [("parent 0", "parent 1"), ("parents", "children"), ("words 1", "items 2"), ("terms", "items")]
)
@pytest.mark.parametrize("content", [["x"], {"a": ["x"]}])
def test_a_concept_may_be_named_like_a_key(names, content):
    hierarchy = open_project({"top": dict.fromkeys(names, content)}).hierarchy
    assert tuple(hierarchy.children("top")) == names


@pytest.mark.parametrize(
    ("name", "text", "word"),
    [
        ("a.csv", "colours,red,blue,green,pink\nfalse,lie,myth\n1,one,unit,ace", "red"),
        ("a.csv", "labels,tick,star\nthings that you find at home,cup,rug,bed", "tick"),
        ("a.txt", "# ranks\n#1, first, top\n# pets\ndog, cat", "first"),
        (
            "a.json",
            '{"cup": "A thing that you own", "rug": "A thing that you own", "owl": "bird", "hen": "bird"}',
            "cup",
        ),
    ],
)
def test_words_that_only_resemble_a_header_a_comment_or_a_text_are_kept(tmp_path, name, text, word):
    assert word in read(tmp_path, text, name).project.hierarchy.words
