"""The spaces that are open on one device."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field

import torch
from cachetools import LRUCache

from ..base.memory import Owner
from ..base.settings import SpaceSpec
from ..base.task import Task
from ..models.device import choose_device, taking_turns, with_cpu_fallback
from ..models.locate import local_fingerprint
from .layer import open_layer
from .space import Space
from .texts import open_texts
from .unembedding import open_unembedding

_OPEN_LAYERS = 24
_LAYERS_IN_A_VOCABULARY = 8
"""About how much more memory an open unembedding takes than an open layer."""


def _weight(space: Space) -> int:
    return _LAYERS_IN_A_VOCABULARY if space.info.layer is None else 1


@dataclass
class _Loading:
    task: Task
    future: Future[Space] = field(default_factory=Future)


class Opener(Owner):
    """Opens spaces, and keeps the latest open. What is remembered about a space lasts as long as it does."""

    def __init__(self, device: str = "auto") -> None:
        self.device = choose_device(device)
        self._spaces: LRUCache[SpaceSpec, Space] = LRUCache(_OPEN_LAYERS, _weight)
        self._loading: dict[SpaceSpec, _Loading] = {}
        self._lock = threading.Lock()

    def space(self, spec: SpaceSpec, task: Task) -> Space:
        """The space, opened on a thread of its own. Cancelling `task` ends the wait at once, and not the download."""
        with self._lock:
            if (space := self._spaces.get(spec)) and space.is_current():
                return space
            if (loading := self._loading.get(spec)) is None:
                loading = self._loading[spec] = _Loading(Task(task.on_progress, task.on_notice, task.download_limit))
                threading.Thread(target=self._load, args=(spec, loading), name="space", daemon=True).start()
            loading.task.on_progress = task.on_progress
        try:
            while not wait([loading.future], timeout=0.05).done:
                task.check()
        except KeyboardInterrupt:
            loading.task.cancel()
            raise
        return loading.future.result()

    def _load(self, spec: SpaceSpec, loading: _Loading) -> None:
        try:
            files = local_fingerprint(spec)
            open_space = open_texts if spec.texts else open_unembedding if spec.layer is None else open_layer
            with taking_turns(self.device):
                space: Space = open_space(spec, self.device, loading.task)
            if files:
                space.is_current = lambda: local_fingerprint(spec) == files
        except BaseException as error:
            self._finish(spec, loading, None)
            loading.future.set_exception(error)
        else:
            self._finish(spec, loading, space)
            loading.future.set_result(space)

    def _finish(self, spec: SpaceSpec, loading: _Loading, space: Space | None) -> None:
        with self._lock:
            if self._loading.get(spec) is loading:
                del self._loading[spec]
                if space:
                    self._spaces[spec] = space

    def cancel_loading(self, keep: SpaceSpec | None = None) -> None:
        with self._lock:
            for spec in [spec for spec in self._loading if spec != keep]:
                self._loading.pop(spec).task.cancel()

    def run[T](self, work: Callable[[], T], task: Task) -> T:
        """Do `work`. If the GPU's memory runs out, the session moves to the CPU and does it again."""
        started_on = self.device

        def on(device: torch.device) -> T:
            if device != started_on:
                with self._lock:
                    self.device = device
                    self._spaces.clear()
                torch.cuda.empty_cache()
            return work()

        return with_cpu_fallback(on, started_on, task)
