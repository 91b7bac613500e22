"""What the views' results have in common."""

from typing import Any, NamedTuple

from .options import ViewOptions

ONLY_DRAWN = {"saved": False}
"""The metadata of a result's field that is for the picture alone, such as a cloud. Files leave it out."""


class Named(NamedTuple):
    """A concept, as much of it as a picture needs."""

    id: str
    name: str
    colour: str


class Measured(NamedTuple):
    """A view's numbers, and the options that gave them."""

    view: str
    options: ViewOptions
    result: Any
