"""The bench of directions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..base.task import Task, default_task
from ..measures.directions.bench import run_bench
from ..measures.directions.inputs import Inputs
from ..measures.directions.scores import Bench
from ..measures.study import Study
from ..measures.use.swaps import with_swaps
from ..session import shared_session
from .projects import Source, study_of


def with_rival(study: Study, away: str | None, inputs: Inputs | None) -> Inputs:
    return replace(inputs or Inputs(), rival=study.hierarchy.find(away) if away else None)


def score_directions(
    source: Source, concept: str, away: str | None = None, inputs: Inputs | None = None, *,
    swap: bool = False, prompt: str = "", answers: Sequence[str] = (), device: str = "auto", task: Task | None = None,
    **settings: Any,
) -> Bench:  # fmt: skip
    """Every source of the concept's direction, on held-out words. `away` adds the contrast with that concept.

    `swap` also swaps the two concepts along each direction inside the model, and gives the share that it recovers.
    `prompt` and `answers` set the behaviour, as in `use`, and imply it.
    """
    work = task or default_task()

    def score() -> Bench:
        study = study_of(source, device, work, **settings)
        bench = run_bench(study, study.hierarchy.find(concept), given := with_rival(study, away, inputs))
        return with_swaps(bench, study, given, prompt, answers) if swap or prompt or answers else bench

    return shared_session(device).run(score, work)
