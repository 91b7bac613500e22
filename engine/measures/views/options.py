"""How a view declares its options: once, for the widgets, `--option`, saved figures and the manual."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, get_args

from pydantic import ConfigDict, Field

from ...base.settings import Frozen

if TYPE_CHECKING:
    from .form import Form

Kind = Literal["choice", "concept", "flag", "text", "lines", "file", "whole", "number", "slider", "click"]
"""The widget. A `click` option has none: a click in the scene sets it."""
_KINDS: dict[type, Kind] = {bool: "flag", int: "whole", float: "number"}


@dataclass(frozen=True)
class Option:
    """A choice that a view offers, with its current value."""

    key: str
    title: str
    kind: Kind
    value: str
    choices: tuple[tuple[str, str], ...] = ()
    """(value, title). For a slider or a number, its two ends."""
    help: str = ""
    advanced: bool = False
    """Out of sight until the user asks for more options."""


class Tick(NamedTuple):
    """A concept that can be ticked."""

    id: str
    name: str
    colour: str
    ticked: bool


class _Widget(NamedTuple):
    kind: Kind | None
    choices: Mapping[str, str]
    advanced: bool


def option(
    title: str, help: str, default: Any = "", *, kind: Kind | None = None, choices: Mapping[str, str] | None = None,
    low: float | None = None, high: float | None = None, advanced: bool = False,
) -> Any:  # fmt: skip
    """A field of a view's options. Its widget follows from its type, unless `kind` or `choices` says otherwise."""
    field = Field(default, title=title, description=help, ge=low, le=high)
    ends = {} if low is None or high is None else {f"{low:g}": "", f"{high:g}": ""}
    field.metadata.append(_Widget(kind or ("choice" if choices else None), choices or ends, advanced))
    return field


class ViewOptions(Frozen):
    """What a measure is told. The fields here come from the figure, and a view adds its own with `option`."""

    model_config = ConfigDict(alias_generator=lambda name: name.replace("_", "-").rstrip("-"), populate_by_name=True)
    BESIDE: ClassVar[Literal["", "control", "any"]] = ""
    """What the view can be set beside: nothing, the project's control, or also another project, model or product."""

    selection: str = ""
    """The selected concept's id."""
    concepts: tuple[str, ...] = ()
    """The ticked concepts' ids."""
    parent: str | None = None
    """Their parent, in a view of one family."""
    beside: str = ""

    @classmethod
    def settle(cls, form: "Form") -> None:
        """Fill in what depends on the project: which concepts can be chosen, their defaults, and what is hidden."""

    @classmethod
    def declared(cls) -> dict[str, Option]:
        """The view's own options with their defaults, by field name."""
        found = {}
        for name, field in cls.model_fields.items():
            for widget in field.metadata:
                if isinstance(widget, _Widget):
                    types = (field.annotation, *get_args(field.annotation))
                    kind = widget.kind or next((_KINDS[each] for each in types if each in _KINDS), "text")
                    found[name] = Option(
                        str(field.alias), str(field.title), kind, as_text(field.default),
                        tuple(widget.choices.items()), str(field.description), widget.advanced,
                    )  # fmt: skip
        return found


def as_text(value: object) -> str:
    """An option's value as a figure keeps it."""
    return ("yes" if value else "no") if isinstance(value, bool) else "" if value is None else str(value)
