"""The findings of the test `distinct`: its outcomes corrected, and the reason where it could not be run."""

from dataclasses import replace

import numpy as np

from ..contrast import LEAST_GROUPS
from ..study import Study, merged_words
from .correction import corrected
from .distinct import distinctions_of
from .outcomes import Finding, Outcome
from .spelling import told_by_capitals
from .surface import Surface, surfaces
from .table import DRAWS, LEAST_WORDS, MANY_DRAWS
from .usable import large_enough

_TIED = Outcome(observed=0.0, null=np.empty(0), p=1.0, effect=0.5, q=1.0)
"""Of a list against its copy: each word is on both sides, so that nothing separates them."""


def findings(study: Study) -> dict[str, Finding]:
    tested = list(large_enough(study))
    distinctions = distinctions_of(study, tested, DRAWS)
    outcomes = corrected(
        {id: result.outcome for id, (result, _) in distinctions.items() if result.outcome},
        lambda ids: {id: r.outcome for id, (r, _) in distinctions_of(study, ids, MANY_DRAWS).items() if r.outcome},
    )
    capitalised = set() if study.reads_texts else told_by_capitals(study, tested)
    wording = surfaces(study, [id for id, outcome in outcomes.items() if outcome.passed])
    found = dict.fromkeys(tested, Finding(untested="it has no sibling to compare with"))
    for id, (result, twin) in distinctions.items():
        if twin:
            found[id] = Finding(replace(outcomes.get(id, _TIED), passed=False, rival=twin))
        elif id in wording:
            found[id] = _beside_its_wording(outcomes[id], wording[id])
        elif outcome := outcomes.get(id):
            found[id] = Finding(outcome, qualifiers=("spelling",) * (outcome.passed and id in capitalised))
        elif result.own_words < LEAST_WORDS:
            found[id] = Finding(untested=_shared_with_siblings(study, id, result.own_words))
        elif any(word.group for word in study.words[id]):
            found[id] = Finding(
                untested=f"a comparison needs {LEAST_GROUPS} groups on each side, its siblings' and its own"
            )
        else:
            found[id] = Finding(untested="its siblings have too few other words to compare with")
    return found


def _beside_its_wording(outcome: Outcome, surface: Surface) -> Finding:
    return Finding(
        outcome, qualifiers=("surface",) * surface.suffices, sentence=surface.sentence, baselines=surface.baselines
    )


def _shared_with_siblings(study: Study, id: str, own_words: int) -> str:
    """Says which words count as a sibling's, where that is not plain from the lists."""
    own, theirs = set(study.words[id]), set(study.words_of(study.siblings(id)))
    merged = merged_words(tuple(sorted(own | theirs)))
    shared = merged.places(own - theirs) & merged.places(theirs)
    why = merged_words(tuple(sorted(word for word in own | theirs if merged.position[word.text] in shared))).explain()
    count = f"it has {own_words} word{'' if own_words == 1 else 's'} that no sibling has"
    return f"{count}{f' ({why})' if why else ''}, and a comparison needs {LEAST_WORDS}"
