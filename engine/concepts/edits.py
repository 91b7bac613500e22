"""Every edit maps a hierarchy to a new one, so undoing is only going back."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence

from ..base.errors import InputError
from .hierarchy import Concept, Hierarchy, clean_text, clean_words, unused_id

Link = tuple[str | None, str]
"""A concept where it is shown: (parent, child). The parent of a root is None."""


def parse_words(text: str) -> tuple[str, ...]:
    """Typed or pasted words, separated by lines, commas or tabs."""
    return clean_words(part.strip().strip('"') for part in re.split(r"[\n\r\t,，、]", text))


def _changed(hierarchy: Hierarchy, ids: Collection[str], change: Callable[[Concept], Concept]) -> Hierarchy:
    return Hierarchy(change(concept) if concept.id in ids else concept for concept in hierarchy)


def _checked_name(name: str) -> str:
    if not (name := clean_text(name)):
        raise InputError("A concept needs a name.")
    return name


def add_concept(hierarchy: Hierarchy, name: str, parent: str | None) -> Hierarchy:
    """The new concept is the last of `concepts`."""
    name = _checked_name(name)
    return Hierarchy([*hierarchy, Concept(unused_id(name, hierarchy.__contains__), name, (parent,) if parent else ())])


def rename(hierarchy: Hierarchy, id: str, name: str) -> Hierarchy:
    return _changed(hierarchy, {id}, lambda concept: concept._replace(name=_checked_name(name)))


def recolour(hierarchy: Hierarchy, ids: Collection[str], colour: str) -> Hierarchy:
    return _changed(hierarchy, ids, lambda concept: concept._replace(colour=colour))


def delete(hierarchy: Hierarchy, links: Collection[Link]) -> Hierarchy:
    """Cut the links. A concept goes with its last parent, and stays wherever else it is shown."""
    cut, gone = set(links), set()
    parents = {}
    for id in hierarchy.depth:
        before = hierarchy[id].parents
        parents[id] = tuple(parent for parent in before if (parent, id) not in cut and parent not in gone)
        if not parents[id] and (before or (None, id) in cut):
            gone.add(id)
    kept = (concept for concept in hierarchy if concept.id not in gone)
    return Hierarchy(c if c.parents == parents[c.id] else c._replace(parents=parents[c.id]) for c in kept)


def would_cycle(hierarchy: Hierarchy, ids: Iterable[str], parent: str | None) -> bool:
    return parent is not None and not set(hierarchy.lineage(parent)).isdisjoint(ids)


def move(
    hierarchy: Hierarchy,
    links: Sequence[Link],
    parent: str | None,
    row: int | None = None,
    keep_parent: bool = False,
    suggested: bool = False,
) -> Hierarchy:
    """Put concepts under `parent`, before the child now in `row`. With `keep_parent` they gain a second one.

    `suggested` says that the model proposed this move, which makes their verdicts exploratory.
    """
    ids = dict.fromkeys(child for _, child in links)
    if would_cycle(hierarchy, ids, parent):
        raise InputError("A concept cannot go under itself or one of its descendants.")
    cut = set() if keep_parent else set(links)
    moved = []
    for id in ids:
        others = [old for old in hierarchy[id].parents if (old, id) not in cut or old == parent]
        parents = tuple(dict.fromkeys([*others, *([parent] if parent else [])]))
        moved.append(hierarchy[id]._replace(parents=parents, exploratory=hierarchy[id].exploratory or suggested))
    following = () if row is None else hierarchy.children(parent)[row:]
    before = next((id for id in following if id not in ids), None)
    rest = [concept for concept in hierarchy if concept.id not in ids]
    place = next((index for index, concept in enumerate(rest) if concept.id == before), len(rest))
    return Hierarchy([*rest[:place], *moved, *rest[place:]])


def merge(hierarchy: Hierarchy, ids: Sequence[str]) -> Hierarchy:
    """One concept with the words, children and parents of all. It keeps the name of the highest."""
    keeper = min(ids, key=hierarchy.depth.__getitem__)
    parts = [hierarchy[id] for id in dict.fromkeys([keeper, *ids])]
    below = set(hierarchy.subtree(*ids))
    whole = parts[0]._replace(
        parents=tuple(dict.fromkeys(parent for part in parts for parent in part.parents if parent not in below)),
        words=tuple(dict.fromkeys(word for part in parts for word in part.words)),
        exploratory=any(part.exploratory for part in parts),
    )
    merged = set(ids)

    def adopted(concept: Concept) -> Concept:
        if merged.isdisjoint(concept.parents):
            return concept
        return concept._replace(parents=tuple(dict.fromkeys(keeper if p in merged else p for p in concept.parents)))

    return Hierarchy(whole if c.id == keeper else adopted(c) for c in hierarchy if c.id == keeper or c.id not in merged)


def add_words(hierarchy: Hierarchy, id: str, words: Iterable[str], suggested: bool = False) -> Hierarchy:
    """`suggested` says that the model proposed this edit, which makes the verdict exploratory."""
    concept = hierarchy[id]
    together = tuple(dict.fromkeys([*concept.words, *clean_words(words)]))
    return _changed(hierarchy, {id}, lambda c: c._replace(words=together, exploratory=c.exploratory or suggested))


def remove_words(hierarchy: Hierarchy, entries: Collection[tuple[str, str]], suggested: bool = False) -> Hierarchy:
    """Each entry is (concept, word)."""
    unwanted = set(entries)

    def trimmed(concept: Concept) -> Concept:
        words = tuple(word for word in concept.words if (concept.id, word) not in unwanted)
        return concept._replace(words=words, exploratory=concept.exploratory or suggested)

    return _changed(hierarchy, {id for id, _ in entries}, trimmed)


def move_words(
    hierarchy: Hierarchy, entries: Sequence[tuple[str, str]], target: str, suggested: bool = False
) -> Hierarchy:
    trimmed = remove_words(hierarchy, [entry for entry in entries if entry[0] != target], suggested)
    return add_words(trimmed, target, (word for _, word in entries), suggested)


def respell(hierarchy: Hierarchy, id: str, word: str, text: str) -> Hierarchy:
    """Replace a word, in its place, with the words of `text`."""
    words = [new for old in hierarchy[id].words for new in (parse_words(text) if old == word else (old,))]
    return _changed(hierarchy, {id}, lambda concept: concept._replace(words=tuple(dict.fromkeys(words))))


def graft(hierarchy: Hierarchy, branch: Hierarchy, parent: str | None) -> Hierarchy:
    """Add another hierarchy under `parent`. Ids that are taken get a number."""
    taken = {concept.id for concept in hierarchy}
    ids = {}
    for concept in branch:
        ids[concept.id] = unused_id(concept.id, taken.__contains__)
        taken.add(ids[concept.id])
    top = (parent,) if parent else ()
    added = (c._replace(id=ids[c.id], parents=tuple(ids[p] for p in c.parents) or top) for c in branch)
    return Hierarchy([*hierarchy, *added])
