"""WordNet's nouns and verbs: search, subtrees, and the paper's rule for a whole hierarchy."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from ..base.errors import InputError
from ..base.shipped import read_compressed
from .hierarchy import Concept, Hierarchy

ROOT_NAMES = {"n": "nouns", "v": "verbs"}


class Synset(NamedTuple):
    name: str
    lemmas: tuple[str, ...]
    parent: str
    size: int
    """Distinct words in it and below it."""


class WordNet:
    """A synset is its row number. A row gives its parents as offsets from itself."""

    def __init__(self) -> None:
        fields = read_compressed("wordnet.tsv.xz").replace("\n", "\t").split("\t")
        self.names = fields[::3]
        self.parents = [
            (row + int(offsets),) if offsets and " " not in offsets else tuple(row + int(o) for o in offsets.split())
            for row, offsets in enumerate(fields[1::3])
        ]
        self.lemmas = [tuple(lemmas.split("|")) for lemmas in fields[2::3]]

    @cached_property
    def rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names)}

    @cached_property
    def children(self) -> dict[int, list[int]]:
        children: dict[int, list[int]] = {}
        for row, parents in enumerate(self.parents):
            for parent in parents:
                children.setdefault(parent, []).append(row)
        return children

    def part_of_speech(self, row: int) -> str:
        return self.names[row].rsplit(".", 2)[1]

    def below(self, row: int, stop_at: Collection[int] = ()) -> list[int]:
        """The synset and its descendants, without those that are reached only through `stop_at`."""
        seen, stack = {}, [row]
        while stack:
            if (current := stack.pop()) not in seen:
                seen[current] = True
                stack.extend(child for child in reversed(self.children.get(current, ())) if child not in stop_at)
        return list(seen)

    def words(self, rows: Iterable[int]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(lemma for row in rows for lemma in self.lemmas[row]))

    def gather[T](self, items: Mapping[str, Collection[T]]) -> dict[int, set[T]]:
        """For each synset, the items of all the words in it and below it."""
        gathered: dict[int, set[T]] = {}
        for row, lemmas in enumerate(self.lemmas):
            for lemma in lemmas:
                if own := items.get(lemma):
                    stack = [row]
                    while stack:
                        held = gathered.setdefault(current := stack.pop(), set())
                        if not held.issuperset(own):
                            held.update(own)
                            stack += self.parents[current]
        return gathered

    def describe(self, row: int) -> Synset:
        parents = ", ".join(self.lemmas[parent][0] for parent in self.parents[row])
        return Synset(self.names[row], self.lemmas[row], parents, len(self.words(self.below(row))))

    def search(self, text: str, limit: int = 60) -> list[Synset]:
        """Synsets with this word, largest first, then those with a word that starts with it."""
        text = text.strip().casefold().replace("_", " ")
        exact, partial = [], []
        for row, lemmas in enumerate(self.lemmas if text else ()):
            folded = [lemma.lower() for lemma in lemmas]
            if text in folded or text == self.names[row].replace("_", " "):
                exact.append(row)
            elif row in self.children and any(lemma.startswith(text) for lemma in folded):
                partial.append(row)

        def described(rows: list[int]) -> list[Synset]:
            return sorted(map(self.describe, rows), key=lambda synset: -synset.size)

        return described(exact) + described(partial[:limit])

    def hierarchy(self, kept: Collection[int]) -> Hierarchy:
        """The kept synsets as concepts. Every other synset gives its words to the kept ones above it."""
        kept = dict.fromkeys(kept)
        own = {row: self.below(row, stop_at=kept) for row in kept}
        parents: dict[int, dict[str, None]] = {row: {} for row in kept}
        for row, absorbed in own.items():
            for child in (child for each in absorbed for child in self.children.get(each, ())):
                if child in kept and child != row:
                    parents[child][self.names[row]] = None
        return Hierarchy(
            Concept(self.names[row], self.lemmas[row][0], tuple(parents[row]), self.words(own[row])) for row in kept
        )

    def subtree(self, name: str, depth: int = 2, least: int = 10) -> Hierarchy:
        """A synset with the descendants, down to `depth` levels, that hold at least `least` words."""
        if name not in self.rows:
            similar = ", ".join(synset.name for synset in self.search(name.split(".")[0])[:6])
            raise InputError(f"WordNet has no synset “{name}”. Give a name such as {similar or 'animal.n.01'}.")
        level = [self.rows[name]]
        kept = dict.fromkeys(level)
        for _ in range(depth):
            children = dict.fromkeys(child for row in level for child in self.children.get(row, ()))
            level = [row for row in children if row not in kept and len(self.words(self.below(row))) >= least]
            kept.update(dict.fromkeys(level))
        return self.hierarchy(kept)

    def papers_rule(self, part: str, tokens: Callable[[list[str]], Mapping[str, Collection[int]]]) -> list[str]:
        """The synsets with more than 50 tokens, with each only child merged into its parent."""
        rows = [row for row in range(len(self.names)) if self.part_of_speech(row) == part]
        sizes = self.gather(tokens(list(self.words(rows))))
        large = {row for row in rows if len(sizes.get(row, ())) > 50}

        def merges_upwards(row: int) -> bool:
            parents = self.parents[row]
            return len(parents) == 1 and sum(child in large for child in self.children[parents[0]]) == 1

        return [self.names[row] for row in sorted(large) if not merges_upwards(row)]

    def whole(self, names: Iterable[str]) -> Hierarchy:
        return self.hierarchy([self.rows[name] for name in names])


@cache
def wordnet() -> WordNet:
    return WordNet()
