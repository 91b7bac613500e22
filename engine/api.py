"""The Python API. Wherever a project is wanted, a path, an example's name or a dict of word lists will do."""

import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from .base.errors import InputError
from .base.settings import Settings
from .base.task import Task, default_task
from .concepts.figures import Figure
from .concepts.importers.draft import Choices
from .concepts.importers.nested import as_written, read_data
from .concepts.project import Project
from .concepts.sources import load, wordnet_project
from .concepts.wordnet import wordnet
from .measures.analysis import Analysis
from .measures.directions.bench import Bench, find_direction, held_out_words, run_bench
from .measures.directions.direction import Direction
from .measures.directions.inputs import Inputs
from .measures.directions.steering import RUNS, Steerer
from .measures.study import Study
from .scenes.export import draw_figure
from .scenes.scene import Scene
from .session import Session

Source = Project | str | Path | Mapping[str, Any]


@cache
def shared_session(device: str) -> Session:
    """Later calls reuse the spaces and results of earlier ones."""
    return Session(device)


def open_project(source: Source, choices: Choices | None = None, **settings: Any) -> Project:
    """Keywords replace the project's settings, as in `model="openai-community/gpt2"`."""
    if isinstance(source, Mapping):
        source = read_data(as_written(dict(source)), Path("concepts"), choices or Choices()).project
    elif not isinstance(source, Project):
        imported = load(source, choices)
        for note in imported.notes:
            if note.startswith("Left out"):
                warnings.warn(note, stacklevel=2)
        source = imported.project
    return source.with_settings(**settings)


def analyse(source: Source, *, device: str = "auto", verdicts: bool = True, **settings: Any) -> Analysis:
    return shared_session(device).analyse(open_project(source, **settings), default_task(), verdicts=verdicts)


def plot(
    source: Source, figure: Figure, out: str | Path | None = None, *, device: str = "auto", **settings: Any
) -> Scene:
    """The figure's scene, which holds its sentence and numbers. With `out`, it is also saved."""
    return draw_figure(
        shared_session(device), open_project(source, **settings), figure, Path(out) if out else None, default_task()
    )


def whole_wordnet(part: str, settings: Settings, device: str, task: Task) -> Project:
    """All nouns (`n`) or verbs (`v`), built by the paper's rule on this model's tokens."""
    space = shared_session(device).space(settings.changed(layer=None).space, task)

    def tokens(words: list[str]) -> dict[str, tuple[int, ...]]:
        return {text: match.word.tokens for text, match in space.match(words, settings.word_forms, task).items()}

    return replace(wordnet_project(part, wordnet().papers_rule(part, tokens)), settings=settings)


def study_of(source: Source, device: str, task: Task, **settings: Any) -> Study:
    return shared_session(device).study(open_project(source, **settings), task)


def _with_rival(study: Study, away: str | None, inputs: Inputs | None) -> Inputs:
    return replace(inputs or Inputs(), rival=study.hierarchy.find(away) if away else None)


def score_directions(
    source: Source, concept: str, away: str | None = None, inputs: Inputs | None = None, *,
    device: str = "auto", task: Task | None = None, **settings: Any,
) -> Bench:  # fmt: skip
    """Every source of the concept's direction, on held-out words. `away` adds the contrast with that concept."""
    work = task or default_task()

    def score() -> Bench:
        study = study_of(source, device, work, **settings)
        return run_bench(study, study.hierarchy.find(concept), _with_rival(study, away, inputs))

    return shared_session(device).run(score, work)


class Steered(NamedTuple):
    direction: Direction
    logit_change: dict[str, float | None]
    """By concept name: the mean change in its tokens' logits, less the vocabulary's mean change."""
    random_logit_change: dict[str, float | None]
    next_tokens: list[dict[str, Any]]
    continuations: dict[str, str]


def steer(
    source: Source, toward: str, away: str | None = None, *, alpha: float, prompt: str, using: str | None = None,
    inputs: Inputs | None = None, held_out: bool = False, device: str = "auto", task: Task | None = None,
    **settings: Any,
) -> Steered:  # fmt: skip
    """Move the state by α along the unit vector of ℓ_toward − ℓ_away, or along the source `using`.

    With `held_out`, the direction is fitted on 70% of the words and measured on the others.
    """
    work = task or default_task()
    if not abs(alpha) <= 1e6:
        raise InputError("α must be a number of ordinary size, such as 1.5.")

    def run() -> Steered:
        study = study_of(source, device, work, **settings)
        concept, ids = study.hierarchy.find(toward), study.hierarchy.order
        held = held_out_words(study, ids) if held_out else None
        direction = find_direction(
            study, concept, using or ("contrast" if away else "lda"), _with_rival(study, away, inputs), held
        )
        steerer = Steerer(study, study_of(study.project, device, work, layer=None), direction, prompt)
        effect = steerer.effect(alpha, ids, held)
        uses = Counter(map(study.name, ids))
        names = {id: study.name(id) if uses[study.name(id)] == 1 else id for id in ids}
        steered, random = (
            {names[id]: float(effect.logit_change[id][run]) if id in effect.logit_change else None for id in ids}
            for run in (1, 2)
        )
        tokens = [{"token": label, **dict(zip(RUNS, values.tolist()))} for label, values in effect.next_tokens]
        return Steered(direction, steered, random, tokens, dict(zip(RUNS, steerer.continuations(alpha))))

    return shared_session(device).run(run, work)
