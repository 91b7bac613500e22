"""The stages in which the window's requests are answered."""

import pytest

from conceptlens.engine import Analysis, Figure, Session, Task, open_project
from conceptlens.engine.base.errors import Cancelled
from conceptlens.engine.pipeline import Pipeline


def stage(result):
    if isinstance(result, Analysis):
        return "fits" if result.fits else "verdicts" if result.judged else "geometry"
    return "scene" if not result.partial else "preview" if result.panels else "waiting"


def stages(pipeline, project, view):
    pipeline.respond(project, Figure(view=view), Task(), (shown := []).append)
    return list(map(stage, shown))


def test_the_picture_comes_before_the_verdicts_and_the_controls_range_after_them(planted):
    pipeline, project = Pipeline(Session("cpu")), open_project("animals", model=planted)
    assert stages(pipeline, project, "simplex") == ["preview", "geometry", "verdicts", "scene", "fits"]
    assert stages(pipeline, project, "simplex") == ["scene", "fits"]


def test_a_cancelled_request_shows_no_more(planted):
    task, shown = Task(), []
    with pytest.raises(Cancelled):
        Pipeline(Session("cpu")).respond(
            open_project("animals", model=planted),
            Figure(view="simplex"),
            task,
            lambda each: (shown.append(each), task.cancel()),
        )
    assert list(map(stage, shown)) == ["preview"]
