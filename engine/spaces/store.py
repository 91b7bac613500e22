"""The cache's HDF5 files: immutable, built under a lock, checked when opened, and rebuilt when damaged."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import h5py
import numpy as np
import torch
from filelock import FileLock, Timeout
from torch import Tensor

from ..base.errors import InputError, explaining_os_errors
from ..base.exhaustion import OUT_OF_MEMORY, is_out_of_memory
from ..base.hdf5 import reading_hdf5, writing_hdf5
from ..base.task import Task

Arrays = dict[str, np.ndarray]
_LAYOUT = 3
"""Raise it when what any cache file means changes. A file of another layout is rebuilt."""


def pack(texts: Iterable[str]) -> np.ndarray:
    """The texts as bytes, each ended by one that UTF-8 never uses. HDF5 strings cannot hold some labels' NUL."""
    return np.frombuffer(b"".join([text.encode() + b"\xff" for text in texts]), dtype=np.uint8)


def unpack(array: np.ndarray) -> list[str]:
    return [text.decode() for text in array.tobytes().split(b"\xff")[:-1]]


def to_array(tensor: Tensor) -> np.ndarray:
    """The tensor in numpy, which has no bfloat16: those are kept as their bits."""
    return (tensor.view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor).cpu().numpy()


def to_tensor(array: np.ndarray) -> Tensor:
    tensor = torch.from_numpy(array)
    return tensor.view(torch.bfloat16) if tensor.dtype == torch.uint16 else tensor


def _checksum(array: np.ndarray) -> int:
    """The sum of the bytes as 64-bit words: as fast as memory, and additive over whole words."""
    raw = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    whole = len(raw) // 8 * 8
    return (int(raw[:whole].view(np.uint64).sum()) + int(raw[whole:].sum())) % 2**64


class Writer:
    def __init__(self, file: h5py.File) -> None:
        self._file = file
        self.sums: dict[str, int] = {}

    def add(self, arrays: Mapping[str, np.ndarray]) -> None:
        for name, array in arrays.items():
            self.put_rows(name, len(array), 0, array)

    def put_rows(self, name: str, count: int, start: int, rows: np.ndarray) -> None:
        """Write part of an array of `count` rows. Each `start` must be a multiple of 8."""
        if name not in self.sums:
            self._file.create_dataset(name, (count, *rows.shape[1:]), rows.dtype)
        self._file[name][start : start + len(rows)] = rows
        self.sums[name] = (self.sums.get(name, 0) + _checksum(rows)) % 2**64


def read_arrays(path: Path, names: Iterable[str] = ()) -> Arrays | None:
    """The named datasets or all, memory-mapped. None if the file is missing, damaged or of another layout."""
    try:
        with reading_hdf5(path) as file:
            if file.attrs["layout"] != _LAYOUT:
                return None
            sums = json.loads(file.attrs["checksums"])
            places = {name: (file[name].id.get_offset(), file[name].dtype, file[name].shape) for name in names or sums}
        arrays: Arrays = {}
        for name, (offset, dtype, shape) in places.items():
            if 0 in shape:
                arrays[name] = np.empty(shape, dtype)
            elif _file_checksum(path, offset, dtype.itemsize * int(np.prod(shape))) == sums[name]:
                arrays[name] = np.asarray(np.memmap(path, dtype, "c", offset, shape))
            else:
                return None
    except (OSError, KeyError, ValueError, TypeError, RuntimeError) as error:
        if is_out_of_memory(error):  # the file is sound, and building it again would take more
            raise InputError(OUT_OF_MEMORY) from error
        return None
    return arrays


def _file_checksum(path: Path, offset: int, size: int) -> int:
    """The checksum of part of a file, mapped a piece at a time so that rows which are never used take no memory."""
    step = 2**24
    pieces = (np.memmap(path, np.uint8, "r", offset + at, min(step, size - at)) for at in range(0, size, step))
    return sum(map(_checksum, pieces)) % 2**64


@contextmanager
def writing(path: Path) -> Iterator[Writer]:
    with writing_hdf5(path, flush=False) as file:
        writer = Writer(file)
        yield writer
        file.attrs.update(layout=_LAYOUT, checksums=json.dumps(writer.sums))


@contextmanager
def locked(path: Path, task: Task) -> Iterator[None]:
    """Hold the right to build `path`, waiting for any other process that has it."""
    lock = FileLock(path.with_suffix(".lock"))
    with explaining_os_errors(f"use the cache in {path.parent} (CONCEPTLENS_CACHE moves it)"):
        path.parent.mkdir(parents=True, exist_ok=True)
        while not lock.is_locked:
            try:
                lock.acquire(timeout=0.1)
            except Timeout:
                task.report("Waiting for another ConceptLens to finish with this model")
    try:
        yield
    finally:
        lock.release()


def cached(path: Path, build: Callable[[Writer], None], task: Task) -> Arrays:
    """The arrays in `path`, which `build` writes first if need be."""
    if arrays := read_arrays(path):
        return arrays
    with locked(path, task):
        if arrays := read_arrays(path):
            return arrays
        for left_by_a_crash in path.parent.glob(f".{path.name}.*.partial"):
            with suppress(OSError):
                left_by_a_crash.unlink()
        with writing(path) as writer:
            build(writer)
        with explaining_os_errors(f"write {path}"):
            if arrays := read_arrays(path):
                return arrays
            raise OSError(0, "the disk did not keep what was written. Set CONCEPTLENS_CACHE to another")
