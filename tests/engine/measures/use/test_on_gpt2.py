"""The swap on a real model."""

import pytest
import torch

from conceptlens.engine import Settings, Task, use
from conceptlens.engine.measures.use.question import Prompt
from conceptlens.engine.measures.use.scores import Answers
from conceptlens.engine.models.loading import load_model
from conceptlens.engine.models.runner import run

pytestmark = pytest.mark.real
GPT2 = "openai-community/gpt2"


@pytest.mark.parametrize(("side", "expected"), [(0, -1.992), (1, -1.992 - 3.696)])
def test_an_answer_has_the_probability_that_transformers_gives(side, expected):
    model = load_model(Settings(model=GPT2).space, torch.device("cpu"), Task())
    answers = Answers(model, Prompt("A {word} is a"), ["weapon", "weapon."])
    ids = [model.start_token, *model.tokenizer.encode("A gun is a").ids]
    finals = run(model, [[*ids, *answers.endings[side]]]).last_hidden_state[:, len(ids) - 1 :]
    assert float(answers.log_probability(finals, side)) == pytest.approx(expected, abs=1e-3)


def test_the_curves_part_in_the_last_layer_and_nonsense_is_not_used():
    result = use("animals", "mammal", "bird", model=GPT2, device="cpu")
    assert result.verdict == "used" and result.best.recovered > 0.6
    assert result.layers[-1].recovered < 0.2 < 0.8 < result.layers[-1].decodable
    assert use("nonsense", "random 1", "random 2", model=GPT2, device="cpu").verdict != "used"
