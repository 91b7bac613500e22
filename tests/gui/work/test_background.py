"""The worker: failures, cancelling, devices and exports under way."""

import gc
import threading
import time
import weakref
from types import SimpleNamespace

import pytest
import shiboken6
import toys
from gui_steps import Button, add, press, show
from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QGraphicsItem

from conceptlens.engine import Figure, open_project, pipeline
from conceptlens.engine.base.exhaustion import OUT_OF_MEMORY
from conceptlens.engine.base.registry import VIEWS
from conceptlens.engine.base.task import Task
from conceptlens.engine.concepts import edits
from conceptlens.engine.models.cache import models_on_disk
from conceptlens.engine.scenes.scene import Scene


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


@pytest.fixture
def exporting(qtbot, window, hub, tiny_llama, tmp_path):
    """The path of an export that waits for a download, until `hub.flowing` is set."""
    hub.publish("lab/tiny", tiny_llama)
    hub.flowing.clear()
    window.document.configure(model="lab/tiny")
    window.document.undo_stack.setClean()
    window.exports.write_results(tmp_path / "r.h5")
    qtbot.waitUntil(window.status.cancel.isVisible)
    qtbot.wait(300)
    yield tmp_path / "r.h5"
    hub.flowing.set()


@pytest.mark.parametrize("change", ["model", "device"])
def test_an_export_outlives_a_change_of(change, window, hub, planted, exporting):
    window.document.configure(model=planted) if change == "model" else window.background.use_device("cpu")
    hub.flowing.set()
    window.settle()
    assert open_project(exporting).settings.model == "lab/tiny"


def test_quitting_finishes_an_export_unless_told_not_to(window, hub, answer, exporting):
    answer(press(Button.Cancel))
    assert not window.close() and not exporting.exists()
    answer(lambda _: hub.flowing.set())
    assert window.close() and open_project(exporting).settings.model == "lab/tiny"


def test_quitting_without_an_export(window, answer, exporting):
    answer(press(Button.Abort))
    assert window.close() and not exporting.exists()


def test_the_window_stays_to_show_an_export_that_failed_while_quitting(window, hub, answer, exporting):
    exporting.mkdir()
    answer(lambda _: hub.flowing.set())
    assert not window.close() and "Cannot write" in window.banners.texts["job"]


def test_a_cancelled_export_says_so_and_writes_nothing(qtbot, window, hub, exporting):
    window.status.cancel.click()
    qtbot.waitUntil(lambda: "r.h5 was not written" in window.banners.texts.get("notice", ""))
    assert not exporting.exists()


@pytest.mark.parametrize("stop", ["cancel", "edit"])
def test_work_that_is_no_longer_wanted_stops_and_is_never_shown(qtbot, window, monkeypatch, stop):
    tasks, release, respond = [], threading.Event(), pipeline.Pipeline.respond

    def stuck(self, project, figure, task, show):
        if tasks:
            return respond(self, project, figure, task, show)
        tasks.append(task)
        release.wait()
        return show(Scene(sentence="stale"))

    shown, results = [], []
    monkeypatch.setattr(pipeline.Pipeline, "respond", stuck)
    window.document.scene_changed.connect(lambda: shown.append(window.document.scene.sentence))
    add(window, "whale")
    qtbot.waitUntil(lambda: bool(tasks))
    job = window.background.run("Waiting", lambda _: release.wait(), results.append)
    window.background.cancel() if stop == "cancel" else add(window, "squid")
    release.set()
    assert tasks[0].cancelled and job.cancelled == (stop == "cancel")
    qtbot.wait(200)
    window.settle()
    assert "stale" not in shown and results == [True] * (stop == "edit")


def test_cancel_stops_a_download(qtbot, window, hub, tiny_llama):
    hub.publish("lab/tiny", tiny_llama)
    hub.flowing.clear()
    window.document.configure(model="lab/tiny")
    qtbot.waitUntil(window.status.cancel.isVisible)
    window.status.cancel.click()
    hub.flowing.set()
    qtbot.waitUntil(lambda: all(thread.name != "space" for thread in threading.enumerate()), timeout=30_000)
    assert "lab/tiny" not in models_on_disk()


@pytest.mark.parametrize("layer", [None, 1])
def test_another_device_frees_the_spaces_of_the_last(open_window, tiny_llama, layer):
    window = open_window("emotions", model=tiny_llama, layer=layer, background=tuple(toys.ordinary_words()[::4]))
    for view in ("simplex", "variants", "verdicts"):
        show(window, view)
    space = weakref.ref(window.background.session().space(window.document.project.settings.space, Task()))
    window.background.use_device("cpu")
    window.settle()
    assert space() is None


def test_running_out_of_memory_is_no_bug_and_a_jobs_notices_all_show(window):
    def work(task):
        for notice in ("One.", "Two.", "One."):
            task.on_notice(notice)
        raise ImportError("libtorch_cpu.so: failed to map segment from shared object")

    window.background.run("Working", work, print)
    window.settle()
    assert window.banners.texts == {"notice": "One.\nTwo.", "job": OUT_OF_MEMORY}


def test_apples_gpu_gets_one_thread_at_a_time(window, monkeypatch):
    background, inside, seen = window.background, [], []
    session = SimpleNamespace(device=SimpleNamespace(type="mps"), run=lambda work, _: work())
    monkeypatch.setattr(background, "session", lambda: session)

    def work(_):
        inside.append(1)
        time.sleep(0.05)
        return sum(inside) * inside.pop()

    for _ in range(3):
        background.run("Working", lambda task: background.compute(work, task), seen.append)
    window.settle()
    assert seen == [1, 1, 1]


def test_the_window_says_when_a_card_is_unused_until_told_not_to(window, monkeypatch):
    monkeypatch.setattr("conceptlens.engine.models.device.unused_card", lambda: "The RTX 4090 is unused.")
    window.background.use_device("auto")
    window.settle()
    assert window.banners.texts == {"card": "The RTX 4090 is unused."}
    window.banners._frames["card"].layout().itemAt(1).widget().click()
    window.background.use_device("auto")
    window.settle()
    assert not window.banners.texts and "RTX" in window.status.device.toolTip()


def test_the_offer_of_a_download_ends_once_a_view_has_fetched_the_model(window, hub, tiny_llama):
    hub.publish("lab/tiny", tiny_llama)
    window.files.open("emotions", {"model": "lab/tiny"})
    window.settle()
    assert "download" in window.words.offer.text()
    window.document.show_figure(Figure(view="steering", options={"layer": "2", "length": "1"}))
    window.settle()
    assert window.document.scene.passages and "download" not in window.words.offer.text()


def test_answers_that_end_just_as_their_picture_is_painted_do_not_crash_the_window(qtbot, window):
    """Qt must hold no method of an object that the worker frees: the two threads then undo the connection at once."""
    window.hide()
    for _ in range(1000):
        with qtbot.waitSignal(window.background.idle):
            window.background.refresh()
    assert window.document.scene.has_picture


def test_no_object_of_qt_is_left_to_the_garbage_collector(open_window):
    """The collector runs on whichever thread allocates, and Qt's objects may be freed by their own alone."""
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        window = open_window()
        for view in VIEWS:
            show(window, view)
        gc.collect()
        left = [each for each in gc.garbage if isinstance(each, QObject | QGraphicsItem) and shiboken6.isValid(each)]
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert not [each for each in left if shiboken6.ownedByPython(each)]
