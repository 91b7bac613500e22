"""The words that a concept lacks, as they are offered to the user."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence

from ..study import Study

_OFFERED = 12


def without_pieces(study: Study, nearest: Mapping[str, Sequence[str]]) -> dict[str, tuple[str, ...]]:
    """Each concept's suggestions, less the starts of its own words: `kangar` is near the mammals for `kangaroo`."""
    by_initial: dict[str, list[str]] = {}  # one sort of all the entries would stall the window
    for text in study.task.checking(study.matches):
        by_initial.setdefault(text[:1], []).append(text)
    for texts in by_initial.values():
        texts.sort()

    def is_piece(word: str, id: str) -> bool:
        texts = by_initial.get(word[:1], [])
        longer = texts[bisect_left(texts, word) : bisect_left(texts, word + "\U0010ffff")]
        return not study.entries[id].isdisjoint(longer)

    return {
        id: tuple(word for word in nearest[id] if not is_piece(word, id))[:_OFFERED]
        for id in study.task.checking(nearest)
    }
