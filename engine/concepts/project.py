"""A project, and its JSON file."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError

from ..base.errors import InputError
from ..base.files import user_path, write_bytes
from ..base.outputs import holds_project, output_path
from ..base.settings import Frozen, Settings, explain
from .figures import Figure
from .hierarchy import Concept, Hierarchy, clean_text, clean_words

FORMAT = 1


@dataclass(frozen=True)
class Project:
    name: str = "Untitled"
    hierarchy: Hierarchy = field(default_factory=Hierarchy)
    settings: Settings = field(default_factory=Settings)
    excluded: tuple[str, ...] = ()
    """Labels of the tokens that no word may use."""
    figures: tuple[Figure, ...] = ()
    description: str = ""
    read_from: tuple[Path, ...] = field(default=(), compare=False)
    """The files that it was made from, which no output may replace."""

    def also_read_from(self, *files: str | Path | None) -> Self:
        return replace(self, read_from=(*self.read_from, *(user_path(file).absolute() for file in files if file)))

    def with_settings(self, **changes: Any) -> Self:
        return replace(self, settings=self.settings.changed(**changes))

    def pinned(self, model: str, commit: str | None) -> Self:
        """With the hub commit that its model resolved to, so that a later push cannot change its numbers."""
        return self.with_settings(model=model, revision=commit) if commit else self

    def to_json(self, indent: int | None = 1) -> str:
        """Stable in order, with one word a line, so that an edit makes a small diff. With no indent it is quicker."""
        saved = {
            "format": FORMAT,
            "name": self.name,
            "description": self.description,
            "settings": self.settings.model_dump(mode="json"),
            "excluded": self.excluded,
            "figures": [figure.model_dump(mode="json", exclude_defaults=True) for figure in self.figures],
            "concepts": [
                {key: value for key, value in concept._asdict().items() if value not in (None, False)}
                for concept in self.hierarchy
            ],
        }
        kept = {key: value for key, value in saved.items() if value or key in ("name", "concepts")}
        return json.dumps(kept, indent=indent, ensure_ascii=False) + "\n"

    def save(self, path: str | Path, force: bool = False) -> None:
        """With `force` it may replace another project, or an earlier state of itself."""
        content = self.to_json().encode()
        sources = (file for file in self.read_from if not holds_project(file))
        write_bytes(output_path(path, sources, force, content=content), content)


class _SavedConcept(Frozen):
    id: str = Field(min_length=1)
    name: str | None = None
    parents: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    colour: Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")] | None = None
    exploratory: bool = False

    def concept(self) -> Concept:
        name, parents = clean_text(self.name or self.id), tuple(dict.fromkeys(self.parents))
        return Concept(self.id, name, parents, clean_words(self.words), self.colour, self.exploratory)


class _SavedProject(Frozen):
    format: int = Field(ge=1)
    name: str = "Untitled"
    description: str = ""
    settings: Settings = Settings()
    excluded: tuple[str, ...] = ()
    figures: tuple[Figure, ...] = ()
    concepts: tuple[_SavedConcept, ...]


def is_project(data: object) -> bool:
    """A word list may have a category named `format`, but that holds a list."""
    if not isinstance(data, dict) or isinstance(data.get("format", []), list | dict):
        return False
    return "concepts" in data or str(data["format"]).isdigit()


def project_from_data(data: dict[str, Any], origin: str) -> Project:
    version = str(data.get("format"))
    if version.isdecimal() and int(version) > FORMAT:
        raise InputError(
            f"{origin} has format {version}, from a newer ConceptLens; this one reads up to {FORMAT}. "
            "Upgrade ConceptLens to open it."
        )
    try:
        saved = _SavedProject.model_validate(data)
    except ValidationError as error:
        raise InputError(f"{origin} is not a valid project. Correct {explain(error)}.") from error
    hierarchy = Hierarchy(concept.concept() for concept in saved.concepts)
    return Project(saved.name, hierarchy, saved.settings, saved.excluded, saved.figures, saved.description)
