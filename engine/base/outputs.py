"""The one rule for what an output may replace."""

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from .errors import InputError, WouldReplace, explaining_os_errors
from .files import read_text, user_path
from .seeds import digest


def output_path(
    name: str | Path, reading: Iterable[Path], force: bool, *, named: bool = True, content: bytes | None = None
) -> Path:
    """The path to write to, if whatever is there may be replaced.

    A file that the run is `reading` never may. A project may with `force`. So may a file that the user has not
    `named`, unless it is as `note_written` last saw it. Writing the `content` that a file already has loses nothing.
    """
    path = user_path(name)
    with explaining_os_errors(f"write {path}"):
        path.parent.stat()
        if path.is_dir():
            raise InputError(f"Cannot write {path}: it is a folder. Name a file.")
        if not path.is_file():
            return path
        if any(file.exists() and path.samefile(file) for file in reading):
            raise InputError(f"{path} is the file being read. Give the output another name.")
        if force or (content is not None and path.stat().st_size == len(content) and path.read_bytes() == content):
            return path
        if holds_project(path):
            raise WouldReplace(f"{path} is a project, and would be lost.")
        if not named and not _receipt(path).exists():
            raise WouldReplace(f"{path} is not an earlier output of ConceptLens, and would be lost.")
    return path


def note_written(path: Path) -> None:
    """Keep a receipt for a file that the user did not name, so that the same run can be made again."""
    with suppress(OSError):  # without one, the next run only asks
        (receipt := _receipt(path)).parent.mkdir(parents=True, exist_ok=True)
        for earlier in receipt.parent.glob(f"{receipt.stem}.*"):
            earlier.unlink()
        receipt.touch()


def _receipt(path: Path) -> Path:
    with path.open("rb") as file:
        content = hashlib.file_digest(file, "sha256").hexdigest()
    return user_state_path("conceptlens") / "written" / f"{digest(str(path.resolve()))}.{content}"


def holds_project(path: Path) -> bool:
    """Whether the file is a project, by its mark alone, so that one with a typing mistake in it is safe too."""
    with suppress(InputError):
        return path.resolve().suffix.lower() == ".json" and bool(re.search(r'"format"\s*:\s*"?\d', read_text(path)))
    return False
