"""A project, and its JSON file."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Discriminator, Field, StrictInt, Tag, ValidationError
from pydantic_core import to_json

from ..base.errors import InputError
from ..base.files import user_path, write_bytes
from ..base.outputs import holds_project, output_path
from ..base.settings import Frozen, Settings, SpaceSpec, explain
from .examples import Example, clean_text
from .figures import Figure
from .hierarchy import Concept, Hierarchy

FORMAT = 2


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

    @property
    def reads_texts(self) -> bool:
        """Whether its examples are read as texts, and not as words."""
        return self.hierarchy.holds_sentences if self.settings.examples == "auto" else self.settings.examples == "texts"

    @property
    def settled(self) -> Settings:
        """Its settings, with what they leave to the examples decided. A marked span is read in any template."""
        if not self.reads_texts:
            return self.settings
        position = "text" if self.hierarchy.marks_spans else self.settings.position
        return self.settings.model_copy(update={"examples": "texts", "position": position})

    @property
    def space(self) -> SpaceSpec:
        """The space that its examples are read in."""
        return self.settled.space

    def also_read_from(self, *files: str | Path | None) -> Self:
        return replace(self, read_from=(*self.read_from, *(user_path(file).absolute() for file in files if file)))

    def with_settings(self, **changes: Any) -> Self:
        return replace(self, settings=self.settings.changed(**changes))

    def pinned(self, model: str, commit: str | None) -> Self:
        """With the hub commit that its model resolved to, so that a later push cannot change its numbers."""
        return self.with_settings(model=model, revision=commit) if commit else self

    def to_json(self, indent: int | None = 1) -> str:
        """Stable in order, with one word a line, so that an edit makes a small diff."""
        saved = {
            "format": FORMAT,
            "name": self.name,
            "description": self.description,
            "settings": self.settings.model_dump(mode="json"),
            "excluded": self.excluded,
            "figures": [figure.model_dump(mode="json", exclude_defaults=True) for figure in self.figures],
            "concepts": [_concept_data(concept) for concept in self.hierarchy],
        }
        kept = {key: value for key, value in saved.items() if value or key in ("name", "concepts")}
        return to_json(kept, indent=indent).decode() + "\n"

    def save(self, path: str | Path, force: bool = False) -> None:
        """With `force` it may replace another project, or an earlier state of itself."""
        content = self.to_json().encode()
        sources = (file for file in self.read_from if not holds_project(file))
        write_bytes(output_path(path, sources, force, content=content), content)


def _concept_data(concept: Concept) -> dict[str, Any]:
    data = concept._asdict()
    if data.pop("details"):
        data["words"] = [_example_data(example) for example in concept.examples]
    return {key: value for key, value in data.items() if value not in (None, False)}


def _example_data(example: Example) -> str | dict[str, Any]:
    data = {**example._asdict(), "values": dict(example.values)}
    return example.text if example.is_plain else {key: value for key, value in data.items() if value}


class _SavedExample(Frozen):
    text: str
    focus: tuple[StrictInt, StrictInt] | None = None
    group: str | StrictInt | None = None
    values: dict[str, float] = Field(default_factory=dict)

    def example(self) -> Example:
        return Example(self.text, self.focus, None if self.group is None else str(self.group), (*self.values.items(),))


_SavedEntry = Annotated[
    Annotated[str, Tag("word")] | Annotated[_SavedExample, Tag("example")],
    Discriminator(lambda entry: "example" if isinstance(entry, dict) else "word"),
]


class _SavedConcept(Frozen):
    id: str = Field(min_length=1)
    name: str | None = None
    parents: tuple[str, ...] = ()
    words: tuple[_SavedEntry, ...] = ()
    colour: Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")] | None = None
    exploratory: bool = False

    def concept(self, format: int) -> Concept:
        name, parents = clean_text(self.name or self.id), tuple(dict.fromkeys(self.parents))
        concept = Concept(self.id, name, parents, (), self.colour, self.exploratory)
        entries = [entry if isinstance(entry, str) else entry.example() for entry in self.words]
        if format == 1:
            entries = [clean_text(entry) if isinstance(entry, str) else entry for entry in entries]
        return concept.listing(entries)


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
    hierarchy = Hierarchy(concept.concept(saved.format) for concept in saved.concepts)
    project = Project(saved.name, hierarchy, saved.settings, saved.excluded, saved.figures, saved.description)
    if saved.format == 1 and project.settings.examples == "auto" and project.reads_texts:
        return project.with_settings(examples="words")  # format 1 knew only words, however long
    return project
