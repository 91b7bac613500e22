"""Whether a model uses a concept."""

from collections.abc import Sequence
from typing import Any

from ..base.task import Task, default_task
from ..measures.directions.inputs import Inputs
from ..measures.use.outcome import PER_LAYER, USUAL_HELD, Use
from ..measures.use.question import ask
from ..measures.use.swaps import measure_use
from ..session import shared_session
from .projects import Source, open_project


def use(
    source: Source, concepts: str | Sequence[str], other: str | None = None, *, prompt: str = "",
    answers: Sequence[str] = (), by_name: bool = False, using: str = PER_LAYER, inputs: Inputs | None = None,
    held_out: int = USUAL_HELD, device: str = "auto", task: Task | None = None, **settings: Any,
) -> Use:  # fmt: skip
    """Swap two concepts at each layer, as in `use("animals", "mammal", "bird")`, or with the two in a list.

    `prompt` holds {word}. `answers` are two continuations to compare, one for each concept, and `by_name` takes the
    concepts' names for them. `using` is a source of the Directions bench.
    """
    work, session, project = task or default_task(), shared_session(device), open_project(source, **settings)
    typed = [*([concepts] if isinstance(concepts, str) else concepts), *([other] if other else [])]
    ids = [project.hierarchy.find(name) for name in typed]
    question = ask(project, ids, prompt, [answers] if isinstance(answers, str) else answers, by_name, held_out)
    return session.run(lambda: measure_use(project, session, work, ids, question, using, inputs), work)
