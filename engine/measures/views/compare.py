"""Where a concept is clearest: its effect across layers, models or revisions, or from a sweep's file."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...base.errors import NothingToShow
from ...base.files import user_path
from ...base.memory import remembered
from ...base.seeds import digest
from ...base.settings import SUGGESTED_MODELS
from ...concepts.colours import PALETTE
from ...concepts.project import Project
from ...models.cache import models_on_disk
from ...spaces.states import model_facts
from ..comparison import layers_named, model_name, read_sweep, still_to_run, usable_words
from ..effects import SHAPE, UNTESTED, Effect, Score
from ..profiles import MOST_TEXTS, Best, Place, Question, best_of, comparable, profile
from ..shapes.summary import value_key
from ..study import Study
from ..verdicts.outcomes import Verdict
from ..verdicts.table import TESTS
from .form import Form
from .options import ViewOptions, option
from .results import ONLY_DRAWN, Named
from .selection import branch, examples_noun, named

_ACROSS = {"layers": "Layers", "models": "Models", "revisions": "Revisions", "sweep": "A sweep's file"}
_SHORT_RUN = 50
"""So many new words or texts are run without asking, as after an edit."""
_MOST_CONCEPTS = 200
_ASKED = "yes"
"""A command, a call or a saved figure is itself the request to run."""

_sweep_rows = remembered(read_sweep)


def _listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


class Options(ViewOptions):
    across: str = option("Across", "What to compare.", "layers", choices=_ACROSS)
    effect: str = option("Effect", "Which test or shape to follow.", "distinct", kind="choice")
    with_: str = option("With", "A second model, lined up by relative depth.", kind="choice")
    models: str = option("More models", "Hub ids or folders, with commas between.", advanced=True)
    revisions: str = option("Revisions", "Branches, tags or commits, with commas between.")
    every: bool = option("Every layer", "Otherwise nine, evenly spaced.", False, advanced=True)
    shared: bool = option("Shared words only", "Use only the words that every space can read.", True, advanced=True)
    file: str = option("File", "The HDF5 file that conceptlens sweep wrote.", kind="file")
    project: str = option("Project", "Which of the sweep's projects.", kind="choice")
    run: str = option("Run", "Names the run of the models that the user has agreed to.", kind="click")

    @classmethod
    def settle(cls, form: Form) -> None:
        study, across = form.study, form.options.across
        shown = {
            "layers": ("with_", "models", "every", "shared"),
            "models": ("with_", "models", "shared"),
            "revisions": ("revisions", "shared"),
            "sweep": ("file", "project"),
        }[across]
        form.hide(*cls.declared().keys() - {"across", "effect", *shown})
        effects = {name: test.title for name, test in TESTS.items()}
        if across == "sweep":
            form.choose("effect", effects, "distinct")
            if not form.options.file:
                raise NothingToShow("Choose the HDF5 file that `conceptlens sweep` wrote.")
            if not (rows := _sweep_rows(user_path(form.options.file))):
                raise NothingToShow("This sweep has no concepts.")
            form.choose("project", {row["project"]: row["project"] for row in rows}, study.project.name)
            return
        if study.reads_texts:
            form.default("every", True)
            effects = {name: title for name, title in effects.items() if not TESTS[name].needs_words}
        values = sorted({name for example in study.hierarchy.details.values() for name, _ in example.values})
        shapes = {"line": "Line", "circle": "Circle"} | {value_key(name): f"Value: {name}" for name in values}
        effects |= {SHAPE + name: title for name, title in shapes.items()}
        form.choose(
            "effect", effects, "distinct" if len(study.hierarchy.edges) > 1 or study.reads_texts else "coherent"
        )
        titles = {name: Path(name).name for name in (*models_on_disk(), *SUGGESTED_MODELS)}
        if (given := form.given("with_")) and given not in titles.values():
            titles[given] = Path(given).name
        titles.pop(study.settings.model, None)
        form.choose("with_", {"": "Add a model…", **titles})
        if form.strict:
            form.set(run=_ASKED)


class Unrun(NamedTuple):
    """A run of the models that waits for the user's word."""

    name: str
    layers: int
    entries: int


class Curves(NamedTuple):
    """One row a concept, and one column a place."""

    effect: np.ndarray
    low: np.ndarray
    high: np.ndarray
    chance: np.ndarray

    @classmethod
    def of(cls, scores: Sequence[Sequence[Score]]) -> "Curves":
        numbers = np.array([[(score.effect, *score.interval, score.chance) for score in row] for row in scores])
        return cls(*numbers.transpose(2, 0, 1))


class Series(NamedTuple):
    """One model's layers or, without layers to compare, all the places."""

    name: str
    places: tuple[int, ...]
    best: Best | None


@dataclass(frozen=True)
class Comparison:
    title: str
    unit: str
    places: tuple[Place, ...]
    concepts: tuple[Named, ...]
    curves: Curves
    mean: Curves
    series: tuple[Series, ...]
    by_layer: bool
    floor: float = 0
    """The effect where there is nothing."""
    verdicts: tuple[tuple[str, ...], ...] = ()
    """From a sweep: each concept's badge in each place."""
    notes: tuple[str, ...] = ()
    method: str = ""
    unrun: Unrun | None = None
    current: int | None = field(default=None, metadata=ONLY_DRAWN)
    """The place that is open."""
    offered: str = field(default="", metadata=ONLY_DRAWN)
    """Another model that is on this machine."""
    examples: str = "words"


def measure(study: Study, options: Options) -> Comparison:
    comparison = _from_sweep(study, options) if options.across == "sweep" else _computed(study, options)
    own = study.settings.model, study.settings.revision, study.space.info.layer
    return replace(comparison, current=next((at for at, p in enumerate(comparison.places) if p[:3] == own), None))


def _assembled(
    title: str, unit: str, places: Sequence[Place], concepts: Sequence[Named], found: Sequence[Sequence[Effect]],
    by_layer: bool,
) -> Comparison:  # fmt: skip
    """`found` holds each place's effects. A concept that none could test is left out."""
    rows = [row for row in range(len(concepts)) if any(np.isfinite(each[row].whole.effect) for each in found)]
    if places and not rows:
        raise NothingToShow(f"No concept here can be tested for “{title}”. Select another, or choose another effect.")
    members: dict[str, list[int]] = {}
    for at, place in enumerate(places):
        members.setdefault(model_name(place.model, place.revision) if by_layer else "", []).append(at)
    series = tuple(Series(name, tuple(own), best_of(own, found)) for name, own in members.items())
    curves = Curves.of([[each[row].whole for each in found] for row in rows]) if rows else Curves(*np.empty((4, 0, 0)))
    mean = Curves.of([[Score.mean([effect.whole for effect in each]) for each in found]]) if rows else curves
    return Comparison(title, unit, tuple(places), tuple(concepts[row] for row in rows), curves, mean, series, by_layer)


def _subjects(study: Study, options: Options) -> list[Named]:
    """The concepts to follow. Two that are each other's only sibling are told apart by one and the same test."""
    hierarchy, effect = study.hierarchy, options.effect
    if effect.startswith(SHAPE):
        return [named(study, id) for id in options.concepts or [options.selection]]
    if TESTS[effect].unit == "tree":
        return [named(study, hierarchy.roots[0])._replace(name="the tree")]
    subjects: dict[str, Named] = {}
    for id in options.concepts or branch(study, options.selection):
        siblings = study.siblings(id) if effect == "distinct" else []
        if len(siblings) == 1 and (other := siblings[0]) in subjects and study.siblings(other) == [id]:
            subjects[other] = subjects[other]._replace(name=f"{study.name(other)} / {study.name(id)}")
        else:
            subjects[id] = named(study, id)
        if len(subjects) > _MOST_CONCEPTS:
            break
    return list(subjects.values())


def _jobs(study: Study, options: Options) -> list[tuple[Project, list[int | None]]]:
    """Each model's project and layers."""
    project, info = comparable(study.project), study.space.info
    if options.across == "revisions":
        projects = [project.with_settings(revision=name) for name in dict.fromkeys(_listed(options.revisions))]
    else:
        models = dict.fromkeys(filter(None, [project.settings.model, options.with_, *_listed(options.models)]))
        projects = [project.with_settings(model=model) for model in models]
    if options.across == "layers":
        return [(each, layers_named(["all" if options.every else "some"], each.space, study.task)) for each in projects]
    if len(projects) < 2:
        raise NothingToShow(f"Name at least two {options.across} to compare.")
    if info.layer is None:
        return [(each, [None]) for each in projects]
    return [(each, [round(info.layer / info.layers * model_facts(each.space, study.task).layers)]) for each in projects]


def _computed(study: Study, options: Options) -> Comparison:
    opener, task, effect = study.opener, study.task, options.effect
    subjects, jobs = _subjects(study, options), _jobs(study, options)
    notes = [f"Only the first {_MOST_CONCEPTS} concepts are shown: select a smaller branch."] * (
        len(subjects) > _MOST_CONCEPTS
    )
    if jobs[0][0].hierarchy != study.hierarchy:
        notes.append(f"Each concept is represented by a random {MOST_TEXTS} of its texts.")
    question = Question(effect, tuple(subject.id for subject in subjects[:_MOST_CONCEPTS]), None)
    jobs, unrun = _permitted(study, jobs, question, options.run)
    if len(jobs) > 1:
        task.preview(f"Testing the concepts across {options.across}…")
    if options.shared and len(jobs) > 1:
        usable = (usable_words(opener, *job, task, question.needs_background) for job in jobs)
        question = question._replace(only=frozenset.intersection(*usable))
    places, found = [], []
    for project, layers in jobs:
        depth = 0 if layers == [None] else model_facts(project.space, task).layers
        places += [Place(project.settings.model, project.settings.revision, layer, depth) for layer in layers]
        found += profile(opener, project, layers, question, task)
    title, unit = _titles(effect)
    comparison = _assembled(title, unit, places, subjects[:_MOST_CONCEPTS], found, options.across == "layers")
    on_disk = [model for model in models_on_disk() if model != study.settings.model]
    return replace(
        comparison,
        notes=tuple(notes),
        unrun=unrun,
        method=f"Spaces were compared by {unit} for the test “{title.lower()}”. The best was chosen on half of the "
        "examples, by whole groups, and scored on the other half.",
        offered=on_disk[0] if on_disk and len(jobs) == 1 and not (options.with_ or unrun) else "",
        examples=examples_noun(study),
    )


def _permitted(
    study: Study, jobs: list[tuple[Project, list[int | None]]], question: Question, agreed: str
) -> tuple[list[tuple[Project, list[int | None]]], Unrun | None]:
    """The layers that need no long run or, if the user has agreed to this very run, all of them."""
    name = digest([(project.space, layers) for project, layers in jobs], question.needs_background)
    if agreed in (_ASKED, name):
        return jobs, None
    ready, layers_left, entries = [], 0, 0
    for project, layers in jobs:
        counts = still_to_run(study.opener, project, layers, question.needs_background, study.task)
        waiting = {layer: count for layer, count in counts.items() if count > _SHORT_RUN}
        layers_left, entries = layers_left + len(waiting), entries + max(waiting.values(), default=0)
        if own := [layer for layer in layers if layer not in waiting]:
            ready.append((project, own))
    return ready, Unrun(name, layers_left, entries) if layers_left else None


def _titles(effect: str) -> tuple[str, str]:
    """Its title, and its unit."""
    if effect.startswith(SHAPE):
        name = effect.removeprefix(SHAPE)
        return (name.capitalize(), "rank correlation") if name in ("line", "circle") else (name, "held-out R²")
    test = TESTS[effect]
    return test.title, "held-out d′" if effect in ("distinct", "coherent") else f"lead over {test.null}"


def _from_sweep(study: Study, options: Options) -> Comparison:
    """A sweep holds each test's own effect, with no interval and no halves."""
    rows = [row for row in _sweep_rows(user_path(options.file)) if row["project"] == options.project]
    deepest = {row["model"]: row["layer"] or 0 for row in sorted(rows, key=lambda row: row["layer"] or 0)}
    cells: dict[Place, dict[str, dict[str, Any]]] = {}
    for row in rows:  # a concept's first parent wins
        place = Place(row["model"], row["revision"], row["layer"], row.get("layers") or deepest[row["model"]])
        cells.setdefault(place, {}).setdefault(row["id"], row)
    names = {row["id"]: row["name"] for row in rows}
    chosen = [id for id in options.concepts or branch(study, options.selection) if id in names]
    ids = chosen if options.project == study.project.name and chosen else list(names)
    concepts = [
        Named(id, names[id], study.colour(id) if id in study.hierarchy else PALETTE[at % len(PALETTE)])
        for at, id in enumerate(ids)
    ]

    test = TESTS[options.effect]

    def effect(row: dict[str, Any]) -> Effect:
        value = row.get(f"{options.effect}_effect")
        return Effect(UNTESTED._replace(effect=np.nan if value is None else value, chance=test.chance))

    def badge(row: dict[str, Any] | None) -> str:
        return Verdict(row["verdict"], "", tuple(row["qualifiers"].split())).badge if row else ""

    found = [[effect(own.get(id, {})) for id in ids] for own in cells.values()]
    by_layer = len({place[:2] for place in cells}) < len(cells)
    comparison = _assembled(test.title, test.effect, list(cells), concepts, found, by_layer)
    verdicts = tuple(tuple(badge(own.get(concept.id)) for own in cells.values()) for concept in comparison.concepts)
    return replace(comparison, verdicts=verdicts, floor=test.chance)
