"""A view stops at the first step after it is cancelled, and leaves nothing half done behind."""

import pytest

from conceptlens.engine import Figure, Session, Task, open_project
from conceptlens.engine.base.errors import Cancelled
from conceptlens.engine.reports.numbers import plain
from conceptlens.engine.views import measure_view


@pytest.mark.parametrize("view", ["verdicts", "simplex", "orthogonality", "projection", "variants", "directions"])
def test_cancelling_ends_the_work_and_the_next_run_is_whole(planted, view):
    project, figure = open_project("animals", model=planted), Figure(view=view)

    def run(session, task):
        study = session.study(project, Task())
        study.task = task
        return plain(measure_view(study, figure).result)

    steps = []
    whole = run(Session("cpu"), Task(steps.append))
    half, session, seen = len(steps) // 2 + 1, Session("cpu"), []
    task = Task(lambda step: (seen.append(step), len(seen) == half - 1 and task.cancel()))
    with pytest.raises(Cancelled):
        run(session, task)
    assert len(seen) == half - 1 and run(session, Task()) == whole
