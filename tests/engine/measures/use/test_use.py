"""Verdicts and refusals, through the API and the command."""

import json
import shutil
from dataclasses import replace

import h5py
import numpy as np
import pytest
import toys
from users_of_concepts import lists

from conceptlens.engine import Figure, InputError, Inputs, measure, open_project, plot, score_directions, use
from conceptlens.engine.base.registry import SOURCES
from conceptlens.engine.concepts.examples import Example
from conceptlens.engine.concepts.hierarchy import Concept, Hierarchy
from conceptlens.engine.measures.use import swaps, wording

WORDS = lists()
TREE = {
    "low and high": {id: WORDS[id] for id in ("joy", "sadness")},
    "hot": {id: WORDS[id] for id in ("anger", "fear")},
}
LAYER = {"layer": 1, "background": tuple(toys.ordinary_words()[::10])}


def texts(mark):
    """Pairs of sentences that differ in one word. The marked span is that word, or one before it."""

    def concept(id):
        spans = ((f"I felt {word} today.", (7, 7 + len(word)) if mark else (2, 6)) for word in WORDS[id][:24])
        return Concept(id, id).listing(Example(*marked, str(pair)) for pair, marked in enumerate(spans))

    return replace(open_project(TREE), hierarchy=Hierarchy(map(concept, ("joy", "sadness"))))


def test_a_planted_concept_is_used_either_way_round(user):
    result, turned = use(TREE, "joy", "sadness", model=user), use(TREE, ["sadness", "joy"], model=user)
    assert result.verdict == "used" and result.behaviour.effect > 0.95 and result.behaviour.p < 0.01
    assert result.layers[0].recovered == pytest.approx(1, abs=0.25) and result.layers[0].decodable > 0.95
    assert [layer.used for layer in result.layers] == [True, True, False] and result.layers[2].decodable > 0.95
    assert result.side_contrast == ("low and high", "hot") and result.layers[0].side_effect < 0.5
    assert [x.recovered for x in turned.layers] == pytest.approx([x.recovered for x in result.layers], abs=1e-4)
    assert "verdict: used" in result.method


def test_redealt_lists_are_not_used(user):
    random, words = np.random.default_rng(0), WORDS["joy"] + WORDS["sadness"]
    deals = (random.permutation(words).tolist() for _ in range(40))
    verdicts = [use({"a": dealt[::2], "b": dealt[1::2]}, "a", "b", model=user).verdict for dealt in deals]
    assert verdicts.count("no-behaviour") >= 35 and verdicts.count("used") <= 1


def test_a_span_that_holds_the_concept_is_used_and_one_before_it_is_not(user):
    asked = {"prompt": "{word},", "answers": ("bliss", "grief"), "model": user}
    assert use(texts(True), "joy", "sadness", **asked).verdict == "used"
    before = use(texts(False), "joy", "sadness", **asked)
    assert before.verdict == "not-shown" and before.behaviour.passed
    assert all(abs(layer.recovered) < 1e-3 for layer in before.layers)
    assert use(texts(True), "joy", "sadness", model=user).verdict == "used"


def test_answers_the_wrong_way_round_are_no_behaviour(user):
    result = use(TREE, "joy", "sadness", answers=("grief", "bliss"), model=user)
    assert result.verdict == "no-behaviour" and result.layers == () and result.behaviour.effect < 0.1
    assert "wrong way round" in wording.answer(result)
    assert plot(
        TREE, Figure(view="use", options={"answers": "grief, bliss"}, concepts=["joy", "sadness"]), model=user
    ).panels


def test_what_is_left_out_is_listed(user):
    changed = {"joy": [*WORDS["joy"], "<s>", "calm"], "sadness": [*WORDS["sadness"], "calm"]}
    setup = use(changed, "joy", "sadness", model=user).setup
    assert (setup.shared, setup.unusable) == (("calm",), ("<s>",))


@pytest.mark.parametrize(
    ("concepts", "asked", "cause"),
    [
        (["joy"], {}, "two different concepts"),
        (["joy", "joy"], {}, "two different concepts"),
        (["joy", "low and high"], {}, "joy is part of low and high"),
        (["joy", "few"], {}, "few needs 8 usable examples"),
        (["joy", "empty"], {}, "empty needs 8 usable examples"),
        (["joy", "unread"], {}, "8 are too long with the prompt, or unknown"),
        (["joy", "sadness"], {"prompt": "\udcff {word}"}, "not UTF-8"),
        (["joy", "sadness"], {"prompt": "No slot"}, "exactly once"),
        (["joy", "sadness"], {"prompt": "so " * 3000 + "{word}"}, "Shorten it"),
        (["joy", "sadness"], {"answers": ["one"]}, "two answers"),
        (["joy", "sadness"], {"answers": ["same", "same"]}, "two different answers"),
        (["joy", "sadness"], {"answers": ["a", "b"], "by_name": True}, "not both"),
        (["joy", "sadness"], {"held_out": 1}, "Hold out 4 to"),
        (["joy", "sadness"], {"using": "magic"}, "no source"),
        (["joy", "sadness"], {"prompt": "{word}?", "chat": True}, "no chat template"),
    ],
)
def test_bad_input_is_refused_with_its_cause(user, concepts, asked, cause):
    with pytest.raises(InputError, match=cause):
        use(
            TREE | {"few": WORDS["disgust"][:7], "empty": [], "unread": [f"{at}<s>" for at in range(8)]},
            concepts,
            model=user,
            **asked,
        )


def test_a_model_that_cannot_generate_is_refused(planted, tmp_path):
    encoder = toys.save_model(tmp_path, "bert")[0]
    with pytest.raises(InputError, match="needs a causal language model"):
        use(TREE, "joy", "sadness", model=encoder)
    with pytest.raises(InputError, match="plain matrix"):
        use(TREE, "joy", "sadness", model=planted)


def test_a_source_is_swapped_and_never_sees_what_scores_it(user, monkeypatch, tmp_path):
    hidden, find = [], swaps.find_direction
    monkeypatch.setattr(swaps, "find_direction", lambda *given: hidden.append(given[-1]) or find(*given))
    result = use(TREE, "joy", "sadness", using="difference", model=user, **LAYER)
    assert result.verdict == "used" and result.fitted_in == "layer 1"
    assert hidden[0] > {word for side in result.setup.held_out for word in side}
    assert len(hidden[0]) + sum(result.setup.trained) <= sum(result.setup.listed)
    np.save(tmp_path / "random.npy", np.random.default_rng(0).standard_normal(32))
    inputs = Inputs(vectors=str(tmp_path / "random.npy"))
    assert use(TREE, "joy", "sadness", using="file", inputs=inputs, model=user, **LAYER).verdict == "not-shown"
    inputs = Inputs(toward_prompts=(f"The {WORDS['joy'][0]}",), away_prompts=("The table",))
    assert (
        WORDS["joy"][0] in use(TREE, "joy", "sadness", using="prompts", inputs=inputs, model=user, **LAYER).setup.shared
    )


def test_the_bench_ranks_sources_by_what_they_do(user):
    bench = score_directions(TREE, "joy", "sadness", swap=True, model=user, **LAYER)
    recovered = {source: score.swap.recovered for source, score in bench.scores.items()}
    alone = use(TREE, "joy", "sadness", using="probe", model=user, **LAYER).layers[1].recovered
    assert recovered["probe"] == pytest.approx(alone, abs=1e-4)
    assert recovered["difference"] == pytest.approx(bench.swapped.layers[0].recovered, rel=0.2)
    assert recovered["difference"] > 3 * max(abs(recovered["random"]), abs(recovered["pca"]))
    assert "Recovered" in bench.columns and "moves behaviour most" in bench.answer()


def test_the_bench_on_texts(user):
    options = {"swap": "yes", "prompt": "{word},", "answers": "bliss, grief"}
    bench = measure(texts(True), Figure(view="directions", options=options), model=user, layer=1)
    assert set(bench.scores) == set(SOURCES) - {"pairs", "prompts", "file"} | {"random"}
    assert bench.scores["probe"].against_random is None and bench.scores["probe"].against_siblings.auc > 0.95
    assert bench.scores["difference"].swap.recovered > 0.1 and "AUC, random words" not in bench.columns


def test_the_command_prints_and_saves(user, command, tmp_path):
    asked = ("use", "emotions", "--concepts", "joy,sadness", "--model", user, "--answers", 'bliss,"grief, yes"')
    status, out, _ = command(*asked, "--json", "--out", tmp_path / "use.svg")
    printed = json.loads(out)
    assert (status, printed["verdict"], printed["setup"]["answers"]) == (0, "used", ["bliss", "grief, yes"])
    assert printed["behaviour"].keys() >= {"effect", "p"} and [each["layer"] for each in printed["layers"]] == [0, 1, 2]
    assert printed["layers"][0].keys() >= {"decodable", "recovered", "p", "side_effect"}
    assert "recovered" in (tmp_path / "use.svg").read_text("utf-8")
    status, out, _ = command(*asked, "--show", 2, "--methods", "--out", tmp_path / "use.h5")
    assert status == 0 and "Verdict: used" in out and "swap at layer 2" in out and printed["method"] in out
    with h5py.File(tmp_path / "use.h5") as file:
        assert file["views/0/result/layers/1/recovered"][()] == printed["layers"][1]["recovered"]


def test_a_chat_is_swapped_where_the_reply_starts(user, tmp_path):
    shutil.copytree(user, tmp_path, dirs_exist_ok=True)
    (tmp_path / "chat_template.jinja").write_text("{{ bos_token }}{{ messages[0].content }} So,")
    project = open_project(
        {id: [f"I felt {word} today." for word in WORDS[id]] for id in ("joy", "sadness")}, chat=True
    )
    reply, within = (use(project, "joy", "sadness", model=str(tmp_path), position=at) for at in ("reply", "text"))
    assert [layer.used for layer in reply.layers] == [False, False, True] and reply.setup.read_there
    assert within.verdict == "not-shown" and not within.setup.read_there
