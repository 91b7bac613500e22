"""Garbage collection."""

import gc
import weakref

from conceptlens.gui.work.collector import Collector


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
