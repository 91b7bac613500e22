"""The window as a user feels it. Run it on a display, or under `xvfb-run -s "-screen 0 1440x900x24"`.

Name any of the parts to run only those: start, opening, edits, matrices, large, slider.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

import numpy as np
from harness import LARGE, lemmas, process, save_matrix, synthetic_project
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from conceptlens.engine import Camera, Figure, open_project
from conceptlens.engine.concepts import edits
from conceptlens.engine.models.tokenizer import tokenizers_in_children
from conceptlens.gui.app import collect_in_small_steps, start
from conceptlens.gui.window import Window

_EMPTY = "import os, pyqtgraph as pg; a = pg.mkQApp(); w = pg.PlotWidget(); w.show(); a.processEvents(); os._exit(0)"
_OURS = """
import os, sys
from PySide6.QtWidgets import QApplication
QApplication.exec = lambda: (QApplication.processEvents(), os._exit(0))
from conceptlens.main import run
run()
"""


def wait(done: Callable[[], object]) -> tuple[float, float]:
    """How long it took, and the longest that the event loop was held up meanwhile, both in milliseconds."""
    loop, timer, beats = QEventLoop(), QTimer(), [time.perf_counter()]

    def beat() -> None:
        beats.append(time.perf_counter())
        if done():
            loop.quit()

    timer.timeout.connect(beat)
    timer.start(3)
    loop.exec()
    timer.stop()
    return 1000 * (beats[-1] - beats[0]), 1000 * float(np.diff(beats).max())


def settle(window: Window) -> float:
    return wait(lambda: not window.background.busy)[1]


def follow_edits(window: Window, view: str, words: list[str]) -> None:
    document = window.document
    document.show_view(view)
    settle(window)
    times = []
    for word in words:
        document.edit("Add", lambda hierarchy, word=word: edits.add_words(hierarchy, "mammal", [word]))  # type: ignore[misc]
        scene = wait(lambda: document.scene_is_current and window.view.canvas.panels[0].is_painted)[0]
        times.append((scene, scene + wait(lambda: document.analysis and document.analysis.judged)[0]))
        settle(window)
    print(
        f"an edit of ten concepts, {view}: the view is painted in {np.median(times, 0)[0]:.0f} ms, "
        f"verdicts in {np.median(times, 0)[1]:.0f} ms"
    )


def orbit(window: Window) -> None:
    window.document.show_view("simplex")
    settle(window)
    began = time.perf_counter()
    for frame in range(100):
        window.document.pose(camera=Camera(azimuth=3 * frame, elevation=30))
        QApplication.processEvents()
    print(f"orbiting two panels of 256,000 tokens: {100 / (time.perf_counter() - began):.0f} frames a second")


def large_edits(window: Window) -> None:
    document, numbers = window.document, count()
    family, concept = "family 3", "concept 3.4"
    document.select(concept)
    window.concepts.tree.expandAll()
    for name, edit in {
        "add a word": lambda h: edits.add_words(h, concept, [f"word {next(numbers)}"]),
        "add a concept": lambda h: edits.add_concept(h, "new", family),
        "move a concept": lambda h: edits.move(h, [(h[concept].parents[0], concept)], f"family {next(numbers) % 9}", 1),
    }.items():
        stalls = []
        for _ in range(3):
            settle(window)
            QTimer.singleShot(0, lambda name=name, edit=edit: document.edit(name, edit))
            began = time.perf_counter()
            stalls.append(wait(lambda began=began: time.perf_counter() - began > 0.4)[1])  # type: ignore[misc]
        print(f"5,000 concepts and 100,000 words, {name}: blocks for {np.median(stalls):.0f} ms")


def large(window: Window, _: Path) -> None:
    window.document.show_view("verdicts")
    window.document.open(synthetic_project([word for word in lemmas() if word.isalpha()], 50, 99, 20))
    large_edits(window)


def slider(window: Window, _: Path) -> None:
    document = window.document
    window.background.allow_download()
    document.open(open_project("emotions"))
    document.show_figure(Figure(view="steering", options={"layer": "16", "alpha": "1", "length": "24"}))
    settle(window)
    times, stalls = [], []
    for strength in np.linspace(-2, 2, 4):
        document.set_option("strength", str(strength))
        times.append(wait(lambda: document.scene_is_current)[0])
        stalls.append(settle(window))
    print(f"the steering slider answers in {np.median(times):.0f} ms; the longest stall is {max(stalls):.0f} ms")


def opening(window: Window, _: Path) -> None:
    window.background.allow_download()
    for name, example in {
        "seven concepts, empty cache": "emotions",
        "seven concepts, full cache": "emotions",
        "WordNet nouns": "wordnet-nouns",
    }.items():
        project = open_project(example, model=LARGE)
        window.background.use_device("cpu")  # a new session, with nothing in memory
        window.document.open(project)
        print(f"{name}: the longest stall is {settle(window):.0f} ms")


def small_edits(window: Window, _: Path) -> None:
    document = window.document
    window.background.allow_download()
    document.open(open_project("animals", model=LARGE))
    document.select("animal")
    document.edit("Trim", lambda h: edits.delete(h, [("plant", id) for id in ("tree", "vegetable", "cereal")]))
    follow_edits(window, "simplex", ["beast", "creature", "pup", "cub", "herd"])
    follow_edits(window, "orthogonality", ["pet", "livestock", "swine", "canine", "feline"])
    follow_edits(window, "verdicts", ["ram", "buck", "doe", "stag", "steer"])


def matrices(window: Window, folder: Path) -> None:
    words = [word for word in lemmas() if word.isalpha()]
    for rows, width in ((128_000, 4096), (256_000, 2048)):
        save_matrix(matrix := folder / f"{rows}.npy", rows, width, words)
        window.document.open(open_project("animals", model=str(matrix)))
        print(f"whitening {rows:,} × {width:,}: the longest stall is {settle(window):.0f} ms")
    window.document.select("animal")
    orbit(window)
    began = time.perf_counter()
    window.exports.write_figure(folder / "figure.pdf")
    stall = settle(window)
    size = (folder / "figure.pdf").stat().st_size / 1e6
    print(f"its first export: {time.perf_counter() - began:.1f} s, {size:.2f} MB; the longest stall is {stall:.0f} ms")


PARTS = {"opening": opening, "edits": small_edits, "matrices": matrices, "large": large, "slider": slider}


def main(folder: Path, parts: list[str]) -> None:
    os.environ.update({name: str(folder) for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "CONCEPTLENS_CACHE")})
    if "start" in parts:
        empty, ours = np.median([[process("-c", code).seconds for code in (_EMPTY, _OURS)] for _ in range(7)], 0)
        print(f"the window appears in {ours:.2f} s, an empty pyqtgraph window in {empty:.2f} s: {ours / empty:.2f}x")
    window = start("emotions", "cpu", {})
    window.background.devices_found.connect(collect_in_small_steps, Qt.ConnectionType.SingleShotConnection)
    print(f"until the first picture, with torch's import: the longest stall is {settle(window):.0f} ms")
    for name in parts:
        if name != "start":
            PARTS[name](window, folder)
    settle(window)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, tokenizers_in_children():
        main(Path(scratch), sys.argv[1:] or ["start", *PARTS])
    sys.stdout.flush()
    os._exit(0)
