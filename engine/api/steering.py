"""Steering."""

from collections import Counter
from typing import Any, NamedTuple

from ..base.errors import InputError
from ..base.task import Task, default_task
from ..measures.directions.bench import find_direction, held_out_words
from ..measures.directions.direction import Direction
from ..measures.directions.inputs import Inputs
from ..measures.directions.steering import RUNS, Steerer
from ..session import shared_session
from .directions import with_rival
from .projects import Source, study_of


class Steered(NamedTuple):
    direction: Direction
    logit_change: dict[str, float | None]
    """By concept name: the mean change in its tokens' logits, less the vocabulary's mean change."""
    random_logit_change: dict[str, float | None]
    next_tokens: list[dict[str, Any]]
    continuations: dict[str, str]


def steer(
    source: Source, toward: str, away: str | None = None, *, alpha: float, prompt: str, using: str | None = None,
    inputs: Inputs | None = None, held_out: bool = False, device: str = "auto", task: Task | None = None,
    **settings: Any,
) -> Steered:  # fmt: skip
    """Move the state by α along the unit vector of ℓ_toward − ℓ_away, or along the source `using`.

    With `held_out`, the direction is fitted on 70% of the words and measured on the others.
    """
    work = task or default_task()
    if not abs(alpha) <= 1e6:
        raise InputError("α must be a number of ordinary size, such as 1.5.")

    def run() -> Steered:
        study = study_of(source, device, work, **settings)
        concept, ids = study.hierarchy.find(toward), study.hierarchy.order
        held = held_out_words(study, ids) if held_out else None
        direction = find_direction(
            study, concept, using or ("contrast" if away else "lda"), with_rival(study, away, inputs), held
        )
        steerer = Steerer(study, study_of(study.project, device, work, layer=None), direction, prompt)
        effect = steerer.effect(alpha, ids, held)
        uses = Counter(map(study.name, ids))
        names = {id: study.name(id) if uses[study.name(id)] == 1 else id for id in ids}
        steered, random = (
            {names[id]: float(effect.logit_change[id][run]) if id in effect.logit_change else None for id in ids}
            for run in (1, 2)
        )
        tokens = [{"token": label, **dict(zip(RUNS, values.tolist()))} for label, values in effect.next_tokens]
        return Steered(direction, steered, random, tokens, dict(zip(RUNS, steerer.continuations(alpha))))

    return shared_session(device).run(run, work)
