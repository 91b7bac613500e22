"""Every source of a concept's direction, scored on the same held-out words."""

import re
from collections.abc import Sequence
from dataclasses import replace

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
from .scores import Bench, Interval, Score
from .sources import dictionary_matches
from .training import Training, gather, random_words

_RESAMPLES = 5
_RANDOM_DIRECTIONS = 200
_BLENDED_ROWS = 2000
_TOKENS, _TEXTS, _TEXT_LETTERS = 6, 1, 80
_MATCHES = 10
_LEAST_HELD = 2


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
        "difference": "two different concepts with usable examples",
    }
    raise InputError(
        f"The source “{SOURCES[source].title}” needs {needs.get(source, f'3 tokens in {study.name(concept)}')}."
    )


def find_directions(study: Study, concept: str, inputs: Inputs, held: set[str]) -> dict[str, Direction]:
    """By source, for those that have what they need without the words that are `held`."""
    training = gather(study, concept, inputs, held, random_words(study, study.words[concept])[0])
    return {source: direction for source in SOURCES if (direction := training.direction(source))}


@remembered
def run_bench(study: Study, concept: str, inputs: Inputs) -> Bench:
    siblings = study.siblings(concept) or [inputs.rival or concept] * study.reads_texts
    cure = "Add texts." if study.reads_texts else "Add words, or use a layer."
    ids = list(dict.fromkeys([concept, *siblings, *([inputs.rival] if inputs.rival else [])]))
    held = held_out_words(study, ids)
    train_random, score_random = random_words(study, study.words_of(ids))
    training = gather(study, concept, inputs, held, train_random)

    # A word that the prompts or pairs mention has been seen, wherever it came from.
    prompts = (*inputs.toward_prompts, *inputs.away_prompts)
    if study.reads_texts:
        mentioned = [word for word in study.words_of(ids) if study.hierarchy.example(word.text).text in prompts]
    else:
        mentioned = [Word(text, ()) for text in re.findall(r"\w+", " ".join(prompts).casefold())]
        mentioned += [word for pair in training.pairs for word in pair]
    candidates = [[w for w in words if w.text in held] for words in (study.words[concept], study.words_of(siblings))]
    merged = merge_variants([*mentioned, *candidates[0], *candidates[1], *score_random])
    own, others, random = (merged.places(words) - merged.places(mentioned) for words in (*candidates, score_random))
    own_words = merge_variants(word for word in candidates[0] if merged.position[word.text] in own).words
    if len(own_words) < _LEAST_HELD:
        raise InputError(f"{study.name(concept)} has too few usable examples to hold some out. {cure}")
    positives, rivals, ordinary = map(
        study.space.word_vectors, (own_words, merged.at(others - own), merged.at(random - own))
    )

    if study.reads_texts and len(rivals) < _LEAST_HELD:
        raise InputError(f"Texts are scored against a sibling's, and {study.name(concept)} has none with enough texts.")

    def against(vector: Tensor, negatives: Tensor) -> Interval | None:
        if len(negatives) < _LEAST_HELD:
            return None
        value = auc(positives @ vector, negatives @ vector)
        return Interval(value, *auc_interval(value, len(positives), len(negatives)))

    def by_chance(negatives: Tensor) -> Interval | None:
        if len(negatives) < _LEAST_HELD:
            return None
        vectors = random_directions(study, _RANDOM_DIRECTIONS)
        values = [auc(*sides) for sides in zip(vectors @ positives.T, vectors @ negatives.T)]
        return Interval(float(np.mean(values)), *np.quantile(values, [0.025, 0.975]).tolist())

    sources = study.task.each("Fitting directions", list(SOURCES))
    found = {source: direction.working_vector for source in sources if (direction := training.direction(source))}
    if not found:
        raise InputError(f"{study.name(concept)} has too few usable examples to fit on. {cure}")
    vectors = torch.stack(list(found.values()))
    along = study.space.cloud(vectors).T
    scores = {}
    for (source, vector), row in zip(found.items(), along):
        ends = _highest(study, row), _highest(study, -row)
        scores[source] = Score(against(vector, ordinary), against(vector, rivals), _stability(training, source), *ends)
    scores["random"] = Score(by_chance(ordinary), by_chance(rivals))

    matches: tuple[tuple[int, float], ...] = ()
    if (cosines := dictionary_matches(training)) is not None and len(cosines) > 1:
        best = cosines.topk(min(_MATCHES, len(cosines)))
        matches = tuple(zip(best.indices.tolist(), best.values.tolist()))
    texts = tuple(word.text for word in own_words)
    between = (vectors @ vectors.T).cpu().numpy()
    return Bench(concept, texts, scores, between, matches, len(training.pairs), study.name(concept), study.reads_texts)


def _highest(study: Study, along: Tensor) -> tuple[str, ...]:
    """The labels of the space's rows that lie furthest along a direction."""
    labels = map(study.space.label, along.topk(_TEXTS if study.reads_texts else _TOKENS).indices.tolist())
    return tuple(label if len(label) <= _TEXT_LETTERS else f"{label[: _TEXT_LETTERS - 1]}…" for label in labels)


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
