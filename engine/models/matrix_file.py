"""A plain matrix with its labels, from .npy or HDF5."""

from collections import Counter
from os.path import isfile
from pathlib import Path

import h5py
import numpy as np
import torch
from torch import Tensor

from ..base.errors import InputError, explaining_os_errors
from ..base.files import read_text
from ..base.task import Task
from .checkpoint import StoredMatrix


def is_matrix(path: Path) -> bool:
    return path.suffix in (".npy", ".h5", ".hdf5") and path.is_file()


def label_files(path: Path) -> list[Path]:
    names = (f"{path.stem}.labels.txt", f"{path.stem}.txt", "labels.txt", "vocab.txt")
    # Path.is_file raises on a name that has grown too long.
    return [path.with_name(name) for name in names if isfile(path.with_name(name))][:1]  # noqa: PTH113


def read_matrix(path: Path, task: Task) -> tuple[StoredMatrix, list[str]]:
    """The matrix and its labels, which run along the rows or, as in TransformerLens's W_U, along the columns."""
    try:
        with explaining_os_errors(f"read {path}"):
            name, shape, labels = _inspect_npy(path) if path.suffix == ".npy" else _inspect_hdf5(path)
    except (ValueError, EOFError) as error:
        raise InputError(f"{path.name} is not a whole array of numbers ({error}). Save it again.") from error
    if len(labels) not in shape:
        raise InputError(
            f"{path.name} is {shape[0]:,} × {shape[1]:,}, but there are {len(labels):,} labels. Give one a row."
        )
    transposed = shape[0] != len(labels)

    def read(start: int, stop: int) -> Tensor:
        part = np.s_[:, start:stop] if transposed else np.s_[start:stop]
        if name is None:
            rows = np.load(path, mmap_mode="c")[part]
        else:
            with h5py.File(path, "r") as file:
                rows = file[name][part]
        rows = rows.T if transposed else rows
        return torch.from_numpy(np.ascontiguousarray(rows, np.float16 if rows.itemsize == 2 else np.float32))

    return StoredMatrix(len(labels), read), _mark_word_starts(labels, task)


def _inspect_npy(path: Path) -> tuple[str | None, tuple[int, ...], list[str]]:
    matrix = np.load(path, mmap_mode="r", allow_pickle=False)
    if getattr(matrix, "ndim", 0) != 2 or matrix.dtype.kind != "f":
        raise InputError(f"{path.name} is not a matrix of floats. Save one row a token.")
    return None, matrix.shape, _read_labels(path)


def _inspect_hdf5(path: Path) -> tuple[str | None, tuple[int, ...], list[str]]:
    with h5py.File(path, "r") as file:
        datasets = {name: item for name, item in file.items() if isinstance(item, h5py.Dataset)}
        matrices = [name for name, item in datasets.items() if item.ndim == 2 and item.dtype.kind == "f"]
        texts = [item for item in datasets.values() if item.ndim == 1 and h5py.check_string_dtype(item.dtype)]
        if len(matrices) != 1 or len(texts) > 1:
            raise InputError(f"{path.name} must hold one matrix of floats and one list of labels, at its top level.")
        labels = list(texts[0].asstr("utf-8")[()]) if texts else _read_labels(path)
        return matrices[0], datasets[matrices[0]].shape, labels


def _read_labels(path: Path) -> list[str]:
    if not (files := label_files(path)):
        raise InputError(f"{path.name} has no labels. Put them beside it in {path.stem}.txt, one a line.")
    return read_text(files[0]).replace("\r\n", "\n").removesuffix("\n").split("\n")


def _mark_word_starts(labels: list[str], task: Task) -> list[str]:
    """The labels with a space where a word starts. A mark that many of them start with is taken to mean that."""
    firsts = Counter(label[:1] for label in task.checking(labels))
    mark = next((mark for mark in " ▁Ġ" if firsts[mark] > len(labels) / 5), None)
    return [label.replace(mark, " ") if mark else f" {label}" for label in task.checking(labels)]
