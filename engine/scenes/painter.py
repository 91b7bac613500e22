"""A Scene to a PNG, SVG or PDF file, with matplotlib. It lays out in the canvas's pixels, so the two agree."""

import io
import math
import threading
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Page
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path as Outline

from ..base.errors import InputError
from ..concepts.figures import Figure
from .drawing import Drawing, Shape, draw
from .labels import FONT_SIZE, LINE_HEIGHT, shortened
from .scene import ColourBar, Key, Panel, Scene, Stripes
from .theme import LIGHT
from .typesetting import POINT, PassageGrid, measured, wrapped
from .viewport import Viewport, column_widths, panel_limits, squared, tick_room, ticks_for

_MOST_PIXELS = 100_000_000
_MARGIN = 8
_HEADING_SIZE = 14.5
_BAR_ROOM = 34
_FALLBACK_FONTS = (
    "Noto Sans CJK JP", "Noto Sans CJK SC", "Noto Sans", "Arial Unicode MS", "PingFang SC", "Hiragino Sans",
    "Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI", "WenQuanYi Zen Hei", "Droid Sans Fallback",
)  # fmt: skip
_settings_lock = threading.Lock()
"""matplotlib's settings are global."""


@cache
def _fonts() -> list[str]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed), "sans-serif"]


def render(scene: Scene, figure: Figure, kind: str, warn: Callable[[str], None]) -> bytes:
    """The content of a `png`, `svg` or `pdf` file."""
    ink, muted = LIGHT.ink, LIGHT.muted
    settings: dict[Any, Any] = {
        "svg.fonttype": "none", "svg.hashsalt": "conceptlens", "pdf.fonttype": 42, "text.parse_math": False,
        "font.family": _fonts(), "font.size": FONT_SIZE * POINT, "text.color": ink, "axes.labelcolor": ink,
        "axes.edgecolor": muted, "axes.linewidth": 0.5, "axes.spines.top": False, "axes.spines.right": False,
    }  # fmt: skip
    output = io.BytesIO()
    with _settings_lock, matplotlib.rc_context(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        matplotlib.rcdefaults()  # the user's own style could turn text into TeX
        matplotlib.rcParams.update(settings)
        page = _page(scene, figure)
        if kind == "png" and np.prod(page.get_size_inches() * figure.dpi) > _MOST_PIXELS:
            raise InputError(f"The limit is {_MOST_PIXELS:,} pixels. Choose a smaller size or resolution.")
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
        page.savefig(output, format=kind, dpi=figure.dpi, metadata=undated)
    if kind != "svg" and any("missing from font" in str(warning.message) for warning in caught):
        warn("No installed font has some of the letters. Install Noto Sans CJK, or save as SVG.")
    return output.getvalue()


def _legend_rows(keys: list[Key], width: float) -> Iterator[list[Key]]:
    row: list[Key] = []
    for key in keys:
        if row and sum(measured(shortened(each.text, 40)) + 33 for each in (*row, key)) > width:
            yield row
            row = []
        row.append(key)
    yield row


def _columns(scene: Scene, width: float) -> int:
    """Fewer on a narrow page, unless the panels share the names of their rows."""
    shared = any(panel.y.ticks for panel in scene.panels[:1]) and all(panel.y.ticks == () for panel in scene.panels[1:])
    return max(1, min(scene.columns, len(scene.panels), scene.columns if shared else int(width // 200)))


def _cell_height(scene: Scene, figure: Figure, width: float, columns: int) -> float:
    """The height that suits the panels, without their titles."""
    if all(panel.centre is not None for panel in scene.panels):
        shapes = [(top - bottom) / (right - left) for left, right, bottom, top in panel_limits(scene, figure)]
        return width * min(max(*shapes, 0.55), 1.15 if columns > 1 else 0.7)
    named = max(len(panel.y.ticks or ()) for panel in scene.panels)
    upright = max(tick_room(panel.x) * panel.x.upright for panel in scene.panels)
    usual = width * ((0.95 if columns > 1 else 0.6) if scene.panels[0].square else 0.72 if columns > 1 else 0.4)
    return max(usual, 190, (named if named <= 40 else 20) * LINE_HEIGHT + 50 + upright)


def _page(scene: Scene, figure: Figure) -> Page:
    width = figure.width * 72 / POINT
    columns = _columns(scene, width)
    rows, widths = math.ceil(len(scene.panels) / columns), column_widths(scene, columns, width)
    heading = wrapped(figure.title or scene.answer, (width - 2 * _MARGIN) * FONT_SIZE / _HEADING_SIZE)
    source = wrapped(scene.source, width - 2 * _MARGIN)
    passages = PassageGrid(scene.passages, width, _MARGIN)
    legend = list(_legend_rows(list(scene.legend), width)) if scene.legend else []
    titles = [wrapped(panel.title, widths[at % columns] - 2 * _MARGIN) for at, panel in enumerate(scene.panels)]
    title_room = LINE_HEIGHT * max(map(len, titles), default=0) + _MARGIN
    heading_end = 6 + (LINE_HEIGHT + 3) * len(heading)
    top = heading_end + LINE_HEIGHT * len(source) + 4 + passages.height
    legend_top = (LINE_HEIGHT + 2) * len(legend) + _MARGIN
    bottom = legend_top + _BAR_ROOM * len(scene.colour_bars)
    cell_height = _cell_height(scene, figure, width / columns, columns) + title_room if rows else 0
    if figure.height and rows:
        cell_height = max(100 + title_room, (figure.height * 72 / POINT - top - bottom) / rows)
    height = top + rows * cell_height + bottom
    page = Page((figure.width, height * POINT / 72), facecolor=LIGHT.ground)
    page.text(_MARGIN / width, 1 - 6 / height, "\n".join(heading), va="top", fontsize=_HEADING_SIZE * POINT)
    page.text(_MARGIN / width, 1 - (heading_end + 1) / height, "\n".join(source), va="top", color=LIGHT.muted)
    passages.paint(page, top - passages.height)
    for index, (panel, title, limits) in enumerate(zip(scene.panels, titles, panel_limits(scene, figure))):
        cell_width = widths[index % columns]
        x, y = sum(widths[: index % columns]), height - top - (index // columns + 1) * cell_height
        flat = panel.centre is None
        left = (min(tick_room(panel.y), cell_width * 0.6) + 1.2 * LINE_HEIGHT * bool(panel.y.title) + 4) * flat
        # The panels of a row end on one line, since they may share the names of their rows.
        row = range(index - index % columns, min(index - index % columns + columns, len(scene.panels)))
        below = max(_room_below(scene.panels[at], widths[at % columns], cell_height) for at in row)
        size = (cell_width - left - _MARGIN * (2 + flat), cell_height - below - title_room)
        left += _MARGIN
        axes = page.add_axes(((x + left) / width, (y + below) / height, size[0] / width, size[1] / height))
        middle = min(x + left + size[0] / 2, x + cell_width - max(map(measured, title), default=0) / 2 - 2)
        page.text(middle / width, (y + below + size[1] + 4) / height, "\n".join(title), ha="center", va="bottom")
        viewport = Viewport(
            squared(limits, size) if panel.square else limits, size, figure.camera or scene.camera, figure.pinned
        )
        marks = [mark for mark in panel.marks if not isinstance(mark, Stripes)]  # they only answer the pointer
        _paint(axes, draw(replace(panel, marks=marks), viewport, LIGHT))
        _frame(axes, panel, viewport, cell_width)
    for number, bar in enumerate(reversed(scene.colour_bars)):
        level = (legend_top + number * _BAR_ROOM + 18) / height
        _colour_bar(page.add_axes((0.5, level, min(140 / width, 0.44), 8 / height)), bar)
    for number, keys in enumerate(reversed(legend)):
        page.legend(
            [_handle(key) for key in keys],
            [shortened(key.text, 40) for key in keys],
            loc="lower center",
            bbox_to_anchor=(0.5, (4 + number * (LINE_HEIGHT + 2)) / height),
            ncols=len(keys),
            frameon=False,
            borderpad=0,
            borderaxespad=0,
            handlelength=1.1,
            handletextpad=0.4,
            columnspacing=1.2,
        )
    return page


def _colour_bar(axes: Axes, bar: ColourBar) -> None:
    axes.imshow(LIGHT.diverging(bar.shades[None]), extent=(0, 2, 0, 1), aspect="auto")
    axes.set_xticks(range(3), bar.ticks)
    axes.set_yticks([0.5], [shortened(bar.title, 40)])
    axes.tick_params(length=0, pad=2.5, labelsize=6.5)
    axes.spines[:].set_visible(False)


def _x_title(panel: Panel, cell_width: float) -> list[str]:
    """As wide as its plot, or on a narrow page as its longest word."""
    title = shortened(panel.x.title, 120)
    return wrapped(title, max(cell_width - tick_room(panel.y) - _MARGIN, *map(measured, ["", *title.split()])) + 5)


def _room_below(panel: Panel, cell_width: float, cell_height: float) -> float:
    names = min(tick_room(panel.x), cell_height * 0.4) if panel.x.upright else LINE_HEIGHT * (panel.x.ticks != ())
    return (names + LINE_HEIGHT * len(_x_title(panel, cell_width)) + 10) * (panel.centre is None) + 4


def _frame(axes: Axes, panel: Panel, viewport: Viewport, cell_width: float) -> None:
    if panel.centre is not None:
        axes.set_axis_off()
    for side, axis, length in zip((axes.xaxis, axes.yaxis), (panel.x, panel.y), viewport.size):
        title = _x_title(panel, cell_width) if side is axes.xaxis else wrapped(shortened(axis.title, 120), length + 76)
        side.set_label_text("\n".join(title), fontsize=6.5)
        side.labelpad = 2
        if (ticks := ticks_for(axis, viewport, side is axes.xaxis)) is None:
            side.set_major_locator(matplotlib.ticker.MaxNLocator(max(2, int(length / 55)), steps=[1, 2, 5, 10]))
        else:
            side.set_ticks([position for position, _ in ticks], [name for _, name in ticks], rotation=90 * axis.upright)
    axes.tick_params(length=2, width=0.5, pad=1.5, color=LIGHT.muted, labelsize=6.5)
    axes.set(xlim=viewport.limits[:2], ylim=viewport.limits[2:])


def _paint(axes: Axes, drawing: Drawing) -> None:
    for picture in drawing.pictures:
        axes.imshow(
            picture.pixels, extent=picture.extent, origin="lower", aspect="auto", interpolation="none", zorder=0
        )
    for order, shapes in ((1, drawing.faces), (3, drawing.strokes)):
        for shape in shapes:
            if len(shape.positions):
                axes.add_artist(_patch(shape, order))
    for dots in drawing.dots:
        face, edge = ("none", dots.colour) if dots.hollow else (dots.colour, "none")
        style: dict[str, Any] = {"markersize": dots.size * POINT, "markerfacecolor": face, "markeredgecolor": edge}
        marker = Line2D(
            dots.positions[:, 0],
            dots.positions[:, 1],
            marker="o",
            linestyle="none",
            markeredgewidth=1.2 * POINT,
            zorder=2,
            **style,
        )
        marker.set_rasterized(len(dots.positions) > 3000)
        axes.add_line(marker)
    for text in drawing.texts:
        backing = {"facecolor": text.backing, "edgecolor": "none", "pad": 0.6} if text.backing else None
        axes.text(
            text.centre[0],
            text.centre[1],
            text.text,
            color=text.colour,
            ha="center",
            va="center",
            bbox=backing,
            zorder=4,
            clip_on=True,
        )


def _patch(shape: Shape, order: int) -> PathPatch:
    drawn = np.isfinite(shape.positions).all(1)
    codes = np.where(np.concatenate([[False], drawn[:-1]]), Outline.LINETO, Outline.MOVETO)
    outline = Outline(shape.positions[drawn], codes[drawn])
    if not shape.width:
        return PathPatch(outline, facecolor=shape.colour, edgecolor="none", zorder=order)
    style = (0, (4, 2)) if shape.dashed else "solid"
    return PathPatch(
        outline, fill=False, edgecolor=shape.colour, linewidth=shape.width * POINT, linestyle=style, zorder=order
    )


def _handle(key: Key) -> Artist:
    colour = LIGHT.hex(key.colour)
    if key.style in ("band", "text"):
        return Patch(facecolor=colour, edgecolor=LIGHT.grid, linewidth=0.5, alpha=key.band_opacity)
    if key.style in ("line", "dashed"):
        return Line2D([], [], color=colour, linewidth=1, linestyle="--" if key.style == "dashed" else "-")
    return Line2D(
        [],
        [],
        color=colour,
        marker="o",
        markersize=4,
        linestyle="none",
        markeredgewidth=0.7,
        fillstyle="none" if key.style == "ring" else "full",
    )
