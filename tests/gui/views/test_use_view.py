"""The Use view in the window."""

import pytest
import users_of_concepts
from gui_steps import show
from PySide6.QtCore import QPointF, Qt


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    return users_of_concepts.save(tmp_path_factory.mktemp("user"))


def test_the_curve_streams_and_a_click_on_a_layer_shows_examples(open_window, qtbot, user):
    window, scenes = open_window("emotions", model=user), []
    window.document.scene_changed.connect(lambda: scenes.append(window.document.scene))
    scene = show(window, "use")
    assert scene.answer.startswith("Used: swapping joy and sadness") and len(scene.panels) == 1
    assert any(each.partial and each.panels for each in scenes)

    panel = window.view.canvas.panels[0]
    point = panel.mapFromScene(panel.getViewBox().mapViewToScene(QPointF(2, 0.5)))
    qtbot.mouseClick(panel.viewport(), Qt.MouseButton.LeftButton, pos=point)
    window.settle()
    assert window.document.scene.panels[1].title.endswith("layer 2")

    window.view.options.boxes["anger"].click()
    window.settle()
    assert "Tick two concepts" in window.document.scene.sentence
    window.view.options.boxes["joy"].click()
    window.settle()
    assert "sadness and anger" in window.document.scene.answer
