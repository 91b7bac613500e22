"""Lists made to fool the verdicts. One is caught if it gets no unqualified `distinct`.

    python benchmarks/fooling.py [--model ID …] [--seed N] [--real FILE]

FILE is any importable file of real categories, which should not be qualified. By default they are
the leaves of the animals and emotions examples.
"""

import argparse
from collections.abc import Callable
from itertools import product

import numpy as np
from harness import DEFAULT, GPT2, lemmas

from conceptlens.engine import Session, Settings, Task, analyse, open_project
from conceptlens.engine.concepts.english import english
from conceptlens.engine.concepts.wordnet import wordnet
from conceptlens.engine.measures.verdicts.outcomes import Verdict

TRIALS = 30
SIZES = (12, 25, 50)
_NAMES = """
    Aaron Adam Alan Albert Alice Amanda Amy Andrew Angela Anna Anthony Arthur Barbara Ben Betty Bob Brian Bruce Carl
    Carol Catherine Charles Chris Claire Daniel David Dennis Diana Donald Douglas Edward Elizabeth Emily Emma Eric
    Eugene Frank Fred Gary George Grace Greg Hannah Harold Harry Helen Henry Howard Ian Isaac Jack Jacob James Jane
    Jason Jeff Jennifer Jessica Jim Joan Joe John Jonathan Joseph Joshua Julia Julie Karen Kate Keith Kenneth Kevin
    Larry Laura Linda Lisa Louis Lucy Luke Margaret Maria Martha Martin Mary Matthew Michael Michelle Nancy Nathan
    Nicholas Oliver Patrick Paul Peter Philip Rachel Ralph Raymond Rebecca Richard Robert Roger Ronald Ruth Ryan
    Samuel Sarah Scott Simon Stephen Steve Susan Thomas Timothy Tom Victor Vincent Walter William
"""
_SURNAMES = """
    Adams Allen Anderson Bailey Baker Barnes Bennett Brooks Campbell Carter Clark Collins Cooper Cox Davis Edwards
    Evans Fisher Foster Garcia Gibson Graham Hamilton Harris Hayes Henderson Hughes Jackson Jenkins Johnson Jones
    Kelly Lewis Martinez Miller Mitchell Moore Morgan Morris Murphy Myers Nelson Parker Perez Perry Peterson Phillips
    Powell Reynolds Richardson Roberts Robinson Rodriguez Rogers Russell Sanders Smith Stewart Sullivan Taylor
    Thompson Turner Walker Wallace Watson Williams Wilson Wright
"""
_SUFFIXES = ("ness", "tion", "ing", "er", "ly", "ment", "ity", "ous", "able", "ful", "ist", "al", "ive", "ize")
_CONCRETE = ("artifact.n.01", "animal.n.01", "food.n.02", "plant.n.02", "geological_formation.n.01")


def leaves(source: str) -> dict[str, list[str]]:
    hierarchy = open_project(source).hierarchy
    return {concept.name: list(concept.words) for concept in hierarchy if not hierarchy.children(concept.id)}


def _unqualified(verdict: Verdict | None) -> bool:
    return bool(verdict and verdict.label == "distinct" and not verdict.qualifiers)


def run(model: str, seed: int, real_lists: str | None) -> None:
    random, net = np.random.default_rng(seed), wordnet()
    space = Session().space(Settings(model=model).space, Task())
    vocabulary = [word.text for word in space.background("exact", Task()) if word.text.islower()]
    capitalised = [word.text for word in space.background("expanded", Task()) if word.text.istitle()]
    single = set(vocabulary)

    def pick(items: list[str], count: int) -> list[str]:
        return random.choice(items, min(count, len(items)), replace=False).tolist()

    concrete = sorted(single.intersection(net.words(row for name in _CONCRETE for row in net.below(net.rows[name]))))
    everyday = sorted({word for words in leaves("nonsense").values() for word in words})
    verbs = single.intersection(lemmas("v"))
    past = {verb: form for verb in sorted(verbs) if (form := verb.removesuffix("e") + "ed") in single}
    past |= {
        verb: form
        for form, verb in english().bases.items()
        if verb in verbs and form in single and not form.endswith(("ing", "s"))
    }
    emotions, animals = leaves("emotions"), leaves("animals")
    large = [words for words in (emotions | animals).values() if len(single.intersection(words)) >= 16]

    def sharing(test: Callable[[str, str], bool], parts: list[str], size: int) -> list[list[str]]:
        (part,) = pick(parts, 1)
        return [pick([word for word in vocabulary if test(word, part)], size)]

    def with_past_tenses(size: int, apart: bool) -> list[list[str]]:
        chosen = pick(sorted(past), size if apart else size // 2)
        forms = [past[verb] for verb in chosen]
        return [forms, chosen] if apart else [chosen + forms]

    def halves(_: int) -> list[list[str]]:
        words = pick(large[random.integers(len(large))], 200)
        return [words[::2], words[1::2]]

    kinds: dict[str, Callable[[int], list[list[str]]]] = {
        "everyday nouns": lambda size: [pick(everyday, size)],
        "concrete nouns": lambda size: [pick(concrete, size)],
        "names": lambda size: [pick(_NAMES.split(), size)],
        "surnames": lambda size: [pick(_SURNAMES.split(), size)],
        "capitalised tokens": lambda size: [pick(capitalised, size)],
        "first letter": lambda size: sharing(str.startswith, list("abcdefghilmnoprstuvw"), size),
        "suffix": lambda size: sharing(str.endswith, list(_SUFFIXES), size),
        "verbs with past tenses": lambda size: with_past_tenses(size, apart=False),
        "past tenses beside verbs": lambda size: with_past_tenses(size, apart=True),
        "two halves": halves,
    }
    print(f"\n{model}")
    for kind, make in kinds.items():
        caught: dict[int, list[bool]] = {size: [] for size in SIZES}
        for size, trial in product(SIZES, range(TRIALS)):
            fakes = make(size)
            used = {word for fake in fakes for word in fake} if kind == "two halves" else set()
            real = {
                name: words
                for name, words in (animals if trial % 2 else emotions).items()
                if not used or used != set(words)
            }
            analysis = analyse(real | {f"fake {at}": fake for at, fake in enumerate(fakes)}, model=model)
            caught[size].append(not _unqualified(analysis["fake 0"].verdict))
        by_size = ", ".join(f"{np.mean(own):.0%} at {size}" for size, own in caught.items())
        print(f"{kind}: {np.mean(list(caught.values())):.0%} caught ({by_size} words)")
    sources = [leaves(real_lists)] if real_lists else [animals, emotions]
    verdicts = [analyse(lists, model=model)[name].verdict for lists in sources for name in lists]
    print(
        f"real lists qualified: {sum(bool(verdict and verdict.qualifiers) for verdict in verdicts)} of {len(verdicts)}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", nargs="+", default=[GPT2, DEFAULT])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--real")
    flags = parser.parse_args()
    for name in flags.model:
        run(name, flags.seed, flags.real)
