"""Every concept's verdict, corrected for the size of the tree and put in words."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ...concepts.words import Word
from ...geometry.statistics import p_value, q_values
from ..study import Study, merged_words
from .background import background_of
from .coherent import Coherence, coherences
from .distinct import Distinction, distinctions_of
from .outcomes import DRAWS, LEAST_COHERENCE, LEAST_WORDS, LEVEL, MANY_DRAWS, QUALIFIERS, Outcome, Verdict
from .related import Relatedness, relatedness_of
from .spelling import told_by_capitals

_SUGGESTIONS = 12


def judge_concepts(study: Study) -> dict[str, Verdict]:
    words = {id: merged_words(study.words[id]).words for id in study.task.each("Counting words", study.hierarchy.order)}
    tested = [id for id in words if len(words[id]) >= LEAST_WORDS]
    unfair = {id: need for id in tested if (need := _background_needed(study, words[id]))}
    fair = {id: words[id] for id in tested if id not in unfair}
    measured, coherent = _coherence(study, fair) if fair else ({}, {})
    distinctions = distinctions_of(study, tested, DRAWS)
    distinct = _corrected(
        {id: result.outcome for id, (result, _) in distinctions.items() if result.outcome},
        lambda ids: {id: r.outcome for id, (r, _) in distinctions_of(study, ids, MANY_DRAWS).items() if r.outcome},
    )

    exploratory = set(study.hierarchy.lineage(*(concept.id for concept in study.hierarchy if concept.exploratory)))
    capitalised = told_by_capitals(study, tested)
    listed = _sorted_by_initial(study)
    verdicts = {}
    for id in words:
        study.task.check()
        distinction, twin = distinctions.get(id, (None, None))
        first, second = coherent.get(id), distinct.get(id)
        if first:
            first = replace(first, passed=first.passed and first.effect >= LEAST_COHERENCE)
        if second:
            second = replace(second, passed=second.passed and twin is None)
        twin_name = study.name(twin) if twin else None
        label, sentence = _label(len(words[id]), first, second, distinction, twin_name, unfair.get(id))
        qualifiers = measured[id].qualifiers if first and first.passed else ()
        qualifiers += (
            ("spelling",) if id in capitalised and label == "distinct" and "spelling" not in qualifiers else ()
        )
        qualifiers += ("exploratory",) if id in exploratory else ()
        sentence = " ".join([sentence, *(QUALIFIERS[name] for name in qualifiers)])
        suggestions = _without_pieces(measured[id].suggestions, study.entries[id], listed) if id in measured else ()
        verdicts[id] = Verdict(label, sentence, qualifiers, first, second, twin, suggestions)
    return verdicts


def _background_needed(study: Study, words: Sequence[Word]) -> str | None:
    """What it would take to test their coherence. Against English words, any list in another language passes."""
    if not (study.settings.english or study.settings.background):
        return "a background in this language"
    kind = study.space.background_lacks(words)
    return kind and f"more {kind} in the background"


def _sorted_by_initial(study: Study) -> dict[str, list[str]]:
    """The project's entries. One sort of them all would stall the window."""
    groups: dict[str, list[str]] = {}
    for text in study.task.checking(study.matches):
        groups.setdefault(text[:1], []).append(text)
    return {initial: sorted(texts) for initial, texts in groups.items()}


def _without_pieces(suggestions: Sequence[str], own: set[str], listed: dict[str, list[str]]) -> tuple[str, ...]:
    """The token `kangar` is near the mammals only because it starts their word `kangaroo`."""

    def is_piece(word: str) -> bool:
        texts = listed.get(word[:1], [])
        return not own.isdisjoint(texts[bisect_left(texts, word) : bisect_left(texts, word + "\U0010ffff")])

    return tuple(word for word in suggestions if not is_piece(word))[:_SUGGESTIONS]


def judge_edges(study: Study) -> dict[tuple[str, str], Relatedness]:
    if not study.settings.english:
        untested = Relatedness(None, "Its link to the parent is untested: the decoy categories are English.")
        return dict.fromkeys(study.hierarchy.edges, untested)
    parents = [id for id in study.hierarchy.order if study.hierarchy.children(id)]
    return {
        (parent, child): result
        for parent in study.task.each("Testing edges", parents)
        for child, result in relatedness_of(study, background_of(study), parent).items()
    }


def _coherence(study: Study, words: dict[str, tuple]) -> tuple[dict[str, Coherence], dict[str, Outcome]]:
    background = background_of(study)
    results = dict(
        zip(words, coherences.each(study.space, background, study.settings.seed, study.task, list(words.values())))
    )

    def with_more_draws(id: str) -> Outcome:
        outcome = results[id].outcome
        null = background.null(results[id].size, MANY_DRAWS, study.settings.seed, study.task)
        return replace(outcome, null=null, p=p_value(outcome.observed, null))

    outcomes = {id: result.outcome for id, result in results.items()}
    return results, _corrected(outcomes, lambda ids: {id: with_more_draws(id) for id in ids})


def _corrected(outcomes: dict[str, Outcome], refine: Callable[[list[str]], dict[str, Outcome]]) -> dict[str, Outcome]:
    """With q-values. A test that beat every draw and still fails the correction gets more draws."""

    def adjusted(current: dict[str, Outcome]) -> dict[str, Outcome]:
        values = q_values(np.array([outcome.p for outcome in current.values()])).tolist()
        return {id: replace(outcome, q=q, passed=q <= LEVEL) for (id, outcome), q in zip(current.items(), values)}

    first = adjusted(outcomes)
    limited = [id for id, outcome in first.items() if not outcome.passed and outcome.p <= 1 / (DRAWS + 1)]
    return adjusted(outcomes | refine(limited)) if limited else first


def _label(
    count: int,
    coherent: Outcome | None,
    distinct: Outcome | None,
    distinction: Distinction | None,
    twin: str | None,
    need: str | None,
) -> tuple[str, str]:
    if count < LEAST_WORDS:
        usable = f"{count} usable word{'' if count == 1 else 's'}"
        return "too-few", f"It has {usable}, and a test needs {LEAST_WORDS}. Add words, or use a layer."
    if coherent and not coherent.passed:
        if coherent.q is not None and coherent.q <= LEVEL:
            return "incoherent", "Its words are only a little more alike than random words, too little to count."
        return "incoherent", "Nothing shows that its words are more alike than random words."
    shared = "Its words share a direction" if coherent else f"Coherence is untested without {need}"
    if twin:
        return "indistinct", f"{shared}, but nothing shows that they differ from those of {twin}."
    if distinct and distinct.passed:
        return "distinct", f"{shared}, {'and' if coherent else 'but'} the model tells them from its siblings' words."
    if distinct:
        return "indistinct", f"{shared}, but nothing shows that they differ from its siblings' words."
    if distinction and distinction.own_words < LEAST_WORDS:
        return "indistinct", f"{shared}, but its siblings have nearly all of them too."
    why = "Its siblings have too few other words" if distinction else "It has no sibling"
    return (
        "coherent" if coherent else "untested",
        f"{shared}{', as those of any word class do' if coherent else ''}. {why} to compare with.",
    )
