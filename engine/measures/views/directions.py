"""Every source of the selected concept's direction, on the same held-out examples."""

from dataclasses import replace

from ...base.errors import InputError, LargeDownload, NothingToShow
from ...base.registry import SOURCES
from ..directions.bench import run_bench
from ..directions.scores import Bench
from ..study import Study
from ..use.swaps import with_swaps
from .behaviour_options import BehaviourOptions
from .direction_options import SOURCE_TITLES, DirectionOptions
from .form import Form
from .options import option


class Options(BehaviourOptions, DirectionOptions):
    source: str = option("Direction", "The row that is exported.", kind="click")
    swap: bool = option("Swap them", "Also swap the two concepts along each direction, inside the model.", False)
    more: bool = option("More sources", "Word pairs, contrastive prompts, and vectors from a file.", False)

    @classmethod
    def settle(cls, form: Form) -> None:
        cls.offer_concept(form)
        cls.offer_rival(form)
        form.choose("source", SOURCE_TITLES, "contrast" if form.options.away else "lda")
        form.default("more", any(map(form.given, ("pairs", "vectors", "toward_prompts"))))
        cls.offer_inputs(form, SOURCES if form.options.more else ())
        if not (form.options.away and form.study.space.info.layers):
            form.hide("swap")
            form.set(swap=form.options.swap and form.strict)
        cls.offer_prompt(form)
        if not form.options.swap:
            form.hide("prompt", "answers")


def measure(study: Study, options: Options) -> Bench:
    inputs = options.inputs(options.away)
    bench = replace(run_bench(study, options.toward, inputs), chosen=options.source)
    if not options.swap:
        return bench
    try:
        return with_swaps(bench, study, inputs, options.typed_prompt(), options.listed_answers())
    except LargeDownload:
        raise
    except InputError as reason:  # what the directions read can still be shown
        raise NothingToShow(str(reason), bench) from reason
