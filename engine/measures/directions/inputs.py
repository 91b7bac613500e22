"""What some sources need besides the project: word pairs, prompts, and vectors from a file."""

import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from ...base.errors import InputError, explaining_os_errors
from ...base.files import read_text, user_path
from ...concepts.hierarchy import clean_text
from ...concepts.importers.sheets import delimited_rows
from ...spaces.space import SpaceInfo
from .origin import check_origin

_AUTOENCODER_FILES = ("sae_weights.safetensors", "sae.safetensors", "params.npz")
"""As SAELens, sparsify and Gemma Scope name them."""
_TENSOR_NAMES = {"add": ("add", "W_dec"), "read": ("read", "W_enc", "encoder.weight")}


@dataclass(frozen=True)
class Inputs:
    rival: str | None = None
    """The concept that the contrast points away from."""
    pairs: str = ""
    """A file of word pairs. The direction runs from the first word of a pair to the second."""
    section: str = ""
    toward_prompts: tuple[str, ...] = ()
    away_prompts: tuple[str, ...] = ()
    vectors: str = ""
    """A .npy, .npz or safetensors file, or a sparse autoencoder's folder."""
    role: Literal["add", "read"] = "add"
    """Whether the file's vectors are added to a state, as a decoder's are, or read one, as a probe does."""

    @property
    def files(self) -> list[Path]:
        return [
            *([user_path(self.pairs)] * bool(self.pairs)),
            *([vectors_file(self.vectors)] * bool(self.vectors)),
        ]

    @property
    def content(self) -> list[object]:
        return [*astuple(self), self.files]


def read_pairs(path: Path) -> dict[str, list[tuple[str, str]]]:
    """By section. A line holds one pair, or two as in the analogy test sets; `: name` starts a section."""
    sections: dict[str, dict[tuple[str, str], None]] = {}
    name = path.stem
    for number, row in enumerate(delimited_rows(read_text(path), path.name), 1):
        cells = [cell for cell in map(clean_text, row) if cell]
        if cells and re.match("[:#]", cells[0]):
            name = cells[0][1:].strip()
        elif cells:
            words = cells[0].split() if len(cells) == 1 else cells
            if len(words) not in (2, 4):
                raise InputError(f"Line {number} of {path.name} has {len(words)} words. Give one or two pairs a line.")
            sections.setdefault(name, {}).update(dict.fromkeys(zip(words[::2], words[1::2])))
    if not sections:
        raise InputError(f"{path.name} holds no word pairs. Give one pair a line.")
    return {name: list(pairs) for name, pairs in sections.items()}


def vectors_file(source: str) -> Path:
    path = user_path(source)
    if not path.is_dir():
        return path
    return next((path / name for name in _AUTOENCODER_FILES if (path / name).exists()), path / _AUTOENCODER_FILES[0])


def _for_role(file: str, names: Sequence[str], tensor: Callable[[str], Tensor], role: str) -> Tensor:
    """A decoder is added to a state and an encoder reads one. W_enc alone holds a vector a column."""
    known = [name for name in _TENSOR_NAMES[role] if name in names]
    if not known and len(names) != 1:
        raise InputError(f"{file} holds {len(names)} tensors. Keep one, or name it {_TENSOR_NAMES[role][1]}.")
    name = (known or names)[0]
    return tensor(name).t() if name == "W_enc" else tensor(name)


def _stored(path: Path, role: str) -> Tensor:
    if path.suffix == ".npy":
        return torch.from_numpy(np.load(path, mmap_mode="r", allow_pickle=False).astype(np.float32))
    if path.suffix == ".npz":
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as arrays:
            return _for_role(path.name, arrays.files, lambda name: torch.from_numpy(arrays[name]), role).float()
    with safe_open(path, "pt") as file:
        return _for_role(path.name, list(file.keys()), file.get_tensor, role).float()


def read_vectors(path: Path, role: str, space: SpaceInfo) -> Tensor:
    """One vector a row, if they fit this space."""
    try:
        with explaining_os_errors(f"read {path}"):
            path.stat()
            check_origin(path, role, space)
            vectors = _stored(path, role)
    except (SafetensorError, zipfile.BadZipFile, ValueError, TypeError, EOFError, AttributeError) as error:
        raise InputError(
            f"{path.name} is not a whole .npy, .npz or safetensors file of numbers. Save it again."
        ) from error
    width = space.width
    vectors = torch.atleast_2d(vectors.squeeze())
    if vectors.ndim == 2 and vectors.shape[1] != width == vectors.shape[0]:
        vectors = vectors.T
    if vectors.ndim != 2 or vectors.shape[1] != width:
        raise InputError(
            f"The vectors in {path.name} have width {vectors.shape[-1]}, and this space has width {width}. "
            "Choose the model that they came from."
        )
    if not (vectors.isfinite().all() and vectors.any()):
        raise InputError(f"{path.name} holds NaN, infinity or only zeros. Save it again.")
    return vectors
