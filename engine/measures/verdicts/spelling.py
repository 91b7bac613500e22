"""Words as bags of character n-grams: what a model that knew only spelling would see."""

import zlib
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
import torch
from torch import Tensor

from ...concepts.words import Word, numbered
from ...geometry.linalg import unit
from ...geometry.statistics import SCORED_MEMBERS, coherence_effects
from ..study import Study

_BUCKETS = 256
_VIEWS = 3
_MOST_COUNTED = 300
_CAPITALS_GAP = 0.8
"""A gap of this size between two shares is an AUC of 0.9."""


@lru_cache(maxsize=50_000)
def _buckets(text: str) -> list[int]:
    starts = [text[:length] for length in (1, 2, 3)]
    ends = [text[-length:] for length in (1, 2, 3)]
    inside = [text[at : at + 3] for at in range(max(1, len(text) - 2))]
    views = enumerate((starts, ends, inside))
    return [view * _BUCKETS + zlib.crc32(gram.encode()) % _BUCKETS for view, grams in views for gram in grams]


def spelling_vectors(texts: Sequence[str], device: torch.device) -> Tensor:
    """Three unit vectors a word: for how it starts, how it ends, and the letter triples inside it."""
    cells = [row * _VIEWS * _BUCKETS + cell for row, text in enumerate(texts) for cell in _buckets(text.casefold())]
    counts = torch.zeros(len(texts) * _VIEWS * _BUCKETS, device=device)
    counts.index_add_(0, torch.as_tensor(np.array(cells), device=device), counts.new_ones(len(cells)))
    return unit(counts.view(len(texts), _VIEWS, _BUCKETS).transpose(0, 1).contiguous())


def spelling_effects(word_sets: Sequence[Sequence[Word]], background: Tensor, wanted: Tensor) -> Tensor:
    """The coherence effect from the one aspect of spelling that picks out each set best."""
    words, sets = numbered([words[:SCORED_MEMBERS] for words in word_sets])
    views = zip(spelling_vectors([word.text for word in words], background.device), background)
    return torch.stack([coherence_effects(own, sets, others, wanted) for own, others in views]).amax(0)


def told_by_capitals(study: Study, ids: Sequence[str]) -> set[str]:
    """The concepts that a capital letter alone tells from their siblings, as it does any list of names."""

    @cache
    def counts(id: str) -> np.ndarray:
        """Its words: all, those typed with a capital, and those whose every token has one."""
        words = study.words[id][:: 1 + len(study.words[id]) // _MOST_COUNTED]
        typed = sum(word.text[0].isupper() for word in words)
        only = sum(all(label[0].isupper() for label in study.matches[word.text].labels) for word in words)
        return np.array([len(words), typed, only])

    told = set()
    for family, own in study.families(ids).items():
        total = sum(map(counts, family))
        for id in own:
            rest = total - counts(id)
            if rest[0] and (counts(id) / counts(id)[0] - rest / rest[0]).max() >= _CAPITALS_GAP:
                told.add(id)
    return told
