"""A view's table."""

from gui_steps import show
from PySide6.QtCore import Qt

from conceptlens.engine.concepts import edits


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
