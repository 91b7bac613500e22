"""A view's options."""

import pytest
from gui_steps import show
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider


def test_ticks_choose_the_simplex_and_the_cameras_are_linked(qtbot, window):
    show(window, "simplex")
    next(box for box in window.view.options.boxes.values() if not box.isChecked()).click()
    window.settle()
    assert "tetrahedron" in window.view.answer.text.text()
    left, right = window.view.canvas.panels[:2]
    start = left._pose
    for key in (Qt.Key.Key_Left, Qt.Key.Key_Plus):
        qtbot.keyClick(left, key)
    assert left._pose == right._pose and left._pose[0] != start[0] and left._pose[1] != start[1]
    window.view.reset.click()
    assert right._pose == start


def test_the_slider_steers(open_window, tiny_llama):
    window = open_window("emotions", model=tiny_llama)
    show(window, "steering")
    window.view.options.findChild(QSlider).setValue(-20)
    window.settle()
    assert float(window.document.figure.options["strength"]) == pytest.approx(-2)
    assert "α = -" in window.view.sentence.text() and window.view.passages.cards


def test_steering_without_any_words_still_shows_its_options(window):
    window.files.new()
    assert not show(window, "steering").has_picture and window.view.options.findChild(QSlider)
