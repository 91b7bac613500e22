"""Lists, nested objects and records, as JSON and YAML hold them, to concepts."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ...base import limits
from .chats import Chats
from .details import EXAMPLE_KEYS, example_in
from .draft import Choices, Draft, Imported, some
from .graph import find_graph, link_graph
from .headers import role_of, split_cell
from .prose import mostly_prose
from .records import Pairs, as_table, as_text, keyed
from .table import read_table

_ABOUT = {
    "description", "source", "comment", "note", "notes", "license", "licence", "url", "author", "version", "title",
    "name", "id", "language", "lang", "date", "created",
}  # fmt: skip
"""Keys whose text describes the file."""
_METADATA = {"meta", "metadata"}


def read_data(data: Any, path: Path, choices: Choices) -> Imported:
    chats = Chats()
    data = chats.flattened(data)
    if table := as_table(data, chats.choices(choices)):
        rows = chats.joined(table.rows)
        choices = replace(choices, header=True) if table.has_header else choices
        imported, skipped = read_table(path.name, rows, chats.choices(choices), plain=table.has_header), table.skipped
    else:
        reader = _Reader(Draft(path.stem), chats.choices(choices))
        reader.walk(data, None, 0)
        reader.link_records()
        if graph := find_graph(path, choices, reader.draft):
            link_graph(reader.draft, graph)
        imported, skipped = reader.draft.finish(), list(reader.skipped)
    if remarks := [key for key in skipped if key.lower() in _ABOUT | _METADATA]:
        imported = imported.noting(f"Not used, as they describe the file: {some(remarks)}.")
    return chats.told(
        imported.leaving_out("for holding no list of words", (key for key in skipped if key not in remarks))
    )


class _Reader:
    """An object is either a record, which names one concept, or a mapping from names to concepts."""

    def __init__(self, draft: Draft, choices: Choices) -> None:
        self.draft, self.choices = draft, choices
        self.skipped: dict[str, None] = {}
        self._ids: dict[str, str] = {}
        self._links: list[tuple[str, str]] = []

    def walk(self, value: Any, parent: str | None, depth: int, listed: bool = False) -> None:
        limits.check_limit(depth // 3, limits.DEPTH, "levels in a hierarchy")
        if isinstance(value, Pairs):
            if name := _name_key(keyed(value), listed):
                self._record(value, name, parent, depth)
            else:
                self._mapping(value, parent, depth)
        elif isinstance(value, list):
            self.draft.add(parent, [as_text(item) for item in value if not isinstance(item, list)])
            for item in value:
                if isinstance(item, list):
                    self.walk(item, parent, depth + 1, listed=True)
        else:
            text = as_text(value)
            self.draft.add(parent, [text] if mostly_prose([text], self.choices) else split_cell(text))

    def _record(self, pairs: Pairs, name: str, parent: str | None, depth: int) -> None:
        fields = dict(pairs)
        lists = [key for key, value in pairs if isinstance(value, list)]
        if set(lists) <= set(EXAMPLE_KEYS) and not any(map(_is_structure, fields)):  # an example, with remarks on it
            example, used = example_in(fields, name)
            self.draft.add(parent, [example])
            self.skipped.update(dict.fromkeys(key for key in fields if key not in used))
            return
        id = self._ids[as_text(fields.get("id", fields[name]))] = self.draft.child(parent, as_text(fields[name]))
        for key, value in pairs:
            if role_of(key) == "parent" and key not in _ABOUT:
                above = value if isinstance(value, list) else [value]
                self._links += [(as_text(each), id) for each in above if as_text(each)]
            elif (_is_structure(key) and key not in _ABOUT) or lists == [key]:
                self.walk(value, id, depth + 1)
            elif key in lists and key.lower() not in _METADATA:
                self.walk(value, self.draft.child(id, key), depth + 1)
            elif key != name:
                self.skipped[key] = None

    def _mapping(self, pairs: Pairs, parent: str | None, depth: int) -> None:
        lists = [key for key, value in pairs if isinstance(value, list)]
        # Beside "tools" and "toys", a category may be called "members" in earnest.
        roles = [role_of(key) for key in lists]
        only_structure = all(map(_is_structure, lists)) and "parent" not in roles and len(set(roles)) == len(roles)
        for key, value in pairs:
            is_list = isinstance(value, list)
            lone = lists and parent is None and not is_list and len(split_cell(as_text(value))) == 1 and value
            # `"fish": "trout"` is a category of one word, and `"updated_on": "1 May"` is not.
            lone_remark = lone and not (key.isalpha() and isinstance(value, str) and value.isalpha())
            if (is_list and only_structure) or (parent and key in ("words", "children") and "parent" not in roles):
                self.walk(value, parent, depth + 1)
            elif key.lower() in _METADATA if is_list else key.lower() in _ABOUT or lone_remark:
                self.skipped[key] = None
            else:
                self.walk(value, self.draft.child(parent, key), depth + 1)

    def link_records(self) -> None:
        for above, id in self._links:
            self.draft.link(self._ids.get(above) or self.draft.child(None, above), id)


def _is_structure(key: str) -> bool:
    """`children` is, and `children 2` is a name."""
    return (role_of(key) in ("words", "children", "parent") and not key[-1].isdigit()) or key == "categories"


def _name_key(pairs: list[tuple[str, Any]], listed: bool) -> str | None:
    """The key that names a record. Outside a list, an object is a record only if its lists are its structure."""
    scalars = [key for key, value in pairs if not isinstance(value, list) and as_text(value)]
    lists = [key for key, value in pairs if isinstance(value, list)]
    if not (listed or (lists and all(map(_is_structure, lists)))):
        return None
    if listed and set(lists) <= set(EXAMPLE_KEYS) and (texts := [key for key in scalars if role_of(key) == "text"]):
        return next((key for key in scalars if role_of(key) == "word" or key == "name"), texts[0])
    named = [key for key in scalars if role_of(key) in ("name", "category", "word")]
    if not named and listed and lists and len(scalars) == 1:
        return scalars[0]
    return min(named, key=lambda key: (key.lower() != "name", key.lower().endswith("id")), default=None)
