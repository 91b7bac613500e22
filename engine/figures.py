"""A project's figures, drawn into files."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from .base.errors import InputError, WouldReplace, explaining_os_errors
from .base.files import file_stem, user_path, write_bytes
from .base.outputs import note_written, output_path
from .base.tables import to_csv
from .base.task import Task
from .concepts.figures import Figure
from .concepts.hierarchy import unused_id
from .concepts.project import Project
from .measures.study import Study, files_read
from .measures.views.results import Measured
from .reports.numbers import NUMBER_KINDS, numbers_content
from .scenes.scene import Scene
from .session import Session
from .views import OpenView, measure_view, view_scene

_KINDS = ("png", "svg", "pdf", "csv", *NUMBER_KINDS)


def figure_path(project: Project, figure: Figure, name: str | Path, force: bool) -> Path:
    if Path(name).suffix.lower()[1:] not in _KINDS:
        raise InputError(f"A figure cannot be saved as “{name}”. End the name in .{', .'.join(_KINDS)}.")
    return output_path(name, _files_read(project, figure), force)


def _files_read(project: Project, figure: Figure) -> list[Path]:
    """Whatever the figure names may be a file."""
    named = (figure.beside.partition(":")[2], *figure.options.values())
    return [*files_read(project), *(user_path(text) for text in named if os.path.exists(os.path.expanduser(text)))]  # noqa: PTH110, PTH111


def measure_views(session: Session, project: Project, figures: Sequence[Figure], task: Task) -> list[Measured]:
    return session.run(lambda: [measure_view(session.study(project, task), figure) for figure in figures], task)


def figure_content(scene: Scene, figure: Figure, kind: str, task: Task) -> bytes:
    """The picture or, as `csv`, its numbers."""
    if not (scene.has_picture or (kind == "csv" and scene.table.rows)):
        raise InputError(f"There is nothing to export. {scene.sentence}")
    if kind == "csv":
        return to_csv(*scene.table.flat())
    from .scenes.painter import render

    return render(scene, figure, kind, task.on_notice)


def draw_figure(
    session: Session, project: Project, figure: Figure, out: str | Path | None, task: Task, force: bool = False,
    strict: bool = True,
) -> Scene:  # fmt: skip
    """The figure's scene. With `out` its picture or its numbers are saved, by the name's ending."""
    path = out and figure_path(project, figure, out, force)
    kind = path.suffix.lower()[1:] if path else ""
    scene, content = session.run(lambda: _drawn(session.study(project, task), figure, kind, strict), task)
    if path:
        write_bytes(path, content)
    return scene


def _drawn(study: Study, figure: Figure, kind: str, strict: bool = True) -> tuple[Scene, bytes]:
    """The scene, and the content of a file of this kind, if one is named."""
    if kind in NUMBER_KINDS:
        measured = (view := OpenView(study, figure, strict)).measure()
        return view.draw(measured.result), numbers_content(measured, study.settings, kind)
    scene = view_scene(study, figure, strict)
    return scene, figure_content(scene, figure, kind, study.task) if kind else b""


def draw_saved_figures(
    session: Session, project: Project, out: str | Path, kind: str, task: Task, force: bool = False
) -> list[Path]:
    """Each into a file of its name in the folder `out`. One that cannot be drawn does not stop the others."""
    if not project.figures:
        raise InputError(f"{project.name} has no saved figures. Save one from the window's Figures menu.")
    with explaining_os_errors(f"write to {out}"):
        (folder := user_path(out)).mkdir(parents=True, exist_ok=True)
    reading = [file for figure in project.figures for file in _files_read(project, figure)]
    written, failures, losses, stems = [], [], [], set[str]()

    def draw(figure: Figure) -> tuple[Scene, bytes]:
        return _drawn(session.study(project, task), figure, kind)

    for figure in task.each("Drawing the saved figures", project.figures):
        stem = unused_id(file_stem(figure.name), lambda candidate: candidate.casefold() in stems)
        stems.add(stem.casefold())
        try:
            _, content = session.run(partial(draw, figure), task)
            write_bytes(
                path := output_path(folder / f"{stem}.{kind}", reading, force, named=False, content=content), content
            )
            note_written(path)
            written.append(path)
        except WouldReplace as refusal:
            losses.append(refusal.loss)
        except InputError as error:
            failures.append(f"“{figure.name}”: {error}")
    if failures or losses:
        summary = " ".join([f"Drew {len(written)} of {len(project.figures)} figures.", *failures, *losses])
        raise WouldReplace(summary) if losses else InputError(summary)
    return written
