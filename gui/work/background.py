"""Work off the GUI thread: one worker for the analysis, where the latest request wins, and a pool for jobs."""

import math
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QObject, Qt, QThreadPool, QTimer, Signal

from ...engine.base.errors import Cancelled, InputError
from ...engine.base.exhaustion import OUT_OF_MEMORY, is_out_of_memory
from ...engine.base.task import Progress, Task
from ...engine.concepts.figures import Figure
from ...engine.concepts.project import Project
from ...engine.scenes.scene import Scene
from ..document import Document

if TYPE_CHECKING:
    from ...engine.pipeline import Pipeline
    from ...engine.session import Session

_PAINT_STARTS_MS = 5
UNASKED_BYTES = 300_000_000
"""A larger download waits for the user's consent."""


class Failure(NamedTuple):
    error: BaseException
    details: str
    """The traceback of an error that is not the user's to put right. Otherwise empty."""

    @classmethod
    def of(cls, error: BaseException) -> Failure:
        if is_out_of_memory(error):
            error = InputError(OUT_OF_MEMORY)
        return cls(error, "" if isinstance(error, InputError) else "".join(traceback.format_exception(error)))

    @property
    def message(self) -> str:
        if not self.details:
            return str(self.error)
        return (
            f"Something went wrong inside ConceptLens ({type(self.error).__name__}: "
            f"{str(self.error)[:200]}). Your project is safe."
        )


def _outcome(work: Callable[[Task], Any], task: Task) -> Any:
    """The result of `work`, or its Failure.

    Choosing another model or device stops whatever is loading. Work that still needs it starts again.
    """
    while True:
        try:
            task.check()
            return work(task)
        except Exception as error:
            if task.cancelled or not isinstance(error, Cancelled):
                return Failure.of(error)


class Background(QObject):
    progressed = Signal(object)
    """A Progress, or None when all is done."""
    noticed = Signal(str)
    started = Signal()
    idle = Signal()
    """The analysis has ended, one way or another."""
    stopped = Signal(object)
    """The analysis ended early: with a Failure, or with None if the user cancelled it."""
    job_failed = Signal(object)
    export_ended = Signal()
    devices_found = Signal(list, str)
    card_unused = Signal(str)
    _posted = Signal(object)

    def __init__(self, document: Document, device: str) -> None:
        super().__init__(document)
        self.device = device
        self._document = document
        self._pipeline: Pipeline | None = None
        self._building = threading.Lock()
        self._gpu_turn = threading.Lock()
        self._analysing: Task | None = None
        self._jobs: list[Task] = []
        self.exporting: list[Path] = []
        self.downloads = 0
        """Rises as files are downloaded."""
        self._closed = False
        self._download_limit: float = UNASKED_BYTES
        self._space = document.project.space
        self._pool = QThreadPool(self, maxThreadCount=4)
        self._worker = QThreadPool(self, maxThreadCount=1, expiryTimeout=-1)
        self._soon = QTimer(self, singleShot=True, interval=0)  # several changes in one event make one request
        self._soon.timeout.connect(self._submit)
        self._painted = threading.Event()
        self._painting = QTimer(self, singleShot=True, interval=_PAINT_STARTS_MS)
        self._painting.timeout.connect(lambda: self._painted.set())
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        document.figure_changed.connect(self.refresh)

    @property
    def busy(self) -> bool:
        return bool(self._analysing or self._jobs or self._soon.isActive())

    def session(self) -> Session:
        """Not for the GUI thread: the first call imports torch."""
        return self._built_pipeline().session

    def compute[T](self, work: Callable[[Session], T], task: Task) -> T:
        """From a job or the worker: do maths in the session. Apple's GPU crashes if two threads use it at once."""
        session = self.session()
        with self._gpu_turn if session.device.type == "mps" else nullcontext():
            task.check()
            return session.run(lambda: work(session), task)

    def _built_pipeline(self) -> Pipeline:
        with self._building:
            if self._pipeline is None:
                from ...engine.models.device import available_devices, unused_card
                from ...engine.pipeline import Pipeline
                from ...engine.session import Session

                self.post(self.devices_found.emit, available_devices(), "")
                self._pipeline = Pipeline(Session(self.device))
                self.post(self.devices_found.emit, available_devices(), str(self._pipeline.session.device))
                if self.device == "auto" and (reason := unused_card()):
                    self.post(self.card_unused.emit, reason)
            return self._pipeline

    def use_device(self, device: str) -> None:
        self._cancel_loading()
        self.device, self._pipeline = device, None
        self.refresh()

    def post(self, call: Callable[..., object], *arguments: Any) -> None:
        """From any thread: make the call on the GUI thread.

        Do not post a method for Qt to connect: if another thread frees its object, PySide crashes.
        """
        if not self._closed:
            self._posted.emit((call, arguments))

    def _deliver(self, message: tuple[Callable[..., object], tuple]) -> None:
        if not self._closed:
            message[0](*message[1])

    def _task(self) -> Task:
        last = 0.0

        def report(progress: Progress) -> None:
            nonlocal last
            self.downloads += progress.downloading
            if time.monotonic() - last > 0.05 or not progress.total:
                last = time.monotonic()
                self._post_unless_cancelled(task, self._show_progress, progress)

        task = Task(report, lambda text: self.post(self.noticed.emit, text), self._download_limit)
        return task

    def _post_unless_cancelled(self, task: Task, call: Callable[..., object], *arguments: Any) -> None:
        self.post(lambda: None if task.cancelled else call(*arguments))

    def _show_progress(self, progress: Progress | None = None) -> None:
        if progress or not self.busy:
            self.progressed.emit(progress if self.busy else None)

    def refresh(self) -> None:
        if self._analysing:
            self._analysing.cancel()
        if (space := self._document.project.space) != self._space:
            self._download_limit = self._download_limit if space.model == self._space.model else UNASKED_BYTES
            self._space = space
            self._cancel_loading()
        self._soon.start()

    def allow_download(self) -> None:
        """Until another model is chosen."""
        self._download_limit = math.inf
        self.refresh()

    def _cancel_loading(self) -> None:
        if self._pipeline:
            self._pipeline.session.cancel_loading()

    def _submit(self) -> None:
        task = self._analysing = self._task()
        self.started.emit()
        self._show_progress(Progress("Analysing" if self._pipeline else "Starting PyTorch"))
        answer = partial(self._answer, self._document.project, self._document.current_figure())
        self._worker.clear()
        self._worker.start(lambda: self._post_unless_cancelled(task, self._analysed, _outcome(answer, task)))

    def _answer(self, project: Project, figure: Figure, task: Task) -> None:
        pipeline, document = self._built_pipeline(), self._document
        self._painted.clear()

        def show(result: object) -> None:
            take = document.offer_scene if isinstance(result, Scene) else document.set_analysis
            self._post_unless_cancelled(task, take, result)
            if isinstance(result, Scene) and result.has_picture and not self._painted.is_set():
                # The first picture is painted before slower numbers take the processor, or it would show twice as late.
                self.post(self._painting.start)
                self._painted.wait(0.1)

        self.compute(lambda _: pipeline.respond(project, figure, task, show), task)

    def _analysed(self, failure: Failure | None) -> None:
        self._analysing = None
        if failure:
            self.stopped.emit(failure)
        self.idle.emit()
        self._show_progress()

    def run(
        self,
        message: str,
        work: Callable[[Task], Any],
        done: Callable[[Any], object],
        failed: Callable[[Failure], object] | None = None,
    ) -> Task:
        """A job, which only its task or `cancel` can stop. `done` gets its result on the GUI thread."""

        def ended(task: Task, result: Any) -> None:
            if not task.cancelled:
                (failed or self.job_failed.emit)(result) if isinstance(result, Failure) else done(result)

        return self._start(message, work, ended)

    def export(self, path: Path, write: Callable[[Task], Any], done: Callable[[Any], object]) -> Task:
        """A job that writes `path`. Quitting waits for it, and the user always learns how it ended."""

        def ended(_: Task, result: Any) -> None:
            self.exporting.remove(path)
            if not isinstance(result, Failure):
                done(result)
            elif isinstance(result.error, Cancelled):
                self.noticed.emit(f"{path.name} was not written, because the export was cancelled.")
            else:
                self.job_failed.emit(result)
            self.export_ended.emit()

        self.exporting.append(path)
        return self._start(f"Writing {path.name}", write, ended)

    def _start(self, message: str, work: Callable[[Task], Any], ended: Callable[[Task, Any], None]) -> Task:
        task = self._task()
        self._jobs.append(task)
        self._show_progress(Progress(message))

        def finish(result: Any) -> None:
            if task in self._jobs:
                self._jobs.remove(task)
            ended(task, result)
            self._show_progress()

        self._pool.start(lambda: self.post(finish, _outcome(work, task)))
        return task

    def cancel(self) -> None:
        """The window is free at once. What a call that cannot be interrupted returns is discarded."""
        interrupted = self._analysing or self._soon.isActive()
        self._soon.stop()
        for task in (*self._jobs, self._analysing):
            if task:
                task.cancel()
        self._cancel_loading()
        self._analysing, self._jobs = None, []
        if interrupted:
            self.stopped.emit(None)
        self._show_progress()

    def close(self, seconds: float) -> bool:
        """Whether every thread ended in time."""
        self.cancel()
        self._closed = True
        return all(pool.waitForDone(int(seconds * 1000)) for pool in (self._pool, self._worker))
