"""Every feature at its usual size and at ten times that, through the API, the command line and the window.

Run it on a display, or under `xvfb-run -s "-screen 0 1440x900x24"`. Name features to time only those.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from harness import best_of, process, synthetic_project
from window import settle

from conceptlens import engine
from conceptlens.engine import Figure, Project, Task
from conceptlens.engine.base.registry import VIEWS
from conceptlens.engine.base.settings import DEFAULT_MODEL
from conceptlens.engine.base.tables import to_csv
from conceptlens.engine.concepts.wordnet import wordnet
from conceptlens.engine.session import shared_session
from conceptlens.gui.app import start
from conceptlens.gui.window import Window
from conceptlens.gui.work.collector import Collector

_CONCEPT = "concept 0.0"


class Feature(NamedTuple):
    api: Callable[[Project], object]
    command: list[str]
    """After the command's name comes the project's file."""
    window: Callable[[Window], object] | None
    layer: int | None = None


def features(folder: Path) -> dict[str, Feature]:
    def view(name: str) -> Feature:
        return Feature(
            lambda project: engine.plot(project, Figure(view=name), folder / "figure.pdf"),
            ["plot", "--view", name, "--out", str(folder / "figure.pdf")],
            lambda window: window.document.show_view(name),
        )

    results, sweep = folder / "results.h5", folder / "sweep.h5"
    return {
        "analyse": Feature(engine.analyse, ["analyse", "--json"], lambda _: None),
        "a layer": Feature(engine.analyse, ["analyse", "--json"], lambda _: None, layer=16),
        "results": Feature(
            lambda project: engine.save_results(engine.analyse(project), results),
            ["analyse", "--out", str(results)],
            lambda window: window.exports.write_results(results),
        ),
        **{name: view(name) for name in VIEWS},
        "steer": Feature(
            lambda project: engine.steer(project, _CONCEPT, alpha=1, prompt="I see"),
            ["steer", "--toward", _CONCEPT, "--alpha", "1", "--prompt", "I see"],
            None,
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
    assert not window.banners.texts, window.banners.texts


def time_feature(feature: Feature, project: Project, window: Window, folder: Path) -> list[float | None]:
    """Each way starts with nothing in memory, and with the disk's cache full."""
    project = project.with_settings(layer=feature.layer)
    project.save(file := folder / "project.json")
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
        (folder / "sweep.h5").unlink(missing_ok=True)
        times.append(best_of(1, way) if way else None)
    return times[1:]


def main(folder: Path, chosen: list[str]) -> None:
    os.environ.update({name: str(folder) for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME")})
    net = wordnet()
    lemmas = [word for word in net.words(net.below(net.rows["whole.n.02"])) if word.islower()]
    matches = engine.Session().space(engine.Settings(model=DEFAULT_MODEL).space, Task()).match(lemmas, "exact", Task())
    tokens = [word for word in lemmas if matches[word].word.tokens]
    words = tokens + lemmas[:: len(lemmas) // len(tokens)]  # half are single tokens, as in a usual list
    projects = [synthetic_project(words, families, 12, 36) for families in (1, 10)]
    window = start("emotions", "cpu", {})
    Collector(window, lambda: window.background.busy)
    window.background.allow_download()
    settle(window)

    print("seconds at 13 and at 131 concepts of 36 words: API | command | window")
    importing = []
    for project in projects:
        rows = [(word, concept.name) for concept in project.hierarchy for word in concept.words]
        (table := folder / "table.csv").write_bytes(to_csv(("word", "category"), rows))
        command = partial(process, "-m", "conceptlens.main", "import", table)
        importing.append([best_of(2, partial(engine.open_project, table)), best_of(1, command), None])
    report("import", importing)
    for name, feature in features(folder).items():
        if name in chosen or not chosen:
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
