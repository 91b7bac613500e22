"""The cached hidden states of words and texts.

A run of the model writes a file every few seconds, so a cancelled one resumes. The layers that it passed through on
its way go into *spare* files, which are dropped, the least recently used first, when they outgrow their budget.
"""

import json
import shutil
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..base.errors import InputError, explaining_os_errors
from ..base.seeds import digest
from ..base.settings import SpaceSpec
from ..base.task import Task
from ..models.cache import SPARE, SPARE_BYTES, trim_spare_files
from ..models.checkpoint import Checkpoint, layer_count, state_width
from ..models.extraction import Entry, Extracted, extract_batches, joined
from ..models.families import layer_widths
from ..models.loading import load_model
from ..models.locate import hub_name, refuse_matrix, with_checkpoint
from ..models.model import Model
from . import store
from .space import SpaceInfo

_SECONDS_A_FILE, _BYTES_A_FILE = 10, 64_000_000


class ModelFacts(NamedTuple):
    entry: Path
    """Its folder in the cache."""
    commit: str | None
    layers: int
    width: int


def model_facts(spec: SpaceSpec, task: Task) -> ModelFacts:
    """What is known of a model without loading it."""
    refuse_matrix(spec)

    def facts(checkpoint: Checkpoint, folder: Path, commit: str | None) -> ModelFacts:
        return ModelFacts(folder, commit, layer_count(checkpoint), state_width(checkpoint))

    return with_checkpoint(spec, task, facts)


class States:
    """One layer's states in one template."""

    def __init__(self, spec: SpaceSpec, device: torch.device, task: Task) -> None:
        self._entry, self.commit, self.layers, self.width = model_facts(spec, task)
        self.layer = spec.layer or 0
        if self.layer > self.layers:
            raise InputError(f"{spec.model} has layers 0 to {self.layers}, and no layer {self.layer}.")
        self.spec = spec
        self.device = device
        self.dtype = torch.float32
        """That of the model. States from a narrower one are kept apart, and used only while no better will load."""
        self.lengths: dict[Entry, int] = {}
        self._rows: dict[Entry, Tensor] = {}
        self._contents: dict[Path, list[Entry]] = {}
        self._lock = threading.Lock()

    @property
    def folder(self) -> Path:
        return self._entry / f"states-{digest(self.spec.template, self.spec.pooling, str(self.dtype))}"

    def info(self, rows: int, width: int) -> SpaceInfo:
        model = hub_name(self.spec)[0] if self.commit else self.spec.model
        return SpaceInfo(model, self.commit, self.layer, self.layers, rows, width, 0, str(self.device))

    def of(self, entries: Sequence[Entry]) -> Tensor:
        return torch.stack([self._rows[entry] for entry in entries])

    def keep(self, entries: Iterable[Entry], lengths: np.ndarray, rows: Tensor) -> None:
        for entry, length, row in zip(entries, lengths.tolist(), rows):
            self.lengths[entry], self._rows[entry] = length, row

    def _files(self) -> list[Path]:
        return [*self.folder.glob("*.h5"), *self.folder.glob(f"{SPARE}/*.h5")]

    def count_missing(self, entries: Sequence[Entry]) -> int:
        """How many the model would have to be run on. No states are read."""
        lacking = set(entries)
        for path in self._files():
            lacking.difference_update(_entries_in(path, self.layer))
        return len(lacking)

    def missing(self, entries: Sequence[Entry]) -> list[Entry]:
        """The entries that the model has to be run on. Those on disk are read into memory."""
        with self._lock:
            lacking, name = {entry for entry in entries if entry not in self._rows}, str(self.layer)
            for path in self._files() if lacking else ():
                if path not in self._contents:
                    self._contents[path] = _entries_in(path, self.layer)
                places = [place for place, entry in enumerate(self._contents[path]) if entry in lacking]
                if places and (arrays := store.read_arrays(path, ["lengths", name])):
                    found = [self._contents[path][place] for place in places]
                    self.keep(found, arrays["lengths"][places], torch.from_numpy(arrays[name][places]))
                    lacking.difference_update(found)
                    with suppress(OSError):
                        path.touch()
            return [entry for entry in entries if entry in lacking]


def _entries_in(path: Path, layer: int) -> list[Entry]:
    """The entries whose states at this layer the file holds."""
    arrays = store.read_arrays(path, ["entries", "layers"])
    if not arrays or layer not in arrays["layers"]:
        return []
    return [entry if isinstance(entry, str) else tuple(entry) for entry in json.loads(arrays["entries"].tobytes())]


def fill(stores: Sequence[States], entries: Sequence[Entry], task: Task) -> None:
    """Run the model once on the entries that any of these layers lacks."""
    if not (stores := [states for states in stores if states.missing(entries)]):
        return
    spec, model = stores[0].spec, load_model(stores[0].spec, stores[0].device, task)
    for states in stores:
        states.dtype = model.module.dtype
    if not (new := list(dict.fromkeys(entry for states in stores for entry in states.missing(entries)))):
        return
    with explaining_os_errors(f"write to {stores[0].folder}"):
        (stores[0].folder / SPARE).mkdir(parents=True, exist_ok=True)
    message = f"Running {spec.model} on {len(new):,} {'words' if isinstance(new[0], str) else 'texts'}"
    layers, parts, began = _layers_to_keep(stores, model, len(new)), list[Extracted](), time.monotonic()
    try:
        for part in extract_batches(
            model, new, layers, spec.template, spec.pooling, lambda done: task.report(message, done, len(new))
        ):
            parts.append(part)
            held = sum(rows.nbytes for part in parts for rows in part.states.values())
            if held > _BYTES_A_FILE or time.monotonic() - began > _SECONDS_A_FILE:
                found, parts, began = joined(parts), [], time.monotonic()
                _save(stores, new, found)
    finally:
        if parts:
            _save(stores, new, joined(parts))
        trim_spare_files()


def _layers_to_keep(stores: Sequence[States], model: Model, count: int) -> list[int]:
    """The wanted layers, and as many of those before them, evenly spaced, as there is room for."""
    wanted = {states.layer for states in stores}
    room = min(SPARE_BYTES // 2, shutil.disk_usage(stores[0].folder).free // 4)
    spare = min(max(wanted), room // (4 * count * max(layer_widths(model))))
    return sorted(wanted | set(np.linspace(max(wanted), 0, spare + 1).round().astype(int).tolist()))


def _save(stores: Sequence[States], entries: Sequence[Entry], found: Extracted) -> None:
    own, wanted = [entries[place] for place in found.places], {states.layer for states in stores}
    if damaged := [layer for layer in wanted if not found.states[layer].isfinite().all()]:
        raise InputError(
            f"{stores[0].spec.model} gives NaN at layer {damaged[0]}, so its weights are damaged. Get a fresh copy."
        )
    shared = {"entries": np.frombuffer(json.dumps(own).encode(), np.uint8), "lengths": found.lengths}
    for folder, layers in ((stores[0].folder, wanted), (stores[0].folder / SPARE, found.states.keys() - wanted)):
        if layers:
            with store.writing(folder / f"{digest(own, sorted(layers))}.h5") as out:
                out.add({**shared, "layers": np.array(sorted(layers))})
                out.add({str(layer): found.states[layer].numpy() for layer in layers})
    for states in stores:
        states.keep(own, found.lengths, found.states[states.layer])
