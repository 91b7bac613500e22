"""A view as plain data: linked panels of marks, a sentence, and a table of the numbers.

A colour is `#rrggbb`, or a role that the theme fills in: ink, muted, grid, accent, good, bad, caution, neutral.
Positions are n × 2, or n × 3 in a spatial panel. Sizes are in pixels of a 12-pixel font.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from ..base.numbers import number_text
from ..concepts.figures import Camera, Limits
from ..concepts.hierarchy import Hierarchy
from ..measures.views.options import Option, Tick


class Pick(NamedTuple):
    """What a click does.

    `select` the concept `key`; show the `word` `value` of the concept `key` in the editor; set the `option` `key` to
    `value`; open the `space` whose settings `value` holds as JSON, in the view `key` or else in Verdicts;
    or `export` the kind `key`.
    """

    action: Literal["select", "word", "option", "space", "export"]
    key: str
    value: str = ""


class Edit(NamedTuple):
    """A change to the concepts, and its name in the Undo menu."""

    name: str
    change: Callable[[Hierarchy], Hierarchy]


class Button(NamedTuple):
    """It stands under the answer. An exported figure leaves it out."""

    text: str
    does: Pick | Edit
    help: str = ""


@dataclass(frozen=True)
class Cloud:
    """Very many points, drawn as their density."""

    positions: np.ndarray
    label: Callable[[int], str]
    step: int = 1
    """Point i is row i × step."""


@dataclass(frozen=True)
class Points:
    positions: np.ndarray
    colour: str
    size: float = 6
    hollow: bool = False
    opacity: float = 1
    labels: Sequence[str] = ()
    """Shown under the pointer."""
    picks: Sequence[Pick] = ()
    named: bool = False
    """Print the labels too: as many as have room, the earliest first. Zooming in shows more."""
    tips: Sequence[str] = ()
    """Longer texts to show under the pointer, in place of the labels."""
    colours: Sequence[str] = ()
    """One a point, in place of `colour`."""


@dataclass(frozen=True)
class Stripes:
    """Upright bands, such as layers, that answer the pointer over the panel's whole height."""

    x: Sequence[float]
    tips: Sequence[str]
    picks: Sequence[Pick] = ()
    current: int | None = None
    """The index of the band that is shaded."""

    def edges(self, index: int) -> tuple[float, float]:
        gaps = np.diff(np.unique(self.x))
        half = float(gaps.min()) / 2 if len(gaps) else 0.5
        return self.x[index] - half, self.x[index] + half


@dataclass(frozen=True)
class Lines:
    """A row of NaN lifts the pen."""

    positions: np.ndarray
    colour: str
    width: float = 1.2
    dashed: bool = False
    opacity: float = 1


@dataclass(frozen=True)
class Arrow:
    start: np.ndarray
    end: np.ndarray
    colour: str
    dashed: bool = False


@dataclass(frozen=True)
class Face:
    """Filled polygons, separated by rows of NaN. Bands and bars are faces too."""

    positions: np.ndarray
    colour: str
    opacity: float = 0.25


@dataclass(frozen=True)
class Heatmap:
    """Cell (row, column) is centred on (column, −row). Colour is palest at `middle`, and full at `reach`."""

    values: np.ndarray
    rows: Sequence[str]
    columns: Sequence[str]
    reach: float = 1
    picks: Sequence[Pick] = ()
    """One a column."""
    signs: Sequence[Sequence[str]] = ()
    """What to print in each cell in place of its value."""
    middle: float = 0
    scale: str = ""
    """What the colours measure. With it, the scene gets a colour bar."""


@dataclass(frozen=True)
class Label:
    """Text near a point, moved aside to avoid other labels."""

    position: np.ndarray
    text: str
    colour: str = "ink"
    centred: bool = False
    """On the point itself, if there is room."""


Mark = Cloud | Points | Stripes | Lines | Arrow | Face | Heatmap | Label


@dataclass(frozen=True)
class Axis:
    title: str = ""
    ticks: Sequence[tuple[float, str]] | None = None
    """Named positions, of which as many are shown as fit. None gives a numeric scale."""
    upright: bool = False
    """On a horizontal axis, turn the names by a right angle, so that many fit."""


@dataclass(frozen=True)
class Panel:
    title: str
    marks: Sequence[Mark]
    limits: Limits
    x: Axis = Axis()
    y: Axis = Axis()
    square: bool = False
    """One unit is as long on both axes."""
    centre: np.ndarray | None = None
    """The point that a spatial panel turns about. None for a flat one."""
    link: str = ""
    """Panels with the same link share their limits."""


class Span(NamedTuple):
    """A run of text. With a colour, it is marked."""

    text: str
    colour: str = ""


class Passage(NamedTuple):
    """A text to read, such as what a model wrote."""

    title: str
    spans: Sequence[Span]
    prompt: str = ""
    """Set in grey before the text."""
    note: str = ""
    """A line under it."""
    colour: str = "ink"
    """Of its title."""


class ColourBar(NamedTuple):
    """What a heatmap's colours mean, at its two ends and in its middle."""

    title: str
    low: float
    high: float
    one_sided: bool
    """No value lies below the palest colour, so the bar starts there."""

    @property
    def shades(self) -> np.ndarray:
        return np.linspace(0 if self.one_sided else -1, 1, 128)

    @property
    def ticks(self) -> list[str]:
        return [number_text(value, "z.2g") for value in (self.low, (self.low + self.high) / 2, self.high)]


class Key(NamedTuple):
    """An entry of the legend."""

    text: str
    colour: str
    style: Literal["dot", "ring", "line", "dashed", "band", "text"] = "dot"

    @property
    def band_opacity(self) -> float:
        """Of its swatch: pale for a role's band or for marked words, solid for a concept's bars, and 0 for a note."""
        if self.style == "text":
            return 0 if self.colour in ("ink", "muted") else 0.3
        return 1 if self.colour.startswith("#") else 0.35


class Badge(NamedTuple):
    text: str
    colour: str


@dataclass(frozen=True, eq=False)
class Strip:
    """A table cell with a small plot of an observed value against its null. Without a null it is only text."""

    text: str
    observed: float
    null: np.ndarray
    colour: str
    numbers: dict[str, float | None]
    """For export. The first is what the column sorts by."""
    help: str = ""


Cell = str | int | float | Badge | Strip | None


class Row(NamedTuple):
    cells: tuple[Cell, ...]
    pick: Pick | None = None


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...] = ()
    rows: Sequence[Row] = ()
    shown: bool = False
    """It is part of the view, and not only of its export."""
    current: Pick | None = None
    helps: Mapping[str, str] = field(default_factory=dict)
    """By column: what it means."""

    def flat(self) -> tuple[list[str], list[list[object]]]:
        """Plain values only: a strip becomes a column for each of its numbers."""
        parts = [
            next((list(row.cells[at].numbers) for row in self.rows if isinstance(row.cells[at], Strip)), None)  # type: ignore[union-attr]
            for at in range(len(self.columns))
        ]

        def values(row: Row) -> Iterator[object]:
            for cell, names in zip(row.cells, parts):
                if names:
                    yield from (cell.numbers[name] if isinstance(cell, Strip) else None for name in names)
                else:
                    yield cell.text if isinstance(cell, Badge) else cell

        columns = [f"{column} {name}".strip() for column, names in zip(self.columns, parts) for name in names or [""]]
        return columns, [list(values(row)) for row in self.rows]


@dataclass(frozen=True)
class Scene:
    panels: Sequence[Panel] = ()
    sentence: str = ""
    """What it does and does not show. Without panels: what to do, or what it waits for."""
    table: Table = field(default_factory=Table)
    legend: Sequence[Key] = ()
    columns: int = 2
    camera: Camera = field(default_factory=Camera)
    options: tuple[Option, ...] = ()
    ticks: tuple[Tick, ...] = ()
    partial: bool = False
    """Slower numbers are still to come."""
    answer: str = ""
    """One short line above the picture, in a newcomer's words."""
    tone: str = ""
    """The colour of the dot before the answer: good, bad, caution or neutral."""
    buttons: Sequence[Button] = ()
    passages: Sequence[Sequence[Passage]] = ()
    """Rows of texts that stand side by side, above the panels."""
    uses_beside: Literal["", "control", "any"] = ""
    """What the view can be set beside: nothing, a control, or also another project, model or product."""
    source: str = ""
    """The model and space that it shows, which an exported figure names."""

    @property
    def colour_bars(self) -> list[ColourBar]:
        maps = (mark for panel in self.panels for mark in panel.marks if isinstance(mark, Heatmap) and mark.scale)
        below: dict[tuple[str, float, float], bool] = {}
        for mark in maps:
            scale = mark.scale, mark.middle, mark.reach
            below[scale] = below.get(scale, False) or bool((mark.values < mark.middle).any())
        return [
            ColourBar(title, 2 * middle - reach if both else middle, reach, not both)
            for (title, middle, reach), both in below.items()
        ]

    @property
    def has_picture(self) -> bool:
        return bool(self.panels or self.passages)

    @property
    def text(self) -> str:
        return f"{self.answer} {self.sentence}".strip()
