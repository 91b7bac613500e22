"""What a view is given, and how it asks for the user's choices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

from ..base.errors import InputError, LargeDownload, NothingToShow
from ..base.files import user_path
from ..base.registry import CONTROLS, VIEWS
from ..concepts.figures import Figure
from ..concepts.project import Project
from ..concepts.sources import load
from ..measures.analysis import Analysis, measure, with_verdicts
from ..measures.study import Study
from ..session import Session
from .scene import Key, Option, Scene, Tick

Pace = Literal["instant", "quick", "thorough"]
"""A quick view leaves out its slow numbers. In an instant one, the vocabulary's cloud may also be a sample."""


class Waiting(Exception):
    """The view needs slow numbers, and was asked for a quick answer."""


@dataclass
class Context:
    session: Session
    study: Study
    figure: Figure
    analysis: Analysis | None = None
    pace: Pace = "thorough"
    strict: bool = True
    """A choice that does not apply is an error. In the window it is only left over from before an edit."""
    sampled: bool = False
    options: list[Option] = field(default_factory=list)
    unlisted: list[str] = field(default_factory=list)
    """Options that are set by a click in the scene, and need no widget."""
    ticks: tuple[Tick, ...] = ()

    @property
    def thorough(self) -> bool:
        return self.pace == "thorough"

    @property
    def control(self) -> str:
        return CONTROLS[self.study.settings.control].title

    def judged(self) -> Analysis:
        if not (self.analysis and self.analysis.judged):
            if not self.thorough:
                raise Waiting("Testing the concepts against random words…")
            self.analysis = with_verdicts(self.analysis or measure(self.study), self.study)
        return self.analysis

    def choice(
        self, key: str, title: str, choices: Mapping[str, str], default: str | None = None, help: str = ""
    ) -> str:
        value = self.figure.options.get(key)
        if value not in choices:
            named = [each for each, name in choices.items() if name == value]
            if value is not None and self.strict and len(named) != 1:
                raise InputError(f"The option {key} cannot be “{value}”. Choose from: {', '.join(list(choices)[:12])}.")
            value = named[0] if named else default if default in choices else next(iter(choices))
        if title:
            self.options.append(Option(key, title, "choice", str(value), tuple(choices.items()), help))
        else:
            self.unlisted.append(key)
        return str(value)

    def flag(self, key: str, title: str, default: bool, help: str = "") -> bool:
        value = self.choice(key, "", {"yes": "true", "no": "false"}, "yes" if default else "no")
        self.options.append(Option(key, title, "flag", value, help=help))
        return value == "yes"

    def text(
        self, key: str, title: str, default: str = "", help: str = "", kind: Literal["text", "file"] = "text"
    ) -> str:
        self.options.append(Option(key, title, kind, self.figure.options.get(key, default), help=help))
        return self.options[-1].value

    def slider(self, key: str, title: str, default: float, reach: float, help: str = "") -> float:
        try:
            value = float(self.figure.options.get(key, default))
            if not abs(value) <= 1e6:
                raise ValueError
        except ValueError:
            raise InputError(f"The option {key} must be a number.") from None
        self.options.append(Option(key, title, "slider", str(value), ((str(-reach), ""), (str(reach), "")), help))
        return value

    def concept(self, key: str, title: str, default: str, among: Sequence[str] | None = None) -> str:
        chosen = self.choice(key, title, {id: self.study.name(id) for id in among or self.usable}, default)
        self.options[-1] = replace(self.options[-1], kind="concept")
        return chosen

    @cached_property
    def usable(self) -> list[str]:
        """The concepts that have a vector, in tree order."""
        if not (ids := self.study.with_vectors(self.study.hierarchy.order)):
            raise NothingToShow(
                "No concept has the 3 tokens that a vector needs. Add common single words, or use a layer."
            )
        return ids

    @cached_property
    def chosen(self) -> list[str]:
        """The concepts that the figure names."""
        hierarchy = self.study.hierarchy
        return [hierarchy.find(name) for name in self.figure.concepts if self.strict or name in hierarchy]

    @cached_property
    def selection(self) -> str:
        hierarchy, name = self.study.hierarchy, self.figure.selection
        if not len(hierarchy):
            raise NothingToShow("Add a concept on the left, import a word list, or open an example from the File menu.")
        if name and (self.strict or name in hierarchy):
            return hierarchy.find(name)
        return (hierarchy.common_ancestor(self.chosen) if self.chosen else None) or hierarchy.roots[0]

    def branch(self) -> list[str]:
        """The selection and all below it or, for a leaf, the same for its parent."""
        hierarchy = self.study.hierarchy
        if hierarchy.children(self.selection):
            return hierarchy.subtree(self.selection)
        return hierarchy.subtree(*hierarchy[self.selection].parents[:1] or hierarchy.roots)

    def family(self, least: int, usual: int) -> tuple[str | None, list[str]]:
        """A parent, and the ticked ones among its children. It is the family nearest the selection."""
        study = self.study
        if self.strict and (lacking := [id for id in self.chosen if id not in self.usable]):
            raise NothingToShow(f"{study.name(lacking[0])} has too few tokens for a vector. Add words, or use a layer.")
        parent, children = nearest_family(study, self.selection, least)
        ticked = [id for id in self.chosen if id in self.usable]
        if ticked and not set(ticked) <= set(children):
            above = study.hierarchy.common_ancestor(ticked)
            parent = None if above in ticked else above
            children = list(dict.fromkeys([*ticked, *study.with_vectors(study.hierarchy.children(parent))]))
        if not ticked:
            ranked = sorted(children, key=lambda id: (id != self.selection, -len(study.words[id])))
            ticked = [id for id in children if id in ranked[:usual]]
        self.ticks = tuple(Tick(id, study.name(id), study.colour(id), id in ticked) for id in children)
        if len(children) < least:
            raise NothingToShow(
                f"This view needs {least} sibling concepts with at least 3 tokens each. "
                "Add concepts or words, or use a layer."
            )
        if len(ticked) < least:
            raise NothingToShow(f"Tick at least {least} concepts.")
        return parent, ticked

    def keys(self, ids: Sequence[str], most: int = 12) -> list[Key]:
        return [Key(self.study.name(id), self.study.colour(id)) for id in ids] if len(ids) <= most else []

    @cached_property
    def other(self) -> tuple[str, Study] | None:
        """The title and study of the second panel, unless that shows the control."""
        kind, _, value = self.figure.beside.partition(":")
        project = self.study.project
        if not kind:
            return None
        if kind == "project":
            path = user_path(value)
            project = _other_project(value, path.stat().st_mtime_ns if path.is_file() else 0)
            project = replace(project, settings=project.settings.model_copy(update=_shared(self.study.project)))
            title = project.name
        elif kind in ("model", "product"):
            project = project.with_settings(**{kind: value})
            title = Path(value).name if kind == "model" else f"{value.capitalize()} inner product"
        else:
            raise InputError(
                f"The second panel cannot show “{self.figure.beside}”. Give project:FILE, model:ID or product:NAME."
            )
        return title, self.session.study(project, self.study.task)


def _shared(project: Project) -> dict[str, object]:
    """Another project keeps its own word forms, and is otherwise analysed as this one is."""
    return {key: value for key, value in project.settings if key not in ("forms", "language")}


@lru_cache(maxsize=4)
def _other_project(source: str, _modified: int) -> Project:
    return load(source).project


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


def build_scene(context: Context) -> Scene:
    if context.figure.view not in VIEWS:
        raise InputError(f"There is no view “{context.figure.view}”. Choose from: {', '.join(VIEWS)}.")
    if hasattr(VIEWS[context.figure.view].drawing(), "draw"):
        from ..views import view_scene

        return view_scene(context.study, context.figure, context.strict)
    try:
        context.selection  # noqa: B018  (an empty project has nothing for any view)
        scene: Scene = VIEWS[context.figure.view].drawing().build(context)
    except Waiting as waiting:
        scene = Scene(sentence=str(waiting), partial=True)
    except InputError as reason:  # shown in place, with the options that can put it right
        if context.strict or isinstance(reason, LargeDownload):
            raise
        scene = Scene(sentence=str(reason))
    offered = {option.key for option in context.options} | set(context.unlisted)
    if context.strict and (unknown := context.figure.options.keys() - offered) and not context.figure.name:
        raise InputError(f"This view has no option {min(unknown)}. It has: {', '.join(sorted(offered)) or 'none'}.")
    return replace(scene, partial=scene.partial or context.sampled, options=tuple(context.options), ticks=context.ticks)
