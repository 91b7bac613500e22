"""Which layer?"""

from dataclasses import replace

import numpy as np
import pytest
import toys
from planted_texts import STRENGTH, project_of, relabelled

from conceptlens.engine import Figure, Task, measure, open_project, plot, sweep
from conceptlens.engine.concepts.examples import Example
from conceptlens.engine.measures.effects import Blocks, Effect, Score, effects
from conceptlens.engine.measures.profiles import best_of, comparable
from conceptlens.engine.session import Session
from conceptlens.engine.views import view_scene

COMPARE = Figure(view="compare")


def test_the_effect_follows_the_signal_where_an_auc_would_saturate(knowing):
    found = measure("cities", COMPARE, model=knowing)
    effect, low, high, chance = (each[0] for each in found.mean)
    assert np.argsort(effect).tolist() == np.argsort(STRENGTH).tolist()
    assert low[2] > high[3] and low[3] > 3 and effect[0] < chance[0] < 0.6
    best = found.series[0].best
    assert (best.place, best.nearly, best.held_out, best.beats_chance) == (2, (2, 2), True, True)
    assert [concept.name for concept in found.concepts] == ["true / false"]


def test_the_best_of_several_layers_is_not_flattered(knowing):
    project = open_project("facts", model=knowing)
    bests = [measure(relabelled(project, seed), COMPARE).series[0].best for seed in range(20)]
    assert sum(best.beats_chance for best in bests) <= 1


def test_one_half_chooses_and_the_other_scores():
    rows = [(9, 1.0, 8), (2, 2.0, 0.1), (3, 1.9, 3)]
    found = [[Effect(Score.around(whole, 1, 0.1), even, Score.around(odd, 1, 0.1))] for whole, even, odd in rows]
    best = best_of(range(3), found)
    assert (best.place, best.nearly, best.effect, best.beats_chance) == (1, (1, 2), 0.1, False)


def test_the_choosing_half_knows_nothing_of_the_other(knowing):
    study = Session("cpu").study(open_project("facts", model=knowing, layer=1), Task())
    blocks = Blocks.dealt(study)
    whole, alone = (effects(each, ["true"], "distinct", blocks)[0] for each in (study, blocks.half(study, 0)))
    assert whole.choosing == pytest.approx(alone.whole.effect, abs=1e-4) and whole.choosing != whole.whole.effect


def test_the_halves_keep_pairs_whole(knowing):
    study = Session("cpu").study(open_project("facts", model=knowing), Task())
    even, odd = ({word.group for word in Blocks.dealt(study).half(study, n).words["statement"]} for n in (0, 1))
    assert len(even) == len(odd) == 30 and even.isdisjoint(odd)


def test_the_window_asks_before_a_long_run(knowing):
    study = Session("cpu").study(open_project("cities", model=knowing), Task())
    scene = view_scene(study, COMPARE, strict=False)
    assert knowing.passes == [[0, 1, 2]] and scene.answer.startswith("Clearest so far at layer 2")
    run = scene.buttons[0].does
    scene = view_scene(study, Figure(view="compare", options={run.key: run.value}), strict=False)
    assert len(knowing.passes) == 2 and scene.answer == "Clearest at layer 2 of 3."


def test_words_in_the_unembedding_start_no_run(tiny_llama, empty_cache):
    scene = view_scene(Session("cpu").study(open_project("emotions", model=tiny_llama), Task()), COMPARE, strict=False)
    assert not scene.panels and scene.buttons[0].text == "Run the model" and not list(empty_cache.rglob("states-*"))


def test_models_line_up_by_relative_depth(tiny_llama, tmp_path):
    deep = toys.save_model(tmp_path / "deep", "llama", num_hidden_layers=6)[0]
    found = measure("facts", Figure(view="compare", options={"across": "models", "with": deep}), model=tiny_llama)
    assert [place.layer for place in found.places] == [2, 4]
    scene = plot("facts", Figure(view="compare", options={"models": deep}), tmp_path / "c.svg", model=tiny_llama)
    assert scene.panels[0].x.title == "relative depth" and scene.panels[0].limits[1] < 1.1


@pytest.mark.parametrize("effect", ["coherent", "related", "grouped", "placed", "tree"])
def test_every_test_can_be_followed(planted, tmp_path, effect):
    copy = toys.save_planted_matrix(tmp_path / "copy.npy")
    options = {"across": "models", "models": copy, "effect": effect}
    found = measure("animals", Figure(view="compare", options=options), model=planted)
    assert found.mean.effect[0, 0] == pytest.approx(found.mean.effect[0, 1])
    assert (found.mean.effect > found.mean.chance).all() and (found.mean.low < found.mean.effect).all()


def test_a_model_does_not_beat_its_own_copy(planted, tmp_path):
    options = {"across": "models", "models": toys.save_planted_matrix(tmp_path / "copy.npy")}
    assert plot("animals", Figure(view="compare", options=options), model=planted).answer.endswith("may be as clear.")


@pytest.mark.parametrize(("name", "effect"), [("truth", "shape:truth"), ("line", "Value: line")])
def test_a_value_can_be_followed(knowing, name, effect):
    project = open_project("facts", model=knowing)
    valued = [
        Example(text, values=((name, sign + at / 1000),))
        for id, sign in (("true", 1), ("false", -1))
        for at, text in enumerate(project.hierarchy[id].words)
    ]
    figure = Figure(view="compare", selection="a", options={"effect": effect})
    found = measure(replace(project, hierarchy=project_of(a=valued).hierarchy), figure)
    best = found.series[0].best
    assert found.unit == "held-out R²"
    assert best.place == 2 and best.effect > 0.7 and best.held_out and best.high <= 1


def test_a_long_list_of_pairs_is_sampled_in_pairs():
    sides = {id: [Example(f"This is {id} for number {n}.", group=str(n)) for n in range(700)] for id in ("a", "b")}
    first, second = ({e.group for e in comparable(project_of(**sides)).hierarchy[id].examples} for id in "ab")
    assert first == second and len(first) == 500


def test_a_sweep_of_texts_names_no_layer_below_chance(knowing, tmp_path):
    def shown(project, out, **layers):
        sweep([project], out, **layers)
        return plot(out, Figure(view="compare", options={"across": "sweep", "file": str(out)}))

    project = open_project("facts", model=knowing)
    assert shown(project, tmp_path / "a.h5", layers=[0, 1]).answer == "Highest at layer 1 of 3."
    scene = shown(relabelled(project, 1), tmp_path / "b.h5")
    assert {row.cells[2] for row in scene.table.rows} == {2} and scene.table.rows[0].cells[6] < 0.5
    assert scene.tone == "bad"


@pytest.mark.parametrize("name", ["distinct", "coherent"])
def test_a_concept_has_the_same_effect_alone_as_with_its_family(planted, name):
    study = Session("cpu").study(open_project("animals", model=planted), Task())
    ids, blocks = [child for _, child in study.hierarchy.edges], Blocks.dealt(study)
    together = [effect.whole.effect for effect in effects(study, ids, name, blocks)]
    alone = [effects(study, [id], name, blocks)[0].whole.effect for id in ids]
    assert together == pytest.approx(alone, rel=1e-4) and len(set(together)) > len(ids) / 2
