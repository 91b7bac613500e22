"""Held-out projection: does a vector fitted on 70% of a concept's words reach the rest?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...base.seeds import generator
from ...concepts.words import Word, split_words, tokens_of
from ...measures.analysis import finite
from ...measures.relations import one_draw
from ...measures.study import Study, estimate, merged_words
from ...spaces.space import Space
from ..context import Context, NothingToShow
from ..marks import named_rows, rule, segments, span, xy
from ..scene import Axis, Key, Mark, Panel, Pick, Points, Row, Scene, Table

_SPLITS = {"word": "By word", "token": "By token, as in the paper (leaks)"}
_KINDS = (Key("fitted", "muted", "ring"), Key("held out", "accent"), Key("random tokens", "caution"))
_RANDOM_TOKENS = 1000


def projections(study: Study, space: Space, words: Mapping[str, Sequence[Word]], by_token: bool) -> np.ndarray:
    """g · ℓ / ‖ℓ‖² for each concept: (fitted, held-out, random) × (mean, standard deviation)."""
    seed = study.settings.seed

    def compute() -> np.ndarray:
        splits = []
        for each in study.task.each("Splitting the words", list(words.values())):
            merged = merged_words(tuple(each)).words
            units = [Word(space.label(token), (token,)) for token in tokens_of(merged)] if by_token else merged
            splits.append([tokens_of(part) for part in split_words(units, seed)])
        vectors = estimate(space, study.settings.estimator, [fitted for fitted, _ in splits], study.task)
        random = generator(seed, "random tokens").permutation(len(space.matrix))[:_RANDOM_TOKENS].tolist()
        result = np.full((len(words), 3, 2), np.nan)
        for row, vector, token_sets in zip(result, vectors, splits):
            for cell, tokens in zip(row, (*token_sets, random)):
                if len(tokens) and vector.any():
                    values = space.whitened(tokens) @ vector / (vector @ vector)
                    cell[:] = float(values.mean()), float(values.std(correction=0))
        return result

    return compute()


def build(context: Context) -> Scene:
    study = context.study
    by_token = (
        context.choice("split", "Split", _SPLITS, help="By token, dog is fitted and Dogs is held out.") == "token"
    )
    ids = context.chosen or context.branch()
    sides = [(study.project.name, study, study.space, {id: study.words[id] for id in ids})]
    if context.other:
        title, other = context.other
        theirs = ids if other.hierarchy is study.hierarchy else other.hierarchy.order
        sides.append((title, other, other.space, {id: other.words[id] for id in theirs}))
    else:
        sample = one_draw(study, ids)
        sides.append((f"Control: {context.control}", study, sample.space, dict(sample.words)))  # type: ignore[arg-type]
    results = [projections(within, space, words, by_token) for _, within, space, words in sides]
    if not np.isfinite(results[0][:, 1, 0]).any():
        raise NothingToShow("No concept here has enough words to hold some out. Add words, or use a layer.")

    # A control's short vector can have a huge deviation, which must not set the scale.
    ends = [r[..., 0] + sign * r[..., 1].clip(max=0.5) for r in results for sign in (-1, 1)]
    reach = span([[0, 1], *ends], 0.04)
    panels, rows, medians = [], [], []
    for (title, within, _, words), result in zip(sides, results):
        panel = _panel(f"{title} (split by {'token' if by_token else 'word'})", within, list(words), result, reach)
        panels.append(replace(panel, link="same" if list(words) == ids else ""))
        rows += [Row((title, within.name(id), *map(finite, row.ravel().tolist()))) for id, row in zip(words, result)]
        leaves = [
            row[1, 0] for id, row in zip(words, result) if not within.hierarchy.children(id) and np.isfinite(row[1, 0])
        ]
        medians.append(f"{np.median(leaves):z.2f}" if leaves else "nothing")
    sentence = (
        f"The paper expects 1, 1 and 0. Held-out words of the median leaf reach {medians[0]} on the left and "
        f"{medians[1]} on the right. "
    )
    sentence += (
        "This split leaks: other spellings of a held-out token are in the fit, so even random lists score well."
        if by_token
        else "Re-dealt words keep what their parent shares, so it is the gap that shows a category."
        if not context.other and study.settings.control == "redealt"
        else "Fitted words reach 1 for any list."
    )
    columns = ("panel", "concept", *(f"{kind.text} {number}" for kind in _KINDS for number in ("mean", "sd")))
    return Scene(panels, sentence, Table(columns, rows), [*_KINDS, Key("± one standard deviation", "muted", "line")])


def _panel(title: str, study: Study, ids: list[str], result: np.ndarray, reach: tuple[float, float]) -> Panel:
    names = [study.name(id) for id in ids]
    axis, heights = named_rows(names)
    limits, few = (*reach, *heights), len(ids) <= 40
    marks: list[Mark] = [rule(limits, x=0), rule(limits, x=1)]
    for index, kind in enumerate(_KINDS):
        mean, deviation = result[:, index].T
        y = -np.arange(len(ids)) - 0.2 * (index - 1)
        bars = segments(mean - deviation, y, mean + deviation, y, kind.colour)
        picks = [Pick("select", id) for id in ids]
        marks += [
            replace(bars, opacity=0.7 if few else 0.12),
            Points(xy(mean, y), kind.colour, 7 if few else 3.5, kind.style == "ring", 1, names, picks),
        ]
    return Panel(title, marks, limits, Axis("projection on the concept's vector"), axis)
