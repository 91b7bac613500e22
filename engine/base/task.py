"""One handle for the progress and cancellation of any piece of work."""

import math
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from .errors import Cancelled, LargeDownload


class Progress(NamedTuple):
    message: str
    done: float = 0
    total: float = 0
    """Zero when the amount of work is unknown."""
    downloading: bool = False


@dataclass(eq=False)
class Task:
    on_progress: Callable[[Progress], None] = lambda _: None
    on_notice: Callable[[str], None] = lambda _: None
    download_limit: float = math.inf
    """Bytes that may be downloaded without asking."""
    on_preview: Callable[[object], None] | None = None
    """Set where someone watches, who would rather see part of a result than wait for all of it."""
    _cancelled: threading.Event = field(default_factory=threading.Event, repr=False)

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel(self) -> None:
        self._cancelled.set()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def pause(self, seconds: float) -> None:
        self._cancelled.wait(seconds)
        self.check()

    def preview(self, so_far: object) -> None:
        """Before slow work: show a result that is not yet whole, or a line that says what is awaited."""
        self.check()
        if self.on_preview:
            self.on_preview(so_far)

    def report(self, message: str, done: float = 0, total: float = 0, downloading: bool = False) -> None:
        self.check()
        self.on_progress(Progress(message, done, total, downloading))

    def each[T](self, message: str, items: Sequence[T]) -> Iterator[T]:
        for done, item in enumerate(items):
            self.report(message, done, len(items))
            yield item

    def checking[T](self, items: Iterable[T]) -> Iterator[T]:
        """For very many small steps, with no progress to show."""
        remaining = iter(items)
        while chunk := list(islice(remaining, 256)):
            self.check()
            yield from chunk

    def part(self, message: str, done: int, total: int, detail: bool = False) -> "Task":
        """One step of this task. What it reports is shown as that step's progress."""

        def forward(inner: Progress) -> None:
            share = inner.done / inner.total if detail and inner.total else 0
            shown = f"{message}: {inner.message}" if detail or inner.downloading else message
            self.on_progress(Progress(shown, done + share, total, inner.downloading))

        return replace(self, on_progress=forward)

    def permit_download(self, what: str, size: int) -> None:
        if size > self.download_limit:
            raise LargeDownload(what, size)


def default_task() -> Task:
    """For a caller from Python, to whom a notice is a warning."""
    return Task(on_notice=warnings.warn)
