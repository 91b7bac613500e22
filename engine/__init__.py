"""ConceptLens without its window. The names are loaded on first use, so that importing this is instant."""

from importlib import import_module
from typing import Any

_EXPORTS = {
    "analyse": "api.analysis",
    "measure": "api.analysis",
    "open_project": "api.projects",
    "plot": "api.analysis",
    "score_directions": "api.directions",
    "shape": "api.shapes",
    "value_direction": "api.shapes",
    "steer": "api.steering",
    "sweep": "api.analysis",
    "transfer": "api.transfer",
    "use": "api.use",
    "Inputs": "measures.directions.inputs",
    "Analysis": "measures.analysis",
    "Camera": "concepts.figures",
    "Choices": "concepts.importers.draft",
    "Concept": "concepts.hierarchy",
    "Example": "concepts.examples",
    "Figure": "concepts.figures",
    "Hierarchy": "concepts.hierarchy",
    "InputError": "base.errors",
    "Project": "concepts.project",
    "Session": "session",
    "Settings": "base.settings",
    "Task": "base.task",
    "methods_paragraph": "reports.methods",
    "repaired": "measures.verdicts.outcomes",
    "save_results": "reports.results",
    "to_json": "reports.summary",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_EXPORTS[name]}", __name__), name)
