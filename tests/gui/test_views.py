import gc
import random
import weakref

import psutil
import pytest
import toys
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QLabel, QSlider, QTextBrowser
from random_edits import random_edit

from conceptlens.engine import Camera, Session, open_project, pipeline
from conceptlens.engine.base.registry import CONTROLS, VIEWS
from conceptlens.engine.concepts import edits
from conceptlens.gui.dialogs import cache, guide, settings
from conceptlens.gui.work.collector import Collector

MATRIX_VIEWS = [view for view in VIEWS if view not in ("compare", "steering")]


def show(window, view):
    window.document.show_view(view)
    window.settle()
    return window.document.scene


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_it_opens_on_verdicts_and_every_view_paints(open_window, tiny_llama, theme):
    window = open_window("emotions", model=tiny_llama, background=tuple(toys.ordinary_words()[::4]))
    window.use_theme(theme)
    assert window.document.figure.view == "verdicts"
    for view in VIEWS:
        scene = show(window, view)
        assert scene.panels and not scene.partial, scene.sentence
        assert window.view.tabs.tabText(window.view.tabs.currentIndex()) == VIEWS[view].title
        picture = window.view.canvas.panels[0].grab().toImage()
        assert (
            len({picture.pixel(x, y) for x in range(0, picture.width(), 3) for y in range(0, picture.height(), 3)}) > 10
        )
        assert (picture.pixelColor(picture.width() - 2, 1).lightness() < 128) == (theme == "dark")
    assert not window.banners.texts


def test_the_verdicts_sort_and_a_row_selects_its_concept(qtbot, window):
    table = window.view.table
    table.sortByColumn(0, Qt.SortOrder.AscendingOrder)
    qtbot.mouseClick(
        table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualRect(table.model().index(2, 1)).center()
    )
    window.settle()
    assert window.concepts.tree.links() == [("animal", "bird")]
    assert window.view.sentence.text().startswith("bird: Its words share")


def test_ticks_choose_the_simplex_and_the_cameras_are_linked(qtbot, window):
    show(window, "simplex")
    next(box for box in window.view.options.boxes.values() if not box.isChecked()).click()
    window.settle()
    assert "tetrahedron" in window.view.sentence.text()
    left, right = window.view.canvas.panels[:2]
    start = left._pose
    for key in (Qt.Key.Key_Left, Qt.Key.Key_Plus):
        qtbot.keyClick(left, key)
    assert left._pose == right._pose and left._pose[0] != start[0] and left._pose[1] != start[1]
    window.view.reset.click()
    assert right._pose == start


def test_a_row_of_relations_opens_its_plot(qtbot, window):
    show(window, "orthogonality")
    table = window.view.table
    table.selectRow(table.model().rowCount() - 1)
    window.settle()
    assert window.document.scene.panels[0].x.title == "along animal − organism"


def test_the_slider_steers(open_window, tiny_llama):
    window = open_window("emotions", model=tiny_llama)
    show(window, "steering")
    window.view.options.editors["held-out"].click()
    window.view.options.findChild(QSlider).setValue(-20)
    window.settle()
    assert "α = -2" in window.view.sentence.text() and "joy by −" in window.view.sentence.text()


def test_an_axis_shows_small_numbers_unscaled(window):
    for view in ("orthogonality", "verdicts", "opposites", "verdicts"):
        show(window, view)
        for panel in window.view.canvas.panels:
            assert panel.getAxis("bottom").autoSIPrefixScale == 1


def test_a_layer_is_one_click_away_and_a_cell_opens_its_space(open_window, tiny_llama):
    window = open_window("animals", model=tiny_llama)
    assert window.words.offer.isVisible()
    window.words.offer.click()
    window.settle()
    assert window.document.analysis.left_out == 0 and window.pickers.space.currentText() == "Layer 1"
    window.document.follow(show(window, "compare").panels[1].marks[0].picks[3])
    window.settle()
    assert window.document.analysis.space.layer == 3


def test_exports_and_saved_figures(window, tmp_path):
    document = window.document
    show(window, "simplex")
    document.pose(camera=Camera(azimuth=77), pinned=("dog",), dpi=72)
    window.exports.keep_figure_as("mine")
    for name in ("f.svg", "f.csv"):
        window.exports.write_figure(tmp_path / name)
    window.exports.write_results(tmp_path / "r.h5")
    window.exports.copy_figure()
    window.settle()
    assert ">dog<" in (tmp_path / "f.svg").read_text() and "held-out AUC" in (tmp_path / "f.csv").read_text("utf-8")
    assert QGuiApplication.clipboard().image().width() == 486
    (saved,) = open_project(tmp_path / "r.h5").figures
    document.select("plant")
    show(window, "verdicts")
    document.show_figure(saved)
    window.exports.copy_methods()
    window.settle()
    assert (document.selection, document.figure.view, document.figure.camera.azimuth) == ("animal", "simplex", 77)
    assert "We analysed 13 concepts" in QGuiApplication.clipboard().text()
    window.exports.write_figure(tmp_path / "absent" / "f.pdf")
    window.settle()
    assert "Cannot write" in window.banners.texts["job"]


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


def test_a_bad_model_gives_a_message_in_place(window, planted, tmp_path):
    window.document.configure(model=str(tmp_path))
    window.settle()
    assert "has no" in window.banners.texts["analysis"] and not window.document.scene.panels
    window.document.undo_stack.undo()
    window.settle()
    assert window.document.scene.panels and not window.banners.texts


def test_cancel_frees_the_window_and_an_edit_does_not_stop_a_download(qtbot, window, hub, tiny_llama):
    hub.publish("lab/tiny", tiny_llama)
    hub.flowing.clear()
    window.document.configure(model="lab/tiny")
    qtbot.waitUntil(window.status.cancel.isVisible)
    window.status.cancel.click()
    assert not window.background.busy and "cancelled" in window.banners.texts["analysis"]
    window.background.refresh()
    qtbot.wait(100)
    window.document.edit("Add", lambda hierarchy: edits.add_words(hierarchy, "fish", ["joy"]))
    hub.flowing.set()
    window.settle()
    assert window.document.analysis.matches["joy"].word.tokens


def test_a_bug_in_the_worker_is_shown_and_survived(window, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "measure", lambda _: 1 / 0)
        window.document.configure(seed=4)
        window.settle()
    window.banners._frames["analysis"].layout().itemAt(1).widget().click()
    assert "ZeroDivisionError" in window.bugs.pop() and "Traceback" in QGuiApplication.clipboard().text()
    window.background.refresh()
    window.settle()
    assert window.document.analysis.project.settings.seed == 4


def test_the_dialogs(window, answer):
    def change(dialog):
        dialog.lines["template"].setText("no slot")
        dialog.ok.click()
        assert "exactly once" in dialog.problem.text()
        dialog.lines["template"].setText("A {word}")
        dialog.combos["fit"].setCurrentIndex(1)
        dialog.ok.click()

    def list_cache(dialog):
        window.settle()
        assert any("planted" in dialog.list.topLevelItem(row).text(0) for row in range(dialog.list.topLevelItemCount()))
        dialog.reject()

    def read_guide(dialog):
        text = dialog.findChild(QTextBrowser).toPlainText()
        assert "Ctrl+S" in text and all(entry.help in text for entry in VIEWS.values())
        dialog.reject()

    for module, act in ((settings, change), (cache, list_cache), (guide, read_guide)):
        answer(act)
        module.open_dialog(window)
    assert (window.document.project.settings.fit, window.document.project.settings.template) == ("split", "A {word}")


def test_2000_random_actions(qtbot, window, planted, tiny_llama, tmp_path):
    dice, document = random.Random(0), window.document

    def change_an_option():
        if choices := [option for option in document.scene.options if option.choices]:
            option = dice.choice(choices)
            document.set_option(option.key, dice.choice(option.choices)[0])

    actions = {
        lambda: random_edit(document, dice): 30,
        document.undo_stack.undo: 26,
        document.undo_stack.redo: 4,
        lambda: document.select(dice.choice([*document.hierarchy.order, "absent"])): 12,
        lambda: document.show_view(dice.choice(MATRIX_VIEWS)): 12,
        lambda: document.configure(model=dice.choice([planted, planted, tiny_llama])): 2,
        lambda: document.configure(control=dice.choice(list(CONTROLS))): 2,
        lambda: document.adjust(beside=dice.choice(["", "project:nonsense", "product:euclidean"])): 2,
        lambda: window.concepts.filter.setText(dice.choice(["", "", "", "a"])): 2,
        lambda: window.concepts.nudge(dice.choice(["up", "down", "in", "out"])): 3,
        change_an_option: 3,
        window.background.cancel: 3,
        lambda: window.exports.write_figure(tmp_path / dice.choice(["f.csv", "f.csv", "f.svg"])): 1,
        lambda: window.exports.write_results(tmp_path / "r.h5"): 0.5,
    }
    held = []
    for step in range(2000):
        dice.choices(list(actions), list(actions.values()))[0]()
        qtbot.wait(dice.choice([1, 1, 1, 30]))
        if step % 1000 == 999:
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


def test_sorting_the_edges_puts_the_weakest_first_and_the_untested_last(window):
    table = window.view.table
    window.document.edit("Move", lambda hierarchy: edits.move(hierarchy, [("animal", "fish")], "plant"))
    window.settle()
    table.sortByColumn(4, Qt.SortOrder.AscendingOrder)
    names = [table.model().index(row, 0).data() for row in range(table.model().rowCount())]
    assert (names[0], names[-1]) == ("fish", "organism")


def test_a_full_collection_waits_for_a_pause(qtbot, window):
    class Cycle:
        pass

    busy, cycle = [True], Cycle()
    cycle.itself, gone = cycle, weakref.ref(cycle)
    gc.collect()
    del cycle
    collector = Collector(window, lambda: busy[0])
    qtbot.wait(200)
    assert gone()
    busy[0] = False
    qtbot.waitUntil(lambda: gone() is None, timeout=20_000)
    collector.deleteLater()
