"""The Intervention view, against the model's own logits."""

import numpy as np
import pytest
import torch
import toys

from conceptlens.engine import Figure, Session, Task, open_project
from conceptlens.engine.concepts.words import tokens_of
from conceptlens.engine.measures.steering.prompts import PROMPTS
from conceptlens.engine.views import measure_view


@pytest.mark.parametrize("layer", [None, 2])
def test_it_reports_what_one_step_does_to_the_logits(deep, plain_logits, layer):
    project = open_project("emotions", model=deep[0], layer=layer, background=tuple(toys.ordinary_words()[::10]))
    study = Session("cpu").study(project, Task())
    options = {"from": "sadness", "to": "joy", "held-out": "no"}
    result = measure_view(study, Figure(view="intervention", concepts=("anger", "fear"), options=options)).result

    start, end = study.vectors(["sadness", "joy"])
    step = study.space.whitening.addend((end - start) / (end - start).norm())
    changes = torch.stack(
        [plain_logits(deep[1], text, layer or 6, step)[-1] - plain_logits(deep[1], text)[-1] for text in PROMPTS]
    ).mean(0)
    tokens = {id: tokens_of(words) for id, words in study.varied(layer=None).words.items()}
    for row, (first, second) in enumerate([("sadness", "joy"), ("anger", "fear")]):
        differences = [float(changes[after] - changes[before]) for before in tokens[first] for after in tokens[second]]
        found = result.sides[0].mean[row], result.sides[0].deviation[row]
        assert found == pytest.approx((np.mean(differences), np.std(differences)), rel=1e-2)
