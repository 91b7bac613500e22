"""Start the window."""

import signal
import sys
from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

from .widgets.style import use_theme
from .window import Window
from .work.background import Failure


def start(source: str | None, device: str, settings: Mapping[str, Any]) -> Window:
    app = QApplication.instance() or QApplication(sys.argv[:1])
    app.setOrganizationName("conceptlens")
    app.setApplicationName("conceptlens")
    use_theme(str(QSettings().value("theme", "system")))
    window = Window(device)
    window.show()
    QTimer.singleShot(0, window, lambda: window.files.start(source, settings))
    return window


def run_window(source: str | None, device: str, settings: Mapping[str, Any]) -> None:
    window = start(source, device, settings)
    sys.excepthook = lambda _, error, __: window.banners.fail("bug", Failure.of(error))
    signal.signal(signal.SIGINT, lambda *_: window.close())
    QApplication.exec()
    QSettings().sync()
