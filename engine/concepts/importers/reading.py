"""A word list's way from its file to a project: its importer, then what holds for every format."""

from dataclasses import replace
from pathlib import Path

from ...base.errors import InputError
from ..hierarchy import Hierarchy
from . import IMPORTERS
from .doubts import check_reading
from .draft import Ambiguous, Choices, Imported
from .spelling import with_names, without_capitals, without_wildcards
from .text import read_outline_text

_PASTED = "pasted"


def read_file(path: Path, choices: Choices) -> Imported:
    suffix = path.suffix.lower() or ".txt"
    if suffix not in IMPORTERS:
        raise InputError(f"ConceptLens cannot read {suffix} files. Save {path.name} as one of: {', '.join(IMPORTERS)}.")
    imported = IMPORTERS[suffix].load(__package__)(path, choices)
    if not any(concept.words for concept in imported.project.hierarchy):
        advice = f"{path.name} holds no words. Check the file, and any layout or filter that you chose."
        raise InputError(" ".join([advice, *imported.notes]))
    imported = with_names(imported, choices)
    if choices.examples in ("words", "texts"):
        imported = imported.with_settings(examples=choices.examples)
    check_reading(imported, path.name, choices)
    if imported.project.reads_texts:
        return replace(
            imported, notes=("The entries are sentences, so each is read whole, as a text.", *imported.notes)
        )
    if imported.project.settings.forms == "exact":  # raw tokens
        return imported
    return without_wildcards(without_capitals(imported, choices), always=False)


def read_pasted(text: str) -> Hierarchy:
    """An outline or a table from the clipboard. Its top categories are the roots; loose words get one of their own."""
    try:
        hierarchy = read_outline_text(Path(f"{_PASTED}.md"), text, Choices()).project.hierarchy
    except Ambiguous as doubt:
        raise InputError(f"{doubt.question} Save the text as a file, and import that.") from doubt
    if not len(hierarchy):
        raise InputError("The pasted text holds no words.")
    top = hierarchy[hierarchy.roots[0]]
    if top.name != _PASTED or top.words:
        return hierarchy
    below = (concept for concept in hierarchy if concept is not top)
    return Hierarchy(concept._replace(parents=()) if top.id in concept.parents else concept for concept in below)
