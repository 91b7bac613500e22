"""Which words carry a concept, and which would sit better in a sibling."""

from collections.abc import Sequence

import numpy as np

from ...base.memory import remembered
from ...base.task import Task
from ...concepts.words import Word, numbered, tokens_of
from ...geometry.batches import flattened, sizes_of, sums_of
from ...geometry.statistics import left_out_cosines
from ...spaces.space import Space
from ..study import Study, merged_words
from .outcomes import WordFit
from .table import LEAST_WORDS

_WORDS_A_STEP = 2048

_Fits = dict[str, tuple[float, int | None]]
"""By word: its typicality, and the place in the family of a sibling that it fits better."""


def word_fits(study: Study) -> dict[str, dict[str, WordFit]]:
    """For each concept, the fit of each usable word that it lists itself."""
    listing = [concept.id for concept in study.hierarchy if concept.words]
    fits = {}
    for family, ids in study.task.each("Scoring words", list(study.families(listing).items())):
        word_sets = tuple(study.words[id] for id in family)
        scored = _score_family(study.space, word_sets, study.task)
        for id in ids:
            own = scored[family.index(id)]
            found = ((text, *own[text]) for text in study.hierarchy[id].words if text in own)
            fits[id] = {text: WordFit(value, None if at is None else family[at]) for text, value, at in found}
    return fits


@remembered
def _score_family(space: Space, word_sets: Sequence[tuple[Word, ...]], task: Task) -> list[_Fits]:
    merged = [merged_words(words) for words in word_sets]
    words, sets = numbered(each.words for each in merged)
    vectors = space.word_vectors(words)
    sums = sums_of(vectors, sets)
    squares, large = sums.square().sum(1), sizes_of(sets, sums) >= LEAST_WORDS
    scale = squares.rsqrt().nan_to_num(0, 0, 0)
    tokens = [set(tokens_of(own)) for own in word_sets]
    fits: list[tuple[float, int | None]] = []
    flat = flattened(sets, vectors.device)
    for members, owners in zip(*(each.split(_WORDS_A_STEP) for each in flat)):
        task.check()
        along = vectors.index_select(0, members) @ sums.T
        typicality = left_out_cosines(along.gather(1, owners[:, None]), squares[owners, None])
        margins = along.mul_(scale).sub_(typicality).masked_fill_(~(large & large[owners, None]), 0)
        margins.scatter_(1, owners[:, None], 0)
        for member, value, row in zip(members.tolist(), typicality.flatten().tolist(), margins.cpu().numpy()):
            fits.append((value, _better(words[member], row, tokens)))
    ends = np.cumsum([len(own) for own in sets]).tolist()
    return [
        {text: fits[end - len(own.words) + at] for text, at in own.position.items() if len(own.words) > 1}
        for own, end in zip(merged, ends)
    ]


def _better(word: Word, margins: np.ndarray, tokens: Sequence[set[int]]) -> int | None:
    """A concept that lists the word has it in its own direction, which is no fair contest."""
    while margins[best := int(margins.argmax())] > 0:
        if tokens[best].isdisjoint(word.tokens):
            return best
        margins[best] = 0
    return None
