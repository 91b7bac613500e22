"""Analyses, views and sweeps."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.task import Task, default_task
from ..concepts.figures import Figure
from ..figures import draw_figure, measure_views
from ..measures.analysis import Analysis
from ..measures.comparison import own_layer
from ..reports.sweeps import Job, SweepReport, run_sweep
from ..scenes.scene import Scene
from ..session import shared_session
from ..views import measure_view
from .projects import Source, open_project


def analyse(source: Source, *, device: str = "auto", verdicts: bool = True, **settings: Any) -> Analysis:
    return shared_session(device).analyse(open_project(source, **settings), default_task(), verdicts=verdicts)


def measure(source: Source, figure: Figure, *, device: str = "auto", task: Task | None = None, **settings: Any) -> Any:
    """The numbers of the figure's view, as frozen data, without drawing them."""
    project = open_project(source, **settings)
    return measure_views(shared_session(device), project, [figure], task or default_task())[0].result


def plot(
    source: Source,
    figure: Figure,
    out: str | Path | None = None,
    *,
    device: str = "auto",
    force: bool = False,
    **settings: Any,
) -> Scene:
    """The figure's scene, which holds its sentence and numbers. With `out`, it is also saved."""
    return draw_figure(shared_session(device), open_project(source, **settings), figure, out, default_task(), force)


def sweep(
    projects: Sequence[Source], out: str | Path, *, models: Sequence[str] = (), revisions: Sequence[str] = (),
    layers: Sequence[str | int] = (), shared_words: bool = True, device: str = "auto", scheduler: str | None = None,
    figures: Sequence[Figure] = (), force: bool = False, task: Task | None = None,
) -> SweepReport:  # fmt: skip
    """Analyse each project in each model, revision and layer, and measure the views of `figures` there.

    What is not given is the project's own. Run it again to resume, to retry what failed, or to add to it.
    """
    groups: dict[str, list[Job]] = {}
    work = shared_session, tuple(figures), measure_view
    for number, project in enumerate(map(open_project, projects), 1):
        project = replace(project, name=f"{project.name} ({number})") if project.name in groups else project
        own = project.settings
        named = tuple(map(str, layers)) or (own_layer(project),)
        variants = [project.with_settings(model=model) for model in dict.fromkeys(models or [own.model])]
        groups[project.name] = [
            Job(variant.with_settings(revision=revision or variant.settings.revision), named, device, *work)
            for variant in variants
            for revision in dict.fromkeys(revisions or [""])
        ]
    return run_sweep(list(groups.values()), out, shared_words, scheduler, force, task or default_task())
