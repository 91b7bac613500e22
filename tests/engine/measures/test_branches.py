"""The tests that deal branches, against naive versions, on a matrix in which the true tree is known."""

from dataclasses import replace
from functools import partial
from itertools import combinations, permutations

import h5py
import numpy as np
import pytest
import torch
from scipy import stats
from toys import ordinary_words, words_of

from conceptlens.engine import Concept, Hierarchy, Project, Session, Task, analyse, open_project, save_results, to_json
from conceptlens.engine.base.errors import Cancelled
from conceptlens.engine.concepts import edits
from conceptlens.engine.concepts.examples import Example
from conceptlens.engine.concepts.words import merge_variants
from conceptlens.engine.geometry.branches import groupings
from conceptlens.engine.measures.verdicts.branches import branches_of
from conceptlens.engine.measures.verdicts.repair import moves_of
from conceptlens.engine.measures.verdicts.table import TESTS
from conceptlens.engine.reports.summary import tidy_rows

FAMILIES = {
    "animal": ("mammal", "bird", "fish", "insect"),
    "plant": ("tree", "flower", "vegetable", "cereal"),
    "emotion": ("joy", "sadness", "anger", "fear"),
}
LEAVES = {
    leaf: words_of("emotions" if family == "emotion" else "animals", leaf)[:12]
    for family, leaves in FAMILIES.items()
    for leaf in leaves
}


def tree_of(families):
    return {family: {leaf: LEAVES[leaf] for leaf in leaves} for family, leaves in families.items()}


def moved(project, *moves):
    hierarchy = project.hierarchy
    for id, source, target in moves:
        hierarchy = edits.move(hierarchy, [(source, id)], target)
    return replace(project, hierarchy=hierarchy)


@pytest.fixture(scope="module")
def project(planted):
    return open_project(tree_of(FAMILIES), model=planted)


@pytest.fixture(scope="module")
def rows(project):
    study = Session("cpu").study(project, Task())
    return {id: study.space.word_vectors(merge_variants(own).words).double().numpy() for id, own in study.words.items()}


def direction(vectors):
    within = max(0, np.mean([a @ b for a, b in combinations(vectors, 2)]))
    return vectors.mean(0) / np.sqrt(within + 0.25 * (1 - within) / len(vectors))


def test_the_true_tree_passes_and_needs_no_repair(project):
    analysis = analyse(project)
    assert [analysis[family].verdict.label for family in FAMILIES] == ["distinct"] * 3
    assert {edge.placed.verdict for edge in analysis.edges.values() if edge.child in LEAVES} == {"placed"}
    assert analysis.tree.passed and analysis.moves == () and analysis.answer.tone == "good"
    assert analysis.best_parents["bird"][0] == "animal"


def test_a_scrambled_tree_fails_and_its_moves_restore_the_true_one(project, planted):
    mixed = {"a": ("mammal", "bird", "tree", "joy"), "b": ("fish", "flower", "cereal", "fear")}
    scrambled = open_project(tree_of(mixed | {"c": ("insect", "vegetable", "anger", "sadness")}), model=planted)
    analysis = analyse(scrambled)
    assert [analysis[parent].verdict.label for parent in "abc"] == ["ungrouped"] * 3
    assert not analysis.tree.passed and analysis.answer.tone == "bad"
    repaired = moved(scrambled, *analysis.moves).hierarchy
    assert {frozenset(repaired.children(parent)) for parent in "abc"} == set(map(frozenset, FAMILIES.values()))
    assert len(analysis.moves) == 6


def test_grouped_counts_every_deal(project, rows):
    def statistic(own):
        nearer = [nearness[a, b] > nearness[a, c] for a, b in permutations(own, 2) for c in LEAVES.keys() - own]
        return np.mean(nearer), np.mean(nearer) + 1e-3 * np.mean([cosine[pair] for pair in combinations(own, 2)])

    direction_of = {leaf: direction(rows[leaf]) for leaf in LEAVES}
    cosine = {(a, b): direction_of[a] @ direction_of[b] for a, b in permutations(LEAVES, 2)}
    nearness = {(a, b): cosine[a, b] - np.mean([cosine[b, c] for c in LEAVES if c != b]) / 2 for a, b in cosine}
    own = {"mammal", "bird", "fish", "insect", "tree"}
    deals = [statistic(set(deal))[1] for deal in combinations(LEAVES, 5)]
    grouped = analyse(moved(project, ("tree", "plant", "animal")))["animal"].verdict.grouped
    assert grouped.effect == pytest.approx(statistic(own)[0], abs=1e-5)
    assert grouped.p == pytest.approx(np.mean(np.array(deals) >= statistic(own)[1] - 1e-6))


def test_cousins_that_are_near_everything_do_not_hide_a_family():
    near_all = torch.tensor([0.0] * 4 + [0.15] * 8)
    cosines = near_all + near_all[:, None]
    cosines[:4, :4] += 0.1
    assert cosines[0, 1] < cosines[0, 4]
    assert groupings(cosines, (near_all == 0).float()[None])[0].tolist() == [1]


def test_placed_agrees_with_a_jackknife(planted, rows):
    lists = {"p": {"x": LEAVES["tree"], "a": LEAVES["flower"] + LEAVES["cereal"]}, "rival": LEAVES["bird"]}
    placed = analyse(lists, model=planted).edges["p", "x"].placed
    sides = [rows["tree"], np.vstack([rows["flower"], rows["cereal"]]), rows["bird"]]

    def effect(x, a, b):
        return x.mean(0) @ (direction(a) - direction(b))

    variance = 0
    for at, side in enumerate(sides):
        without = [effect(*sides[:at], np.delete(side, row, 0), *sides[at + 1 :]) for row in range(len(side))]
        variance += (len(side) - 1) * np.var(without)
    assert placed.effect == pytest.approx(effect(*sides), abs=1e-5) and placed.rival == "rival"
    assert placed.error == pytest.approx(variance**0.5, rel=0.1)
    assert stats.norm.sf(placed.effect / placed.error) < placed.p < stats.t.sf(placed.effect / placed.error, 10)


def test_words_that_a_rival_shares_do_not_vouch_for_it(planted):
    def placed(shared):
        lists = {"p": {"x": LEAVES["tree"], "a": LEAVES["flower"]}, "rival": LEAVES["joy"] + shared}
        return analyse(lists, model=planted).edges["p", "x"].placed

    assert placed(LEAVES["tree"]).effect == pytest.approx(placed([]).effect, abs=1e-5)


def test_the_tree_is_set_against_each_other_tree_once(planted, rows):
    families = {name: FAMILIES[name] for name in ("animal", "emotion")}
    tree = analyse(tree_of(families), model=planted).tree
    cosines = [direction(rows[a]) @ direction(rows[b]) for own in families.values() for a, b in combinations(own, 2)]
    assert tree.observed == pytest.approx(np.mean(cosines), abs=1e-5)
    assert len(tree.null) == 34 and tree.p == 1 / 35


def test_one_wrong_branch_is_marked_and_reaches_every_report(project, tmp_path):
    analysis = analyse(moved(project, ("fish", "animal", "emotion")))
    data = to_json(analysis)
    assert data["moves"] == [{"concept": "fish", "from": "emotion", "to": "animal"}]
    (edge,) = (edge for edge in data["edges"] if edge["child"] == "fish")
    assert (edge["placed"]["verdict"], edge["placed"]["rival"]) == ("misplaced", "animal")
    assert "fish under animal" in data["answer"] and analysis.badge("emotion", "fish")[0].endswith("animal")
    assert [row["placed_verdict"] for row in tidy_rows(analysis) if row["id"] == "fish"] == ["misplaced"]
    save_results(analysis, tmp_path / "r.h5")
    with h5py.File(tmp_path / "r.h5") as file:
        assert [file["concepts/id"].asstr()[file[f"moves/{end}"][0]] for end in ("from", "to")] == ["emotion", "animal"]
        assert file["tests/tree/p"][0] == analysis.tree.p and "deals of the leaves" in file["methods"].asstr()[()]


def test_with_too_few_deals_the_edges_decide(planted):
    right = analyse(tree_of({"a": ("mammal", "bird"), "b": ("joy", "fear")}), model=planted)
    wrong = analyse(tree_of({"a": ("mammal", "joy"), "b": ("bird", "fear")}), model=planted)
    assert (right["a"].verdict.label, wrong["a"].verdict.label) == ("distinct", "ungrouped")
    assert right["a"].verdict.grouped is None and right.tree is None


def test_the_looser_of_two_small_parents_is_not_failed_for_the_tighter_ones_sake(planted):
    analysis = analyse(tree_of({name: FAMILIES[name][:3] for name in ("animal", "emotion")}), model=planted)
    verdicts = [analysis[name].verdict for name in ("animal", "emotion")]
    assert sorted(verdict.grouped.p for verdict in verdicts) == [0.05, 0.1]
    assert [verdict.label for verdict in verdicts] == ["distinct"] * 2


def test_without_cousins_the_grouping_is_untested(planted):
    verdict = analyse(tree_of({"a": ("mammal", "joy")}) | {"b": LEAVES["tree"]}, model=planted)["a"].verdict
    assert verdict.label == "distinct" and "grouping is untested" in verdict.sentence


def test_a_second_parent_is_no_rival(project):
    hierarchy = edits.move(project.hierarchy, [("animal", "fish")], "plant", keep_parent=True)
    analysis = analyse(replace(project, hierarchy=hierarchy, settings=project.settings.changed(language="de")))
    assert analysis.edges["plant", "fish"].placed.rival == "emotion" and analysis.moves == ()


def test_a_planted_word_is_sent_home_across_the_tree(project):
    words = [("fish", LEAVES["fish"][0]), ("joy", LEAVES["joy"][0])]
    fits = analyse(replace(project, hierarchy=edits.move_words(project.hierarchy, words, "tree"))).fits
    flagged = {(fit.better, word) for own in fits.values() for word, fit in own.items() if fit.better}
    assert flagged == set(words)


def test_a_word_is_sent_home_to_a_leaf_that_it_would_make_testable(planted):
    word, *four = LEAVES["fish"][:5]
    fits = analyse(open_project({"fish": four, "joy": [*LEAVES["joy"], word]}, model=planted)).fits
    assert {text: fit.better for text, fit in fits["joy"].items() if fit.better} == {word: "fish"}


def test_a_branch_is_sent_home_from_far_away_and_each_stage_can_be_cancelled(planted):
    deep = {
        "alive": tree_of({name: FAMILIES[name] for name in ("animal", "plant")}),
        "mind": tree_of({"emotion": FAMILIES["emotion"]}),
    }
    wrong = moved(open_project(deep, model=planted), ("bird", "animal", "emotion"))
    analysis = analyse(wrong)
    assert analysis.moves[0] == ("bird", "emotion", "animal") and analysis.best_parents["bird"][0] == "animal"
    study = Session("cpu").study(wrong, task := Task())
    branches_of(study)
    task.cancel()
    placed = {edge: result.placed for edge, result in analysis.edges.items() if result.placed}
    for stage in (*(TESTS[name].load() for name in ("grouped", "placed", "tree")), partial(moves_of, placed=placed)):
        with pytest.raises(Cancelled):
            stage(study)


def test_texts_are_placed_too_and_a_group_counts_once(tiny_llama):
    def placed(group_of):
        concepts = [Concept(id, id) for id in ("p", "q")]
        for id, parent, ending in (("a", "p", "ends."), ("b", "p", "ends."), ("c", "q", "or what?")):
            texts = [
                Example(f"The {id} {word} {ending}", group=group_of(id, n)) for n, word in enumerate(LEAVES["joy"])
            ]
            concepts.append(Concept(id, id, (parent,)).listing(texts))
        return analyse(Project("texts", Hierarchy(concepts)), model=tiny_llama, examples="texts").edges["p", "a"].placed

    alone, in_twos = placed(lambda id, n: None), placed(lambda id, n: f"{id}{n // 2}")
    assert alone.verdict == "placed" and in_twos.error == pytest.approx(alone.error * 2**0.5, rel=1e-3)
    assert placed(lambda id, n: f"{id}{n // 4}") is None


def test_the_other_half_of_a_pair_does_not_draw_a_word_to_its_side(tmp_path):
    random, labels = np.random.default_rng(0), ordinary_words()[::9]
    rows = random.standard_normal((len(labels), 600))
    rows[:16] = 2.5 * rows[16:24].repeat(2, 0) + 0.4 * np.tile(rows[24:26], (8, 1)) + rows[26]
    np.save(tmp_path / "m.npy", rows)
    (tmp_path / "m.txt").write_text("\n".join(labels))

    def flagged(paired):
        examples = [Example(word, group=str(at // 2) if paired else None) for at, word in enumerate(labels[:16])]
        sides = Hierarchy(Concept(id, id).listing(examples[side::2]) for side, id in enumerate("ab"))
        fits = analyse(Project("pairs", sides), model=str(tmp_path / "m.npy"), product="euclidean").fits
        return sum(bool(fit.better) for own in fits.values() for fit in own.values())

    assert flagged(paired=True) == 0 < flagged(paired=False)
