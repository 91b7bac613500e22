"""Fit on one list, and score another."""

from typing import Any

from ..base.task import Task, default_task
from ..measures.views.transfer import Transfer, transfer_to
from ..session import shared_session
from .projects import Source, open_project


def transfer(
    source: Source, to: Source, concept: str | None = None, counterpart: str | None = None, *, device: str = "auto",
    task: Task | None = None, **settings: Any,
) -> Transfer:  # fmt: skip
    """Each concept's direction on `source`, scored on the concept of the same name in `to`, or on `counterpart`."""
    work, session = task or default_task(), shared_session(device)
    project, other = open_project(source, **settings), open_project(to)
    return session.run(lambda: transfer_to(session.study(project, work), other, concept, counterpart), work)
