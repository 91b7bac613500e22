"""The rows of the tree: selection, expansion and the filter."""

import pytest
from gui_steps import Key, rows_shown

from conceptlens.engine.concepts import edits
from conceptlens.engine.concepts.hierarchy import Concept, Hierarchy
from conceptlens.engine.concepts.project import Project
from conceptlens.gui.concepts.tree_view import TreeView
from conceptlens.gui.document import Document


def test_selection_and_expansion_survive_edits(window):
    document, tree = window.document, window.concepts.tree
    tree.collapse(tree.concepts.index_of(["organism", "plant"]))
    document.select("fish")
    document.edit("Move", lambda hierarchy: edits.move(hierarchy, [("organism", "animal")], "organism"))
    assert tree.links() == [("animal", "fish")]
    assert [tree.isExpanded(tree.concepts.index_of(["organism", id])) for id in ("animal", "plant")] == [True, False]


def test_stale_numbers_are_not_shown_as_current(window):
    document, model = window.document, window.concepts.tree.concepts
    count = model.index_of(["organism", "animal", "fish"]).siblingAtColumn(1)
    assert count.data() == "49/49"
    document.edit("Add", lambda hierarchy: edits.add_words(hierarchy, "fish", ["whale", "xqz"]))
    assert count.data() == "…" and not document.scene_is_current
    window.settle()
    assert count.data() == "50/51" and document.scene_is_current


def test_filters(window):
    window.concepts.filter.setText("SALMON")
    window.words.filter.setText("fish")
    assert rows_shown(window.concepts.tree.concepts) == {"organism": {"animal": {"fish": {}}}}
    assert {"catfish", "kingfisher"} < {
        window.words.words.entry(row)[1] for row in range(window.words.words.rowCount())
    }
    assert window.words.words.rowCount() < 15


def levels(widths):
    """Each concept is under every concept of the level above."""
    ids = [[f"c{depth}.{place}" for place in range(width)] for depth, width in enumerate(widths)]
    return [Concept(id, id, tuple(above), ("dog",)) for above, level in zip([[], *ids], ids) for id in level]


LARGE = {
    "5,000 concepts": [Concept(f"c{n}", f"c{n}", (f"c{n // 4}",) * (n > 0), ("dog",)) for n in range(5000)],
    "25 diamonds": levels([1, 2] * 25 + [1]),
    "dense": levels([1] + [30] * 10),
}


@pytest.mark.parametrize("shape", LARGE)
@pytest.mark.parametrize("how", ["command", "asterisk", "filter"])
def test_the_whole_tree_has_one_row_an_edge(qtbot, monkeypatch, shape, how):
    document = Document()
    qtbot.addWidget(tree := TreeView(document))
    document.open(Project(hierarchy=Hierarchy(LARGE[shape])))
    document.select(document.hierarchy.roots[0])
    passes, sync = [], tree.concepts.sync
    monkeypatch.setattr(tree.concepts, "sync", lambda opened: passes.append(1) or sync(opened))
    if how == "asterisk":
        qtbot.keyClick(tree, Key.Key_Asterisk)
    else:
        tree.expandAll() if how == "command" else tree.set_filter("dog")
    links, index = [], tree.concepts.index(0, 0)
    while (index := tree.indexBelow(index)).isValid():
        links.append(tree.concepts.link_at(index))
    assert sorted(links) == sorted(document.hierarchy.edges) and len(passes) == 1
