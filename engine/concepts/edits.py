"""Every edit maps a hierarchy to a new one, so undoing is only going back."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from ..base.errors import InputError
from .examples import Example, clean_entry, clean_text, cleaned, is_sentence, listed
from .hierarchy import Concept, Hierarchy, unused_id

Link = tuple[str | None, str]
"""A concept where it is shown: (parent, child). The parent of a root is None."""


def parse_words(text: str, texts: bool = False) -> tuple[str, ...]:
    """Typed or pasted entries. Words are separated by lines, commas or tabs; with `texts`, only by lines.

    A line that is a sentence stays whole either way.
    """
    entries = []
    for line in re.split(r"[\n\r]", text):
        parts = [part.strip().strip('"') for part in re.split(r"[\t,，、]", line)]
        entries += [line] if texts or _is_one_sentence(line.strip(), parts) else parts
    return tuple(dict.fromkeys(filter(None, map(clean_entry, entries))))


def _is_one_sentence(line: str, parts: Sequence[str]) -> bool:
    """Between the commas of a list stand only words and short phrases."""
    sentences = sum(map(is_sentence, parts))
    closed = line.endswith((".", "!", "?", "。", "！", "？")) and not line.endswith(("..", "etc."))
    return "\t" not in line and (sentences >= len(parts) / 3 or (closed and sentences > 0))


def _with_examples(concept: Concept, entries: Iterable[str | Example], suggested: bool = False) -> Concept:
    words, details = listed(entries)
    return concept._replace(words=words, details=details, exploratory=concept.exploratory or suggested)


def _entries(concept: Concept) -> Sequence[str | Example]:
    return concept.examples if concept.details else concept.words


def _changed(hierarchy: Hierarchy, ids: Collection[str], change: Callable[[Concept], Concept]) -> Hierarchy:
    return Hierarchy(change(concept) if concept.id in ids else concept for concept in hierarchy)


def _checked_name(name: str) -> str:
    if not (name := clean_text(name)):
        raise InputError("A concept needs a name.")
    return name


def add_concept(hierarchy: Hierarchy, name: str, parent: str | None) -> Hierarchy:
    """Add an empty concept under `parent`. It is the last of `concepts`."""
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
    whole = _with_examples(parts[0], (entry for part in parts for entry in _entries(part)))._replace(
        parents=tuple(dict.fromkeys(parent for part in parts for parent in part.parents if parent not in below)),
        exploratory=any(part.exploratory for part in parts),
    )
    merged = set(ids)

    def adopted(concept: Concept) -> Concept:
        if merged.isdisjoint(concept.parents):
            return concept
        return concept._replace(parents=tuple(dict.fromkeys(keeper if p in merged else p for p in concept.parents)))

    return Hierarchy(whole if c.id == keeper else adopted(c) for c in hierarchy if c.id == keeper or c.id not in merged)


def add_words(hierarchy: Hierarchy, id: str, words: Iterable[str | Example], suggested: bool = False) -> Hierarchy:
    """Add words to a concept. `suggested` says that the model proposed them, which makes its verdict exploratory."""
    return _changed(hierarchy, {id}, lambda c: _with_examples(c, [*_entries(c), *cleaned(words)], suggested))


def remove_words(hierarchy: Hierarchy, entries: Collection[tuple[str, str]], suggested: bool = False) -> Hierarchy:
    """Remove each (concept, word)."""
    unwanted = set(entries)

    def trimmed(concept: Concept) -> Concept:
        kept = (entry for word, entry in zip(concept.words, _entries(concept)) if (concept.id, word) not in unwanted)
        return _with_examples(concept, kept, suggested)

    return _changed(hierarchy, {id for id, _ in entries}, trimmed)


def move_words(
    hierarchy: Hierarchy, entries: Sequence[tuple[str, str]], target: str, suggested: bool = False
) -> Hierarchy:
    details = {(id, example.label): example for id in dict(entries) for example in hierarchy[id].details}
    trimmed = remove_words(hierarchy, [entry for entry in entries if entry[0] != target], suggested)
    return add_words(trimmed, target, [details.get(entry, entry[1]) for entry in entries], suggested)


def reorder_words(hierarchy: Hierarchy, id: str, words: Sequence[str], row: int | None = None) -> Hierarchy:
    """Put these of a concept's words, in this order, before the one now in `row`, or else last."""
    concept, moved = hierarchy[id], dict.fromkeys(words)
    entries = dict(zip(concept.words, _entries(concept)))
    place = len(entries) if row is None else row
    before, after = ([w for w in part if w not in moved] for part in (concept.words[:place], concept.words[place:]))
    return _changed(hierarchy, {id}, lambda c: _with_examples(c, [entries[word] for word in (*before, *moved, *after)]))


def _edited(
    hierarchy: Hierarchy, entries: Collection[tuple[str, str]], edit: Callable[[Example], Iterable[Example]]
) -> Hierarchy:
    """Each (concept, word) is replaced, in its place, by what `edit` makes of its example."""
    chosen = set(entries)

    def changed(concept: Concept) -> Concept:
        parts = (cleaned(edit(old)) if (concept.id, old.label) in chosen else [old] for old in concept.examples)
        return _with_examples(concept, (entry for part in parts for entry in part))

    return _changed(hierarchy, {id for id, _ in chosen}, changed)


def respell(hierarchy: Hierarchy, id: str, word: str, text: str, texts: bool = False) -> Hierarchy:
    """Replace a word with the words of `text`, or with `texts` with all of it. Its group and values stay.

    So does its span, if those characters are still there.
    """

    def respelled(old: Example) -> list[Example]:
        spellings = [text] if texts or old.focus else parse_words(text)
        return [old._replace(text=new, focus=_span_in(new, old)) for new in spellings]

    return _edited(hierarchy, [(id, word)], respelled)


def _span_in(text: str, old: Example) -> tuple[int, int] | None:
    if old.focus is None:
        return None
    start, end = old.focus
    spans = [found.span() for found in re.finditer(re.escape(old.text[start:end]), text)]
    shifts = (0, len(text) - len(old.text))  # the edit came after the span, or before it
    return min(spans, key=lambda span: min(abs(span[0] - start - shift) for shift in shifts), default=None)


def set_focus(hierarchy: Hierarchy, id: str, word: str, focus: tuple[int, int] | None) -> Hierarchy:
    """Mark the span of the example's text that is read. This changes its label."""
    return _edited(hierarchy, [(id, word)], lambda old: [old._replace(focus=focus)])


def set_group(hierarchy: Hierarchy, entries: Collection[tuple[str, str]], group: str | None) -> Hierarchy:
    return _edited(hierarchy, entries, lambda old: [old._replace(group=group)])


def set_values(hierarchy: Hierarchy, name: str, numbers: Mapping[tuple[str, str], float | None]) -> Hierarchy:
    """Give each (concept, word) its number under this name. None removes it."""
    name = clean_text(name)

    def valued(id: str, example: Example) -> Example:
        if (id, example.label) not in numbers:
            return example
        others, number = [pair for pair in example.values if pair[0] != name], numbers[id, example.label]
        return example._replace(values=tuple(others if number is None else [*others, (name, number)]))

    return _changed(hierarchy, {id for id, _ in numbers}, lambda c: c.listing(valued(c.id, e) for e in c.examples))


def rename_value(hierarchy: Hierarchy, id: str, name: str, new: str | None) -> Hierarchy:
    """Rename a value in all the examples under a concept. With no new name, remove it."""
    values = {(below, e.label): dict(e.values) for below in hierarchy.subtree(id) for e in hierarchy[below].details}
    if new != name and any(new in named for named in values.values()):
        raise InputError(f"There is already a value named “{new}”.")
    numbers = {entry: named[name] for entry, named in values.items() if name in named}
    without = set_values(hierarchy, name, dict.fromkeys(numbers))
    return set_values(without, new, numbers) if new else without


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
