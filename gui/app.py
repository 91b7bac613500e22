"""Start the window."""

import gc
import signal
import sys
from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from ..engine.models.tokenizer import tokenizers_in_children
from .widgets.style import use_theme
from .window import Window
from .work.background import Failure


def start(source: str | None, device: str, settings: Mapping[str, Any]) -> Window:
    app = QApplication.instance() or QApplication(sys.argv[:1])
    app.setOrganizationName("conceptlens")
    app.setApplicationName("conceptlens")
    use_theme(str(QSettings().value("theme", "system")))
    # A repaint calls into Python hundreds of times. While the worker is busy each call waits its turn, by default
    # for 5 ms, and the window would freeze for half a second.
    sys.setswitchinterval(0.00002)
    window = Window(device)
    window.show()
    QTimer.singleShot(0, window, lambda: window.files.start(source, settings))
    return window


def collect_in_small_steps() -> None:
    """Once torch is imported. Collecting as seldom as the commands do would freeze the window for 0.6 s at a time."""
    gc.freeze()
    gc.set_threshold(5000, 10, 1000)


@tokenizers_in_children()
def run_window(source: str | None, device: str, settings: Mapping[str, Any]) -> None:
    window = start(source, device, settings)
    window.background.devices_found.connect(collect_in_small_steps, Qt.ConnectionType.SingleShotConnection)
    sys.excepthook = lambda _, error, __: window.banners.fail("bug", Failure.of(error))
    signal.signal(signal.SIGINT, lambda *_: window.close())
    QApplication.exec()
    QSettings().sync()
