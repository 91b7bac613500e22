"""A request from the window, answered in stages with the quick results first."""

from collections.abc import Callable, Iterator

from .base.errors import InputError
from .base.task import Task
from .concepts.figures import Figure
from .concepts.project import Project
from .measures.analysis import Analysis, measure, with_verdicts, with_word_fits
from .measures.study import Study
from .models.runner import intervening
from .scenes.scene import Scene
from .session import Session
from .views import view_scene

Show = Callable[[Analysis | Scene], None]
"""Each Analysis or Scene replaces the one before it."""


class Pipeline:
    """Keeps the study and analysis of the latest project, so that a change of view alone repeats neither."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._study: Study | None = None
        self._analysis: Analysis | None = None

    def respond(self, project: Project, figure: Figure, task: Task, show: Show) -> None:
        """The view comes first. Each time that it gives a preview, the tree's analysis takes one more stage."""
        space, study = self.session.space(project.space, task), self._study
        if study is None or study.base_space is not space or study.project is not project:
            study = self._study = self.session.study(project, task)
            self._analysis = None
        study.task, failures = task, list[InputError]()
        stages = self._stages(study, show, failures)

        def preview(scene: Scene) -> None:
            show(scene)
            if not intervening.get():  # the verdicts may run the model themselves
                next(stages, None)

        show(view_scene(study, figure, strict=False, show=preview))
        for _ in stages:
            task.check()
        if failures:
            raise failures[0]

    def _stages(self, study: Study, show: Show, failures: list[InputError]) -> Iterator[None]:
        analysis = self._analysis = self._analysis or measure(study)
        show(analysis)
        if not analysis.judged:
            try:
                show(analysis := with_verdicts(analysis, study))
                self._analysis = analysis
            except InputError as error:  # the geometry can be shown without the verdicts
                failures.append(error)
        yield
        if not analysis.fits:
            show(analysis := with_word_fits(analysis, study))
            self._analysis = analysis
