"""Any lists or tree, written in each shape with any of its spellings, is read back as it was."""

import json

import openpyxl
import pytest
import toys
from hypothesis import given, settings
from hypothesis import strategies as st
from word_lists import lists, read, table

from conceptlens.engine.concepts.importers.headers import role_of
from conceptlens.engine.concepts.sources import load

WORDS = [
    word
    for word in toys.ordinary_words()[::7]
    if word.isalpha() and word.islower() and len(word) > 4 and not role_of(word)
]
SEPARATORS = st.sampled_from(",;\t|")
FLAGS = st.sampled_from([("0", "1"), ("false", "true"), ("no", "yes"), ("FALSE", "TRUE"), ("N", "Y"), ("0.0", "1.0")])
RANDOM = st.randoms(use_true_random=True)
quick = settings(max_examples=30)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("kinds")


def overlapping(random):
    """Words, and categories that each have three of their own and share some."""
    names = random.sample(WORDS, 40)
    categories, words = names[: (count := random.randint(2, 5))], names[5 : 11 + 3 * count]
    chosen = {name: {*words[at * 3 : at * 3 + 3], *random.sample(words[-6:], 4)} for at, name in enumerate(categories)}
    return words, {name: [word for word in words if word in members] for name, members in chosen.items()}


def tree(random):
    """Each word's path from one of two tops. Every concept has at least two children."""
    names = iter(random.sample(WORDS, 200))

    def grow(path):
        children = [(*path, next(names)) for _ in range(random.randint(2, 3))]
        return (
            children
            if len(path) == 3 or (len(path) > 1 and random.random() < 0.5)
            else [p for c in children for p in grow(c)]
        )

    return [path for _ in range(2) for path in grow((next(names),))]


def nodes(paths):
    return list(dict.fromkeys(path[:length] for path in paths for length in range(1, len(path) + 1)))


def nested(paths):
    expected = {}
    for *above, word in paths:
        expected.setdefault("/".join(above), []).append(word)
    return expected


@quick
@given(
    RANDOM,
    SEPARATORS,
    FLAGS,
    st.permutations(range(3)),
    st.sampled_from([(), ("term", "emotion", "association"), ("Wort", "Gefühl", "Wert")]),
)
def test_flags_in_rows(folder, random, separator, flags, order, header):
    words, members = overlapping(random)
    rows = [header] * bool(header) + [(word, name, flags[word in members[name]]) for word in words for name in members]
    assert lists(read(folder, "a.csv", table([[row[at] for at in order] for row in rows], separator))) == members


@quick
@given(RANDOM, SEPARATORS, FLAGS | st.just(("", "x")), st.sampled_from(["word", "Lemma", "English (en)", ""]))
def test_flags_in_columns(folder, random, separator, flags, corner):
    words, members = overlapping(random)
    rows = [(corner, *members), *((word, *(flags[word in each] for each in members.values())) for word in words)]
    assert lists(read(folder, "a.csv", table(rows, separator))) == members


@quick
@given(RANDOM, st.sampled_from([", ", ";", " | "]), st.sampled_from(["category", "categories", "tags"]))
def test_several_categories_in_a_cell(folder, random, separator, heading):
    words, members = overlapping(random)
    cells = [separator.join(name for name in members if word in members[name]) for word in words]
    rows = [("word", heading), *((word, f'"{cell}"') for word, cell in zip(words, cells))]
    assert lists(read(folder, "a.csv", table(rows))) == members


@quick
@given(RANDOM, st.sampled_from(["# a note", "# one, two; three", "// a note", "% a note", "## a, b"]), SEPARATORS)
def test_comments_anywhere(folder, random, comment, separator):
    members = overlapping(random)[1]
    rows = [(name, word) for name, words in members.items() for word in words]
    for _ in range(3):
        rows.insert(random.randrange(len(rows)), (comment,))
    assert lists(read(folder, "a.csv", table([(comment,), ("category", "word"), *rows], separator))) == members


@quick
@given(
    RANDOM, st.sampled_from(["\t", " ", "   "]), st.sampled_from(["a.dic", "a.txt"]), st.sampled_from(["{}", "{:02}"])
)
def test_dictionaries(folder, random, space, name, number):
    words, members = overlapping(random)
    numbers = {category: number.format(at) for at, category in enumerate(members, 8)}
    entries = [(word, *(numbers[each] for each in members if word in members[each])) for word in words]
    assert (
        lists(read(folder, name, table(["%", *(pair[::-1] for pair in numbers.items()), "%", *entries], space)))
        == members
    )


@settings(max_examples=8)
@given(RANDOM, st.sampled_from([[], ["Word"]]), st.sampled_from([str.upper, str.lower]))
def test_a_sheet_for_each_category(folder, random, header, case):
    members, book = overlapping(random)[1], openpyxl.Workbook()
    for name, words in members.items():
        sheet = book.create_sheet(name)
        for word in [*header, *map(case, words)]:
            sheet.append([word])
    book.save(folder / "a.xlsx")
    assert lists(load(folder / "a.xlsx")) == members


@quick
@given(
    RANDOM,
    st.sampled_from([" > ", ">", "/", " / ", " -> ", "::", " » ", "\\"]),
    st.booleans(),
    st.sampled_from(["a.txt", "a.csv", "a.json"]),
)
def test_paths(folder, random, separator, with_inner, name):
    paths = tree(random)
    lines = [separator.join(path) for path in (nodes(paths) if with_inner else paths)]
    assert lists(read(folder, name, json.dumps(lines) if name == "a.json" else "\n".join(lines))) == nested(paths)


@quick
@given(RANDOM, st.sampled_from([" ", "  ", "\t", ","]), st.booleans())
def test_edges(folder, random, separator, child_first):
    paths = tree(random)
    edges = [("top", *path)[-2:][:: -1 if child_first else 1] for path in nodes(paths)]
    assert lists(read(folder, "a.txt", table(edges, separator))) == nested(paths)


@quick
@given(
    RANDOM,
    st.sampled_from(["child_ids", "children", "parent_id", "parents"]),
    st.sampled_from(["/m/{}", "{}", "X:{}"]),
    st.booleans(),
)
def test_records_linked_by_id(folder, random, link, form, as_table):
    paths = tree(random)
    ids = {path: form.format(number) for number, path in enumerate(nodes(paths), 1)}
    is_linked = (lambda path, other: other[:-1] == path) if link[0] == "c" else (lambda path, other: path[:-1] == other)
    rows = [(id, path[-1], [ids[other] for other in ids if is_linked(path, other)]) for path, id in ids.items()]
    if as_table:
        imported = read(
            folder, "a.tsv", table([("id", "name", link), *((*row[:2], ",".join(row[2])) for row in rows)], "\t")
        )
    else:
        imported = read(folder, "a.json", json.dumps([dict(zip(("id", "name", link), row)) for row in rows]))
    assert lists(imported) == nested(paths)


@quick
@given(RANDOM, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", " ! remark", ' {source="x"} ! remark']))
def test_ontologies(folder, random, end, remark):
    paths = tree(random)
    ids = {path: f"X:{number}" for number, path in enumerate(nodes(paths))}
    lines = ["format-version: 1.2"]
    for path, id in ids.items():
        lines += ["", "[Term]", f"id: {id}", f"name: {path[-1]}", 'def: "It is_a: thing." []']
        lines += [f"is_a: {ids[path[:-1]]}{remark}"] if path[:-1] else []
    lines += ["", "[Typedef]", "id: part_of", "name: part of"]
    assert lists(read(folder, "a.obo", end.join(lines))) == nested(paths)


@quick
@given(RANDOM, st.integers(0, 3))
def test_a_cut_keeps_every_word_of_its_branch(folder, random, depth):
    paths = tree(random)
    branch = paths[0][0]
    imported = read(folder, "a.txt", table(paths, " > "), branch=branch, depth=depth)
    assert lists(imported) == nested([(*path[1:-1][:depth], path[-1]) for path in paths if path[0] == branch])


PETS = {"pets": ["dog", "cat"], "birds": ["owl", "hen"]}
OTHER_FORMS = {
    "own names.csv": "Entry,Source,pets,birds\ndog,a,pets,\ncat,a,pets,\nowl,b,,birds\nhen,a,,birds",
    "years.csv": "Word,Count,pets,birds\nDOG,7,2009,0\nCAT,9,2011,0\nOWL,4,0,2009\nHEN,8,-2020,2009"
    + "\nRAT,3,0,0" * 3,
    "keys.txt": "".join(f"len=1 word1={word} type={name}\n" for name, words in PETS.items() for word in words),
    "tags.json": json.dumps([{"word": word, "tags": [name]} for name, words in PETS.items() for word in words]),
    "preamble.txt": "A lexicon\nTerms of use:\n1. Cite it, please.\n....\n"
    + table(
        [(w, name, int(w in PETS[name])) for w in [*PETS["pets"], *PETS["birds"], *WORDS[:5]] for name in PETS],
        "\t",
    ),
}


@pytest.mark.parametrize("name", OTHER_FORMS)
def test_other_forms_of_lexicons(tmp_path, name):
    assert lists(read(tmp_path, name, OTHER_FORMS[name])) == PETS


def test_paths_in_lower_case_are_no_sentences(tmp_path):
    paths = [("home and garden", "tools for the yard", "leaf rakes"), ("food and drink", "hot drinks", "green tea")]
    assert lists(read(tmp_path, "a.txt", table(paths, " > "))) == nested(paths)


def test_phrases_are_no_edges_and_acronyms_keep_their_capitals(tmp_path):
    for words in (["red fox", "grey wolf", "brown bear", "red deer"], ["FBI", "CIA", "NASA", "UK"]):
        assert read(tmp_path, "a.txt", "\n".join(words)).project.hierarchy.words == words


def test_a_name_with_a_comma_is_one_category(tmp_path):
    text = 'word,category\nbeer,"Food, Drink & Tobacco"\ntea,"Food, Drink & Tobacco"\nrake,Garden\nhoe,Garden'
    assert list(lists(read(tmp_path, "a.csv", text))) == ["Food, Drink & Tobacco", "Garden"]
    assert list(lists(read(tmp_path, "a.csv", text, split=True))) == ["Food", "Drink & Tobacco", "Garden"]


WIDE = "word,pets,birds\ndog,1,0\ncat,1,0\nowl,0,1\nhen,0,1\nrat,0,0\n"
UNTIDY = {
    "exponents": (WIDE.replace("1", "1E+00").replace(",0", ",0E+00"), "rat"),
    "totals": (f"{WIDE}Total,2,2", "Total 2 2"),
    "two headers": (f"Entry,Kinds\n{WIDE}", "Entry Kinds"),
    "stray remark": (WIDE.replace("rat,0", "rat,ask Ann"), "ask Ann"),
}


@pytest.mark.parametrize("name", UNTIDY)
def test_what_spreadsheets_add_to_flags_is_listed(tmp_path, name):
    imported = read(tmp_path, "a.csv", UNTIDY[name][0])
    assert lists(imported) == PETS and imported.left_out[0].entries == (UNTIDY[name][1],)


def test_total_can_be_a_word(tmp_path):
    assert "total" in lists(read(tmp_path, "a.csv", f"{WIDE}total,1,0"))["pets"]


def test_a_sheets_title_is_no_word(tmp_path):
    book = openpyxl.Workbook()
    for name, words in PETS.items():
        sheet = book.create_sheet(name)
        for word in [f"All {name}", None, *words]:
            sheet.append([word])
    book.save(tmp_path / "a.xlsx")
    assert lists(imported := load(tmp_path / "a.xlsx")) == PETS
    assert imported.left_out[0].entries == ("All pets", "All birds")
