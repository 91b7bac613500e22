"""What the Steering view says of each outcome, with no model."""

from dataclasses import replace

import numpy as np
import pytest

from conceptlens.engine.measures.steering.report import Outcome, Report
from conceptlens.engine.measures.steering.scores import Effect
from conceptlens.engine.measures.steering.search import Search, Setting
from conceptlens.engine.measures.steering.steerer import Steering
from conceptlens.engine.measures.steering.writing import Continuation, Mark
from conceptlens.engine.measures.views.results import Named
from conceptlens.engine.models.generation import Sampling
from conceptlens.engine.scenes.scene import Pick, Span
from conceptlens.engine.scenes.views.steering import draw

JOY, GRIEF = Named("j", "joy", "#110000"), Named("g", "grief", "#001100")
TRIED = Setting(4, 1, 2, 0.3), Setting(7, 2, 4, 0.3, True)


def result(effect=4.0, random=0.0, prompted=1.0, kl=0.3, alpha=2.0, marked=("steered",), distinct=1.0):
    outcomes = (
        Outcome(Effect(mean, mean - 1, mean + 1, np.array([mean, mean, mean, -mean])), kl, (mean, 0.0))
        for mean in (effect, random, prompted)
    )
    texts = tuple(
        Continuation(
            "I feel", run, run in ("steered", "random"), " glee\n\n\nnow", (Mark(1, 5, alpha > 0),) * (run in marked),
            distinct if run == "steered" else 1,
        )
        for run in ("without", "steered", "random", "prompted")
    )  # fmt: skip
    return Steering(
        "model", JOY, GRIEF, "difference", False, "Write about joy.", Sampling(4, 0.8), True, texts,
        Search(TRIED, TRIED[1], 0.35), layer=7, layers=8, alpha=alpha, report=Report(*outcomes),
    )  # fmt: skip


@pytest.mark.parametrize(
    ("given", "words", "tone"),
    [
        ({}, "toward joy works", "good"),
        ({"alpha": -2, "effect": -4, "prompted": -1}, "away from joy works", "good"),
        ({"effect": 0.9, "prompted": 0}, "no clear effect", "bad"),
        ({"effect": -4}, "the wrong way", "bad"),
        ({"random": 5}, "no better than a random direction", "bad"),
        ({"prompted": 5}, "the plain request did better", "caution"),
        ({"distinct": 0.4}, "repeats itself", "caution"),
        ({"kl": 3}, "disturbs", "caution"),
        ({"marked": ("prompted",)}, "the plain request shows more", "caution"),
        ({"marked": ()}, "does not show it", "caution"),
    ],
)
def test_the_answer_says_no_more_than_was_measured(given, words, tone):
    scene = draw(result(**given))
    assert words in scene.answer and scene.tone == tone


def test_the_texts_stand_side_by_side_with_their_words_marked():
    scene = draw(result())
    (row,) = scene.passages
    assert [passage.title for passage in row] == ["Unsteered", "Steered", "Random direction", "Plain request"]
    assert row[1].spans == [Span(" "), Span("glee", JOY.colour), Span(" ¶ now")]
    assert row[3].prompt == "Write about joy.\nI feel" and "25% of 4 prompts" in scene.sentence
    assert Pick("option", "layer", "4") in [button.does for button in scene.buttons]


def test_a_prompt_that_is_given_twice_exports_both_of_its_texts():
    once = result()
    again = tuple(replace(text, text=" calm", marks=()) for text in once.continuations)
    rows = draw(replace(once, continuations=once.continuations + again)).table.rows
    assert [row.cells[3] for row in rows if row.cells[0] == "continuation"] == [" glee\n\n\nnow", " calm"]


def test_a_text_that_is_still_to_come_says_why():
    waiting = replace(result(), layer=None, alpha=None, report=None, search=Search(TRIED[:1], None, 0.35))
    scene = draw(replace(waiting, continuations=tuple(replace(t, text="", marks=()) for t in waiting.continuations)))
    assert "search" in scene.passages[0][1].note and all(panel.marks for panel in scene.panels)
