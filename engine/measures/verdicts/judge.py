"""Runs the table of tests, and puts what they found about each concept into one verdict."""

from collections.abc import Hashable, Mapping
from typing import Any

from ..study import Study
from .outcomes import QUALIFIERS, Finding, Outcome, Verdict
from .table import LEAST_WORDS, LEVEL, TESTS, Unit, of_unit
from .usable import usable, why_too_few

Findings = Mapping[str, Mapping[Any, Finding]]
"""By test, and then by concept, by edge, or under None."""


def run_tests(study: Study) -> Findings:
    return {name: test.load()(study) for name, test in TESTS.items()}


def about(findings: Findings, unit: Unit, key: Hashable) -> dict[str, Finding]:
    """What the tests found about one concept, one edge or the tree."""
    return {name: findings[name][key] for name in of_unit(unit) if key in findings.get(name, ())}


def outcomes_in(found: Mapping[str, Finding]) -> dict[str, Outcome]:
    return {name: finding.outcome for name, finding in found.items() if finding.outcome}


def sentence_of(found: Mapping[str, Finding]) -> str:
    return " ".join(finding.sentence for finding in found.values() if finding.sentence)


def judge_concepts(study: Study, findings: Findings) -> dict[str, Verdict]:
    exploratory = set(study.hierarchy.lineage(*(concept.id for concept in study.hierarchy if concept.exploratory)))
    verdicts = {}
    for id in study.task.checking(study.hierarchy.order):
        found = about(findings, "concept", id)
        outcomes = outcomes_in(found)
        label, sentence = _label(study, id, found)
        earned = [name for finding in found.values() for name in finding.qualifiers if label != "incoherent"]
        qualifiers = tuple(dict.fromkeys(earned + ["exploratory"] * (id in exploratory)))
        verdicts[id] = Verdict(
            label,
            " ".join(filter(None, [sentence, sentence_of(found), *map(QUALIFIERS.get, qualifiers)])),
            qualifiers,
            twin=outcomes["distinct"].rival if "distinct" in outcomes else None,
            suggestions=tuple(word for finding in found.values() for word in finding.suggestions),
            outcomes=outcomes,
        )
    return verdicts


def _label(study: Study, id: str, found: Mapping[str, Finding]) -> tuple[str, str]:
    """The verdict of a concept's words, and its sentence."""
    if len(usable(study, id).words) < LEAST_WORDS:
        return "too-few", why_too_few(study, id)
    coherent, distinct = found["coherent"].outcome, found["distinct"].outcome
    if coherent and not coherent.passed:
        if coherent.q is not None and coherent.q <= LEVEL:
            return "incoherent", "Its words are only a little more alike than random words, too little to count."
        return "incoherent", "Nothing shows that its words are more alike than random words."
    shared = "Its words share a direction" if coherent else f"Coherence is untested ({found['coherent'].untested})"
    if not distinct:
        why = found["distinct"].untested
        shared += ", as those of any word class do" if coherent else ""
        return "coherent" if coherent else "untested", f"{shared}. {why[:1].upper()}{why[1:]}."
    if distinct.passed:
        return "distinct", f"{shared}, {'and' if coherent else 'but'} the model tells them from its siblings' words."
    if distinct.rival and not len(distinct.null):
        return "indistinct", f"{shared}, but {study.name(distinct.rival)} has the same words, or nearly."
    others = f"those of {study.name(distinct.rival)}" if distinct.rival else "its siblings' words"
    return "indistinct", f"{shared}, but nothing shows that they differ from {others}."
