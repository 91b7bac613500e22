"""Each concept's effects and verdicts across layers, models or revisions."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...base.files import user_path
from ...base.settings import SUGGESTED_MODELS
from ...concepts.colours import PALETTE
from ...concepts.project import Project
from ...measures.comparison import (
    UNEMBEDDING,
    analyse_layers,
    comparison_rows,
    layers_named,
    model_name,
    read_sweep,
    space_name,
    usable_words,
)
from ...measures.verdicts.outcomes import VERDICTS, Verdict
from ...models.cache import models_on_disk
from ..context import Context, NothingToShow, Waiting
from ..marks import named_rows, segments, span, xy
from ..scene import Axis, Heatmap, Key, Label, Lines, Mark, Panel, Pick, Points, Row, Scene, Table

Rows = list[dict[str, Any]]
_ACROSS = {"layers": "Layers", "models": "Models", "revisions": "Revisions", "sweep": "A sweep's file"}
_EFFECTS = {"distinct": "Distinct", "coherent": "Coherent", "related": "Related"}


def _listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def build(context: Context) -> Scene:
    across = context.choice("across", "Across", _ACROSS)
    rows = _from_file(context) if across == "sweep" else _computed(context, across)
    return _scene(context, rows, context.choice("effect", "Effect", _EFFECTS))


def _from_file(context: Context) -> Rows:
    if not (path := context.text("file", "File", kind="file")):
        raise NothingToShow("Choose the HDF5 file that `conceptlens sweep` wrote.")
    if not (rows := read_sweep(user_path(path))):
        raise NothingToShow("This sweep has no concepts.")
    project = context.choice(
        "project", "Project", {row["project"]: row["project"] for row in rows}, context.study.project.name
    )
    return [row for row in rows if row["project"] == project]


def _computed(context: Context, across: str) -> Rows:
    project, task, session = replace(context.study.project, figures=()), context.study.task, context.session
    if across == "revisions":
        others = _listed(context.text("revisions", "Revisions", help="Branches, tags or commits, with commas between."))
        projects = [project.with_settings(revision=revision) for revision in dict.fromkeys(others)]
    else:
        known = {
            name: Path(name).name for name in (*models_on_disk(), *SUGGESTED_MODELS) if name != project.settings.model
        }
        others = [context.choice("with", "With", {"": "no other model", **known})]
        others += _listed(context.text("models", "and", help="More hub ids or folders, with commas between."))
        projects = [project, *(project.with_settings(model=model) for model in dict.fromkeys(others) if model)]
    own = UNEMBEDDING if project.settings.layer is None else str(project.settings.layer)
    layers = own
    if across == "layers":
        layers = "all" if context.flag("every", "Every layer", False, "Otherwise nine, evenly spaced.") else "some"
    shared = context.flag("shared", "Shared words only", True, "Use only the words that every space has a vector for.")
    if across != "layers" and len(projects) < 2:
        raise NothingToShow(f"Name at least two {across} to compare.")

    def compute() -> Rows:
        if not context.thorough:
            raise Waiting(f"Testing the concepts across {across}…")
        jobs: list[tuple[Project, Any]] = [
            (each, layers_named([layers], each.settings.space, task)) for each in projects
        ]
        only = (
            frozenset.intersection(*(usable_words(session, *job, task) for job in jobs))
            if shared and len(jobs) > 1
            else None
        )
        return [
            row
            for job in jobs
            for analysis in analyse_layers(session, *job, only, task)
            for row in comparison_rows(analysis)
        ]

    return compute()


def _scene(context: Context, rows: Rows, effect: str) -> Scene:
    study = context.study
    spaces = {
        space: at for at, space in enumerate(dict.fromkeys((r["model"], r["revision"], r["layer"]) for r in rows))
    }
    names = {row["id"]: row["name"] for row in rows}
    branch = [id for id in context.chosen or context.branch() if id in names]
    ids = {id: at for at, id in enumerate(branch if rows[0]["project"] == study.project.name and branch else names)}
    values = np.full((len(ids), len(spaces)), np.nan)
    signs = [[""] * len(spaces) for _ in ids]
    for row in reversed(rows):  # a concept's first parent wins
        if row["id"] in ids:
            place = ids[row["id"]], spaces[row["model"], row["revision"], row["layer"]]
            values[place] = np.nan if row[f"{effect}_effect"] is None else row[f"{effect}_effect"]
            signs[place[0]][place[1]] = Verdict(row["verdict"], "", tuple(row["qualifiers"].split())).badge[0]

    models = [model_name(model, revision) for model, revision, _ in spaces]
    by_layer = len(set(models)) < len(spaces)
    ticks = [
        ("unemb." if layer is None else str(layer)) if by_layer else name for name, (_, _, layer) in zip(models, spaces)
    ]
    titles = [space_name(*space) for space in spaces]
    picks = [Pick("space", "", json.dumps(dict(zip(("model", "revision", "layer"), space)))) for space in spaces]
    x = np.arange(len(spaces))
    series = [x[np.array(models) == name] for name in dict.fromkeys(models)] if by_layer else [x]
    measured = np.isfinite(values)
    means = np.where(measured.any(0), np.nansum(values, 0) / measured.sum(0).clip(1), np.nan)
    floor = 0.0 if effect == "related" else 0.5
    limits = (-0.5, len(spaces) - 0.5, *span([values, [floor]], 0.14))

    colours = [study.colour(id) if id in study.hierarchy else PALETTE[at % len(PALETTE)] for id, at in ids.items()]
    marks: list[Mark] = []
    for id, colour, own in list(zip(ids, colours, values))[:200]:
        marks += [Lines(xy(part, own[part]), colour, 1.2, opacity=0.7) for part in series]
        marks.append(Points(xy(x, own), colour, 5, labels=[f"{names[id]}: {title}" for title in titles], picks=picks))
    for part in series:
        marks.append(Lines(xy(part, means[part]), "ink", 2.4))
        if list(spaces)[part[0]][2] == 0 and by_layer:
            marks.append(Lines(xy(part[[0, -1]], means[part[0]]), "ink", 1, dashed=True))
        if len(series) > 1:
            marks.append(Label(np.array([part.mean(), limits[2] + 1e-6]), models[part[0]], centred=True))

    axis = Axis("layer" if by_layer else "", list(zip(x.tolist(), ticks)))
    labels = [names[id] for id in ids]
    measure = "cosine" if effect == "related" else "AUC"
    grid = Heatmap(values, labels, titles, 1, picks, signs, middle=floor)
    grid_marks: list[Mark] = [grid]
    headroom = 0.5 + (len(series) > 1) * len(ids) / 14
    for part in series if len(series) > 1 else ():
        grid_marks.append(segments(part[0] - 0.5, 0.5 - len(ids), part[0] - 0.5, headroom, "ink"))
        grid_marks.append(Label(np.array([part.mean(), headroom - 1e-6]), models[part[0]], centred=True))
    panels = [
        Panel(f"{_EFFECTS[effect]}: effect", marks, limits, axis, Axis(measure)),
        Panel(
            "Verdicts, shaded by that effect",
            grid_marks,
            (*limits[:2], 0.5 - len(ids), headroom),
            axis,
            named_rows(labels)[0],
        ),
    ]
    legend = [Key(name, colour) for name, colour in zip(labels, colours)] if len(ids) <= 12 else []
    legend += [Key("mean", "ink", "line"), *([Key("layer 0, the baseline", "ink", "dashed")] * ("0" in ticks))]
    shown = {sign for row in signs for sign in row}
    meanings = {meaning.sign: label for label, meaning in reversed(VERDICTS.items())} | {"◕": "distinct, qualified"}
    legend += [Key(f"{sign} {label}", "ink", "text") for sign, label in reversed(meanings.items()) if sign in shown]
    table = Table(tuple(rows[0]), [Row(tuple(row.values())) for row in rows])
    return Scene(panels, _sentence(effect, means, titles, ticks), table, legend)


def _sentence(effect: str, means: np.ndarray, titles: Sequence[str], ticks: Sequence[str]) -> str:
    if not np.isfinite(means).any():
        return f"No concept here could be tested for “{effect}”."
    best = int(np.nanargmax(means))
    baseline = f", against {means[ticks.index('0')]:.2f} at layer 0" if "0" in ticks else ""
    return (
        f"The mean effect is highest in {titles[best]}: {means[best]:.2f}{baseline}. Picking the best of many "
        f"spaces flatters it. Click a cell to open its space."
    )
