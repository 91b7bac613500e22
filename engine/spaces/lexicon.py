"""From a spelling to a token, and from a token to its label."""

import re
from collections.abc import Sequence
from functools import cached_property

from ..base.memory import Owner
from ..models.tokenizer import ANCHOR, WordTokenizer

_UNSPACED = re.compile("[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]")
"""Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese."""


class Lexicon(Owner):
    """A vocabulary known by its labels. A label starts with a space where its token starts a word."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = labels

    @cached_property
    def word_ids(self) -> dict[str, int]:
        """The word-initial tokens. Of two with one label, the first is the one in use."""
        return {self.labels[id][1:]: id for id in reversed(range(len(self.labels))) if self.labels[id][:1] == " "}

    @cached_property
    def _folded(self) -> set[str]:
        return {text.lower() for text in self.word_ids}

    def may_be(self, text: str) -> bool:
        """False only if this cannot be a token. A tokenizer may strip accents, so for those it must be asked."""
        return text.lower() in self._folded or not text.isascii()

    def find(self, spellings: Sequence[str]) -> list[int | str]:
        """Each spelling's token, or the reason that it has none."""
        return [self.word_ids.get(spelling, "not among the labels") for spelling in spellings]


class TokenizerLexicon(Lexicon):
    """A lexicon that asks the tokenizer itself, so that no family's conventions are assumed."""

    def __init__(self, tokenizer: WordTokenizer, labels: Sequence[str]) -> None:
        super().__init__(labels)
        self._tokenizer = tokenizer
        self._anchor = tokenizer.encode([ANCHOR])[0]

    def find(self, spellings: Sequence[str]) -> list[int | str]:
        encoded = self._tokenizer.encode([f"{ANCHOR} {spelling}" for spelling in spellings])
        return [self._judge(spelling, ids[len(self._anchor) :]) for spelling, ids in zip(spellings, encoded)]

    def _judge(self, spelling: str, ids: list[int]) -> int | str:
        if len(ids) > 1 and not spelling.isascii() and _UNSPACED.search(spelling):
            bare = self._tokenizer.encode([spelling])[0]
            ids = [id for id in bare if id >= len(self.labels) or self.labels[id].strip()]
        if not ids or not self._tokenizer.special.isdisjoint(ids) or max(ids) >= len(self.labels):
            return "unknown to the tokenizer"
        return ids[0] if len(ids) == 1 else f"splits into {len(ids)} tokens"


def readable(label: str) -> str:
    """A word as itself, the middle of a word after an ellipsis, and anything invisible escaped."""
    text = label.removeprefix(" ")
    if not text.strip() or not text.isprintable():
        return repr(label)
    return text if label[0] == " " or not text[0].isalnum() or _UNSPACED.match(text) else f"…{text}"
