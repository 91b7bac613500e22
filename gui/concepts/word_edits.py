"""Edits of a whole column of values."""

from collections.abc import Mapping

from ...engine.base.errors import InputError
from ...engine.concepts.examples import Example
from ...engine.concepts.hierarchy import Hierarchy


def with_values(hierarchy: Hierarchy, name: str, numbers: Mapping[tuple[str, str], float | None]) -> Hierarchy:
    """The hierarchy with each (concept, word) given its number under this name. None removes it."""

    def valued(id: str, example: Example) -> Example:
        if (id, example.label) not in numbers:
            return example
        others, number = [pair for pair in example.values if pair[0] != name], numbers[id, example.label]
        return example._replace(values=tuple(others if number is None else [*others, (name, number)]))

    ids = {id for id, _ in numbers}
    return Hierarchy(c.listing(valued(c.id, each) for each in c.examples) if c.id in ids else c for c in hierarchy)


def renamed_value(hierarchy: Hierarchy, id: str, name: str, new: str | None) -> Hierarchy:
    """The hierarchy with a value renamed in all the examples under a concept. With no new name, it is removed."""
    values = {(below, e.label): dict(e.values) for below in hierarchy.subtree(id) for e in hierarchy[below].details}
    if new != name and any(new in named for named in values.values()):
        raise InputError(f"There is already a value named “{new}”.")
    numbers = {entry: named[name] for entry, named in values.items() if name in named}
    without = with_values(hierarchy, name, dict.fromkeys(numbers))
    return with_values(without, new, numbers) if new else without
