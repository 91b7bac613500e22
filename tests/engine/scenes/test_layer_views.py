"""The views at a layer."""

import json

import pytest
import toys

from conceptlens.engine import Figure, plot
from conceptlens.engine.base.registry import VIEWS
from conceptlens.engine.models.extraction import extract_batches as extract
from conceptlens.engine.spaces import states

BACKGROUND = tuple(toys.ordinary_words()[::10])


@pytest.mark.parametrize("view", VIEWS)
def test_every_view_works_on_a_layer(tiny_llama, tmp_path, view):
    options = {}
    if view == "transfer":
        other = {"joy": list(BACKGROUND[:8]), "fear": list(BACKGROUND[8:16])}
        (second := tmp_path / "other.json").write_text(json.dumps(other))
        options["to"] = str(second)
    plot(
        "emotions",
        Figure(view=view, options=options),
        tmp_path / "f.svg",
        model=tiny_llama,
        layer=1,
        background=BACKGROUND,
    )
    assert (tmp_path / "f.svg").stat().st_size > 5000


def test_all_layers_come_from_one_pass(tiny_llama, empty_cache, monkeypatch):
    passes = []
    monkeypatch.setattr(
        states,
        "extract_batches",
        lambda model, words, layers, *rest: passes.append(layers) or extract(model, words, layers, *rest),
    )
    scene = plot("emotions", Figure(view="compare"), model=tiny_llama, background=BACKGROUND[1:])
    assert passes == [[0, 1, 2, 3]]
    assert json.loads(scene.panels[1].marks[0].picks[2].value)["layer"] == 2
