import json
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from word_lists import lists, read, table

from conceptlens.engine import Choices, InputError
from conceptlens.engine.base import limits
from conceptlens.engine.concepts.importers.draft import Ambiguous
from conceptlens.engine.concepts.importers.layouts import LAYOUTS
from conceptlens.engine.concepts.sources import load

LISTS = {"pets": ["dog", "NA", "4.0"], "birds": ["no", "crème owl", "hen", "jay"], "fish": ["cod", "eel", "ray"]}
PAIRS = [(word, category) for category, words in LISTS.items() for word in words]
NESTED = {"animal/pets": LISTS["pets"], "animal/birds": LISTS["birds"], "sea/fish": LISTS["fish"]}
PATHS = [(*path.split("/"), word) for path, words in NESTED.items() for word in words]


LONG = table([("word", "category"), *PAIRS])
COLUMNS = "pets,birds,fish\ndog,no,cod\nNA,crème owl,eel\n4.0,hen,ray\n,jay,\n"
FLAT = {
    "long.csv": LONG,
    "reversed.csv": table([("Category", "Item", "rating"), *((c, w, "1.5") for w, c in PAIRS)]),
    "no header.csv": table(PAIRS),
    "foreign header.csv": table([("Wort", "Gruppe"), *PAIRS], ";"),
    "decimal commas.csv": table([("item", "class", "rating"), *((w, c, "1,5") for w, c in PAIRS)], ";"),
    "titled.csv": "My animals,\nExported today\n,\n" + LONG.replace("\n", "\r\n\r\n"),
    "slips.csv": LONG.replace("hen,birds", "hen,BIRDS.").replace("ray,fish", "ray,ｆｉｓｈ"),
    "fenced.csv": f"```csv\n{COLUMNS}```\n",
    "hinted.csv": "sep=;\n" + LONG.replace(",", ";"),
    "spaced.csv": LONG.replace(",", " , "),
    "merged.csv": table([("category", "word"), *((c * (w == LISTS[c][0]), w) for w, c in PAIRS)]),
    "cells.csv": table([("category", "words"), *((c, f'"{", ".join(w)}"') for c, w in LISTS.items())]),
    "columns.csv": COLUMNS,
    "rows.tsv": table([(c, *w) for c, w in LISTS.items()], "\t"),
    "numbered.csv": table([("label", "Term 1", "Term 2", "Term 3", "Term 4"), *((c, *w) for c, w in LISTS.items())]),
    "object.json": json.dumps({"description": "Some, animals", **LISTS}).replace('"4.0"', "4.0"),
    "repeated key.json": json.dumps(LISTS | {"fish": ["cod"]})[:-1] + ', "fish": ["eel", "ray"]}',
    "records.json": json.dumps([{"family": c, "members": w} for c, w in LISTS.items()]),
    "flat records.json": json.dumps([{"word": w, "category": c} for w, c in PAIRS]),
    "mapping.json": json.dumps(dict(PAIRS)),
    "lines.jsonl": "\n".join(json.dumps({c: w}) for c, w in LISTS.items()),
    "block.yaml": "".join(f"{c}:\n" + "".join(f"  - {word}\n" for word in w) for c, w in LISTS.items()),
    "flow.yml": "".join(f"{c}: [{', '.join(w)}]\n" for c, w in LISTS.items()),
    "colons.txt": "".join(f"{c}: {', '.join(w)}\n" for c, w in LISTS.items()),
    "blocks.txt": "\n".join(f"{c}:\n" + "\n".join(w) + "\n" for c, w in LISTS.items()),
    "headings.md": "".join(f"## {c}\n" + "".join(f"- {word}\n" for word in w) for c, w in LISTS.items()),
    "tabbed.txt": table(PAIRS, "\t"),
}
EDGES = [*dict.fromkeys(path[:2] for path in PATHS), *(path[1:] for path in PATHS)]
DEEP = {
    "levels.csv": table([("Level 1", "Level 2", "word"), *PATHS]),
    "bare levels.csv": table(PATHS),
    "subcategory.tsv": table([("word", "sub-category", "category"), *(path[::-1] for path in PATHS)], "\t"),
    "edges.csv": table([("child", "parent"), *(edge[::-1] for edge in EDGES)]),
    "nested.json": json.dumps(
        {"animal": {"pets": LISTS["pets"], "birds": LISTS["birds"]}, "sea": {"fish": LISTS["fish"]}}
    ),
    "children.json": json.dumps(
        [
            {"name": top, "children": [{"name": p.split("/")[1], "words": w} for p, w in NESTED.items() if top in p]}
            for top in ("animal", "sea")
        ]
    ),
    "parents.json": json.dumps(
        [{"name": p.split("/")[1], "parent": p.split("/")[0], "words": w} for p, w in NESTED.items()]
    ),
    "indented.txt": (
        "animal\n\tpets\n\t\tdog\n\t\tNA\n\t\t4.0\n\tbirds\n\t\tno, crème owl, "
        "hen, jay\nsea\n  fish\n    cod\n    eel\n    ray\n"
    ),
}


@pytest.mark.parametrize("name", [*FLAT, *DEEP])
def test_a_clear_layout_needs_no_choice(tmp_path, name):
    imported = read(tmp_path, name, (FLAT | DEEP)[name])
    assert lists(imported) == (LISTS if name in FLAT else NESTED)
    assert [imported.project.hierarchy[id].name for id in imported.project.hierarchy.roots] == [name.rpartition(".")[0]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_encodings(tmp_path, encoding):
    assert lists(read(tmp_path, "a.csv", LONG.encode(encoding))) == LISTS


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("▁dog ▁cat", "utf-8"),
        ("狗", "utf-8"),
        ("piñata doll", "cp1252"),
        ("Bär Löwe grün weiß", "cp1252"),
        ("собака кошка красный", "cp1251"),
        ("りんご みかん 動物 果物", "cp932"),
    ],
)
def test_a_short_list_is_not_mistaken_for_another_encoding(tmp_path, words, encoding):
    (concept,) = read(tmp_path, "a.txt", words.replace(" ", "\n").encode(encoding)).project.hierarchy
    assert concept.words == tuple(words.replace("▁", "").split())


def test_a_workbook_keeps_words_as_they_are_shown_and_asks_for_the_sheet(tmp_path):
    book = openpyxl.Workbook()
    for row in [("Title",), (), (None, "word", "category"), *((None, 4 if w == "4.0" else w, c) for w, c in PAIRS)]:
        book.active.append(row)
    book.active["B6"].number_format = "0.0"
    book.save(tmp_path / "a.xlsx")
    assert lists(load(tmp_path / "a.xlsx")) == LISTS
    book.create_sheet("notes").append(["read me"])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(Ambiguous, match="--sheet"):
        load(tmp_path / "a.xlsx")
    assert lists(load(tmp_path / "a.xlsx", Choices(sheet="Sheet"))) == LISTS


def test_an_ambiguous_table_asks(tmp_path):
    square = "pets,birds\ndog,hen\ncat,jay\n"
    with pytest.raises(Ambiguous, match="--layout columns or --layout rows"):
        read(tmp_path, "a.csv", square)
    assert lists(read(tmp_path, "a.csv", square, layout="columns")) == {"pets": ["dog", "cat"], "birds": ["hen", "jay"]}
    assert lists(read(tmp_path, "a.csv", square, layout="rows"))["dog"] == ["hen"]


def test_named_columns_and_a_filter(tmp_path):
    text = table(
        [
            ("lang", "x", "y", "z"),
            *(("en", w, c, w) for w, c in PAIRS),
            ("de", "Hund", "pets", ""),
            ("en", "stray", "", ""),
        ]
    )
    imported = read(tmp_path, "a.csv", text, words=("x",), categories=("Y",), where=(("lang", "en"),))
    assert lists(imported) == LISTS
    assert any("no category: “stray”" in note for note in imported.notes)
    with pytest.raises(InputError, match="holds “en”, “de”"):
        read(tmp_path, "a.csv", text, words=("x",), categories=("y",), where=(("lang", "fr"),))


def test_the_papers_json_lines(tmp_path):
    (tmp_path / "graph.adjlist").write_text("# made by networkx\nanimal.n.01 dog.n.01\ndog.n.01\n")
    lines = '{"animal.n.01": ["▁dog", "▁Dogs", "▁beast"]}\n{"dog.n.01": ["▁dog", "▁Dogs"]}\n'
    project = read(tmp_path, "nouns.json", lines).project
    assert [(c.parents, c.words) for c in project.hierarchy] == [((), ("beast",)), (("animal.n.01",), ("dog", "Dogs"))]
    assert project.settings.forms == "exact"


BOMB = "a0: &a0 [x, x, x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(20))
BAD = {
    "empty.csv": ("", "no words"),
    "broken.json": ('{"a": ["b",]}', "line 1"),
    "broken.yaml": ("a: [b", "not valid YAML"),
    "aliases.yaml": (BOMB, "aliases expanded"),
    "itself.yaml": ("a: &a [*a]", "alias"),
    "deep.json": ("[" * 100_000, "levels"),
    "deep.yaml": ("[" * 100_000, "levels|nesting depth"),
    "cycle.csv": ("parent,child\na,b\nb,a\nb,c\n", "own ancestor"),
    "quote.csv": (LONG.replace("NA", '"NA'), "quot"),
    "fake.xlsx": ("word,category", "not a readable"),
    "fake.h5": ("hello", "not a whole"),
    "paper.pdf": ("%PDF", "cannot read .pdf"),
    "long word.txt": ("x" * 200_000, "characters"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_names_the_cause(tmp_path, name):
    with pytest.raises(InputError, match=BAD[name][1]):
        read(tmp_path, name, BAD[name][0])


def test_oversized_files_are_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sheet.xml", bytes(limits.UNZIPPED_BYTES + 1))
    with (tmp_path / "a.txt").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    for name in ("a.xlsx", "a.txt"):
        with pytest.raises(InputError, match="The limit is"):
            load(tmp_path / name)


def test_yaml_tags_run_nothing(tmp_path):
    imported = read(tmp_path, "a.yaml", f"a: !!python/object/apply:os.mkdir [{tmp_path / 'ran'}, b]")
    assert imported.project.hierarchy["a"].words[1] == "b" and not (tmp_path / "ran").exists()


def reads_or_explains(folder, name, content, **choices):
    try:
        project = read(folder, name, content, **choices).project
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert read(folder, "saved.json", project.to_json()).project == project


@settings(max_examples=400)
@given(
    st.sampled_from(sorted(FLAT | DEEP)),
    st.lists(
        st.tuples(st.integers(0, 400), st.integers(0, 30), st.text(',;\t\n"[]{}:-# a1\0é', max_size=4)), max_size=4
    ),
)
def test_fuzzed_files(tmp_path_factory, name, changes):
    text = (FLAT | DEEP)[name]
    for start, length, new in changes:
        start %= len(text) + 1
        text = text[:start] + new + text[start + length :]
    reads_or_explains(tmp_path_factory.getbasetemp(), name, text)


NAMES = st.sampled_from(
    [
        "",
        "a",
        "b",
        "1",
        "name",
        "words",
        "word",
        "parent",
        "child",
        "children",
        "category",
        "Term 1",
        "Term 2",
        "format",
        "\ud800",
    ]
)


@settings(max_examples=300)
@given(
    st.recursive(
        NAMES | st.none() | st.integers(0, 3),
        lambda inner: st.lists(inner, max_size=4) | st.dictionaries(NAMES, inner, max_size=4),
    )
)
def test_fuzzed_structures(tmp_path_factory, data):
    reads_or_explains(tmp_path_factory.getbasetemp(), "a.json", json.dumps(data))


COLUMN_NUMBERS = st.lists(st.sampled_from("1234"), max_size=2).map(tuple)


@settings(max_examples=400)
@given(
    st.lists(st.lists(NAMES.filter(str.isascii), max_size=4), max_size=7),
    st.sampled_from([None, *LAYOUTS]),
    COLUMN_NUMBERS,
    COLUMN_NUMBERS,
    st.sampled_from([None, True, False]),
)
def test_fuzzed_tables_and_choices(tmp_path_factory, rows, layout, words, categories, header):
    reads_or_explains(
        tmp_path_factory.getbasetemp(),
        "a.csv",
        table(rows),
        layout=layout,
        words=words,
        categories=categories,
        header=header,
    )
