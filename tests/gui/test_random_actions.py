"""A long session of random actions."""

import gc
import random

import psutil
import pytest
from PySide6.QtWidgets import QApplication
from random_edits import random_edit

from conceptlens.engine import Session
from conceptlens.engine.base.registry import CONTROLS, VIEWS
from conceptlens.engine.scenes.scene import Pick


def test_2000_random_actions(qtbot, window, planted, tiny_llama, tmp_path):
    dice, document = random.Random(0), window.document

    def change_an_option():
        if choices := [option for option in document.scene.options if option.choices]:
            option = dice.choice(choices)
            document.set_option(option.key, dice.choice(option.choices)[0])

    def click_in_the_scene():
        scene = document.scene
        picks = [pick for panel in scene.panels for mark in panel.marks for pick in getattr(mark, "picks", ())[:3]]
        picks += [*(row.pick for row in scene.table.rows[:3] if row.pick), *(button.does for button in scene.buttons)]
        if picks := [pick for pick in picks if not isinstance(pick, Pick) or pick.action not in ("export", "space")]:
            document.follow(dice.choice(picks))

    def export():
        if document.figure.view == "steering" and dice.random() < 0.5:
            window.exports.write_steering_vector(tmp_path / dice.choice(["v.gguf", "v.safetensors"]))
        else:
            window.exports.write_figure(tmp_path / dice.choice(["f.csv", "f.svg", "f.json", "f.h5"]))

    actions = {
        lambda: random_edit(document, dice): 30,
        document.undo_stack.undo: 26,
        document.undo_stack.redo: 4,
        lambda: document.select(dice.choice([*document.hierarchy.order, "absent"])): 12,
        lambda: document.show_view(dice.choice(list(VIEWS))): 12,
        lambda: document.configure(model=dice.choice([planted, planted, tiny_llama])): 2,
        lambda: document.configure(control=dice.choice(list(CONTROLS))): 2,
        lambda: document.adjust(beside=dice.choice(["", "project:nonsense", "product:euclidean"])): 2,
        lambda: window.concepts.filter.setText(dice.choice(["", "", "", "a"])): 2,
        lambda: window.concepts.nudge(dice.choice(["up", "down", "in", "out"])): 3,
        change_an_option: 3,
        window.background.cancel: 3,
        click_in_the_scene: 4,
        export: 1.5,
        lambda: window.exports.write_results(tmp_path / "r.h5"): 0.5,
    }
    held = []
    for step in range(2000):
        dice.choices(list(actions), list(actions.values()))[0]()
        if step % 2:  # actions also come in bursts, with no repaint between them
            qtbot.wait(dice.choice([1, 1, 1, 1, 40]))
        if step % 1000 == 999:
            document.show_view("verdicts")
            window.background.refresh()
            window.settle()
            fresh, shown = Session("cpu").analyse(document.project), document.analysis
            assert [c.verdict.badge for c in shown.concepts.values()] == [
                c.verdict.badge for c in fresh.concepts.values()
            ]
            assert [c.norm or 0 for c in shown.concepts.values()] == pytest.approx(
                [c.norm or 0 for c in fresh.concepts.values()], rel=1e-4
            )
            window.background.use_device("cpu")  # a new session: what is remembered on purpose has its own bound
            window.settle()
            del fresh, shown
            gc.collect()
            held.append((len(gc.get_objects()), len(QApplication.allWidgets()), psutil.Process().memory_info().rss))
    assert all(later < 1.3 * earlier + slack for earlier, later, slack in zip(*held, (20_000, 100, 1e8))), held
