"""Build the WordNet tables in resources/ from WordNet 3.0's database, such as Debian's wordnet-base.

python scripts/build_wordnet.py /usr/share/wordnet
"""

import inspect
import json
import lzma
import random
import re
import sys
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path

import inflect

from conceptlens.engine.concepts.english import replace_ending

PARTS = ("noun", "verb", "adj")
RESOURCES = Path(__file__).parents[1] / "resources"


def records(path: Path) -> list[list[str]]:
    """The fields of each line, without the licence header and the glosses."""
    return [line.partition("|")[0].split() for line in path.read_text().splitlines() if line[0] != " "]


def synsets(database: Path, part: str) -> list[tuple[str, list[str], list[str]]]:
    """Name, parents and lemmas. A synset is named after its first lemma and that lemma's sense number."""
    senses = {fields[0]: fields[-int(fields[2]) :] for fields in records(database / f"index.{part}")}
    names, found = {}, []
    for fields in records(database / f"data.{part}"):
        offset, end = fields[0], 4 + 2 * int(fields[3], 16)
        lemmas = fields[4:end:2]
        pointers = fields[end + 1 : end + 1 + 4 * int(fields[end])]
        first = lemmas[0].lower()
        names[offset] = f"{first}.{part[0]}.{senses[first].index(offset) + 1:02}"
        found.append((offset, [to for kind, to in zip(pointers[::4], pointers[1::4]) if kind == "@"], lemmas))
    return [(names[offset], [names[parent] for parent in parents], lemmas) for offset, parents, lemmas in found]


def base_forms(database: Path) -> dict[str, str]:
    """The word that each tense, comparative or irregular plural is a form of."""
    nouns, verbs, adjectives = ({fields[0] for fields in records(database / f"index.{part}")} for part in PARTS)
    bases: dict[str, str] = {}
    for word in sorted(verbs | adjectives, key=lambda word: (word.endswith("e"), word)):  # `hoped` is not from `hop`
        stem = word.removesuffix("e")
        if word in adjectives and len(word) <= 6:  # `liver` and `owner` are no comparatives
            bases |= {form: word for form in (f"{stem}er", f"{stem}est") if form in adjectives or form not in nouns}
        if word in verbs and len(word) > 2:
            present = re.sub("(?<=[^aeiou])y$", "ie", re.sub("(s|x|z|ch|sh|o)$", r"\1e", word)) + "s"
            ongoing = f"{word if word.endswith(('ee', 'oe', 'ye')) else stem}ing"
            bases |= dict.fromkeys([present, ongoing, f"{stem}ed"], word)
    for part in reversed(PARTS):
        bases |= {form: base for form, base, *_ in records(database / f"{part}.exc")}
    bases |= {"going": "go", "goes": "go", "doing": "do", "does": "do", "being": "be"}
    return {form: base for form, base in sorted(bases.items()) if form != base and form.isalpha()}


def plural_endings(words: set[str]) -> dict[str, str]:
    """inflect's plurals as a table of endings, which gives its answer for all these words.

    inflect takes over a second to import. Each ending is tried behind a made-up stem, so new words fit too.
    """
    plural = cache(inflect.engine().plural)
    endings = {"": "s"}
    while wrong := sorted(
        (word for word in words if replace_ending(word, endings) != plural(word)), key=lambda word: (len(word), word)
    ):
        for word in wrong:
            for ending in (word[cut:] for cut in reversed(range(len(word)))):
                made_up = f"zq{ending}"
                if plural(made_up) != replace_ending(made_up, endings) and plural(made_up).startswith("zq"):
                    endings[ending] = plural(made_up)[2:]
            if replace_ending(word, endings) != plural(word):
                endings[f" {word}"] = plural(word)
    return endings


def english(database: Path) -> list[object]:
    """The fields of `English`, in engine/concepts/english.py."""
    common, names = set(), set()
    for fields in (fields for part in PARTS for fields in records(database / f"data.{part}")):
        lemmas = [lemma.partition("(")[0] for lemma in fields[4 : 4 + 2 * int(fields[3], 16) : 2] if "_" not in lemma]
        common |= {lemma for lemma in lemmas if lemma.islower()}
        names |= {lemma.lower() for lemma in lemmas if "@i" in fields and not lemma.islower()}
    bases = base_forms(database)
    special = set(re.findall(r"[a-z]+", inspect.getsource(inflect).lower()))  # the words in its own tables
    words = {word for word in common | names | special | bases.keys() if word.isalpha()}
    words |= {plural.lower() for plural in map(inflect.engine().plural, words)}
    return [plural_endings(words), bases, " ".join(sorted(common)), " ".join(sorted(names))]


def layer_background(database: Path, table: list[tuple[str, list[str], list[str]]]) -> dict[str, list[str]]:
    """Two disjoint lists for a layer: one to whiten with, and one to test against.

    Both mix common words (mostly single tokens), rare ones and phrases. Common means seen in WordNet's
    tagged corpus. The whitening list holds none of the commonest, which projects are most likely to use.
    """
    seen: Counter[str] = Counter()
    for key, _, count in records(database / "cntlist.rev"):
        seen[key.partition("%")[0]] += int(count)
    draw, used = random.Random(0), set[str]()

    def pick(part: str, count: int, wanted: Callable[[str], bool]) -> list[str]:
        lemmas = {lemma for name, _, own in table if name.rsplit(".", 2)[1] == part for lemma in own}
        pool = sorted(w for w in lemmas - used if re.fullmatch("[a-z]{3,}(_[a-z]+){0,2}", w) and wanted(w))
        used.update(chosen := draw.sample(pool, count))
        return [lemma.replace("_", " ") for lemma in chosen]

    def rare(word: str) -> bool:
        return "_" not in word and not seen[word]

    def phrase(word: str) -> bool:
        return "_" in word

    tested = pick("v", 1100, lambda w: "_" not in w and seen[w] > 3) + pick(
        "n", 1500, lambda w: "_" not in w and seen[w] > 1
    )
    tested += pick("n", 700, rare) + pick("n", 700, phrase)
    whitening = (
        pick("n", 1000, lambda w: "_" not in w and 0 < seen[w] < 4) + pick("n", 1000, rare) + pick("n", 1000, phrase)
    )
    return {"whitening": sorted(whitening), "tested": sorted(tested)}


def main(database: Path) -> None:
    table = synsets(database, "noun") + synsets(database, "verb")
    row = {name: number for number, (name, _, _) in enumerate(table)}
    lines = [
        f"{name}\t{' '.join(str(row[parent] - number) for parent in parents)}\t{'|'.join(lemmas).replace('_', ' ')}"
        for number, (name, parents, lemmas) in enumerate(table)
    ]
    (RESOURCES / "wordnet.tsv.xz").write_bytes(lzma.compress("\n".join(lines).encode(), preset=9))
    (RESOURCES / "english.json.xz").write_bytes(lzma.compress(json.dumps(english(database)).encode()))
    background = json.dumps(layer_background(database, table))
    (RESOURCES / "layer-background.json.xz").write_bytes(lzma.compress(background.encode()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
