"""Start the window."""

import gc
import signal
import sys
from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

from .commands import add_menus
from .widgets.style import use_theme
from .window import Window
from .work.background import Failure
from .work.collector import Collector


def start(source: str | None, device: str, settings: Mapping[str, Any]) -> Window:
    app = QApplication.instance() or QApplication(sys.argv[:1])
    app.setOrganizationName("conceptlens")
    app.setApplicationName("conceptlens")
    use_theme(str(QSettings().value("theme", "system")))
    # Every call from Qt into Python waits for the worker to yield the interpreter, by default for 5 ms.
    sys.setswitchinterval(0.00002)
    window = Window(device)
    add_menus(window)
    window.show()
    QTimer.singleShot(0, window, lambda: window.files.start(source, settings))
    return window


def run_window(source: str | None, device: str, settings: Mapping[str, Any]) -> None:
    gc.disable()
    window = start(source, device, settings)
    Collector(window, lambda: window.background.busy)
    sys.excepthook = lambda _, error, __: window.banners.fail("bug", Failure.of(error))
    signal.signal(signal.SIGINT, lambda *_: window.close())
    QApplication.exec()
    QSettings().sync()
