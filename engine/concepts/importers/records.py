"""JSON and YAML that are tables at heart: records, rows, and mappings from words."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...base import limits
from ...base.errors import InputError
from .cells import path_separator
from .draft import Choices
from .headers import is_id_header, link_direction, role_of, side_of, split_cell
from .prose import mostly_prose
from .scalars import is_flag, is_number


class Pairs(list[tuple[str, Any]]):
    """An object as it was written. A dict would silently drop a repeated key."""


class Table(NamedTuple):
    rows: list[list[str]]
    has_header: bool = False
    skipped: Sequence[str] = ()
    """The keys that stood beside it."""


def as_written(value: Any) -> Any:
    """Python's dicts and sequences in the form that the readers give."""
    if isinstance(value, dict):
        return Pairs((str(key), as_written(item)) for key, item in value.items())
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    return [as_written(item) for item in value] if isinstance(value, list | tuple) else value


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def keyed(pairs: Pairs) -> list[tuple[str, Any]]:
    if any(isinstance(key, list) for key, _ in pairs):
        raise InputError("A key is itself a list or an object. Name each category with plain text.")
    return pairs


def _is_flat(value: Any) -> bool:
    """Whether this is a list or an object that holds only scalars."""
    if isinstance(value, Pairs):
        return not any(isinstance(item, list) for _, item in keyed(value))
    return isinstance(value, list) and not any(isinstance(item, list) for item in value)


def _is_scalar_list(value: Any) -> bool:
    return not isinstance(value, Pairs) and _is_flat(value)


def as_table(data: Any, choices: Choices) -> Table | None:
    if not isinstance(data, Pairs):
        return _from_list(data, choices) if isinstance(data, list) else None
    lists = [value for _, value in keyed(data) if isinstance(value, list)]
    if len(lists) == 1 and not isinstance(lists[0], Pairs) and (table := _from_list(lists[0], choices)):
        return table._replace(skipped=[key for key, value in data if not isinstance(value, list)])
    return _from_mapping(data, choices) if data else None


def _from_list(items: list[Any], choices: Choices) -> Table | None:
    if items and _is_flat(items):
        rows = [[as_text(item)] for item in items]
        return (
            Table(rows) if choices.layout == "paths" or path_separator([row[0] for row in rows], rare=False) else None
        )
    if items and all(map(_is_scalar_list, items)):
        return Table([[as_text(value) for value in row] for row in items])
    if not (items and all(isinstance(item, Pairs) for item in items) and any(len(item) > 1 for item in items)):
        return None
    records = [_with_values(dict(keyed(item))) for item in items]
    keys = list(dict.fromkeys(key for record in records for key in record))
    lists = {key for record in records for key, value in record.items() if isinstance(value, list)}
    if lists and not (_link_by_id(records, keys) or _are_examples(keys, lists)):
        return None
    limits.check_limit(len(keys) * len(records), limits.CELLS, "cells in a table")
    return Table([keys, *([_as_cell(record.get(key)) for key in keys] for record in records)], has_header=True)


def _with_values(record: dict[str, Any]) -> dict[str, Any]:
    """An example's named numbers become columns."""
    if isinstance(record.get("values"), Pairs) and _is_flat(record["values"]):
        record |= dict(record.pop("values"))
    return record


def _as_cell(value: Any) -> str:
    if not (value and isinstance(value, list)):
        return "" if value == [] else as_text(value)
    return "\n".join(map(as_text, value)) if _is_scalar_list(value) else "…"


def _link_by_id(records: list[dict[str, Any]], keys: list[str]) -> bool:
    """Whether the records name each other as their children, or as the parents of records that list no words."""
    links = [key for key in keys if link_direction(key) == "children"]
    if not any(role_of(key) in ("words", "children") for key in keys):
        links += [key for key in keys if link_direction(key)]
    own = [key for key in keys if is_id_header(key) or role_of(key) == "name"]
    if not links:
        return False
    ids = {_as_cell(record.get(key)) for record in records for key in own}
    linking = [record for record in records if any(map(record.get, links))]
    named = [
        each
        for record in linking[:: len(linking) // 2000 + 1]
        for key in links
        for each in _as_cell(record.get(key)).splitlines()
    ]
    return sum(each in ids for each in named) >= len(named) / 2 > 0


def _are_examples(keys: list[str], lists: set[str]) -> bool:
    """Whether each record is a word with a list of its categories, or a text, and no concept that lists words."""
    roles = {role_of(key) for key in keys if key not in lists}
    listed = {role_of(key) for key in lists}
    is_text = "text" in roles or any(map(side_of, keys))
    return ("word" in roles and not listed.isdisjoint(("category", "tag"))) or (
        is_text and listed.isdisjoint(("words", "children", "text"))
    )


def _are_columns(pairs: Pairs, choices: Choices) -> bool:
    """Whether these lists run side by side: texts and their labels, or the two sides of pairs of texts."""
    if len({len(value) for _, value in pairs}) > 1 or not 1 < len(pairs) <= 30:
        return False
    roles = {role_of(key) for key, _ in pairs}
    are_sides = sorted(key[:3].lower() for key, _ in pairs if side_of(key)) == ["neg", "pos"] and len(pairs) == 2
    texts = [mostly_prose(list(map(as_text, value)), choices) for _, value in pairs]
    return all(texts) if are_sides else {"text", "category"} <= roles and any(texts)


def _from_mapping(pairs: Pairs, choices: Choices) -> Table | None:
    values = [value for _, value in pairs]
    if _is_flat(pairs):
        texts = list(map(as_text, values))
        if "" in texts or any(len(split_cell(text)) > 1 for text in texts):
            return None
        rows = [[key, text] for (key, _), text in zip(pairs, texts)]
        if mostly_prose([key for key, _ in pairs], Choices()):
            return Table([["text", "label"], *rows], has_header=True)
        return None if len(set(texts)) == len(texts) and mostly_prose(texts, choices) else Table(rows)
    if all(map(_is_scalar_list, values)):
        if _are_columns(pairs, choices):
            return Table([[key for key, _ in pairs], *([*map(as_text, row)] for row in zip(*values))], has_header=True)
        # With far more keys than distinct entries, the keys are the words, and list their categories.
        inverted = len(pairs) >= max(20, 4 * len({item for value in values for item in value}))
        rows = [[key, as_text(item)] for key, value in pairs for item in value or [""]]
        if choices.words or choices.categories:
            return Table([["key", "entry"], *rows], has_header=True)
        return Table([["word", "category"], *rows], has_header=True) if inverted else None
    if not all(isinstance(value, Pairs) for value in values):
        return None
    records = [Pairs([("id", key), *(pair for pair in keyed(value) if pair[0] != "id")]) for key, value in pairs]
    keys = list(dict.fromkeys(key for record in records for key, _ in record))
    if _link_by_id([dict(record) for record in records], keys):
        return _from_list(records, choices)
    cells = [(key, inner, as_text(item)) for key, value in pairs for inner, item in value]
    if not (cells and all(map(_is_flat, values)) and all(is_flag(text) or is_number(text) for *_, text in cells)):
        return None
    # Each word with a flag for every category, or each category with a weight for each of its words.
    if len(cells) >= 0.8 * len(pairs) * (len(keys) - 1) and len(pairs) > 1:
        return _from_list([Pairs([("word", key), *value]) for key, value in pairs], choices)
    return Table([["category", "word", "value"], *map(list, cells)], has_header=True)
