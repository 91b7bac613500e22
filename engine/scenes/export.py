"""A project's figures, drawn into files."""

from pathlib import Path

from ..base.errors import InputError, explaining_os_errors
from ..base.files import file_stem
from ..base.task import Task
from ..concepts.figures import Figure
from ..concepts.hierarchy import unused_id
from ..concepts.project import Project
from ..session import Session
from .context import Context, build_scene
from .scene import Scene


def draw_figure(session: Session, project: Project, figure: Figure, out: Path | None, task: Task) -> Scene:
    scene = session.run(lambda: build_scene(Context(session, session.study(project, task), figure)), task)
    if out is not None:
        from .painter import save_figure

        for note in save_figure(scene, figure, out):
            task.on_notice(note)
    return scene


def draw_saved_figures(session: Session, project: Project, folder: Path, kind: str, task: Task) -> list[Path]:
    """One figure that can no longer be drawn does not stop the others."""
    if not project.figures:
        raise InputError(f"{project.name} has no saved figures. Save one from the window's Figures menu.")
    with explaining_os_errors(f"write to {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
    written, failures, stems = [], [], set[str]()
    for figure in task.each("Drawing the saved figures", project.figures):
        stem = unused_id(file_stem(figure.name), lambda candidate: candidate.casefold() in stems)
        stems.add(stem.casefold())
        try:
            draw_figure(session, project, figure, folder / f"{stem}.{kind}", task)
            written.append(folder / f"{stem}.{kind}")
        except InputError as error:
            failures.append(f"“{figure.name}”: {error}")
    if failures:
        raise InputError(f"Drew {len(written)} of {len(project.figures)} figures. {' '.join(failures)}")
    return written
