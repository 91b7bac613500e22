"""Shapes and limits that several views need."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..concepts.figures import Limits
from .scene import Axis, Face, Lines, Mark, Points


def separated(shapes: ArrayLike) -> np.ndarray:
    """k shapes of m points each, as one array with a row of NaN after each shape."""
    array = np.asarray(shapes, dtype=float)
    if not array.size:
        return np.empty((0, 2))
    return np.pad(array, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, array.shape[-1])


def _corners(*coordinates: ArrayLike) -> np.ndarray:
    columns = np.broadcast_arrays(*map(np.atleast_1d, coordinates))
    shapes = np.stack(columns, axis=1).astype(float).reshape(len(columns[0]), len(columns) // 2, 2)
    return separated(shapes[np.isfinite(shapes).all((1, 2))])


def boxes(
    left: ArrayLike, right: ArrayLike, bottom: ArrayLike, top: ArrayLike, colour: str, opacity: float = 0.3
) -> Face:
    return Face(_corners(left, bottom, right, bottom, right, top, left, top), colour, opacity)


def segments(x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, colour: str, width: float = 1.2) -> Lines:
    return Lines(_corners(x0, y0, x1, y1), colour, width)


def rule(limits: Limits, *, x: float | None = None, y: float = 0) -> Lines:
    """A dashed reference line across the panel."""
    ends = [[limits[0], y], [limits[1], y]] if x is None else [[x, limits[2]], [x, limits[3]]]
    return Lines(np.array(ends, dtype=float), "muted", 1, dashed=True)


def xy(x: ArrayLike, y: ArrayLike) -> np.ndarray:
    return np.stack(np.broadcast_arrays(np.atleast_1d(x), np.atleast_1d(y)), axis=1).astype(float)


def curve(
    x: ArrayLike,
    y: ArrayLike,
    colour: str,
    interval: tuple[ArrayLike, ArrayLike] | None = None,
    *,
    dashed: bool = False,
    dots: bool = True,
) -> list[Mark]:
    """A line over the band between the two arrays of `interval`. NaN leaves a gap."""
    marks: list[Mark] = [Lines(xy(x, y), colour, 1.8, dashed)]
    if interval is not None:
        marks.insert(0, band(x, *interval, colour))
    return [*marks, Points(xy(x, y), colour, 5)] if dots else marks


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str, opacity: float = 0.18) -> Face:
    """The area between two curves."""
    lower, upper = xy(x, low), xy(x, high)
    known = np.flatnonzero(np.isfinite(lower + upper).all(1))
    runs = np.split(known, np.flatnonzero(np.diff(known) > 1) + 1)
    return Face(np.vstack([[*lower[run], *upper[run[::-1]], (np.nan, np.nan)] for run in runs]), colour, opacity)


def span(values: Iterable[ArrayLike], margin: float = 0.08) -> tuple[float, float]:
    """A range that holds all the finite values, with room to spare."""
    every = np.concatenate([np.ravel(np.asarray(each, dtype=float)) for each in values] or [np.zeros(1)])
    every = every[np.isfinite(every)]
    low, high = (float(every.min()), float(every.max())) if len(every) else (0.0, 1.0)
    room = margin * (high - low) or 0.1
    return low - room, high + room


def named_rows(names: Sequence[str]) -> tuple[Axis, tuple[float, float]]:
    """An axis on which item i stands at −i, so that the first is at the top, and its range."""
    return Axis(ticks=[(-place, name) for place, name in enumerate(names)]), (0.4 - len(names), 0.6)
