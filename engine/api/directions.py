"""The bench of directions."""

from dataclasses import replace
from typing import Any

from ..base.task import Task, default_task
from ..measures.directions.bench import Bench, run_bench
from ..measures.directions.inputs import Inputs
from ..measures.study import Study
from ..session import shared_session
from .projects import Source, study_of


def with_rival(study: Study, away: str | None, inputs: Inputs | None) -> Inputs:
    return replace(inputs or Inputs(), rival=study.hierarchy.find(away) if away else None)


def score_directions(
    source: Source, concept: str, away: str | None = None, inputs: Inputs | None = None, *,
    device: str = "auto", task: Task | None = None, **settings: Any,
) -> Bench:  # fmt: skip
    """Every source of the concept's direction, on held-out words. `away` adds the contrast with that concept."""
    work = task or default_task()

    def score() -> Bench:
        study = study_of(source, device, work, **settings)
        return run_bench(study, study.hierarchy.find(concept), with_rival(study, away, inputs))

    return shared_session(device).run(score, work)
