"""Every source of a concept's direction, scored on the same held-out words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...base.errors import InputError
from ...base.memory import remembered
from ...base.registry import SOURCES
from ...base.seeds import generator
from ...concepts.words import Word, merge_variants
from ...geometry.linalg import unit
from ...geometry.statistics import auc, auc_interval
from ..relations import hold_out
from ..study import Study, files_read
from .direction import Direction
from .inputs import Inputs
from .sources import dictionary_matches
from .training import Training, gather, random_words

_RESAMPLES = 5
_RANDOM_DIRECTIONS = 200
_BLENDED_ROWS = 2000
_TOKENS = 6
_MATCHES = 10
_LEAST_HELD = 2


class Interval(NamedTuple):
    auc: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.auc:.2f} ({self.low:.2f} to {self.high:.2f})"


@dataclass(frozen=True)
class Score:
    against_random: Interval
    against_siblings: Interval | None
    stability: float | None = None
    """The mean cosine between directions fitted on disjoint halves."""
    promotes: tuple[str, ...] = ()
    suppresses: tuple[str, ...] = ()


@dataclass(frozen=True)
class Bench:
    COLUMNS: ClassVar = ("Source", "AUC, random words", "AUC, siblings", "Stability", "Promotes", "Suppresses")

    concept: str
    held_out: tuple[str, ...]
    scores: dict[str, Score]
    """By source. `random` is the mean and the 95% range of 200 random directions."""
    cosines: np.ndarray = field(repr=False)
    """Between the sources, in their order, without `random`."""
    matches: tuple[tuple[int, float], ...] = ()
    """A dictionary's best rows, with their cosines to the fitted words."""
    pairs_used: int = 0

    def rows(self) -> dict[str, tuple[str | float | None, ...]]:
        return {
            source: (
                source_title(source),
                str(score.against_random),
                str(score.against_siblings or ""),
                score.stability,
                ", ".join(score.promotes),
                ", ".join(score.suppresses),
            )
            for source, score in self.scores.items()
        }

    def to_json(self) -> dict[str, Any]:
        scores = {
            source: {
                key: value._asdict() if isinstance(value, Interval) else value for key, value in vars(score).items()
            }
            for source, score in self.scores.items()
        }
        return {**vars(self), "scores": scores, "cosines": self.cosines.tolist()}

    def sentence(self) -> str:
        scored = {
            source: s.against_siblings or s.against_random for source, s in self.scores.items() if source in SOURCES
        }
        best = max(scored, key=lambda source: scored[source].auc)
        close = [source_title(s) for s, interval in scored.items() if s != best and interval.high >= scored[best].low]
        against = "its siblings" if self.scores[best].against_siblings else "random words"
        text = (
            f"On {len(self.held_out)} held-out words, {source_title(best)} does best against {against}, "
            f"at AUC {scored[best].auc:.2f}"
        )
        text += f", but its interval overlaps those of {', '.join(close)}." if close else "."
        text += " Stability is the cosine between fits on disjoint halves."
        if self.pairs_used:
            text += f" {self.pairs_used} word pairs were usable."
        if self.matches:
            rows = ", ".join(f"{row} ({cosine:.2f})" for row, cosine in self.matches)
            text += f"\nThe file's best rows, by cosine with the fitted words: {rows}."
        return text


def source_title(source: str) -> str:
    return SOURCES[source].title if source in SOURCES else "Random direction"


def random_directions(study: Study, count: int) -> Tensor:
    """Random blends of the space's own rows, so that none points where the model never goes."""
    random = generator(study.settings.seed, "random direction")
    rows = study.space.whitened(random.permutation(len(study.space.matrix))[:_BLENDED_ROWS].tolist())
    weights = torch.from_numpy(random.standard_normal((count, len(rows)), np.float32))
    return unit(weights.to(rows.device) @ rows)


def held_out_words(study: Study, ids: Sequence[str]) -> set[str]:
    return hold_out({id: study.words[id] for id in ids}, study.settings.seed)


def find_direction(study: Study, concept: str, source: str, inputs: Inputs, held: set[str] | None = None) -> Direction:
    """Fitted on all the words, except any that are `held`."""
    if source not in SOURCES:
        raise InputError(f"There is no source “{source}”. Choose from: {', '.join(SOURCES)}.")
    random = random_words(study, study.words[concept])[0] if source == "probe" else ()
    if direction := gather(study, concept, inputs, held or set(), random).direction(source):
        return replace(direction, read_from=(*files_read(study.project), *inputs.files))
    needs = {
        "pairs": "a file of word pairs",
        "prompts": "two different sets of prompts",
        "file": "a file of vectors",
        "contrast": "two different concepts with at least 3 tokens each",
    }
    raise InputError(
        f"The source “{SOURCES[source].title}” needs {needs.get(source, f'3 tokens in {study.name(concept)}')}."
    )


@remembered
def run_bench(study: Study, concept: str, inputs: Inputs) -> Bench:
    siblings = study.siblings(concept)
    ids = list(dict.fromkeys([concept, *siblings, *([inputs.rival] if inputs.rival else [])]))
    held = held_out_words(study, ids)
    train_random, score_random = random_words(study, study.words_of(ids))
    training = gather(study, concept, inputs, held, train_random)

    # A word that the prompts or pairs mention has been seen, wherever it came from.
    prompts = " ".join((*inputs.toward_prompts, *inputs.away_prompts)).casefold()
    mentioned = [Word(text, ()) for text in re.findall(r"\w+", prompts)] + [
        word for pair in training.pairs for word in pair
    ]
    candidates = [[w for w in words if w.text in held] for words in (study.words[concept], study.words_of(siblings))]
    merged = merge_variants([*mentioned, *candidates[0], *candidates[1], *score_random])
    own, others, random = (merged.places(words) - merged.places(mentioned) for words in (*candidates, score_random))
    own_words = merge_variants(word for word in candidates[0] if merged.position[word.text] in own).words
    if len(own_words) < _LEAST_HELD:
        raise InputError(f"{study.name(concept)} has too few usable words to hold some out. Add words, or use a layer.")
    positives, rivals, ordinary = map(
        study.space.word_vectors, (own_words, merged.at(others - own), merged.at(random - own))
    )

    def against(vector: Tensor, negatives: Tensor) -> Interval:
        value = auc(positives @ vector, negatives @ vector)
        return Interval(value, *auc_interval(value, len(positives), len(negatives)))

    def by_chance(negatives: Tensor) -> Interval:
        vectors = random_directions(study, _RANDOM_DIRECTIONS)
        values = [auc(*sides) for sides in zip(vectors @ positives.T, vectors @ negatives.T)]
        return Interval(float(np.mean(values)), *np.quantile(values, [0.025, 0.975]).tolist())

    has_rivals = len(rivals) >= _LEAST_HELD
    sources = study.task.each("Fitting directions", list(SOURCES))
    found = {source: direction.working_vector for source in sources if (direction := training.direction(source))}
    if not found:
        raise InputError(f"{study.name(concept)} has too few usable words to fit on. Add words, or use a layer.")
    vectors = torch.stack(list(found.values()))
    along = study.space.cloud(vectors).T
    scores = {}
    for (source, vector), row in zip(found.items(), along):
        ends = (tuple(map(study.space.label, (sign * row).topk(_TOKENS).indices.tolist())) for sign in (1, -1))
        beside = against(vector, rivals) if has_rivals else None
        scores[source] = Score(against(vector, ordinary), beside, _stability(training, source), *ends)
    scores["random"] = Score(by_chance(ordinary), by_chance(rivals) if has_rivals else None)

    matches: tuple[tuple[int, float], ...] = ()
    if (cosines := dictionary_matches(training)) is not None and len(cosines) > 1:
        best = cosines.topk(min(_MATCHES, len(cosines)))
        matches = tuple(zip(best.indices.tolist(), best.values.tolist()))
    texts = tuple(word.text for word in own_words)
    return Bench(concept, texts, scores, (vectors @ vectors.T).cpu().numpy(), matches, len(training.pairs))


def _stability(training: Training, source: str) -> float | None:
    if source == "file" and training.dictionary is not None and len(training.dictionary) == 1:
        return None
    cosines = []
    for number in range(_RESAMPLES):
        training.study.task.check()
        first, second = (half.direction(source) for half in training.halves(number))
        if first and second:
            cosines.append(float(first.working_vector @ second.working_vector))
    return float(np.mean(cosines)) if cosines else None
