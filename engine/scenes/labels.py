"""Placing text so that it neither collides nor leaves the panel. Everything here is in pixels."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from ..base.numbers import number_text

FONT_SIZE = 12
LINE_HEIGHT = 16
_WIDTHS = {
    letter: width for width, letters in ((4, " ijlI.,:;'"), (5, "frt()-"), (12, "mwMW@%…")) for letter in letters
}
_ANGLES = np.radians([0, 30, -30, 60, -60, 90, -90, 120, -120, 150, -150, 180])
_GAPS = (7, 16, 28, 44, 70, 110)
_OVERHANG = 10
_CELL = 3
_MOST_TRIES = 500
_MOST_COVERED = 0.16
"""The share of a panel that the names of points may cover."""


@lru_cache(maxsize=8192)
def text_width(text: str) -> float:
    """An estimate that both painters share. It errs on the wide side."""
    return 4 + sum(_WIDTHS.get(letter) or _other_width(letter) for letter in text)


def _other_width(letter: str) -> float:
    return 12.5 if unicodedata.east_asian_width(letter) in "WF" else 9 if letter.isupper() else 7.7


def signed(value: float, digits: int = 2) -> str:
    return number_text(value, f"+z.{digits}f") if np.isfinite(value) else "undefined"


def short_number(value: float) -> str:
    """To two decimals, without a leading zero."""
    return re.sub(r"(?<!\d)0\.", ".", number_text(value))


def shortened(text: str, most: int = 24) -> str:
    """One line of at most so many characters."""
    return (text if len(text) <= most else f"{text[: most - 1]}…").replace("\n", " ")


class Room:
    """A panel's free space. A label never covers another, and keeps off the lines and dots as far as it can."""

    def __init__(self, size: tuple[float, float]) -> None:
        self._size = np.array(size)
        self._ink = np.zeros((self._size // _CELL).astype(int) + 2)
        self._sums: np.ndarray | None = None
        self._centres, self._halves = np.empty((0, 2)), np.empty((0, 2))

    def _inside(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(((points >= 0) & (points <= self._size)).all(-1))

    def avoid_points(self, points: np.ndarray, weight: float = 1) -> None:
        np.add.at(self._ink, tuple((points[self._inside(points)] // _CELL).astype(int).T), weight)
        self._sums = None

    def avoid_path(self, path: np.ndarray, weight: float) -> None:
        """A row of NaN lifts the pen."""
        starts, steps = path[:-1], np.diff(path, axis=0)
        counts = (np.nan_to_num(np.hypot(*steps.T)) / _CELL + 1).clip(max=600).astype(int)
        along = (np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)) / counts.repeat(counts)
        self.avoid_points(starts.repeat(counts, 0) + steps.repeat(counts, 0) * along[:, None], weight)

    def _covered(self, centres: np.ndarray, half: np.ndarray) -> np.ndarray:
        """How much ink a box at each of the centres would hide."""
        if self._sums is None:
            self._sums = np.pad(self._ink.cumsum(0).cumsum(1), ((1, 0), (1, 0)))
        last = np.array(self._ink.shape)
        (left, bottom), (right, top) = (
            (edge // _CELL).astype(int).clip(0, last).T for edge in (centres - half, centres + half + _CELL)
        )
        return self._sums[right, top] - self._sums[left, top] - self._sums[right, bottom] + self._sums[left, bottom]

    def _take(self, options: np.ndarray, costs: np.ndarray, half: np.ndarray) -> np.ndarray | None:
        options = options.clip(half, np.maximum(self._size - half, half))
        free = ~(np.abs(options[:, None] - self._centres) < half + self._halves).all(2).any(1)
        if not free.any():
            return None
        centre = options[np.where(free, costs + self._covered(options, half), np.inf).argmin()]
        self._centres, self._halves = np.vstack([self._centres, centre]), np.vstack([self._halves, half])
        return centre

    def place(self, anchor: np.ndarray, text: str, centred: bool = False) -> np.ndarray | None:
        """The centre of a label: near its anchor, and by choice on the side away from the middle.

        None if the anchor is out of sight, or there is no room.
        """
        if not self._inside(anchor):
            return None
        half = np.array([text_width(text), LINE_HEIGHT]) / 2
        outward = anchor - self._size / 2
        angles = np.arctan2(outward[1], outward[0]) + _ANGLES
        rays = np.stack([np.cos(angles), np.sin(angles)], axis=1)
        options = np.concatenate([anchor + (rays * 1.5).clip(-1, 1) * half + rays * gap for gap in _GAPS])
        costs = np.add.outer(0.25 * np.array(_GAPS), np.abs(_ANGLES)).ravel()
        if centred:
            options, costs = np.vstack([anchor, options]), np.array([-1e9, *costs])
        return self._take(options, costs, half)

    def name(self, anchors: np.ndarray, texts: Sequence[str]) -> Iterator[tuple[int, np.ndarray]]:
        """The index and centre of each name that has room right beside its point, the earliest first."""
        seen = np.flatnonzero(self._inside(anchors))
        if len(seen) > _MOST_TRIES:  # of points that lie together, only the first could be named
            seen = seen[np.sort(np.unique(anchors[seen] // 14 @ (1, 1e4), return_index=True)[1])][:_MOST_TRIES]
        sides, costs = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]]), np.array([0, 0.3, 0.1, 0.2])
        for index in seen.tolist():
            if 4 * self._halves.prod(1).sum() > _MOST_COVERED * self._size.prod() and len(self._halves) > 40:
                return
            half = np.array([text_width(texts[index]), LINE_HEIGHT]) / 2
            if (centre := self._take(anchors[index] + sides * (half + 4), costs, half)) is not None:
                yield index, centre


def fitting_ticks(
    ticks: Sequence[tuple[float, str]], low: float, high: float, pixels: float, across: bool
) -> list[tuple[float, str]]:
    """As many of the named positions in view as have room. `across` is for text along its axis."""
    shown, edge = [], -np.inf if across else -4.0
    for position, name in sorted(ticks, reverse=not across):
        if low <= position <= high:
            at = ((position - low) if across else (high - position)) / (high - low) * pixels
            half = (text_width(shortened(name)) + 4 if across else LINE_HEIGHT - 3) / 2
            if at - half >= edge and not (across and at + half > pixels + _OVERHANG):
                shown.append((position, shortened(name)))
                edge = at + half
    return shown
