"""Importing a word list through its preview."""

from gui_steps import choose


def test_an_ambiguous_table_is_settled_in_the_preview(window, answer, tmp_path):
    rows = ["lang,x,y,z,n", "en,dog,pets,a,1", "en,cat,pets,b,2", "en,owl,birds,c,3", "de,Hund,pets,d,4"]
    (tmp_path / "zoo.csv").write_text("\n".join(rows))

    def settle_it(dialog):
        window.settle()
        assert not dialog.ok.isEnabled() and "Which columns" in dialog.notes.text()
        for combo, index in ((dialog.roles[1], 1), (dialog.roles[2], 2), (dialog.filter_column, 1)):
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
        choose(dialog.roles[2], 2)
        window.settle()
        dialog.ok.click()

    answer(add_a_level)
    window.files.preview(tmp_path / "zoo.csv")
    assert window.document.hierarchy["pets"].parents == ("land",)
