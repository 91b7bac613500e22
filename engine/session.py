"""The spaces that are open, and the analyses that run in them."""

from functools import cache

from .base.task import Task
from .concepts.project import Project
from .measures.analysis import Analysis, measure, with_verdicts, with_word_fits
from .measures.study import Study
from .spaces.opener import Opener


class Session(Opener):
    """Keep one for as long as you work: it remembers spaces and results, so that an edit costs little."""

    def study(self, project: Project, task: Task) -> Study:
        return Study(project, self, task)

    def analyse(
        self, project: Project, task: Task | None = None, *, verdicts: bool = True, words: bool = True
    ) -> Analysis:
        """Without `verdicts`, only the geometry. Without `words`, no fit for each word."""
        task = task or Task()

        def work() -> Analysis:
            study = self.study(project, task)
            analysis = measure(study)
            if verdicts:
                analysis = with_verdicts(analysis, study)
            return with_word_fits(analysis, study) if verdicts and words else analysis

        return self.run(work, task)


@cache
def shared_session(device: str) -> Session:
    """The one that the API and the commands use, so that later calls reuse the spaces and results of earlier ones."""
    return Session(device)
