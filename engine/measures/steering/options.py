"""What the user may set, in the window, the command and the API alike."""

import re

from pydantic import field_validator

from ...base.errors import InputError
from ...concepts.project import Project
from ..shapes.listing import value_names
from ..study import Study
from ..views.direction_options import SOURCE_TITLES, DirectionOptions
from ..views.form import Form
from ..views.options import option
from .choice import DIFFERENCE, steered_model
from .prompts import usual_prompt

MOST_PROMPTS, MOST_STRENGTHS = 8, 4
_LARGEST = 1e6


def _numbers(text: str) -> list[float]:
    return [float(part) for part in re.findall(r"[^\s,;×x]+", text.replace("−", "-"))]


class Options(DirectionOptions):
    source: str = option("Direction", "How the direction is found.", kind="choice", advanced=True)
    value: str = option("Along", "Steer from the concept's low end of a value to its high end.", kind="choice")
    prompt: str = option("Prompts", "One a line. A chat model takes each as a message.", kind="lines")
    strength: float = option("Strength", "In multiples of α, of either sign.", 1.0, kind="slider")
    also: str = option("Also at", "More strengths to see at once, such as -1, 2.", advanced=True)
    layer: int | None = option(
        "Layer", "Where the direction is added. Empty: the best one.", None, low=0, advanced=True
    )
    alpha: float | None = option(
        "α",
        "How far: in mean differences or, for other directions, whitened units. Empty: the best.",
        None,
        advanced=True,
    )
    budget: float = option(
        "KL budget",
        "How much the search may disturb neutral text, in nats a token.",
        0.35,
        low=0.001,
        high=10,
        advanced=True,
    )
    length: int | None = option(
        "Length", "Tokens to write. Empty: 40, or 24 if α is given.", None, low=1, high=1000, advanced=True
    )
    temperature: float | None = option(
        "Temperature",
        "0 takes the likeliest token. Empty: 0.9, or 0 if α is given.",
        None,
        low=0,
        high=10,
        advanced=True,
    )
    text_seed: int | None = option(
        "Seed", "For the text's random draws. Empty: the project's.", None, low=0, advanced=True
    )
    request: str = option(
        "Plain request", "What to ask for in words. Empty: to write about the concept.", advanced=True
    )
    raw: bool = option("No chat template", "Give a chat model the prompts as they are.", False, advanced=True)
    held_out: bool = option(
        "Hold some out", "Fit on some of the examples, and measure the others.", True, advanced=True
    )

    @field_validator("alpha", "strength", mode="before")
    @classmethod
    def _ordinary(cls, value: object) -> object:
        if isinstance(value, int | float | str) and not abs(float(value)) <= _LARGEST:
            raise ValueError("α must be a number of ordinary size, such as 1.5")
        return value

    @field_validator("also")
    @classmethod
    def _few_numbers(cls, text: str) -> str:
        try:
            numbers = _numbers(text)
        except ValueError:
            numbers = [float("nan")]
        if len(numbers) > MOST_STRENGTHS or not all(abs(number) <= _LARGEST for number in numbers):
            raise ValueError(f"give up to {MOST_STRENGTHS} numbers, such as -1, 2")
        return text

    @property
    def strengths(self) -> list[float]:
        return sorted({self.strength, *_numbers(self.also)})

    @classmethod
    def settle(cls, form: Form) -> None:
        study, toward = form.study, cls.offer_concept(form)
        form.span("strength", -3, 3)
        if names := value_names(study.hierarchy, toward):
            form.choose("value", {"": "the concept itself", **{name: name for name in names}})
        elif form.strict and form.given("value"):
            raise InputError(f"No example of {study.name(toward)} has a value.")
        usual = usual_source(study.project, form.options.alpha, len(form.usable) > 1, form.options.value)
        source = form.choose("source", SOURCE_TITLES, usual)
        if source in (DIFFERENCE, "contrast") and not form.options.value:
            cls.offer_rival(form)
        cls.offer_inputs(form, [source])
        if not (is_chat := steered_model(study).chat is not None):
            form.hide("raw")
        form.default("prompt", first_prompt(study, toward, form.options, is_chat))


def first_prompt(study: Study, toward: str, options: Options, is_chat: bool) -> str:
    """For a user who has given none. It asks for any member of the concept that holds both sides."""
    hierarchy, away = study.hierarchy, [options.away] if options.away else study.siblings(toward)
    above = toward if options.value else hierarchy.common_ancestor([toward, *away]) if away else None
    return usual_prompt(study.name(above) if above and not study.reads_texts else None, is_chat and not options.raw)


def usual_source(project: Project, alpha: float | None, has_rival: bool, value: str) -> str:
    """An α that is given alone is in whitened units, along the paper's vectors."""
    return DIFFERENCE if alpha is None or project.reads_texts or value else "contrast" if has_rival else "lda"
