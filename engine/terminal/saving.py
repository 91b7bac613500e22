"""The --out of a command that measures one view."""

from pathlib import Path

from ..base.task import Task
from ..concepts.figures import Figure
from ..concepts.project import Project
from ..figures import draw_figure, measure_views
from ..measures.views.results import Measured
from ..reports.numbers import NUMBER_KINDS
from ..reports.results import save_results
from ..session import Session


def save_view(
    session: Session, project: Project, figure: Figure, out: Path, task: Task, force: bool,
    measured: Measured | None = None,
) -> None:  # fmt: skip
    """Save a results file that holds the view, or its figure or table, by the ending of `out`.

    `measured` is the view's result, if the caller has it already.
    """
    if out.suffix.lower().removeprefix(".") in NUMBER_KINDS:
        views = [measured] if measured else measure_views(session, project, [figure], task)
        save_results(session.analyse(project, task), out, task, force=force, measured=views)
    else:
        draw_figure(session, project, figure, out, task, force)
