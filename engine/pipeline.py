"""A request from the window, answered in stages with the quick results first."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from .base.errors import InputError
from .base.task import Task
from .concepts.figures import Figure
from .concepts.project import Project
from .measures.analysis import Analysis, measure, with_verdicts, with_word_fits
from .measures.study import Study
from .scenes.context import Context, Pace, build_scene
from .scenes.scene import Scene
from .session import Session

_PAUSE = 0.15
"""Slow numbers wait this long, so that they do not hold up the next step of a slider."""


@dataclass
class _Known:
    """What has been worked out so far for the latest project."""

    study: Study
    analysis: Analysis | None = None
    has_fits: bool = False


class Pipeline:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._known: _Known | None = None

    def respond(self, project: Project, figure: Figure, task: Task, show: Callable[[Analysis | Scene], None]) -> None:
        for result in self._stages(project, figure, task):
            show(result)

    def _stages(self, project: Project, figure: Figure, task: Task) -> Iterator[Analysis | Scene]:
        """Each Analysis or Scene replaces the one before it."""
        space, known = self.session.space(project.settings.space, task), self._known
        if known is None or known.study.base_space is not space or known.study.project is not project:
            known = self._known = _Known(Study(project, self.session, task))
        study = known.study
        study.task = task

        def scene(pace: Pace) -> Scene:
            task.check()
            return build_scene(Context(self.session, study, figure, known.analysis, pace, strict=False))

        yield (shown := scene("instant"))
        known.analysis = known.analysis or measure(study)
        yield known.analysis
        failure = None
        if not known.analysis.judged:
            try:
                known.analysis = with_verdicts(known.analysis, study)
                yield known.analysis
            except InputError as error:  # the geometry can be shown without the verdicts
                failure = error
        if shown.partial:
            yield (shown := scene("quick"))
        if not known.has_fits:
            known.analysis, known.has_fits = with_word_fits(known.analysis, study), True
            yield known.analysis
        if shown.partial:
            task.pause(_PAUSE if shown.panels else 0)
            yield replace(scene("thorough"), partial=False)
        if failure:
            raise failure
