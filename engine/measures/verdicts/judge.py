"""Runs the table of tests, and puts what they found about each concept into one verdict."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from ...base.memory import remembered
from ..study import Study
from .answer import answer_of
from .grouped import FEW_DEALS, NO_COUSINS
from .outcomes import QUALIFIERS, Answer, Finding, Move, Outcome, Verdict
from .repair import moves_of
from .table import LEAST_WORDS, LEVEL, TESTS, StatisticalTest, Unit, of_unit
from .usable import usable, why_too_few

Findings = Mapping[str, Mapping[Any, Finding]]
"""By test, and then by concept, by edge, or under None."""


class Judgement(NamedTuple):
    findings: Findings
    verdicts: dict[str, Verdict]
    moves: tuple[Move, ...]
    answer: Answer


def judge(study: Study) -> Judgement:
    return _judgement(study, tuple(TESTS.items()))


def is_judged(study: Study) -> bool:
    """Whether `judge` would return at once."""
    return _judgement.known(study, tuple(TESTS.items())) is not None


@remembered
def _judgement(study: Study, tests: tuple[tuple[str, StatisticalTest], ...]) -> Judgement:
    findings = {name: test.load()(study) for name, test in tests if not (test.needs_words and study.reads_texts)}
    verdicts, placed = _verdicts(study, findings), outcomes_in(findings["placed"])
    moves, tree = moves_of(study, placed), outcomes_in(findings["tree"]).get(None)
    return Judgement(findings, verdicts, moves, answer_of(study.hierarchy, verdicts, [*placed.values()], tree, moves))


def about(findings: Findings, unit: Unit, key: Hashable) -> dict[str, Finding]:
    """What the tests found about one concept, one edge or the tree."""
    return {name: findings[name][key] for name in of_unit(unit) if key in findings.get(name, ())}


def outcomes_in(found: Mapping[Any, Finding]) -> dict[Any, Outcome]:
    return {name: finding.outcome for name, finding in found.items() if finding.outcome}


def sentence_of(found: Mapping[str, Finding]) -> str:
    return " ".join(finding.sentence for finding in found.values() if finding.sentence)


def _verdicts(study: Study, findings: Findings) -> dict[str, Verdict]:
    exploratory = set(study.hierarchy.lineage(*(concept.id for concept in study.hierarchy if concept.exploratory)))
    verdicts = {}
    for id in study.task.checking(study.hierarchy.order):
        found = about(findings, "concept", id)
        outcomes = outcomes_in(found)
        label, sentence = _label(study, id, found)
        if "grouped" in found and label == "distinct":
            supported, grouping = _grouping(study, id, findings)
            label, sentence = "distinct" if supported else "ungrouped", f"{sentence} {grouping}"
        earned = [name for finding in found.values() for name in finding.qualifiers if label != "incoherent"]
        qualifiers = tuple(dict.fromkeys(earned + ["exploratory"] * (id in exploratory)))
        verdicts[id] = Verdict(
            label,
            " ".join(filter(None, [sentence, sentence_of(found), *map(QUALIFIERS.get, qualifiers)])),
            qualifiers,
            twin=outcomes["distinct"].rival if "distinct" in outcomes else None,
            suggestions=tuple(word for finding in found.values() for word in finding.suggestions),
            baselines={name: value for finding in found.values() for name, value in finding.baselines.items()},
            outcomes=outcomes,
        )
    return verdicts


def _label(study: Study, id: str, found: Mapping[str, Finding]) -> tuple[str, str]:
    """The verdict of a concept's words, and its sentence."""
    if len(usable(study, id).words) < LEAST_WORDS:
        return "too-few", why_too_few(study, id)
    if study.reads_texts:
        return _label_of_texts(study, found["distinct"])
    coherent, distinct = found["coherent"].outcome, found["distinct"].outcome
    if coherent and not coherent.passed:
        if coherent.q is not None and coherent.q <= LEVEL:
            return "incoherent", "Its words are only a little more alike than random words, too little to count."
        return "incoherent", "Nothing shows that its words are more alike than random words."
    shared = "Its words share a direction" if coherent else f"Coherence is untested ({found['coherent'].untested})"
    if not distinct:
        why = found["distinct"].untested
        shared += ", as those of any word class do" if coherent else ""
        return "coherent" if coherent else "untested", f"{shared}. {_as_sentence(why)}"
    if distinct.passed:
        return "distinct", f"{shared}, {'and' if coherent else 'but'} the model tells them from its siblings' words."
    if distinct.rival and not len(distinct.null):
        return "indistinct", f"{shared}, but {study.name(distinct.rival)} has the same words, or nearly."
    others = f"those of {study.name(distinct.rival)}" if distinct.rival else "its siblings' words"
    return "indistinct", f"{shared}, but nothing shows that they differ from {others}."


def _as_sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


def _label_of_texts(study: Study, distinct: Finding) -> tuple[str, str]:
    if not distinct.outcome:
        return "untested", _as_sentence(distinct.untested)
    if distinct.outcome.passed:
        return "distinct", "The model tells its texts from its siblings' texts."
    others = f"those of {study.name(twin)}" if (twin := distinct.outcome.rival) else "its siblings' texts"
    return "indistinct", f"Nothing shows that its texts differ from {others}."


def _grouping(study: Study, parent: str, findings: Findings) -> tuple[bool, str]:
    """Whether a parent keeps the verdict of its words, and why. Where deals are too few, its edges decide."""
    grouped = findings["grouped"][parent]
    outcome = grouped.outcome
    if outcome and outcome.passed:
        return True, "Its branches are more alike than when they are dealt among their cousins."
    if outcome and not grouped.untested and outcome.p > 1 / (len(outcome.null) + 1):
        return False, "But nothing shows that its branches are more alike than when they are dealt among their cousins."
    edges = {child: findings["placed"].get((parent, child)) for child in study.hierarchy.children(parent)}
    tested = {child: found.outcome.passed for child, found in edges.items() if found and found.outcome}
    if grouped.untested == NO_COUSINS or not tested:
        return True, f"Its grouping is untested: {grouped.untested or FEW_DEALS}."
    if doubtful := [study.name(child) for child, placed in tested.items() if not placed]:
        listed = ", ".join(doubtful[:3]) + f" and {len(doubtful) - 3} more" * (len(doubtful) > 3)
        return (
            False,
            f"But {FEW_DEALS}, and nothing shows that it is the best parent for {listed}.",
        )
    return True, "Its branches are too few to deal, but it is the best parent for each."
