"""Which concepts a view is about, and what stands in its second panel."""

from dataclasses import replace
from pathlib import Path

from ...base.errors import InputError
from ...base.files import user_path
from ...base.memory import remembered
from ...base.registry import CONTROLS
from ...concepts.project import Project
from ...concepts.sources import load
from ..study import Study
from .results import Named


def named(study: Study, id: str) -> Named:
    return Named(id, study.name(id), study.colour(id))


def control_title(study: Study) -> str:
    return CONTROLS[study.settings.control].title.replace("dealt words", f"dealt {examples_noun(study)}")


def own_title(study: Study) -> str:
    """The title of the panel that shows the project itself."""
    name = study.project.name
    return name if name not in ("", Project.name) else f"Your {examples_noun(study)}"


CENTRED = "Texts are centred on their mean, so a concept that holds them all has no direction."


def examples_noun(study: Study) -> str:
    return "texts" if study.reads_texts else "words"


def more_words(study: Study) -> str:
    """The cure for a concept that is too small."""
    return "Add common single words, or use a layer." if study.space.info.layer is None else "Add more examples."


def branch(study: Study, selection: str) -> list[str]:
    """The selection and all below it or, for a leaf, the same for its parent."""
    hierarchy = study.hierarchy
    if hierarchy.children(selection):
        return hierarchy.subtree(selection)
    return hierarchy.subtree(*hierarchy[selection].parents[:1] or hierarchy.roots)


def nearest_family(study: Study, start: str | None, least: int) -> tuple[str | None, list[str]]:
    """The concept's own children, else its siblings, else the first family below it or anywhere that will do."""
    hierarchy = study.hierarchy
    near: list[str | None] = [start, *(hierarchy[start].parents or [None]), *hierarchy.subtree(start)] if start else []
    for parent in (*near, *hierarchy.order, None):
        if len(hierarchy.children(parent)) >= least:
            children = study.with_vectors(hierarchy.children(parent))
            if len(children) >= least:
                return parent, children
    return start, study.with_vectors(hierarchy.children(start))


def other_study(study: Study, beside: str) -> tuple[str, Study] | None:
    """The title and study of the second panel, unless that shows the control."""
    kind, _, value = beside.partition(":")
    if not kind:
        return None
    if kind == "project":
        project = read_project(value)
        # Another project keeps its own word forms, and is otherwise analysed as this one is.
        own = ("forms", "language", *["examples"] * (not study.reads_texts))
        shared = {key: setting for key, setting in study.settings if key not in own}
        project = replace(project, settings=project.settings.model_copy(update=shared))
        return own_title(other := Study(project, study.opener, study.task)), other
    if kind not in ("model", "product"):
        raise InputError(f"The second panel cannot show “{beside}”. Give project:FILE, model:ID or product:NAME.")
    return Path(value).name if kind == "model" else f"{value.capitalize()} inner product", study.varied(**{kind: value})


def read_project(source: str) -> Project:
    """A file or an example that a figure names. It is read again only when it changes."""
    return _loaded(source, user_path(source))


@remembered
def _loaded(source: str, _file: Path) -> Project:
    return load(source).project
