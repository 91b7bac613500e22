"""Whatever names a project, as a project."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.settings import Settings
from ..base.task import Task
from ..concepts.importers.cut import cut
from ..concepts.importers.draft import Choices
from ..concepts.importers.nested import read_data
from ..concepts.importers.records import as_written
from ..concepts.project import Project
from ..concepts.sources import load, wordnet_project
from ..concepts.wordnet import wordnet
from ..measures.study import Study
from ..session import shared_session

Source = Project | str | Path | Mapping[str, Any]


def open_project(source: Source, choices: Choices | None = None, **settings: Any) -> Project:
    """The project that `source` names. Keywords replace its settings, as in `model="openai-community/gpt2"`."""
    if not isinstance(source, Project):
        choices = choices or Choices()
        choices = replace(choices, examples=settings.get("examples", choices.examples))
        if isinstance(source, Mapping):
            imported = cut(
                read_data(as_written(dict(source)), Path("concepts"), choices), choices.branch, choices.depth
            )
        else:
            imported = load(source, choices)
        for left_out in imported.left_out:
            warnings.warn(str(left_out), stacklevel=2)
        source = imported.project
    return source.with_settings(**settings)


def whole_wordnet(part: str, settings: Settings, device: str, task: Task) -> Project:
    """All nouns (`n`) or verbs (`v`), built by the paper's rule on this model's tokens."""
    space = shared_session(device).space(settings.changed(layer=None).space, task)

    def tokens(words: list[str]) -> dict[str, tuple[int, ...]]:
        return {text: match.word.tokens for text, match in space.match(words, settings.word_forms, task).items()}

    return replace(wordnet_project(part, wordnet().papers_rule(part, tokens)), settings=settings)


def study_of(source: Source, device: str, task: Task, **settings: Any) -> Study:
    return shared_session(device).study(open_project(source, **settings), task)
