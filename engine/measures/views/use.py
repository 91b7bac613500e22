"""Whether the model uses the difference between two ticked concepts."""

from dataclasses import replace

from ...base.errors import NothingToShow
from ..study import Study
from ..use.outcome import LEAST_HELD, MOST_HELD, PER_LAYER, USUAL_HELD, Use
from ..use.question import ask
from ..use.swaps import measure_use
from .behaviour_options import BehaviourOptions
from .direction_options import SOURCE_TITLES, InputOptions
from .form import Form
from .options import option

_FEW_CONCEPTS = 14
"""In so small a project every concept can be ticked, and not only the siblings."""


class _Swap(BehaviourOptions):
    by_name: bool = option("By name", "Take the two concepts' names for the answers.", False)
    source: str = option(
        "Direction", "What is swapped: each layer's own mean difference, or one direction of the Directions bench.",
        PER_LAYER, choices={PER_LAYER: "Each layer's mean difference", **SOURCE_TITLES}, advanced=True,
    )  # fmt: skip
    held_out: int = option(
        "Held out", "The most examples of each concept to swap. Up to four times as many others give the direction.",
        USUAL_HELD, low=LEAST_HELD, high=MOST_HELD, advanced=True,
    )  # fmt: skip
    show: int | None = option(
        "Examples at layer", "Or click a layer: the likeliest next tokens, before and after.", None, low=0
    )


class Options(InputOptions, _Swap):
    @classmethod
    def settle(cls, form: Form) -> None:
        cls.offer_inputs(form, [form.options.source])
        cls.offer_prompt(form, form.options.by_name)
        if form.options.by_name and not form.strict:
            form.hide("answers")
            form.set(answers="")
        form.span("show", 0, max(0, form.study.space.info.layers - 1))
        among, ticked = _pair(form)
        form.tick(among, ticked)
        if len(ticked) != 2:
            few = f"This view needs two concepts with at least {2 * LEAST_HELD} examples each."
            raise NothingToShow(few if len(among) < 2 else "Tick two concepts, to swap one for the other.")


def _pair(form: Form) -> tuple[list[str], list[str]]:
    """The concepts to offer, and those that are ticked. A swap needs no vector, so phrases will do anywhere."""
    study, hierarchy, selection = form.study, form.study.hierarchy, form.selection

    def large(ids: list[str]) -> list[str]:
        return [id for id in ids if len(study.entries[id]) >= 2 * LEAST_HELD]

    near = [selection, *(hierarchy[selection].parents or [None]), *hierarchy.order, None]
    families = (large(list(hierarchy.children(parent))) for parent in near)
    family = next((children for children in families if len(children) > 1), [])
    usual = sorted(family, key=lambda id: id != selection)[:2]
    ticked = form.chosen or [id for id in family if id in usual]
    if len(hierarchy) <= _FEW_CONCEPTS:
        family = large([id for id in hierarchy.order if hierarchy[id].parents or len(hierarchy.roots) > 1])
    elif form.chosen:
        family = large(study.siblings(ticked[0]))
    offered = {*family, *ticked}
    return [id for id in hierarchy.order if id in offered], ticked


def measure(study: Study, options: Options) -> Use:
    prompt, answers = options.typed_prompt(), options.listed_answers()
    question = ask(study.project, options.concepts, prompt, answers, options.by_name, options.held_out)
    result = measure_use(
        study.project, study.opener, study.task, options.concepts, question, options.source, options.inputs()
    )
    return replace(result, shown=options.show)
