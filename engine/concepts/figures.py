"""What a view shows and how, as kept in a project under a name."""

from typing import ClassVar

from pydantic import Field

from ..base.settings import Frozen

Limits = tuple[float, float, float, float]
"""Left, right, bottom, top."""


class Camera(Frozen):
    """A turntable's angles, in degrees."""

    azimuth: float = 25
    elevation: float = 22


class Figure(Frozen):
    WIDTHS: ClassVar = {"one-column": 3.25, "two-column": 6.75}

    view: str = "verdicts"
    selection: str | None = None
    concepts: tuple[str, ...] = ()
    """The ticked concepts. With none, the view chooses from the selection."""
    options: dict[str, str] = Field(default_factory=dict)
    beside: str = ""
    """The second panel: the control, or `project:FILE`, `model:ID` or `product:NAME`."""
    name: str = ""
    title: str = ""
    camera: Camera | None = None
    limits: dict[int, Limits] = Field(default_factory=dict)
    """By panel, where the user has zoomed or panned."""
    pinned: tuple[str, ...] = ()
    """Points whose labels are always shown."""
    width: float = Field(default=6.75, ge=1.5, le=40)
    height: float | None = Field(default=None, ge=1, le=40)
    """In inches, like the width. With none, the height follows from the view."""
    dpi: int = Field(default=300, ge=50, le=1200)

    def __hash__(self) -> int:
        return hash((self.view, self.name))
