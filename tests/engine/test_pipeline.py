"""The stages in which the window's requests are answered."""

from dataclasses import replace

import pytest

from conceptlens.engine import Analysis, Figure, Session, Task, open_project
from conceptlens.engine import pipeline as stages_module
from conceptlens.engine.base.errors import Cancelled
from conceptlens.engine.models.loading import load_model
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


def test_the_verdicts_never_run_while_steering_is_hooked_into_the_model(tiny_llama, monkeypatch):
    """They may need more states, which would be steered and then cached."""
    pipeline, project = Pipeline(Session("cpu")), open_project("emotions", model=tiny_llama, layer=1)
    hooked, judge = [], stages_module.with_verdicts
    blocks = load_model(project.space, pipeline.session.device, Task()).blocks

    def watched(analysis, study):
        hooked.append(any(block._forward_pre_hooks for block in blocks))
        return judge(analysis, study)

    monkeypatch.setattr(stages_module, "with_verdicts", watched)
    for name in ("first", "second"):  # the second finds the model loaded, and so starts with the stream
        figure = Figure(view="steering", options={"alpha": "1", "length": "2", "prompt": f"The {name}"})
        pipeline.respond(replace(project, name=name), figure, Task(), lambda _: None)
    assert hooked == [False, False]
