"""What the tests find on texts, and how often they pass labels that were shuffled.

python benchmarks/texts.py [MODEL]
"""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from harness import DEFAULT

from conceptlens.engine import Concept, Figure, Hierarchy, Project, Task, analyse, measure, open_project
from conceptlens.engine.api.transfer import transfer
from conceptlens.engine.concepts.examples import Example
from conceptlens.engine.measures.verdicts.siblings import findings
from conceptlens.engine.session import shared_session

TRIALS = 1000
_THINGS = ["film", "play", "meal", "hotel", "book", "album", "game", "show", "concert", "lecture", "tour", "exhibition"]
_REVIEWS = ("The {} was {}, and I told my friends so.", "Last week I tried a {} and found it {} from start to end.")


def with_sides(like: Project, first: Iterable[str | Example], second: Iterable[str | Example]) -> Project:
    sides = (Concept(name, name, ("all",)).listing(own) for name, own in (("true", first), ("false", second)))
    return replace(like, hierarchy=Hierarchy([Concept("all", "all"), *sides]))


def shuffled(project: Project, random: np.random.Generator, paired: bool) -> Project:
    pairs = list(zip(*(project.hierarchy[id].examples for id in ("true", "false"))))
    if paired:
        return with_sides(project, *zip(*(pair[::-1] if random.random() < 0.5 else pair for pair in pairs)))
    texts = random.permutation([example.text for pair in pairs for example in pair]).tolist()
    return with_sides(project, texts[::2], texts[1::2])


def reviews(keywords: Sequence[str]) -> list[str]:
    return [review.format(thing, word) for review, thing, word in product(_REVIEWS, _THINGS, keywords)]


def show(title: str, project: Project) -> None:
    verdict = analyse(project)["true"].verdict
    assert verdict is not None and verdict.distinct is not None
    print(f"{title}: {verdict.badge}, AUC {verdict.distinct.effect:.2f}. {verdict.sentence}")


def main(model: str = DEFAULT) -> None:
    cities, facts = (open_project(name, model=model) for name in ("cities", "facts"))
    comparison = measure(cities, Figure(view="compare"))
    print(comparison.series[0].best, comparison.mean.effect.round(1))
    for depth in (2, 12, 20):
        layer = round(depth * comparison.places[0].layers / 32)
        show(f"cities, layer {layer}", cities.with_settings(layer=layer))
    show("reviews", with_sides(cities, reviews(["superb", "delightful"]), reviews(["awful", "tedious"])))
    for other in ("facts", "cities-negated"):
        found = transfer(cities, other).concepts[0]
        print(f"to {other}: {found.verdict}, AUC {found.effect:.2f}, accuracy {found.accuracy:.2f}")

    random, session = np.random.default_rng(0), shared_session("auto")
    for paired in (True, False):
        trials = (session.study(shuffled(cities, random, paired), Task()) for _ in range(TRIALS))
        passed = np.mean([bool((test := findings(study)["true"].outcome) and test.passed) for study in trials])
        print(f"shuffled, {'paired' if paired else 'unpaired'}: distinct in {passed:.1%} of {TRIALS}", flush=True)
    for name, lists in {
        "fitted": lambda: (shuffled(cities, random, True), facts),
        "scored": lambda: (cities, shuffled(facts, random, True)),
    }.items():
        passed = np.mean([transfer(*lists()).concepts[0].verdict != "not-shown" for _ in range(TRIALS // 4)])
        print(f"{name} labels shuffled: transfers or inverted in {passed:.1%} of {TRIALS // 4}", flush=True)
    nine = Figure(view="compare", options={"every": "no"})
    bests = [measure(shuffled(cities, random, True), nine).series[0].best for _ in range(TRIALS // 5)]
    print(f"shuffled: a best layer is named in {np.mean([best.beats_chance for best in bests]):.1%} of {len(bests)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
