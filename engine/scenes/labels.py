"""Placing text so that it neither collides nor leaves the panel. Everything here is in pixels."""

import unicodedata
from collections.abc import Sequence

import numpy as np

FONT_SIZE = 12
LINE_HEIGHT = 16
_ANGLES = np.radians([0, 45, -45, 90, -90, 135, -135, 180])


def text_width(text: str) -> float:
    """An estimate that both painters share. It errs on the wide side."""
    wide = 0 if text.isascii() else sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return 7.0 * len(text) + 5.5 * wide + 4


def signed(value: float, digits: int = 2) -> str:
    return f"{value:+z.{digits}f}".replace("-", "−") if np.isfinite(value) else "undefined"


def shortened(text: str, most: int = 24) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def place_labels(
    anchors: np.ndarray, texts: Sequence[str], size: tuple[float, float], centred: Sequence[bool]
) -> list[np.ndarray | None]:
    """A centre for each label, as near its anchor as is free, and on the side away from the middle.

    A label whose anchor is outside the panel, or for which there is no room, gets None.
    """
    bounds = np.array(size)
    inside = np.atleast_1d(((anchors >= 0) & (anchors <= bounds)).all(1))
    marked = inside & ~np.array(centred)
    centres, halves = anchors[marked], np.full((marked.sum(), 2), 3.0)
    placed: list[np.ndarray | None] = []
    for anchor, text, visible, on_top in zip(anchors, texts, inside, centred):
        half = np.array([text_width(text), LINE_HEIGHT]) / 2
        outward = anchor - bounds / 2
        angles = np.arctan2(outward[1], outward[0]) + _ANGLES
        rays = np.stack([np.cos(angles), np.sin(angles)], axis=1)
        clear = (rays * 1.5).clip(-1, 1) * half
        options = np.concatenate([anchor + clear + rays * gap for gap in (8, 24, 44, 70)])
        options = np.vstack([anchor, options]) if on_top else options
        options = options.clip(half, np.maximum(bounds - half, half))
        free = ~(np.abs(options[:, None] - centres) < half + halves).all(2).any(1)
        placed.append(options[free.argmax()] if visible and free.any() else None)
        if placed[-1] is not None:
            centres, halves = np.vstack([centres, placed[-1]]), np.vstack([halves, half])
    return placed


def fitting_ticks(
    ticks: Sequence[tuple[float, str]], low: float, high: float, pixels: float, across: bool
) -> list[tuple[float, str]]:
    """As many of the named positions in view as have room. `across` is for text along its axis."""
    shown, edge = [], -np.inf if across else -1.0
    for position, name in sorted(ticks, reverse=not across):
        if low <= position <= high:
            at = ((position - low) if across else (high - position)) / (high - low) * pixels
            half = (text_width(shortened(name)) + 4 if across else LINE_HEIGHT - 3) / 2
            if at - half >= edge:
                shown.append((position, shortened(name)))
                edge = at + half
    return shown
