"""Orders and values: real lists, false positives, planted shapes, agreement with scikit-learn, and speed.

python benchmarks/shapes.py [real] [calibration] [planted] [clumps] [speed] [window] [--ratings FILE]
"""

import argparse
import statistics
import time
from collections import Counter
from collections.abc import Callable

import numpy as np
from harness import DEFAULT, best_of
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from conceptlens.engine import Concept, Figure, Hierarchy, Project, Task, open_project, plot, shape
from conceptlens.engine.api.projects import study_of
from conceptlens.engine.concepts.examples import Example
from conceptlens.engine.measures.shapes.order import order_test
from conceptlens.engine.measures.shapes.ridge import PENALTIES

LAYERS = (None, 8)
TRIALS = 400
RANDOM = np.random.default_rng(2027)


def listing(entries: list[str] | list[Example], layer: int | None = None, seed: int = 0) -> Project:
    hierarchy = Hierarchy([Concept("list", "list").listing(entries)])
    return Project("list", hierarchy).with_settings(model=DEFAULT, layer=layer, seed=seed)


def ordinary_words(layer: int | None = None) -> list[str]:
    space = study_of(listing(["word"], layer), "cpu", Task()).space
    return [word.text for word in space.background("expanded", Task()) if word.text.islower()]


def by_scikit_learn(rows: np.ndarray, values: np.ndarray, folds: np.ndarray) -> np.ndarray:
    return cross_val_predict(RidgeCV(PENALTIES), rows.astype(float), values, cv=PredefinedSplit(folds))


def vectors(project: Project, texts: tuple[str, ...]) -> np.ndarray:
    study = study_of(project, "cpu", Task())
    return study.space.word_vectors([study.matches[text].word for text in texts]).numpy()


def real() -> None:
    for layer, forms in ((None, "exact"), (None, "expanded"), (8, "exact")):
        project = open_project("shapes", model=DEFAULT, layer=layer, forms=forms)
        for concept in project.hierarchy.order:
            found = shape(project, concept)
            tests = ", ".join(f"{t.effect:.2f} (p {t.p:.3f})" for t in (found.line, found.circle))
            print(f"layer {layer}, {forms}, {concept}: {found.best} {found.order.qualifiers}; line, circle: {tests}")
            for name, value in found.regressions.items():
                fit = value.regression
                theirs = by_scikit_learn(vectors(project, value.texts), fit.true, fit.folds)
                score, gap = r2_score(fit.true, theirs), abs(theirs - fit.predicted).max() / fit.true.std()
                print(f"  {name}: R² {fit.test.effect:.4f}; scikit-learn {score:.4f}, at most {gap:.0e} sd apart")


def calibration() -> None:
    """Each trial has its own seed, and so its own folds and null."""
    example = open_project("shapes").hierarchy
    for layer in LAYERS:
        for concept in ("months", "numbers"):
            orders = (RANDOM.permutation(example[concept].words).tolist() for _ in range(TRIALS))
            passed = sum(bool(shape(listing(order, layer, seed), "list").best) for seed, order in enumerate(orders))
            print(f"layer {layer}, shuffled {concept}: {passed} of {TRIALS}")
        countries, passed = example["countries"].examples, 0
        for seed in range(TRIALS):
            chosen = [countries[at] for at in RANDOM.choice(len(countries), 40, replace=False)]
            values = [chosen[at].values[:1] for at in RANDOM.permutation(len(chosen))]
            dealt = [country._replace(values=own) for country, own in zip(chosen, values)]
            passed += shape(listing(dealt, layer, seed), "list").values["latitude"].passed
        print(f"layer {layer}, shuffled latitudes of 40 countries: {passed} of {TRIALS}")
    words = ordinary_words()
    for title, key in (("alphabet", str), ("ending", lambda word: word[::-1]), ("length", len)):
        lists = (sorted(RANDOM.choice(words, 50, replace=False).tolist(), key=key) for _ in range(TRIALS // 4))
        tests = [shape(listing(each), "list").order for each in lists]
        passed, stopped = sum(bool(t.best) for t in tests), sum("spelling" in t.qualifiers for t in tests)
        print(f"50 random words sorted by {title}: {passed} of {len(tests)} pass, and spelling stops {stopped} more")


def planted() -> None:
    """In 200 dimensions, with a shared part as long as the signal, and noise `noise` times as long."""

    def unit(rows: np.ndarray) -> np.ndarray:
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    names = [f"{number:x}" for number in RANDOM.choice(16**6, 50, replace=False)]
    for count, noise in ((7, 1), (12, 1), (12, 3), (50, 3)):
        angle = 2 * np.pi * np.arange(count) / count
        for kind, flat in (("line", np.linspace(-1.7, 1.7, count)), ("circle", np.c_[np.cos(angle), np.sin(angle)])):
            found, signal = Counter[str | None](), np.c_[flat, np.ones(count)]
            for seed in range(TRIALS // 4):
                rows = signal @ unit(RANDOM.normal(size=(signal.shape[1], 200)))
                rows = unit(rows + noise * unit(RANDOM.normal(size=rows.shape)))
                found[order_test(RANDOM.permutation(names)[:count].tolist(), rows, range(count), count, seed).best] += 1
            print(f"a {kind} of {count} in noise {noise}: {dict(found)}")


def clumps() -> None:
    """Two to four of the example's categories, one after another, each shuffled. They hold no order."""
    leaves, found = [concept.words for concept in open_project("animals").hierarchy if concept.words], Counter[str]()
    for _ in range(TRIALS // 4):
        kinds = RANDOM.choice(len(leaves), RANDOM.integers(2, 5), replace=False)
        order = shape(
            listing([word for kind in kinds for word in RANDOM.permutation(leaves[kind]).tolist()]), "list"
        ).order
        found["clumps" if "clumps" in order.qualifiers else "unmarked" if order.best else "neither"] += 1
    print(f"categories one after another: {dict(found)}")


def window() -> None:
    """From the edit to the painted answer."""
    from PySide6.QtCore import QEventLoop

    from conceptlens.gui.app import start

    words, shown = RANDOM.permutation(ordinary_words()).tolist(), start("shapes", "cpu", {})
    document, loop = shown.document, QEventLoop()

    def wait(done: Callable[[], bool]) -> None:
        while not done():
            loop.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def until_drawn(act: Callable[[], object]) -> float:
        began, before = time.perf_counter(), document.scene
        act()
        wait(lambda: document.scene is not before and bool(document.scene.panels) and not document.scene.partial)
        loop.processEvents()
        taken = time.perf_counter() - began
        wait(lambda: not shown.background.busy)
        return taken

    wait(lambda: document.analysis is not None and not shown.background.busy)
    document.open(listing(words[:50]))
    until_drawn(lambda: document.show_view("shape"))
    table = shown.words.words
    times = [until_drawn(lambda: table.put_before([table.entry(0)], int(RANDOM.integers(5, 50)))) for _ in range(20)]
    print(f"a reorder of 50 words in the window: median {1000 * statistics.median(times):.0f} ms")
    valued = listing([Example(word, values=(("length", len(word)),)) for word in words[:5000]])
    print(f"5,000 valued words in the window, verdicts too: {until_drawn(lambda: document.open(valued)):.1f} s")
    document.undo_stack.setClean()
    shown.close()


def speed() -> None:
    words, figure = RANDOM.permutation(ordinary_words()).tolist(), Figure(view="shape")
    plot(listing(words[:50]), figure)
    times = [best_of(1, lambda: plot(listing(RANDOM.permutation(words[:50]).tolist()), figure)) for _ in range(20)]
    print(f"a reorder of 50 words, to its scene: median {1000 * statistics.median(times):.0f} ms")

    project = listing([Example(word, values=(("length", len(word)),)) for word in words[:5000]])
    start = time.perf_counter()
    scene = plot(project, figure)
    ours = time.perf_counter() - start
    value = shape(project, "list").regressions["length"]
    rows, fit = vectors(project, value.texts), value.regression
    theirs = best_of(1, lambda: by_scikit_learn(rows, fit.true, fit.folds))
    print(f"5,000 valued words, to their scene, with {len(fit.test.null)} shuffles: {ours:.1f} s. {scene.sentence}")
    print(f"scikit-learn, for the true values alone: {theirs:.1f} s")


def ratings(file: str) -> None:
    """Each category of a table with a column of ratings, and all of them together."""
    project = open_project(file, model=DEFAULT)
    for layer in (None, 16):
        for concept in project.hierarchy.order:
            found = shape(project.with_settings(layer=layer), concept)
            for name, value in found.regressions.items():
                test = value.regression.test
                print(f"layer {layer}, {concept}, {name} of {len(value.texts)}: R² {test.effect:.2f}, p {test.p:.3f}")
            for name, reason in found.untested_values.items():
                print(f"layer {layer}, {concept}, {name}: {reason}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (real, calibration, planted, clumps, speed, window)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)} (default: all)")
    parser.add_argument("--ratings", help="a table of words, categories and ratings")
    flags = parser.parse_args()
    for name in flags.parts or ([] if flags.ratings else parts):
        parts[name]()
    if flags.ratings:
        ratings(flags.ratings)
