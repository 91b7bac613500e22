"""Garbage collection on the GUI thread alone, since Qt's objects must not be freed by another."""

import gc
from collections.abc import Callable

import psutil
from PySide6.QtCore import QObject, QTimer

_YOUNG_MS = 25
_IDLE_MS = 2000
_GROWTH = 1.5


class Collector(QObject):
    """New objects are looked at often, a few at a time. A full collection waits for a pause, and for a reason."""

    def __init__(self, parent: QObject, is_busy: Callable[[], bool]) -> None:
        super().__init__(parent)
        gc.disable()
        self._is_busy = is_busy
        self._memory = 0
        self._idle = QTimer(self, interval=_IDLE_MS, timeout=self._collect_all)
        QTimer(self, interval=_YOUNG_MS, timeout=self._collect_young).start()
        self._idle.start()

    def _collect_young(self) -> None:
        gc.collect(1)
        if self._is_busy():
            self._idle.start()

    def _collect_all(self) -> None:
        if psutil.Process().memory_info().rss > _GROWTH * self._memory:
            gc.collect()
            self._memory = psutil.Process().memory_info().rss
