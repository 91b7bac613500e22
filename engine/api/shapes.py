"""Shapes inside a concept."""

from collections.abc import Sequence
from typing import Any

from ..base.task import Task, default_task
from ..concepts.figures import Figure
from ..measures.directions.direction import Direction
from ..measures.shapes.ends import fitted_direction
from ..measures.shapes.shape import Shape
from ..session import shared_session
from .analysis import measure
from .projects import Source, study_of


def shape_figure(concept: str, values: str | Sequence[str] = (), log: bool = False) -> Figure:
    """The Shape view of a concept. A value that is named is drawn against its prediction, and two as a map."""
    names = [values] if isinstance(values, str) else list(values)
    return Figure(view="shape", selection=concept, options={"tested": "\n".join(names), "log": "yes" if log else "no"})


def shape(
    source: Source, concept: str, values: str | Sequence[str] = (), *, log: bool = False, device: str = "auto",
    task: Task | None = None, **settings: Any,
) -> Shape:  # fmt: skip
    """Test the listed order of the concept's words or children, and these of its values, or all."""
    return measure(source, shape_figure(concept, values, log), device=device, task=task, **settings)


def value_direction(
    source: Source, concept: str, value: str, *, log: bool = False, device: str = "auto", task: Task | None = None,
    **settings: Any,
) -> Direction:  # fmt: skip
    """The direction along which the value rises, fitted on all the concept's examples."""
    work = task or default_task()

    def fit() -> Direction:
        study = study_of(source, device, work, **settings)
        return fitted_direction(study, study.hierarchy.find(concept), value, log)

    return shared_session(device).run(fit, work)
