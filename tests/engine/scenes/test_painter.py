"""Exported figures."""

from xml.etree import ElementTree

import numpy as np

from conceptlens.engine.concepts.figures import Figure
from conceptlens.engine.scenes.painter import _page, render
from conceptlens.engine.scenes.scene import Axis, Heatmap, Panel, Passage, Scene, Span
from conceptlens.engine.scenes.typesetting import measured, wrapped


def svg_texts(scene, **figure):
    svg = ElementTree.fromstring(render(scene, Figure(**figure), "svg", print))
    return [node.text for node in svg.iterfind(".//{*}text")]


def test_a_figure_gives_its_answer_its_source_and_a_colour_bar():
    grid = Heatmap(np.eye(2) - 0.1, "ab", "ab", reach=0.4, scale="cosine")
    scene = Scene([Panel("", [grid], (-0.5, 1.5, -1.5, 0.5))], answer="They differ.", source="gpt2 · layer 3")
    assert {"They differ.", "gpt2 · layer 3", "cosine", "−0.4", "0.4"} <= set(svg_texts(scene))
    titled = svg_texts(scene, title="Mine")
    assert "Mine" in titled and "gpt2 · layer 3" in titled and "They differ." not in titled


def test_passages_keep_every_word_as_text_at_any_width():
    spans = [Span(" a <b> $x$" + " long" * 60), Span(" joy", "good"), Span("\nend")]
    scene = Scene(passages=[[Passage("Steered", spans, "Today", "1 word")] * 5])
    for width in (3.25, 6.75):
        words = " ".join(filter(None, svg_texts(scene, width=width))).split()
        assert words == ["Steered", "Today", "a", "<b>", "$x$", *["long"] * 60, "joy", "end", "1", "word"] * 5


def test_a_word_longer_than_its_line_is_broken():
    lines = wrapped(f"see {'x' * 90} there", 100)
    assert max(map(measured, lines)) <= 101 and "".join(lines).count("x") == 90


def test_panels_that_share_their_rows_stay_level_on_a_narrow_page():
    axes = [(Axis("AUC"), Axis(ticks=[(0, "mammal")]))] + [(Axis("difference in cosine"), Axis(ticks=()))] * 4
    scene = Scene([Panel("", [], (0, 1, -1, 1), x, y) for x, y in axes], columns=5)
    plots = _page(scene, Figure(width=3.25)).axes
    assert len({plot.get_position().y0 for plot in plots}) == 1
    assert plots[1].get_xlabel().split() == ["difference", "in", "cosine"]
