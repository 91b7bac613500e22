import gc
import threading

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from conceptlens.gui.app import start


def pytest_runtest_logfinish():
    """Free what a closed window leaves of Qt's objects here, before a later test's worker thread can."""
    gc.collect()


@pytest.fixture
def open_window(qtbot, planted, tmp_path, monkeypatch):
    """A test that leaves a thread behind, or meets a bug in the background, fails."""
    from PySide6.QtCore import QSettings

    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    threads, windows, bugs = set(threading.enumerate()), [], []

    def opened(source="animals", **settings):
        window = start(source, "cpu", {"model": planted, **settings} if source else {})
        windows.append(window)
        for signal in (window.background.stopped, window.background.job_failed):
            signal.connect(lambda failure: bugs.append(failure.details) if failure and failure.details else None)
        window.bugs = bugs

        def settle():
            qtbot.wait(5)
            qtbot.waitUntil(lambda: not window.background.busy, timeout=60_000)

        window.settle = settle
        window.settle()
        window.document.select("animal")
        window.settle()
        window.document.undo_stack.clear()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        return window

    yield opened
    for window in windows:
        window.document.finish_typing()  # or closing would ask whether to save it, and wait
        window.document.undo_stack.setClean()
        window.background.cancel()
        qtbot.waitUntil(lambda window=window: not (window.isVisible() and window.background.exporting), timeout=20_000)
        window.close()
        assert window.background.close(seconds=20)
        window.deleteLater()
    qtbot.waitUntil(
        lambda: all(isinstance(t, threading._DummyThread) for t in set(threading.enumerate()) - threads), timeout=20_000
    )
    QSettings().clear()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not bugs, bugs[0]


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture
def answer(qtbot):
    """Call `act` on the next dialog that opens."""
    from PySide6.QtCore import QTimer

    timers = []

    def when_asked(act):
        timer = QTimer(interval=5)
        timers.append(timer)

        def look():
            if dialog := QApplication.activeModalWidget():
                timer.stop()
                try:
                    act(dialog)
                except BaseException:
                    dialog.reject()
                    raise

        timer.timeout.connect(look)
        timer.start()

    yield when_asked
    waiting = [timer.stop() for timer in timers if timer.isActive()]
    assert not waiting, "no dialog opened"
