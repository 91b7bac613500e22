"""The space of a matrix with one row a token: a model's unembedding, or a plain matrix with labels."""

from collections.abc import Sequence
from pathlib import Path

from torch import Tensor

from ..base.memory import remembered
from ..base.settings import Forms
from ..base.task import Task
from ..concepts.english import spellings
from ..concepts.words import Match, Word
from .lexicon import Lexicon
from .space import Space, SpaceInfo
from .whitening import Whitening

_BATCH = 1000


class VocabularySpace(Space):
    def __init__(
        self, info: SpaceInfo, matrix: Tensor, lexicon: Lexicon, whitening: Whitening, folder: Path | None
    ) -> None:
        super().__init__(info, matrix, lexicon.labels, whitening, folder)
        self._lexicon = lexicon

    def match(self, texts: Sequence[str], forms: Forms, task: Task) -> dict[str, Match]:
        known = _matched_so_far(self._lexicon, forms)
        new = []
        for text in task.checking(text for text in texts if text not in known):
            if " " in text and not self._lexicon.may_be(text):
                known[text] = Match(Word(text, ()), reason="a phrase, not a single token")
            else:
                new.append(text)
        for start in task.each("Finding tokens", range(0, len(new), _BATCH)):
            variants = {text: self._candidates(text, forms) for text in new[start : start + _BATCH]}
            found = iter(self._lexicon.find([spelling for each in variants.values() for spelling in each]))
            for text, each in variants.items():
                known[text] = self._to_match(text, {spelling: next(found) for spelling in each})
        return {text: known[text] for text in texts}

    def _candidates(self, text: str, forms: Forms) -> list[str]:
        """As typed, which gives the reason if there is no token, and any other spelling that might be one."""
        typed, *others = spellings(text, forms)
        return [typed, *[other for other in others if self._lexicon.may_be(other)]]

    def _to_match(self, text: str, found: dict[str, int | str]) -> Match:
        tokens = tuple(sorted({id for id in found.values() if isinstance(id, int)}))
        if not tokens:
            return Match(Word(text, ()), reason=str(found[text]))
        respelled = not any(isinstance(found.get(spelling), int) for spelling in (text, text.lower()))
        return Match(Word(text, tokens), tuple(map(self.label, tokens)), respelled=respelled)

    def background(self, forms: Forms, task: Task) -> list[Word]:
        return vocabulary_words(self._lexicon, forms, task)


@remembered
def _matched_so_far(lexicon: Lexicon, forms: Forms) -> dict[str, Match]:
    return {}


def vocabulary_words(lexicon: Lexicon, forms: Forms, task: Task) -> list[Word]:
    """Word-initial words of 3 letters or more, and numbers. A form of an earlier word is not a new word."""
    ids = lexicon.word_ids
    candidates: dict[tuple[bool, int], list[str]] = {}  # sorted in groups, since one large sort would stall the window
    for text in task.checking(ids):
        if (len(text) >= 3 and text.isalpha()) or text.isdecimal():
            candidates.setdefault((not text.islower(), len(text)), []).append(text)
    words, covered = [], set()
    for text in task.checking(text for group in sorted(candidates) for text in sorted(candidates[group])):
        if text not in covered:
            own = [spelling for spelling in spellings(text, forms) if spelling in ids]
            covered.update(own)
            words.append(Word(text, tuple(sorted(ids[spelling] for spelling in own))))
    if len(words) < max(200, len(lexicon.labels) / 50):  # the labels are codes, or a script without spaces
        return [Word(label.strip(), (id,)) for id, label in enumerate(lexicon.labels)]
    return words
