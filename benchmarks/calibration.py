"""How often each test is wrong, and how often it finds what is there.

python benchmarks/calibration.py [--model ID [--layer N]] [--seed N] [--only words | branches]
"""

import argparse
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import torch
from harness import DEFAULT, GPT2, HERE

from conceptlens.engine import Analysis, Hierarchy, Project, Session, Settings, Task, open_project
from conceptlens.engine.concepts import edits
from conceptlens.engine.concepts.wordnet import wordnet
from conceptlens.engine.geometry.statistics import auc
from conceptlens.engine.measures.analysis import measure, with_verdicts
from conceptlens.engine.measures.study import Study
from conceptlens.engine.measures.verdicts import grouped, placed
from conceptlens.engine.measures.verdicts.background import background_of
from conceptlens.engine.measures.verdicts.judge import judge, outcomes_in
from conceptlens.engine.measures.verdicts.outcomes import Finding, Outcome, Verdict
from conceptlens.engine.measures.verdicts.repair import moves_of
from conceptlens.engine.measures.verdicts.word_fit import word_fits

Tree = dict[str, dict[str, list[str]]]
TREES = 200
EDITED_TREES = 1000
TRIALS = 400
SIZES = (5, 10, 20, 40)


class Trials:
    """WordNet's noun categories, as far as one space has words for them."""

    def __init__(self, settings: Settings, seed: int) -> None:
        self.session, self.settings = Session(), settings
        self.random = np.random.default_rng(seed)
        background = background_of(self.study({"none": []}))
        self.words = background.texts[: background.plain]
        net = wordnet()
        gathered = net.gather({word: [word] for word in self.words})
        self.members = {row: sorted(own) for row, own in gathered.items() if net.part_of_speech(row) == "n"}
        self.edges = [
            (parent, row)
            for row, own in self.members.items()
            for parent in net.parents[row]
            if 10 <= len(own) <= 400 and len(own) + 10 <= len(self.members[parent]) <= 800
        ]

    def pick(self, items: Sequence, count: int = 1) -> list:
        return [items[at] for at in self.random.choice(len(items), min(count, len(items)), replace=False)]

    def study(self, lists: dict | Hierarchy) -> Study:
        hierarchy = lists if isinstance(lists, Hierarchy) else open_project({"top": lists}).hierarchy
        return self.session.study(Project(hierarchy=hierarchy, settings=self.settings), Task())

    def analyse(self, lists: dict) -> Analysis:
        study = self.study(lists)
        return with_verdicts(measure(study), study)

    def verdict(self, *lists: Sequence[str]) -> Verdict:
        """Of the first list, beside the others."""
        verdict = self.analyse({str(at): list(words) for at, words in enumerate(lists)})["0"].verdict
        assert verdict is not None
        return verdict

    def rest(self, parent: int, child: int) -> list[str]:
        return sorted(set(self.members[parent]) - set(self.members[child]))


def _share(outcomes: Sequence[Outcome | None], by_p: bool = False) -> str:
    tested = [outcome.p <= 0.05 if by_p else outcome.passed for outcome in outcomes if outcome][:TRIALS]
    return f"{np.mean(tested):.1%} of {len(tested)}"


def _until_tested(trial: Callable[[], Verdict], test: str) -> list[Verdict]:
    """A trial in which two words count as one can fall short of the 5 that a test needs."""
    verdicts: list[Verdict] = []
    while len(verdicts) < TRIALS:
        if getattr(verdict := trial(), test):
            verdicts.append(verdict)
    return verdicts


def calibrate_words(trials: Trials) -> None:
    def redealt() -> Verdict:
        (size,), (parent, _) = trials.pick(SIZES[:3]), trials.pick(trials.edges)[0]
        words = trials.pick(trials.members[parent], 2 * size)
        return trials.verdict(words[::2], words[1::2])

    found = [
        v.coherent
        for v in _until_tested(lambda: trials.verdict(trials.pick(trials.words, trials.pick(SIZES)[0])), "coherent")
    ]
    print(f"random words coherent: {_share(found)} (by p alone, {_share(found, True)})")
    found = [verdict.distinct for verdict in _until_tested(redealt, "distinct")]
    print(f"re-dealt siblings distinct: {_share(found)} (by p alone, {_share(found, True)})")

    edges: dict[bool, list[tuple[Outcome, float]]] = {True: [], False: []}
    for true, results in edges.items():
        while len(results) < TRIALS:
            (parent, child), (_, other) = trials.pick(trials.edges, 2)
            own = trials.members[child if true else other]
            if true or len(set(own) & set(trials.members[parent])) <= len(own) / 10:
                edge = trials.analyse({"child": own, "words": trials.rest(parent, child)}).edges["top", "child"]
                results += [(edge.related, edge.cosine_a)] if edge.related and edge.cosine_a is not None else []
    print(
        f"grafted edges related: {_share([o for o, _ in edges[False]])}; "
        f"true edges: {_share([o for o, _ in edges[True]])}"
    )
    for name, score in (("related", lambda o, _: -o.p), ("orthogonality", lambda _, cosine: -abs(cosine))):
        sides = (torch.tensor([score(*result) for result in results]) for results in edges.values())
        print(f"AUC of {name}, true against grafted: {auc(*sides):.3f}")

    for size in SIZES:
        fitting = [edge for edge in trials.edges if min(len(trials.members[edge[1]]), len(trials.rest(*edge))) >= size]

        def true_category(fitting: list = fitting, size: int = size) -> Verdict:
            parent, child = trials.pick(fitting)[0]
            return trials.verdict(
                trials.pick(trials.members[child], size), trials.pick(trials.rest(parent, child), size)
            )

        verdicts = _until_tested(true_category, "distinct")
        print(
            f"power at {size} words: coherent {_share([v.coherent for v in verdicts])}, "
            f"distinct {_share([v.distinct for v in verdicts])}"
        )


def _outcomes(findings: Mapping[Any, Finding]) -> list[Outcome]:
    return list(outcomes_in(findings).values())


def _rate(hits: Sequence[object]) -> str:
    return f"{np.mean(list(map(bool, hits))):.1%} of {len(hits)}"


def everyday_trees(trials: Trials, parents: int = 3, children: int = 4) -> Iterator[Tree]:
    """Random trees of those model-labelled categories that have enough words in this space."""
    families = json.loads((HERE / "everyday.json").read_text("utf-8"))
    study = trials.study(families)
    usable = {
        family: {leaf: [word.text for word in study.words[leaf]] for leaf in leaves}
        for family, leaves in families.items()
        if all(len(study.merged(study.words[leaf]).words) >= 5 for leaf in leaves)
    }
    while True:
        chosen = trials.pick(list(usable), parents)
        yield {family: dict(trials.pick(list(usable[family].items()), children)) for family in chosen}


def scrambled(trials: Trials, tree: Tree) -> Tree:
    """The same leaves dealt at random. A deal that restores one of the true parents is no scrambled tree."""
    leaves = [leaf for family in tree.values() for leaf in family.items()]
    while True:
        dealt = trials.pick(leaves, len(leaves))
        mixed = {f"mixed {at}": dict(dealt[at :: len(tree)]) for at in range(len(tree))}
        if not any(family in tree.values() for family in mixed.values()):
            return mixed


def _moves(study: Study) -> tuple:
    return moves_of(study, outcomes_in(placed.findings(study)))


def calibrate_everyday_trees(trials: Trials) -> None:
    for shape, count in (((3, 4), TREES), ((2, 3), TREES // 2), ((2, 2), TREES // 2)):
        trees = list(islice(everyday_trees(trials, *shape), count))
        for kind, own in (("true", trees), ("scrambled", [scrambled(trials, tree) for tree in trees])):
            judged = [(tree, judge(trials.study(tree))) for tree in own]
            parents = [result.verdicts[parent].label == "distinct" for tree, result in judged for parent in tree]
            whole = [found.passed for _, result in judged if (found := result.findings["tree"][None].outcome)]
            edges = [outcome.verdict for _, result in judged for outcome in _outcomes(result.findings["placed"])]
            print(
                f"{kind} trees of {shape[0]} × {shape[1]}: parents distinct {_rate(parents)}; "
                f"trees pass {_rate(whole) if whole else 'untested'}; "
                f"edges placed {_rate([v == 'placed' for v in edges])}; "
                f"trees with a move {_rate([result.moves for _, result in judged])}"
            )

    undone, alone, sent_home, flagged = [], [], [], []
    for tree in islice(everyday_trees(trials), EDITED_TREES):
        hierarchy, (home, away) = trials.study(tree).hierarchy, trials.pick(list(tree), 2)
        (leaf,) = trials.pick(list(tree[home]))
        moves = _moves(trials.study(edits.move(hierarchy, [(home, leaf)], away)))
        undone.append(moves[:1] == ((leaf, away, home),))
        alone.append(undone[-1] and len(moves) == 1)

        homes = {word: leaf for family in tree.values() for leaf, words in family.items() for word in words}
        planted = trials.pick(list(homes), 4)
        for word in planted:
            (other,) = trials.pick(sorted(set(homes.values()) - {homes[word]}))
            hierarchy = edits.move_words(hierarchy, [(homes[word], word)], other)
        better = {word: fit.better for own in word_fits(trials.study(hierarchy)).values() for word, fit in own.items()}
        sent_home += [better[word] == homes[word] for word in planted]
        flagged += [better[word] for word in better if word not in planted]
    print(f"one branch moved: the first move undoes it {_rate(undone)}, and is the only one {_rate(alone)}")
    print(f"four words planted: sent home {_rate(sent_home)}; right words flagged {_rate(flagged)}")


def _siblings(trials: Trials, parent: int) -> list[int]:
    net = wordnet()
    return [row for top in net.parents[parent] for row in net.children[top] if row != parent and row in trials.members]


def calibrate_wordnet_edges(trials: Trials) -> None:
    net, members = wordnet(), trials.members

    def verdict(child: int, own: list[str], rival: list[str]) -> list[str | None]:
        study = trials.study({"home": {"branch": members[child], "words": own}, "rival": rival})
        return [outcome.verdict for outcome in _outcomes(placed.findings(study))]

    # Every edge meets every uncle, so no draw decides a rate. Each edge weighs the same.
    by_edge: dict[str, list[list[str | None]]] = {"true WordNet edges": [], "grafts onto an uncle": []}
    for parent, child in trials.edges:
        others = (row for row in _siblings(trials, parent) if row not in net.parents[child])
        uncles = [row for row in others if len(trials.rest(row, parent)) >= 10]
        sides = [(trials.rest(parent, child), trials.rest(uncle, child)) for uncle in uncles]
        for results, order in zip(by_edge.values(), (1, -1)):
            if found := [name for pair in sides for name in verdict(child, *pair[::order])]:
                results.append(found)
    for kind, results in by_edge.items():
        rates = (
            f"{name} {np.mean([found.count(name) / len(found) for found in results]):.1%}"
            for name in ("placed", "misplaced")
        )
        print(f"{kind}: {', '.join(rates)}, of {len(results)} edges in {sum(map(len, results))} trials")


def calibrate_wordnet_parents(trials: Trials) -> None:
    net, members = wordnet(), trials.members
    for size in (3, 4, 5):
        large = {row: [c for c in net.children.get(row, ()) if 8 <= len(members.get(c, ())) <= 400] for row in members}
        couples = [(a, b) for a in members for b in _siblings(trials, a) if min(len(large[a]), len(large[b])) >= size]
        passed: dict[bool, list[bool]] = {True: [], False: []}
        for _ in range(TREES):
            rows = [row for parent in trials.pick(couples)[0] for row in trials.pick(large[parent], size)]
            for true, order in ((True, rows), (False, trials.pick(rows, len(rows)))):
                lists = [(f"leaf {at}", members[row]) for at, row in enumerate(order)]
                found = grouped.findings(trials.study({"a": dict(lists[:size]), "b": dict(lists[size:])}))
                passed[true] += [outcome.passed for outcome in _outcomes(found)]
        print(
            f"WordNet parents grouped, {size} children a side: true {_rate(passed[True])}, dealt {_rate(passed[False])}"
        )

    if trials.settings.layer is None:  # a layer would have to read all 120,000 entries
        whole = judge(trials.study(open_project("wordnet-nouns").hierarchy))
        edges = [outcome.verdict for outcome in _outcomes(whole.findings["placed"])]
        rates = ", ".join(f"{name} {_rate([v == name for v in edges])}" for name in ("placed", "misplaced"))
        print(f"all of WordNet's large nouns, against every rival: {rates}")
        broad = ["broad" in verdict.qualifiers for verdict in whole.verdicts.values()]
        print(f"WordNet's large categories called broad: {_rate(broad)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--layer", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=("words", "branches"))
    flags = parser.parse_args()
    for model, layer in [(flags.model, flags.layer)] if flags.model else [(GPT2, None), (DEFAULT, None), (DEFAULT, 16)]:
        print(f"\n{model}, {'unembedding' if layer is None else f'layer {layer}'}")
        trials = Trials(Settings(model=model, layer=layer), flags.seed)
        if flags.only != "branches":
            calibrate_words(trials)
        if flags.only != "words":
            calibrate_everyday_trees(trials)
            calibrate_wordnet_edges(trials)
            calibrate_wordnet_parents(trials)
