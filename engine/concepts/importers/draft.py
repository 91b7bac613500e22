"""What every importer is given, builds and returns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...base import limits
from ...base.errors import InputError
from ...base.settings import Settings
from ..examples import Example, clean_entry, clean_example, clean_text, listed
from ..hierarchy import Concept, Hierarchy, unused_id
from ..project import Project


@dataclass(frozen=True)
class Choices:
    """How to read a file. What is left open is worked out, or asked. A column is a header or a number from 1."""

    layout: str | None = None
    words: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    """From the top level down. For edges, the parent's column and then the child's."""
    where: tuple[tuple[str, str], ...] = ()
    header: bool | None = None
    sheet: str | None = None
    graph: str | None = None
    """The adjacency list that goes with the paper's JSON Lines."""
    each_sheet: bool = False
    """Each sheet of a workbook is a category."""
    split: bool | None = None
    """Whether a cell of categories may hold several, or a path."""
    lowercase: bool | None = None
    names: str | None = None
    """A file that gives the name of each id."""
    as_is: bool = False
    """Accept a reading that looks wrong."""
    branch: str | None = None
    depth: int | None = None
    """The levels of concepts to keep below the top, or below the branch."""
    examples: str | None = None
    """`words` or `texts`, as in the setting. A text is never split at its commas."""
    numbers: tuple[str, ...] | None = None
    """The columns that become each example's values. By default, all that hold numbers and no ids."""
    decimal: str | None = None
    """The decimal mark of those numbers."""
    group_by: str | None = None
    """The column whose equal cells mark examples that are held out together. Empty for none."""

    @property
    def gives_layout_or_columns(self) -> bool:
        return bool(self.layout or self.categories or self.words)


@dataclass(frozen=True)
class TableShape:
    """What there is to choose from."""

    columns: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    """The first few."""
    has_header: bool = False
    values: tuple[tuple[str, ...], ...] = ()
    """For the first columns, the values that rows can be filtered by."""
    also_read: tuple[int, ...] = ()
    """Columns, from 0, that the layout reads of its own accord, such as one of flags."""


@dataclass(frozen=True)
class LeftOut:
    """Entries of a file that are not in the project, though the user may have meant them to be."""

    reason: str
    entries: tuple[str, ...]

    def __str__(self) -> str:
        return f"Left out {self.reason}: {some(self.entries)}."


@dataclass(frozen=True)
class Imported:
    project: Project
    notes: tuple[str, ...] = ()
    """How the file was read, and whatever was left out."""
    choices: Choices | None = None
    shape: TableShape | None = None
    is_project_file: bool = False
    is_sweep: bool = False
    left_out: tuple[LeftOut, ...] = ()
    """In full. `notes` tells of each in a sentence."""

    def noting(self, note: str) -> "Imported":
        return replace(self, notes=(*self.notes, note))

    def leaving_out(self, reason: str, entries: Iterable[str]) -> "Imported":
        left = LeftOut(reason, tuple(entries))
        return replace(self.noting(str(left)), left_out=(*self.left_out, left)) if left.entries else self

    def with_settings(self, **changes: object) -> "Imported":
        return replace(self, project=self.project.with_settings(**changes))

    def with_hierarchy(self, hierarchy: Hierarchy, note: str) -> "Imported":
        project = replace(self.project, hierarchy=hierarchy)
        return replace(self, project=project, notes=(*self.notes, note), is_project_file=False)


class Ambiguous(InputError):
    """The file can be read in several ways. `flags` says how to choose on the command line."""

    def __init__(self, question: str, flags: str, shape: TableShape) -> None:
        super().__init__(f"{question} {flags}")
        self.question, self.flags = question, flags
        self.shape = shape


def some(items: Sequence[str], most: int = 5) -> str:
    shown = ", ".join(f"“{item[:60]}”" for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


@dataclass
class _Node:
    name: str
    parents: dict[str, None] = field(default_factory=dict)
    words: list[str | Example] = field(default_factory=list)


class Draft:
    """A hierarchy being gathered. Several top-level categories get a root named after the file."""

    def __init__(self, name: str) -> None:
        self.name = clean_text(name) or "words"
        self.notes: list[str] = []
        self.left_out: list[LeftOut] = []
        self.nodes: dict[str, _Node] = {}
        self._by_place: dict[tuple[str | None, str], str] = {}
        self._uses: dict[str, int] = {}
        self._loose: list[str | Example] = []
        self._entries = 0

    def child(self, parent: str | None, name: str) -> str:
        """The concept of this name under `parent`, made if need be."""
        name = clean_text(name) or "unnamed"
        if (parent, name) not in self._by_place:
            self._by_place[parent, name] = self._new(parent, name)
        return self._by_place[parent, name]

    def _new(self, parent: str | None, name: str) -> str:
        self._uses[name] = self._uses.get(name, 0) + 1
        id = unused_id(name if self._uses[name] == 1 else f"{name}-{self._uses[name]}", self.nodes.__contains__)
        self.nodes[id] = _Node(name, {} if parent is None else {parent: None})
        limits.check_limit(len(self.nodes), limits.CONCEPTS, "concepts")
        return id

    def path(self, names: Iterable[str], parent: str | None = None) -> str | None:
        for name in names:
            parent = self.child(parent, name)
        return parent

    def link(self, parent: str, child: str) -> None:
        self.nodes[child].parents[parent] = None

    def add(self, id: str | None, words: Sequence[str | Example]) -> None:
        self._entries += len(words)
        limits.check_limit(self._entries, limits.WORDS, "words")
        (self._loose if id is None else self.nodes[id].words).extend(words)

    def add_tree(
        self,
        names: Mapping[str, str],
        edges: Sequence[tuple[str, str]],
        words: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        """Nodes by their keys, and edges from parent to child. A node with no children or `words` is itself a word."""
        words = words or {}
        self.leave_out("as ids that name nothing", {key: None for edge in edges for key in edge if key not in names})
        edges = [(parent, child) for parent, child in edges if parent in names and child in names and parent != child]
        inner = {parent for parent, _ in edges}.union(words)
        ids = {key: self._new(None, clean_text(name) or "unnamed") for key, name in names.items() if key in inner}
        for key, id in ids.items():
            self.add(id, words.get(key, ()))
        for parent, child in edges:
            if child in ids:
                self.link(ids[parent], ids[child])
            else:
                self.add(ids[parent], [names[child]])
        linked = inner.union(child for _, child in edges)
        self.add(None, [name for key, name in names.items() if key not in linked])

    def skip_comments(self, comments: Sequence[str]) -> None:
        if comments:
            self.notes.append(f"Skipped as comments: {some(comments, 2)}.")

    def leave_out(self, reason: str, entries: Iterable[str]) -> None:
        if entries := tuple(entries):
            self.left_out.append(LeftOut(reason, entries))

    def finish(self) -> Imported:
        nodes = self.nodes
        tops = [node for node in nodes.values() if not node.parents]
        if len(tops) > 1 or self._loose:
            root = unused_id(self.name, nodes.__contains__)
            for node in tops:
                node.parents[root] = None
            nodes = {root: _Node(self.name, words=self._loose), **nodes}
        entries = [word for node in nodes.values() for word in node.words]
        raw = sum(text_of(word).startswith(("▁", "Ġ")) for word in entries) > len(entries) / 2
        if raw:
            self.notes.append("The entries are raw tokens, so each is used exactly as typed, without its space mark.")
        concepts = []
        for id, node in nodes.items():
            words, details = listed(map(_cleaned, map(_unmarked, node.words) if raw else node.words))
            concepts.append(Concept(id, node.name, tuple(node.parents), words, details=details))
        settings = Settings(forms="exact" if raw else "expanded")
        notes = (*self.notes, *map(str, self.left_out))
        return Imported(Project(self.name, Hierarchy(concepts), settings), notes, left_out=tuple(self.left_out))


def text_of(entry: str | Example) -> str:
    return entry if isinstance(entry, str) else entry.text


def _cleaned(entry: str | Example) -> str | Example:
    """Importers give values that are clean and in order, so most rows need only their text cleaned."""
    if isinstance(entry, str):
        return clean_entry(entry)
    if entry.focus or entry.group is not None:
        return clean_example(entry)
    return entry if (text := clean_entry(entry.text)) == entry.text else entry._replace(text=text)


def _unmarked(token: str | Example) -> str | Example:
    text = text_of(token)
    text = text[1:] if text.startswith(("▁", "Ġ")) else text
    return text if isinstance(token, str) else token._replace(text=text)
