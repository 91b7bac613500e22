"""An immutable hierarchy of concepts, in which a concept may have several parents."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, Self

from ..base import limits
from ..base.errors import InputError
from .examples import Example, clean_text, cleaned, listed, mostly_sentences


class Concept(NamedTuple):
    id: str
    name: str
    parents: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    """The label of each example, in the listed order. Without a marked span, that is its text."""
    colour: str | None = None
    exploratory: bool = False
    """Its words were edited on the model's own suggestions."""
    details: tuple[Example, ...] = ()
    """The examples that have a span, a group or values. A plain word costs only its string."""

    @property
    def examples(self) -> tuple[Example, ...]:
        """One for each of `words`."""
        detailed = {example.label: example for example in self.details}
        return tuple(detailed.get(word) or Example(word) for word in self.words)

    def listing(self, entries: Iterable[str | Example]) -> Self:
        """With these examples, cleaned, in the place of its own."""
        words, details = listed(cleaned(entries))
        return self._replace(words=words, details=details)


def unused_id(name: str, taken: Callable[[str], bool]) -> str:
    candidate, number = name, 1
    while taken(candidate):
        number += 1
        candidate = f"{name}-{number}"
    return candidate


class Hierarchy:
    """Siblings stand in the order of `concepts`."""

    def __init__(self, concepts: Iterable[Concept] = ()) -> None:
        self.concepts = tuple(concepts)
        limits.check_limit(len(self.concepts), limits.CONCEPTS, "concepts")
        limits.check_limit(sum(len(concept.words) for concept in self.concepts), limits.WORDS, "words")
        self._by_id: dict[str, Concept] = {}
        self._children: dict[str | None, list[str]] = {}
        for concept in self.concepts:
            if concept.id in self._by_id:
                raise InputError(f"Two concepts have the id “{concept.id}”. Give one of them another id.")
            self._by_id[concept.id] = concept
            for parent in concept.parents or (None,):
                self._children.setdefault(parent, []).append(concept.id)
        self.depth = self._measure_depths()
        """Each concept's longest distance from a root. Parents come before their children."""

    def _measure_depths(self) -> dict[str, int]:
        for parent, children in self._children.items():
            if parent is not None and parent not in self._by_id:
                raise InputError(f"“{self[children[0]].name}” has the parent “{parent}”, which does not exist.")
        waiting = {concept.id: len(concept.parents) for concept in self.concepts}
        depths: dict[str, int] = {}
        level, depth = list(self.roots), 0
        while level:
            limits.check_limit(depth + 1, limits.DEPTH, "levels in a hierarchy")
            depths.update(dict.fromkeys(level, depth))
            below = []
            for parent in level:
                for child in self._children.get(parent, ()):
                    waiting[child] -= 1
                    if not waiting[child]:
                        below.append(child)
            level, depth = below, depth + 1
        if len(depths) < len(self):
            stuck, seen = next(id for id in waiting if id not in depths), set()
            while stuck not in seen:
                seen.add(stuck)
                stuck = next(parent for parent in self[stuck].parents if parent not in depths)
            raise InputError(f"“{self[stuck].name}” is its own ancestor. Remove one link of that cycle.")
        return depths

    def __getitem__(self, id: str) -> Concept:
        return self._by_id[id]

    def __contains__(self, id: object) -> bool:
        return id in self._by_id

    def __iter__(self) -> Iterator[Concept]:
        return iter(self.concepts)

    def __len__(self) -> int:
        return len(self.concepts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hierarchy) and (self is other or self.concepts == other.concepts)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(self.concepts)

    def __reduce__(self) -> tuple:
        """Without the hash, which differs between processes."""
        return Hierarchy, (self.concepts,)

    def __repr__(self) -> str:
        return f"Hierarchy({len(self)} concepts)"

    @property
    def roots(self) -> Sequence[str]:
        return self.children(None)

    def children(self, id: str | None) -> Sequence[str]:
        return self._children.get(id, ())

    @cached_property
    def order(self) -> list[str]:
        """Every concept once, from the top of the tree to its bottom as it is drawn."""
        return self.subtree(*self.roots)

    @cached_property
    def edges(self) -> list[tuple[str, str]]:
        return [(parent, child) for child in self.order for parent in self[child].parents]

    @property
    def words(self) -> list[str]:
        """Every word once."""
        return list(dict.fromkeys(word for concept in self for word in concept.words))

    @cached_property
    def details(self) -> dict[str, Example]:
        """By label, the examples that have a span, a group or values in any concept."""
        return {example.label: example for example in listed(e for concept in self for e in concept.details)[1]}

    def example(self, label: str) -> Example:
        return self.details.get(label) or Example(label)

    @cached_property
    def marks_spans(self) -> bool:
        return any(example.focus for concept in self for example in concept.details)

    @cached_property
    def holds_sentences(self) -> bool:
        """Whether any example has a marked span, or most are sentences."""
        return self.marks_spans or mostly_sentences([word for concept in self for word in concept.words])

    def subtree(self, *ids: str) -> list[str]:
        """The concepts and all their descendants."""
        return _reach(ids, self.children)

    def lineage(self, *ids: str) -> list[str]:
        """The concepts and all their ancestors."""
        return _reach(ids, lambda id: self[id].parents)

    def common_ancestor(self, ids: Sequence[str]) -> str | None:
        """The deepest concept that holds them all, which may be one of them."""
        shared = set.intersection(*(set(self.lineage(id)) for id in ids))
        return max(shared, key=lambda id: (self.depth[id], id), default=None)

    def find(self, name: str) -> str:
        """The id of the concept that the user means. A name wins over an id, which a rename leaves behind."""
        typed = clean_text(name)
        named = [concept.id for concept in self if concept.name == typed]
        named = named or [concept.id for concept in self if concept.name.casefold() == typed.casefold()]
        for id in (name, typed):
            if id in named or (id in self and not named):
                return id
        if len(named) > 1:
            raise InputError(f"Several concepts are named “{name}”. Use an id: {', '.join(named[:8])}.")
        if not named:
            some = ", ".join(self[id].name for id in self.order[:8])
            raise InputError(f"There is no concept named “{name}”. The project starts with: {some}.")
        return named[0]


def _reach(starts: Sequence[str], neighbours: Callable[[str], Sequence[str]]) -> list[str]:
    seen: dict[str, None] = {}
    stack = list(reversed(starts))
    while stack:
        if (id := stack.pop()) not in seen:
            seen[id] = None
            stack.extend(reversed(neighbours(id)))
    return list(seen)
