"""Every feature at its usual size and at ten times that, through the API, the command line and the window.

Run it on a display, or under `xvfb-run -s "-screen 0 1440x900x24"`. Name features to time only those.
"""

import os
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from harness import best_of, process, synthetic_project, usual_words
from window import settle, wait

from conceptlens import engine
from conceptlens.engine import Concept, Example, Figure, Hierarchy, Project
from conceptlens.engine.base import memory
from conceptlens.engine.base.registry import VIEWS
from conceptlens.engine.base.tables import to_csv
from conceptlens.engine.session import shared_session
from conceptlens.gui.app import start
from conceptlens.gui.dialogs.importing import ImportDialog
from conceptlens.gui.window import Window


class Feature(NamedTuple):
    api: Callable[[Project], object]
    command: list[str]
    """After the command's name comes the project's file."""
    window: Callable[[Window], object] | None
    kind: str = "words"
    """Which of `project_of`'s it runs on."""


def project_of(kind: str, words: Sequence[str], scale: int) -> Project:
    """At a scale of 1: 13 concepts of 36 words, 200 statements in pairs, 50 words with a value, or a real tree."""
    random = np.random.default_rng(0)
    if kind == "texts":
        pairs = random.choice(words, (100 * scale, 3)).tolist()
        sides = {
            name: [Example(f"The {pair[0]} is near the {pair[side]}.", group=pair[0]) for pair in pairs]
            for side, name in enumerate(("true", "false"), 1)
        }
        return Project("Statements", Hierarchy(Concept(name, name).listing(own) for name, own in sides.items()))
    if kind == "values":
        valued = [Example(word, values=(("size", random.normal()),)) for word in words[: 50 * scale]]
        return Project("Sizes", Hierarchy([Concept("things", "things").listing(valued)]))
    project = synthetic_project(words, scale, 12, 36)
    if kind == "real":  # random lists would show no behaviour, which ends a swap early
        real = engine.open_project("everyday")
        return replace(real, hierarchy=Hierarchy([*real.hierarchy, *(project.hierarchy if scale > 1 else ())]))
    return project.with_settings(layer=16 if kind == "layer" else None)


def features(folder: Path) -> dict[str, Feature]:
    pdf, results, sweep, vector = (folder / name for name in ("figure.pdf", "results.h5", "sweep.h5", "vector.gguf"))

    def view(name: str, kind: str = "words", concepts: tuple[str, ...] = (), **options: str) -> Feature:
        figure = Figure(view=name, concepts=concepts, options=options)
        flags = [f"--concepts={','.join(concepts)}", *(f"--option={key}={value}" for key, value in options.items())]

        def show(window: Window) -> None:
            window.document.show_figure(figure)
            if name == "compare":  # which may wait for a click on Run
                settle(window)
                for button in window.document.scene.buttons:
                    if button.text.startswith("Run"):
                        window.document.follow(button.does)

        command = ["plot", "--view", name, *flags, "--out", str(pdf)]
        return Feature(lambda project: engine.plot(project, figure, pdf), command, show, kind)

    def export_vector(window: Window) -> None:
        window.document.show_figure(Figure(view="steering", options={"toward": "mammal", "away": "bird"}))
        window.exports.write_steering_vector(vector)

    analysis = Feature(engine.analyse, ["analyse", "--json"], lambda _: None)
    return {
        "analyse": analysis,
        "layer": analysis._replace(kind="layer"),
        "texts": analysis._replace(kind="texts"),
        "results": Feature(
            lambda project: engine.save_results(engine.analyse(project), results),
            ["analyse", "--out", str(results)],
            lambda window: window.exports.write_results(results),
        ),
        **{name: view(name) for name in VIEWS},
        "transfer": view("transfer", "texts", to="facts"),
        "shape": view("shape", "values"),
        "use": view("use", "real", ("mammal", "bird")),
        "steering": view("steering", "real", toward="mammal", away="bird"),
        "vector": Feature(
            lambda project: engine.steer(project, "mammal", "bird").direction.save(vector),
            ["steer", "--toward", "mammal", "--away", "bird", "--out", str(vector)],
            export_vector,
            "real",
        ),
        "sweep": Feature(
            lambda project: engine.sweep([project], sweep, layers=[8, 16]),
            ["sweep", "--layers", "8,16", "--out", str(sweep)],
            None,
        ),
    }


def in_the_window(window: Window, project: Project, act: Callable[[Window], object]) -> None:
    """From opening the project in a new session until all its numbers are shown."""
    window.background.use_device("cpu")
    window.document.show_view("verdicts")
    window.document.open(project)
    act(window)
    settle(window)
    assert window.document.scene.has_picture and not window.banners.texts, window.banners.texts


def time_feature(feature: Feature, project: Project, window: Window, folder: Path) -> list[float | None]:
    """Each way starts with nothing in memory but any whole model, and with the disk's cache full."""
    project.save(file := folder / "project.json", force=True)
    name, *flags = feature.command
    ways: list[Callable[[], object] | None] = [
        partial(feature.api, project),
        partial(feature.api, project),
        partial(process, "-m", "conceptlens.main", name, file, *flags),
        feature.window and partial(in_the_window, window, project, feature.window),
    ]
    times = []
    for way in ways:
        shared_session.cache_clear()
        memory._cache.clear()  # swaps and searches are remembered with the model, which stays
        (folder / "sweep.h5").unlink(missing_ok=True)
        times.append(best_of(1, way) if way else None)
    return times[1:]


def time_import(project: Project, window: Window, folder: Path) -> list[float | None]:
    rows = [(word, concept.name) for concept in project.hierarchy for word in concept.words]
    (table := folder / "table.csv").write_bytes(to_csv(("word", "category"), rows))
    command = partial(process, "-m", "conceptlens.main", "import", table)

    def preview() -> None:
        (dialog := ImportDialog(window, window.document, window.background, table)).show()
        wait(lambda: dialog.project)
        dialog.reject()

    return [best_of(2, partial(engine.open_project, table)), best_of(1, command), best_of(2, preview)]


def main(folder: Path, chosen: list[str]) -> None:
    os.environ.update({name: str(folder) for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME")})
    words, window = usual_words(), start("emotions", "cpu", {})
    window.background.allow_download()
    settle(window)

    print("seconds at the usual size and at ten times that: API | command | window")
    report("import", [time_import(project_of("words", words, scale), window, folder) for scale in (1, 10)])
    for name, feature in features(folder).items():
        if name in chosen or not chosen:
            projects = (project_of(feature.kind, words, scale) for scale in (1, 10))
            report(name, [time_feature(feature, project, window, folder) for project in projects])


def report(name: str, times: list[list[float | None]]) -> None:
    cells = (
        f"{small:.2f}, {large:.2f} ({large / small:.1f}x)" if small and large else "" for small, large in zip(*times)
    )
    print(name, *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        main(Path(scratch), sys.argv[1:])
    os._exit(0)
