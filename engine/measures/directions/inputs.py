"""What some sources need besides the project: word pairs, prompts, and vectors from a file."""

import re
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
    """A .npy or safetensors file, or a sparse autoencoder's folder."""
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
    return path / "sae_weights.safetensors" if path.is_dir() else path


def read_vectors(path: Path, role: str, width: int) -> Tensor:
    """One vector a row. In the SAELens layout W_dec is added to a state, and W_enc, transposed, reads one."""
    try:
        with explaining_os_errors(f"read {path}"):
            path.stat()
            if path.suffix == ".npy":
                vectors = torch.from_numpy(np.load(path, mmap_mode="r", allow_pickle=False).astype(np.float32))
            else:
                with safe_open(path, "pt") as file:
                    names = list(file.keys())
                    known = [name for name in (role, "W_dec" if role == "add" else "W_enc") if name in names]
                    if not known and len(names) != 1:
                        raise InputError(f"{path.name} holds {len(names)} tensors. Keep one, or name it W_dec.")
                    vectors = file.get_tensor((known or names)[0]).float()
                    vectors = vectors.T if known == ["W_enc"] else vectors
    except (SafetensorError, ValueError, EOFError, AttributeError) as error:
        raise InputError(f"{path.name} is not a whole .npy or safetensors file of numbers. Save it again.") from error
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
