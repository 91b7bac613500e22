"""Importing a word list through its preview."""

from pathlib import Path

import pytest
from gui_steps import choose, name_file

LISTS = Path(__file__).parents[2] / "fixtures" / "word-lists"


@pytest.fixture
def importing(window, answer, tmp_path):
    """Opens a file, takes each step in its preview, adds it, and gives the new project."""

    def run(name, text, *steps):
        path = LISTS / name if text is None else tmp_path / name
        if text is not None:
            path.write_text(text)

        def act(dialog):
            for step in steps:
                window.settle()
                step(dialog)
            window.settle()
            assert dialog.ok.isEnabled(), dialog.headline.text()
            dialog.ok.click()

        answer(act)
        window.files.preview(path)
        return window.document.project

    return run


def asks(question):
    def check(dialog):
        assert question in dialog.headline.text() and not dialog.ok.isEnabled()

    return check


def words(project):
    return {concept.name: concept.words for concept in project.hierarchy}


def test_an_ambiguous_table_is_settled_in_the_preview(window, answer, tmp_path):
    rows = ["lang,x,y,z,n", "en,dog,pets,a,1", "en,cat,pets,b,2", "en,owl,birds,c,3", "de,Hund,pets,d,4"]
    (tmp_path / "zoo.csv").write_text("\n".join(rows))

    def settle_it(dialog):
        window.settle()
        assert not dialog.ok.isEnabled() and "Which columns" in dialog.headline.text()
        for combo, index in ((dialog.table.roles[1], 1), (dialog.table.roles[2], 2), (dialog.table.filter_column, 1)):
            choose(combo, index)
            window.settle()
        assert dialog.tree.topLevelItem(0).childCount() == 2
        dialog.under.click()
        dialog.ok.click()

    answer(settle_it)
    window.files.preview(tmp_path / "zoo.csv")
    hierarchy = window.document.hierarchy
    assert hierarchy["zoo"].parents == ("animal",) and hierarchy["pets"].words == ("dog", "cat")


def test_levels_chosen_in_the_preview_nest_whatever_their_order(window, answer, tmp_path):
    (tmp_path / "zoo.csv").write_text("word,class,realm\ndog,pets,land\nowl,birds,land\ncod,fish,sea\ncat,pets,land")

    def add_a_level(dialog):
        window.settle()
        choose(dialog.table.roles[2], 2)
        window.settle()
        dialog.ok.click()

    answer(add_a_level)
    window.files.preview(tmp_path / "zoo.csv")
    assert window.document.hierarchy["pets"].parents == ("land",)


def test_a_taxonomy_is_cut_to_a_branch_and_a_depth(importing):
    def keep_garden(dialog):
        dialog.tree.itemDoubleClicked.emit(dialog.tree.topLevelItem(0).child(0), 0)

    project = importing("paths.txt", None, keep_garden, lambda dialog: dialog.levels.setValue(0))
    assert words(project) == {"Garden": ("Rakes", "Spades", "Ferns", "Roses")}


def test_a_doubtful_reading_waits_for_a_yes(importing):
    steps = asks("look like numbers"), lambda dialog: dialog.as_is.click()
    assert words(importing("years.txt", "early: 1901, 1902\nlate: 1998, 1999", *steps))["late"] == ("1998", "1999")


def test_ids_are_named_from_a_file(importing, answer, tmp_path):
    (tmp_path / "names.tsv").write_text("n0000001\tbird\nn0000002\towl\nn0000003\then\n")

    def name_them(dialog):
        answer(name_file(tmp_path / "names.tsv"))
        dialog.name_ids.click()

    text = "parent,child\nn0000001,n0000002\nn0000001,n0000003"
    assert words(importing("ids.csv", text, asks("look like ids"), name_them)) == {"bird": ("owl", "hen")}


def test_a_first_row_in_doubt_stays_open_until_it_is_chosen(importing):
    steps = (
        lambda dialog: choose(dialog.lowercase, 2),
        asks("or is it data"),
        lambda dialog: choose(dialog.table.header, 0),
    )
    assert words(importing("a.csv", "trout,fish\ndog,pet\ncat,pet\nrat,pet\nowl,bird\nhen,bird", *steps))["fish"] == (
        "trout",
    )


def test_sentences_are_announced_and_can_be_overruled(importing):
    def check(dialog):
        assert "2 texts" in dialog.headline.text() and "sentences" in dialog.notes.text()
        choose(dialog.examples, 1)

    project = importing("a.csv", "text,label\nThe sky is blue.,true\nThe sky is green.,false", check)
    assert not project.reads_texts and words(project)["true"] == ("The sky is blue.",)


def test_a_column_of_values_can_be_dropped(importing):
    text = "city,x,y\nOslo,10.7,59.9\nLima,-77,-12\nRome,12.5,41.9"
    project = importing("a.csv", text, lambda dialog: choose(dialog.table.roles[1], 0))
    assert project.hierarchy.example("Lima").values == (("y", -12),)


def test_one_sheet_can_be_taken_from_a_sheet_for_each_category(importing):
    project = importing("sheet-per-category.xlsx", None, lambda dialog: choose(dialog.table.sheet, 2))
    assert project.hierarchy.words[:2] == ["deficit", "debt"]
