"""The one place that opens HDF5 files, apart from a user's own matrix."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from .errors import explaining_os_errors
from .files import replacing


@contextmanager
def reading_hdf5(path: Path) -> Iterator[h5py.File]:
    """Open to read, through a Python file, which takes no lock and so works beside any other reader."""
    with path.open("rb") as raw, h5py.File(raw, "r") as file:
        yield file


@contextmanager
def writing_hdf5(path: Path, flush: bool = True) -> Iterator[h5py.File]:
    """Open to write, through a Python file, so a full disk is a plain OSError. Datasets are aligned for mapping."""
    with explaining_os_errors(f"write {path}"):
        _refuse_if_held(path)
    with (
        replacing(path, flush) as partial,
        partial.open("rb+") as raw,
        h5py.File(raw, "w", alignment_threshold=1, alignment_interval=64) as file,
    ):
        yield file


def _refuse_if_held(path: Path) -> None:
    """A program that has the file open for writing would go on with the old one, and lose its work."""
    try:
        h5py.File(path, "r").close()
    except OSError as error:
        if isinstance(error, BlockingIOError):  # a missing or damaged file may be replaced
            raise


def put(group: h5py.Group, name: str, values: Any, description: str, kind: Any = float) -> None:
    """Write a dataset with its description. A missing number is NaN, and a missing text is empty."""
    if kind is str:
        cleaned = [(text or "").replace("\0", "") for text in values] if isinstance(values, list) else values
        dataset = group.create_dataset(name, data=np.array(cleaned, dtype=object), dtype=h5py.string_dtype())
    else:
        dataset = group.create_dataset(name, data=np.asarray(values, dtype=kind))
    dataset.attrs["description"] = description


def add_group(parent: h5py.Group, name: str, description: str) -> h5py.Group:
    group = parent.create_group(name)
    group.attrs["description"] = description
    return group
