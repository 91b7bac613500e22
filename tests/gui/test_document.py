"""Undo, redo and saving, over random edits."""

from gui_steps import rows_shown
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from random_edits import random_edit

from conceptlens.engine import open_project


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(dice=st.randoms(use_true_random=True), steps=st.integers(1, 25))
def test_undo_restores_and_saving_changes_nothing(window, tmp_path, dice, steps):
    document, model = window.document, window.concepts.tree.concepts
    start = document.project
    for _ in range(steps):
        random_edit(document, dice)

    def expected(id):
        """A concept's children are listed under its first parent."""
        children = map(document.hierarchy.__getitem__, document.hierarchy.children(id))
        return [(child.id, expected(child.id) if id in (None, *child.parents[:1]) else []) for child in children]

    def listed(rows):
        return [(id, listed(below)) for id, below in rows.items()]

    model.sync({concept.id for concept in document.hierarchy})
    assert listed(rows_shown(model)) == expected(None)
    edited = document.project
    edited.save(tmp_path / "p.json", force=True)
    assert open_project(tmp_path / "p.json") == edited
    document.undo_stack.setIndex(0)
    assert document.project == start
    document.undo_stack.setIndex(document.undo_stack.count())
    assert document.project == edited
    document.open(start)
