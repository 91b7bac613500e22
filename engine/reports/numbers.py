"""Any view's numbers, as JSON or HDF5. Users' text is only ever data, never a name."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

import h5py
import numpy as np
from pydantic import BaseModel

from ..base.hdf5 import put
from ..base.numbers import finite
from ..base.settings import Settings
from ..measures.views.results import Measured

NUMBER_KINDS = ("json", "h5", "hdf5")
_SCALARS = (str, bool, int, float, np.generic)


def _parts(value: Any) -> dict[str, Any] | None:
    """A record's fields by name, or None for anything else."""
    if is_dataclass(value):
        return {part.name: getattr(value, part.name) for part in fields(value) if part.metadata.get("saved", True)}
    if isinstance(value, BaseModel):
        return value.model_dump(by_alias=True)
    return value._asdict() if hasattr(value, "_asdict") else None


def plain(value: Any) -> Any:
    """A result as JSON's own types. A missing number is None."""
    if (parts := _parts(value)) is not None or isinstance(value, Mapping):
        return {str(name): plain(part) for name, part in (value if parts is None else parts).items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    return finite(value) if isinstance(value, float) else value


def put_numbers(group: h5py.Group, value: Any) -> None:
    """A record's fields, each under its name. What is None is left out."""
    for name, part in (_parts(value) or {"value": value}).items():
        _put(group, name, part)


def _put(group: h5py.Group, name: str, value: Any) -> None:
    if _parts(value) is not None:
        put_numbers(group.create_group(name), value)
    elif isinstance(value, Mapping):
        pairs = group.create_group(name)
        _put(pairs, "keys", list(value))
        _put(pairs, "values", list(value.values()))
    elif isinstance(value, list | tuple):
        _put_sequence(group, name, value)
    elif isinstance(value, str):
        group[name] = value.replace("\0", "")
    elif value is not None:
        group[name] = value


def _put_sequence(group: h5py.Group, name: str, items: Sequence[Any]) -> None:
    """Plain values are one dataset, and records of them one dataset a field. Anything else is numbered from 0."""
    records = list(map(_parts, items))
    if _is_column(items):
        if any(isinstance(item, str) for item in items):
            put(group, name, ["" if item is None else str(item) for item in items], name, str)
        else:
            group[name] = [np.nan if item is None else item for item in items]
    elif all(
        record and type(item) is type(items[0]) and _is_column(list(record.values()))
        for item, record in zip(items, records)
    ):
        table = group.create_group(name)
        for column in records[0] or ():
            _put_sequence(table, column, [record[column] for record in records if record])
    else:
        numbered = group.create_group(name, track_order=True)
        for number, item in enumerate(items):
            _put(numbered, str(number), item)


def _is_column(items: Sequence[Any]) -> bool:
    return all(item is None or isinstance(item, _SCALARS) for item in items)


def numbers_content(measured: Measured, settings: Settings, kind: str) -> bytes:
    """A file of the view's name, options and result, with the project's settings."""
    if kind == "json":
        whole = plain(measured) | {"settings": plain(settings)}
        return json.dumps(whole, indent=1, ensure_ascii=False, allow_nan=False).encode()
    with h5py.File(data := io.BytesIO(), "w") as file:
        file.attrs["description"] = "The numbers of a ConceptLens view"
        put(file, "settings", settings.model_dump_json(), "Every setting, as JSON.", str)
        put_numbers(file, measured)
    return data.getvalue()
