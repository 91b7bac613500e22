"""The cached hidden states of words. Each run of the model adds one small file for each layer."""

import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from ..base.errors import InputError, explaining_os_errors
from ..base.seeds import digest
from ..base.settings import SpaceSpec
from ..base.task import Task
from ..models.checkpoint import Checkpoint, layer_count
from ..models.extraction import extract
from ..models.loading import load_model
from ..models.locate import local_path, with_checkpoint
from ..models.matrix_file import is_matrix
from . import store

_WORDS_A_FILE = 2048
"""Also how much work a cancelled run can lose."""


def model_facts(spec: SpaceSpec, task: Task) -> tuple[Path, str | None, int]:
    """Its cache entry, commit and number of layers."""
    if (path := local_path(spec)) and is_matrix(path):
        raise InputError(f"{path.name} is a plain matrix, which has no layers. Choose a model.")

    def facts(checkpoint: Checkpoint, folder: Path, commit: str | None) -> tuple[Path, str | None, int]:
        return folder, commit, layer_count(checkpoint)

    return with_checkpoint(spec, task, facts)


class States:
    """One layer's states in one template."""

    def __init__(self, spec: SpaceSpec, device: torch.device, task: Task) -> None:
        entry, self.commit, self.layers = model_facts(spec, task)
        self.layer = spec.layer or 0
        if self.layer > self.layers:
            raise InputError(f"{spec.model} has layers 0 to {self.layers}, and no layer {self.layer}.")
        self.spec = spec
        self.device = device
        self.folder = entry / f"states-{digest(spec.template, spec.pooling)}" / f"layer-{self.layer}"
        self.lengths: dict[str, int] = {}
        self._rows: dict[str, Tensor] = {}
        self._read: set[Path] = set()
        self._lock = threading.Lock()

    def of(self, words: Sequence[str]) -> Tensor:
        return torch.stack([self._rows[word] for word in words])

    def missing(self, words: Sequence[str]) -> list[str]:
        with self._lock:
            if any(word not in self._rows for word in words):
                for path in sorted(set(self.folder.glob("*.h5")) - self._read):
                    # Copied, since each mapped file would hold a descriptor open.
                    if arrays := store.read_arrays(path):
                        texts = store.unpack(arrays["words"])
                        self.lengths.update(zip(texts, arrays["lengths"].tolist()))
                        self._rows.update(zip(texts, store.to_tensor(arrays["states"]).clone()))
                        self._read.add(path)
            return [word for word in words if word not in self._rows]


def fill(stores: Sequence[States], words: Sequence[str], task: Task) -> None:
    """Run the model once on the words that any of these layers lacks."""
    lacking = {each: each.missing(words) for each in stores}
    stores = [each for each in stores if lacking[each]]
    new = sorted({word for own in lacking.values() for word in own}, key=lambda word: (len(word), word))

    def report(start: int, done: int) -> None:
        task.report(f"Running {stores[0].spec.model} on {len(new):,} words", start + done, len(new))

    for start in range(0, len(new), _WORDS_A_FILE):
        spec, part = stores[0].spec, new[start : start + _WORDS_A_FILE]
        model = load_model(spec, stores[0].device, task)
        layers = [each.layer for each in stores]
        found = extract(model, part, layers, spec.template, spec.pooling, partial(report, start))
        for each in stores:
            if not found.states[each.layer].isfinite().all():
                raise InputError(
                    f"{model.name} gives NaN at layer {each.layer}, so its weights are damaged. Get a fresh copy."
                )
            with explaining_os_errors(f"write to {each.folder}"):
                each.folder.mkdir(parents=True, exist_ok=True)
            with store.writing(each.folder / f"{digest(part)}.h5") as out:
                out.add(
                    {"words": store.pack(part), "lengths": found.lengths, "states": found.states[each.layer].numpy()}
                )
    for each in stores:
        each.missing(words)
