"""A view's table."""

from gui_steps import show
from PySide6.QtCore import Qt

from conceptlens.engine.concepts import edits
from conceptlens.engine.scenes.scene import Row, Scene, Table


def test_the_verdicts_sort_and_a_row_selects_its_concept(qtbot, window):
    table = window.view.table
    table.sortByColumn(0, Qt.SortOrder.AscendingOrder)
    qtbot.mouseClick(
        table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualRect(table.model().index(2, 1)).center()
    )
    window.settle()
    assert window.concepts.tree.links() == [("animal", "bird")]
    assert "bird: Its words share" in window.view.sentence.text()


def test_a_row_of_relations_opens_its_plot(qtbot, window):
    show(window, "orthogonality")
    table = window.view.table
    table.selectRow(table.model().rowCount() - 1)
    window.settle()
    assert window.document.scene.panels[0].x.title == "along animal − organism"


def test_sorting_the_edges_puts_the_weakest_first_and_the_untested_last(window):
    table = window.view.table
    window.document.edit("Move", lambda hierarchy: edits.move(hierarchy, [("animal", "fish")], "plant"))
    window.settle()
    table.sortByColumn(window.document.scene.table.columns.index("Related"), Qt.SortOrder.AscendingOrder)
    names = [table.model().index(row, 0).data() for row in range(table.model().rowCount())]
    assert (names[0], names[-1]) == ("fish", "organism")


def test_a_missing_number_does_not_upset_the_sorting(window):
    rows = [Row((value,)) for value in (3.0, float("nan"), 1.0, 2.0)]
    window.document.set_scene(Scene(table=Table(("value",), rows, shown=True)))
    (table := window.view.table).sortByColumn(0, Qt.SortOrder.AscendingOrder)
    assert [table.model().index(row, 0).data() for row in range(4)] == ["1.000", "2.000", "3.000", ""]
