"""Unsaved work, kept on disk so that it survives a crash."""

import json
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from platformdirs import user_state_path

from ..base.errors import InputError, explaining_os_errors
from ..base.files import write_text
from .project import Project, project_from_data


def _folder() -> Path:
    return user_state_path("conceptlens") / "unsaved"


class Unsaved(NamedTuple):
    project: Project
    path: Path | None
    """The file that it was opened from."""
    on_disk: str
    """A digest of that file as it then was."""
    record: Path


class Journal:
    """One window's unsaved project. Its lock, which dies with the process, tells a crash from a live window."""

    def __init__(self, on_failure: Callable[[InputError], None]) -> None:
        self._record = _folder() / f"{uuid.uuid4().hex}.json"
        self._lock = FileLock(self._record.with_suffix(".lock"), thread_local=False)
        self._writer = ThreadPoolExecutor(1, "journal")
        self._on_failure = on_failure
        self._latest = 0

    def keep(
        self, project: Project | None, path: Path | None = None, on_disk: str = "", replaces: Path | None = None
    ) -> None:
        """None means that nothing is unsaved. `replaces` is a crashed window's record, removed once this is safe."""
        self._latest += 1
        self._writer.submit(self._write, self._latest, project, path, on_disk, replaces)

    def _write(
        self, number: int, project: Project | None, path: Path | None, on_disk: str, replaces: Path | None
    ) -> None:
        if number != self._latest and replaces is None:  # a burst of edits is written once
            return
        try:
            with explaining_os_errors(f"keep a copy of unsaved work in {_folder()}"):
                if project is None:
                    self._record.unlink(missing_ok=True)
                    return
                self._record.parent.mkdir(parents=True, exist_ok=True)
                if not self._lock.is_locked:
                    self._lock.acquire()
                write_text(self._record, f"{json.dumps([path and str(path), on_disk])}\n{project.to_json(indent=None)}")
                if replaces:
                    discard(replaces)
        except InputError as error:
            self._on_failure(error)

    def close(self) -> None:
        """The user has saved, or chosen not to."""
        self.keep(None)
        self._writer.shutdown()
        self._lock.release()
        discard(self._record)


def discard(record: Path) -> None:
    for path in (record, record.with_suffix(".lock")):
        with suppress(OSError):
            path.unlink()


def abandoned() -> list[Unsaved]:
    """What windows that are no longer running left unsaved."""
    found = []
    for record in sorted(_folder().glob("*.json")):
        with suppress(Timeout, OSError, ValueError, InputError), FileLock(record.with_suffix(".lock"), timeout=0):
            origin, _, text = record.read_text("utf-8").partition("\n")
            path, on_disk = json.loads(origin)
            found.append(
                Unsaved(project_from_data(json.loads(text), record.name), Path(path) if path else None, on_disk, record)
            )
    return found
