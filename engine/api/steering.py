"""Steering."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import ValidationError

from ..base.errors import InputError
from ..base.settings import explain
from ..base.task import Task, default_task
from ..concepts.words import tokens_of
from ..measures.directions.inputs import Inputs
from ..measures.steering.choice import DIFFERENCE
from ..measures.steering.options import Options, usual_source
from ..measures.steering.steerer import Steerer, Steering
from ..measures.steering.vector import SteeringVector
from ..reports.numbers import plain
from ..session import shared_session
from .directions import with_rival
from .projects import Source, open_project, study_of


class Steered(NamedTuple):
    direction: SteeringVector
    logit_change: dict[str, float | None]
    """By concept name, after the first prompt: the mean change in its tokens' logits, less the vocabulary's."""
    random_logit_change: dict[str, float | None]
    next_tokens: list[dict[str, Any]]
    continuations: dict[str, str]
    """Of the first prompt: `without`, `steered`, `random` and `prompted`."""
    layer: int
    alpha: float
    effect: float | None
    interval: tuple[float, float] | None
    kl: float | None
    wrong_way: float | None
    random_effect: float | None
    prompted_effect: float | None
    siblings: dict[str, float]
    details: Steering
    """Every text, every setting that was tried, and the effect on each prompt."""

    def to_json(self) -> dict[str, Any]:
        return plain(self._replace(direction=self.direction.source))  # type: ignore[arg-type]


def steer(
    source: Source, toward: str, away: str | None = None, *, prompt: str | Sequence[str] = (),
    alpha: float | None = None, strength: float = 1, also: Sequence[float] = (), value: str = "",
    using: str | None = None, inputs: Inputs | None = None, held_out: bool | None = None, budget: float | None = None,
    length: int | None = None, temperature: float | None = None, text_seed: int | None = None, request: str = "",
    raw: bool = False, device: str = "auto", task: Task | None = None, **settings: Any,
) -> Steered:  # fmt: skip
    """Add the mean difference of two concepts to the model's state, at the best layer and strength.

    `layer=N` fixes the layer. `alpha` moves the project's own space by that much along the unit vector of
    ℓ_toward − ℓ_away, fitted on all the words unless `held_out`. `using` names another source of the direction.
    """
    work, project = task or default_task(), open_project(source, **settings)
    layer = project.settings.layer if alpha is not None or settings.get("layer") is not None else None
    given = {"alpha": alpha, "budget": budget, "length": length, "temperature": temperature, "text_seed": text_seed}
    using = using or usual_source(project, alpha, bool(away), value)
    try:
        options = Options(
            source=using, value=value, strength=strength, also=",".join(map(str, also)), layer=layer, request=request,
            raw=raw, held_out=alpha is None or using == DIFFERENCE if held_out is None else held_out,
            **{name: each for name, each in given.items() if each is not None},  # type: ignore[arg-type]
        )  # fmt: skip
    except ValidationError as error:
        raise InputError(f"Bad option {explain(error)}.") from None
    if value and away:
        raise InputError("A value steers from a concept's low end to its high end, so it takes no second concept.")

    def run() -> Steered:
        # A mean difference of words needs no layer's background.
        unopened = {"layer": None} if using == DIFFERENCE and not project.reads_texts else {}
        study = study_of(project, device, work, **unopened)
        given = with_rival(study, away, inputs)
        aimed = options.model_copy(update={"toward": study.hierarchy.find(toward), "away": given.rival or ""})
        prompts = [prompt] if isinstance(prompt, str) else prompt
        return _steered(Steerer(study, aimed, given, prompts))

    return shared_session(device).run(run, work)


def _steered(steerer: Steerer) -> Steered:
    result, study, vector = steerer.result(), steerer.study, steerer.vector
    assert result.report
    uses = Counter(map(study.name, study.hierarchy.order))
    names = {id: study.name(id) if uses[study.name(id)] == 1 else id for id in study.hierarchy.order}
    tokens = {name: list(tokens_of(steerer.measured_words(id))) for id, name in names.items()}
    steered, random = (
        {name: float(change[own].mean() - change.mean()) if own else None for name, own in tokens.items()}
        for change in steerer.logits[1:] - steerer.logits[0]
    )
    texts = {t.run: t.text for t in reversed(result.continuations) if t.run != "steered" or t in result.steered}
    own, controls = result.report.steered, (result.report.random.effect, result.report.prompted.effect)
    random_effect, prompted_effect = (effect and effect.mean for effect in controls)
    return Steered(
        vector, steered, random, [token._asdict() for token in result.next_tokens], dict(reversed(texts.items())),
        vector.layer, vector.alpha, own.effect and own.effect.mean, own.effect and own.effect[1:3], own.kl,
        result.wrong_way, random_effect, prompted_effect,
        {names[sibling.id]: change for sibling, change in zip(result.siblings, own.changes[2:])}, result,
    )  # fmt: skip
