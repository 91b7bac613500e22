"""An Analysis as JSON and as tidy rows."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ..measures.analysis import Analysis, ConceptResult, EdgeResult
from ..measures.verdicts.outcomes import Outcome, Tested
from ..measures.verdicts.table import TESTS, Unit, of_unit
from ..measures.views.results import Measured
from .numbers import plain


def _outcome(outcome: Outcome | None) -> dict[str, Any] | None:
    if outcome is None:
        return None
    numbers = {"effect": outcome.effect, "p": outcome.p, "q": outcome.q, "observed": outcome.observed}
    numbers["error"] = outcome.error
    fields = numbers | {"passed": outcome.passed, "rival": outcome.rival, "verdict": outcome.verdict}
    return {key: value for key, value in fields.items() if value is not None}


def _tests(unit: Unit, tested: Tested | None) -> dict[str, Any]:
    return {name: _outcome(tested.outcomes.get(name) if tested else None) for name in of_unit(unit)}


def better_name(analysis: Analysis, id: str, word: str) -> str | None:
    """The name of the concept that one of a concept's words fits better."""
    fit = analysis.fits.get(id, {}).get(word)
    return analysis.concepts[fit.better].name if fit and fit.better else None


def _concept(analysis: Analysis, result: ConceptResult) -> dict[str, Any]:
    verdict = result.verdict
    own = {text: analysis.matches[text] for text in analysis.project.hierarchy[result.id].words}
    fits = analysis.fits.get(result.id, {})
    return {
        **{key: getattr(result, key) for key in ("id", "name", "words", "found", "tokens", "norm")},
        "note": result.note or None,
        "verdict": verdict and verdict.label,
        "qualifiers": list(verdict.qualifiers) if verdict else [],
        **_tests("concept", verdict),
        **({"baselines": dict(verdict.baselines)} if verdict and verdict.baselines else {}),
        "twin": verdict and verdict.twin,
        "sentence": verdict and verdict.sentence,
        "suggestions": list(verdict.suggestions) if verdict else [],
        "used": [
            {
                "word": text,
                "tokens": list(match.labels),
                "other_spelling": match.respelled,
                "typicality": fits[text].typicality if text in fits else None,
                "fits_better": better_name(analysis, result.id, text),
            }
            for text, match in own.items()
            if match.word.tokens
        ],
        "left_out": [{"word": text, "reason": match.reason} for text, match in own.items() if not match.word.tokens],
    }


def _edge(edge: EdgeResult) -> dict[str, Any]:
    return {
        "parent": edge.parent,
        "child": edge.child,
        "cosine_a": edge.cosine_a,
        "note": edge.note or None,
        **_tests("edge", edge),
        "sentence": edge.sentence or None,
    }


def to_json(analysis: Analysis, measured: Sequence[Measured] = ()) -> dict[str, Any]:
    """The analysis in JSON's own types. What does not apply is None, never NaN."""
    return {
        "project": analysis.project.name,
        "space": asdict(analysis.space),
        "settings": analysis.project.settings.model_dump(mode="json"),
        "concepts": [_concept(analysis, result) for result in analysis.concepts.values()],
        "edges": [_edge(edge) for edge in analysis.edges.values()],
        **_tests("tree", analysis),
        "sentence": analysis.sentence or None,
        "answer": analysis.answer.text or None,
        "moves": [dict(zip(("concept", "from", "to"), move)) for move in analysis.moves],
        **({"views": plain(measured)} if measured else {}),
    }


def tidy_rows(analysis: Analysis) -> list[dict[str, Any]]:
    """One row for each concept under each of its parents."""
    rows = []
    for id, result in analysis.concepts.items():
        verdict = result.verdict
        for parent in analysis.project.hierarchy[id].parents or (None,):
            edge = analysis.edges[parent, id] if parent else None
            row = {key: getattr(result, key) for key in ("id", "name", "words", "found", "tokens", "norm")}
            row |= {"parent": parent, "verdict": verdict and verdict.label, "cosine_a": edge and edge.cosine_a}
            row["qualifiers"] = " ".join(verdict.qualifiers) if verdict else ""
            outcomes = {**analysis.beside(parent, id), **analysis.outcomes}
            for name, test in TESTS.items():
                for column in ("effect", "p", *test.extras):
                    row[f"{name}_{column}"] = getattr(outcomes.get(name), column, None)
            rows.append(row)
    return rows
