"""Entries that stand for other words: ids, stems such as `nurtur*`, and words in capitals."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from statistics import median

from ...base.files import read_text, user_path
from ..english import english
from ..examples import Example, clean_text
from ..hierarchy import Concept, Hierarchy
from .draft import Choices, Imported, some

_STEM = re.compile(r"[^*]*[^\W\d_][-' ]?\*")
_NAMED_ID = re.compile(r'(?m)^"?([^\s,;"]+)"?[ \t,;]+"?(.*?)"?[ \t\r]*$')


def _respelled(
    imported: Imported, note: str, words_for: Callable[[str], Sequence[str]], name_for: Callable[[str], str] = str
) -> Imported:
    def respelled(concept: Concept) -> Concept:
        entries: Iterable[str | Example] = (word for entry in concept.words for word in words_for(entry))
        if concept.details:
            entries = (entry._replace(text=word) for entry in concept.examples for word in words_for(entry.text))
        return concept._replace(name=name_for(concept.name)).listing(entries)

    concepts = map(respelled, imported.project.hierarchy)
    return imported.with_hierarchy(Hierarchy(concepts), note)


def with_names(imported: Imported, choices: Choices) -> Imported:
    """With ids replaced by their names, from a file that has an id and its name on each line."""
    if not choices.names:
        return imported
    path = user_path(choices.names)
    names = dict(_NAMED_ID.findall(read_text(path)))
    synonyms = sum(", " in name for name in names.values()) > len(names) / 4  # as in `tench, Tinca tinca`

    def words_for(id: str) -> list[str]:
        return names[id].split(", ") if synonyms and id in names else [names.get(id) or id]

    note = f"The names come from {path.name}."
    if unnamed := [word for word in imported.project.hierarchy.words if word not in names]:
        note += f" It has none for {some(unnamed)}."
    return _respelled(imported, note, words_for, lambda id: clean_text(words_for(id)[0]) or id)


@cache
def _english() -> list[str]:
    return sorted(filter(str.isalpha, english().common))


def _starting_with(stem: str) -> list[str]:
    words = _english()
    return words[bisect_left(words, stem) : bisect_left(words, stem + "\U0010ffff")]


def without_wildcards(imported: Imported, always: bool) -> Imported:
    """With each stem replaced by the English words that start with it. A lone `*` may just mark a footnote."""
    entries = imported.project.hierarchy.words
    stems = [entry for entry in entries if entry.endswith("*") and _STEM.fullmatch(entry)]
    if not stems or not (always or len(stems) >= max(2, len(entries) / 10)):
        return imported
    matches = {stem: _starting_with(stem[:-1].lower()) for stem in stems}
    example = max(stems[:5], key=lambda stem: bool(matches[stem]))
    note = f"Each of {len(stems):,} stems, such as “{example}”, stands for the words in WordNet that start with it."
    if unmatched := [stem for stem in stems if not matches[stem]]:
        note += f" There are none for {some(unmatched)}, so the stem itself is the word."
    return _respelled(imported, note, lambda entry: matches.get(entry) or [entry[:-1] if entry in matches else entry])


def without_capitals(imported: Imported, choices: Choices) -> Imported:
    """In lower case, if the whole list is in capitals and is no list of acronyms."""
    entries = imported.project.hierarchy.words
    capitals = [entry for entry in entries if entry.isupper()]
    if choices.lowercase is None:
        if len(capitals) < max(2, 0.9 * sum(entry.lower() != entry.upper() for entry in entries)):
            return imported
        sample = [entry.lower() for entry in capitals[:: len(capitals) // 200 + 1]]
        known = (len(word) > 2 and _starting_with(word)[:1] == [word] for word in sample)
        if median(map(len, sample)) < 5 and sum(known) < 0.7 * len(sample):
            return imported.noting("The words are short and in capitals, so they stay acronyms.")
    elif not choices.lowercase:
        return imported
    note = "The words were put in lower case, since a word in capitals counts as an acronym."
    return _respelled(imported, note, lambda entry: [entry.lower()])
