"""Every view on screen."""

import pytest
import toys
from gui_steps import show
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from conceptlens.engine import open_project
from conceptlens.engine.base.registry import VIEWS
from conceptlens.engine.concepts import edits
from conceptlens.engine.scenes.scene import Heatmap
from conceptlens.gui.widgets.style import use_theme


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_it_opens_on_verdicts_and_every_view_paints(open_window, tiny_llama, tmp_path, theme):
    words = [word for word in toys.ordinary_words()[::12] if word not in toys.words_of("emotions", "emotion")]
    open_project({"joy": words[:30], "sadness": words[30:60]}).save(tmp_path / "other.json")
    window = open_window("emotions", model=tiny_llama, background=tuple(toys.ordinary_words()[::4]))
    use_theme(theme)
    assert window.document.figure.view == "verdicts"
    for view in VIEWS:
        scene = show(window, view)
        if view == "transfer":
            window.document.set_option("to", str(tmp_path / "other.json"))
        if view == "compare" and not scene.panels:
            window.view.answer.buttons[0].click()
        scene = show(window, view)
        assert window.minimumSizeHint().width() <= 1100 and window.minimumSizeHint().height() <= 700
        assert scene.answer and scene.panels and not scene.partial, scene.sentence
        assert window.view_bar.buttons[view].isChecked() and VIEWS[view].title in window.view_bar.buttons[view].text()
        picture = window.view.canvas.panels[0].grab().toImage()
        assert (
            len({picture.pixel(x, y) for x in range(0, picture.width(), 3) for y in range(0, picture.height(), 3)}) > 10
        )
        assert (picture.pixelColor(picture.width() - 2, 1).lightness() < 128) == (theme == "dark")
    assert not window.banners.texts and window.view_bar.sizeHint().width() <= 1100


def test_an_axis_shows_small_numbers_unscaled(window):
    for view in ("orthogonality", "verdicts", "opposites", "verdicts"):
        show(window, view)
        for panel in window.view.canvas.panels:
            assert panel.getAxis("bottom").autoSIPrefixScale == 1


def test_a_layer_is_one_click_away_and_a_cell_opens_its_space(open_window, tiny_llama):
    window = open_window("animals", model=tiny_llama, background=tuple(toys.ordinary_words()[::4]))
    assert window.words.offer.isVisible()
    window.words.offer.click()
    window.settle()
    assert window.document.analysis.left_out == 0 and window.pickers.space.currentText() == "Layer 1"
    for run in (button for button in show(window, "compare").buttons if button.does.key == "run"):
        window.document.follow(run.does)
    grid = next(mark for panel in show(window, "compare").panels for mark in panel.marks if isinstance(mark, Heatmap))
    window.document.follow(grid.picks[-1])
    window.settle()
    assert window.document.analysis.space.layer == 3


def test_users_text_is_never_markup(window):
    document = window.document
    document.edit("Rename", lambda hierarchy: edits.rename(hierarchy, "mammal", "<b>a&b"))
    show(window, "orthogonality")
    assert "&lt;b&gt;a&amp;b" in window.view.canvas.panels[0].getAxis("left").labelText
    assert window.view.options.boxes["mammal"].text() == "<b>a&&b"
    assert "&lt;b&gt;" in window.concepts.tree.concepts.index_of(["organism", "animal", "mammal"]).data(
        Qt.ItemDataRole.ToolTipRole
    )
    assert {label.textFormat() for label in window.findChildren(QLabel) if "<b>" in label.text()} == {
        Qt.TextFormat.PlainText
    }
