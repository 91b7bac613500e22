"""Text on an exported page: measured in its real font, wrapped, and set in runs of colour. Sizes are in pixels."""

import re
from collections.abc import Sequence
from functools import lru_cache

from matplotlib.figure import Figure as Page
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from .labels import FONT_SIZE, LINE_HEIGHT
from .scene import Passage, Span
from .theme import LIGHT

POINT = 7 / FONT_SIZE
"""Points in a pixel of the canvas: its text is set at 7 points."""
_GUTTER = 16

Line = list[Span]


@lru_cache(maxsize=4096)
def measured(text: str) -> float:
    """The width of a text in the page's font, with the spaces at its ends."""
    font = FontProperties(size=FONT_SIZE)
    framed, frame = (text_to_path.get_text_width_height_descent(part, font, False)[0] for part in (f"|{text}|", "||"))
    return framed - frame


def _lines(spans: Sequence[Span], width: float) -> list[Line]:
    lines: list[Line] = [[]]
    used = 0.0
    for span in spans:
        for word in re.findall(r"\n|[^\S\n]*\S+|[^\S\n]+", span.text.expandtabs(4)):
            for piece in [word] if word == "\n" or measured(word) <= width else word:
                if piece == "\n" or (used and used + measured(piece) > width):
                    lines.append([])
                    piece, used = piece.lstrip(), 0
                line, used = lines[-1], used + measured(piece)
                if line and line[-1].colour == span.colour:
                    piece = line.pop().text + piece
                line.append(Span(piece, span.colour))
    return lines if any(span.text for span in spans) else []


def wrapped(text: str, width: float) -> list[str]:
    return ["".join(span.text for span in line) for line in _lines([Span(text)], width)]


class PassageGrid:
    """Rows of passages in columns, each as tall as its longest."""

    def __init__(self, rows: Sequence[Sequence[Passage]], width: float, margin: float) -> None:
        self._runs: list[tuple[float, float, Span, bool]] = []
        self._rules: list[tuple[float, float, float]] = []
        self.height = 0.0
        most = max(1, int(width // 130))
        for passages in (row[start : start + most] for row in rows for start in range(0, len(row), most)):
            step = (width - 2 * margin + _GUTTER) / len(passages)
            self.height = LINE_HEIGHT / 2 + max(
                self._set(passage, margin + column * step, step - _GUTTER) for column, passage in enumerate(passages)
            )

    def _set(self, passage: Passage, left: float, width: float) -> float:
        """Lay one passage out under the rows so far, and return where it ends."""
        down = self.height
        parts = (
            [Span(passage.title, passage.colour)],
            [Span(passage.prompt, "muted"), *passage.spans],
            [Span(passage.note, "muted")],
        )
        for part, spans in enumerate(parts):
            for line in _lines(spans, width):
                across, down = left, down + LINE_HEIGHT
                for span in line:
                    marked = part == 1 and span.colour not in ("", "ink", "muted")
                    indent = measured(span.text) - measured(span.text.lstrip())
                    self._runs.append((across + indent, down, span._replace(text=span.text.strip()), marked))
                    across += measured(span.text)
            if part == 0:
                self._rules.append((left, left + width, down + 5))
            down += 5
        return down

    def paint(self, page: Page, top: float) -> None:
        """With its upper edge `top` pixels below the page's."""
        width, height = page.get_size_inches() * 72 / POINT
        for left, right, down in self._rules:
            level = 1 - (top + down) / height
            page.add_artist(Line2D([left / width, right / width], [level, level], color=LIGHT.grid, linewidth=0.5))
        for across, down, span, marked in self._runs:
            backing = {"facecolor": LIGHT.rgba(span.colour, 0.2), "edgecolor": "none", "pad": 0.8} if marked else None
            colour = LIGHT.hex("muted") if span.colour == "muted" else LIGHT.text(span.colour or "ink")
            page.text(across / width, 1 - (top + down) / height, span.text, color=colour, bbox=backing)
