"""How often each test is wrong, and how often it finds a true category, on WordNet.

python benchmarks/calibration.py [MODEL [LAYER]]
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from harness import DEFAULT, GPT2

from conceptlens.engine import Analysis, Session, Settings, Task, open_project
from conceptlens.engine.concepts.wordnet import wordnet
from conceptlens.engine.geometry.statistics import auc
from conceptlens.engine.measures.analysis import measure, with_verdicts
from conceptlens.engine.measures.verdicts.background import background_of
from conceptlens.engine.measures.verdicts.outcomes import Outcome, Verdict

TRIALS = 400
SIZES = (5, 10, 20, 40)


class Trials:
    """WordNet's noun categories, as far as one space has words for them."""

    def __init__(self, settings: Settings) -> None:
        self.session, self.settings = Session(), settings
        self.random = np.random.default_rng(0)
        background = background_of(self.session.study(replace(open_project({"none": []}), settings=settings), Task()))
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

    def analyse(self, lists: dict) -> Analysis:
        study = self.session.study(replace(open_project({"top": lists}), settings=self.settings), Task())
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


def calibrate(settings: Settings) -> None:
    trials = Trials(settings)
    print(f"\n{settings.model}, {'unembedding' if settings.layer is None else f'layer {settings.layer}'}")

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


if __name__ == "__main__":
    if sys.argv[1:]:
        calibrate(Settings(model=sys.argv[1], layer=int(sys.argv[2]) if sys.argv[2:] else None))
    else:
        for model in (GPT2, DEFAULT):
            calibrate(Settings(model=model))
