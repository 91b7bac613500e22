"""An Analysis as JSON and as tidy rows."""

from dataclasses import asdict
from typing import Any

from ..measures.analysis import Analysis, ConceptResult, EdgeResult
from ..measures.verdicts.outcomes import Outcome


def _outcome(outcome: Outcome | None) -> dict[str, Any] | None:
    if outcome is None:
        return None
    numbers = {"effect": outcome.effect, "p": outcome.p, "q": outcome.q, "observed": outcome.observed}
    return {**{key: value for key, value in numbers.items() if value is not None}, "passed": outcome.passed}


def _concept(analysis: Analysis, result: ConceptResult) -> dict[str, Any]:
    verdict = result.verdict
    own = {text: analysis.matches[text] for text in analysis.project.hierarchy[result.id].words}
    fits = analysis.fits.get(result.id, {})
    return {
        **{key: getattr(result, key) for key in ("id", "name", "words", "found", "tokens", "norm")},
        "note": result.note or None,
        "verdict": verdict and verdict.label,
        "qualifiers": list(verdict.qualifiers) if verdict else [],
        "coherent": _outcome(verdict.coherent if verdict else None),
        "distinct": _outcome(verdict.distinct if verdict else None),
        "twin": verdict and verdict.twin,
        "sentence": verdict and verdict.sentence,
        "suggestions": list(verdict.suggestions) if verdict else [],
        "used": [
            {
                "word": text,
                "tokens": list(match.labels),
                "other_spelling": match.respelled,
                "typicality": fits[text].typicality if text in fits else None,
                "fits_better": fits[text].better if text in fits else None,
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
        "related": _outcome(edge.related),
        "sentence": edge.sentence or None,
    }


def to_json(analysis: Analysis) -> dict[str, Any]:
    """What does not apply is None, never NaN."""
    return {
        "project": analysis.project.name,
        "space": asdict(analysis.space),
        "settings": analysis.project.settings.model_dump(mode="json"),
        "concepts": [_concept(analysis, result) for result in analysis.concepts.values()],
        "edges": [_edge(edge) for edge in analysis.edges.values()],
    }


def tidy_rows(analysis: Analysis) -> list[dict[str, Any]]:
    """One row for each concept under each of its parents."""
    rows = []
    for id, result in analysis.concepts.items():
        verdict = result.verdict
        for parent in analysis.project.hierarchy[id].parents or (None,):
            edge = analysis.edges[parent, id] if parent else None
            tests = {
                "coherent": verdict and verdict.coherent,
                "distinct": verdict and verdict.distinct,
                "related": edge and edge.related,
            }
            row = {key: getattr(result, key) for key in ("id", "name", "words", "found", "tokens", "norm")}
            row |= {"parent": parent, "verdict": verdict and verdict.label, "cosine_a": edge and edge.cosine_a}
            row["qualifiers"] = " ".join(verdict.qualifiers) if verdict else ""
            for test, outcome in tests.items():
                numbers = ("effect", "p") if test == "related" else ("effect", "p", "q")
                row |= {f"{test}_{number}": outcome and getattr(outcome, number) for number in numbers}
            rows.append(row)
    return rows
