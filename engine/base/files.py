"""Reading and writing whole files safely."""

import errno
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from . import limits
from .errors import InputError, explaining_os_errors
from .seeds import digest


def user_path(name: str | Path) -> Path:
    """A path as the user typed it, with `~` expanded. It is safe to ask whether it exists."""
    if "\0" in str(name):
        raise InputError("A path cannot hold a NUL character.")
    path = Path(os.path.expanduser(name))  # noqa: PTH111  (pathlib's raises for an unknown user)
    with explaining_os_errors(f"use the path {str(path)[:80]}"), suppress(FileNotFoundError, NotADirectoryError):
        path.stat()
    return path


@contextmanager
def replacing(target: Path, flush: bool = True) -> Iterator[Path]:
    """A path beside `target` to write to. It replaces `target` only once it is whole and on disk.

    Only a file that is checked when read, and can be made again, may go without the `flush` to disk.
    """
    real = target.resolve()  # write through a link, not over it
    partial = real.parent / f".{real.name[:50]}.{uuid.uuid4().hex[:8]}.partial"  # a name holds 255 bytes
    with explaining_os_errors(f"write {target}"):
        try:
            if real.exists() and not real.is_file():
                raise OSError(errno.EISDIR if real.is_dir() else 0, "it is not a regular file")
            if real.exists() and not os.access(real, os.W_OK):
                raise PermissionError(errno.EACCES, "read-only")
            partial.touch()
            yield partial
            if flush:
                with partial.open("rb+") as written:
                    os.fsync(written.fileno())
            if real.exists():
                shutil.copymode(real, partial)
            partial.replace(real)
        finally:
            with suppress(OSError):
                partial.unlink()


def file_stem(name: str) -> str:
    """A name as a file's name on any system, and never as a path."""
    stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name).strip(" .")[:60] or "figure"
    return f"{stem}_" if re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d", stem) else stem


def write_bytes(target: Path, content: bytes) -> None:
    with replacing(target) as partial:
        partial.write_bytes(content)


def write_text(target: Path, text: str) -> None:
    write_bytes(target, text.encode())


def read_bytes(path: Path) -> bytes:
    with explaining_os_errors(f"read {path}"), path.open("rb") as file:
        data = file.read(limits.FILE_BYTES + 1)
    limits.check_limit(len(data), limits.FILE_BYTES, "bytes in a file")
    return data


_ENCODINGS = (
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1250", "cp1251", "cp1253",
    "cp1254", "cp1255", "cp1256", "koi8-r", "mac-roman", "cp932", "euc-jp", "gb18030", "big5", "cp949",
)  # fmt: skip
"""Those that spreadsheets and editors write. Among all encodings, a short list is often mistaken for a rare one."""


def read_text(path: Path) -> str:
    import chardet

    data = read_bytes(path)
    encoding = chardet.detect(data, max_bytes=limits.FILE_BYTES, include_encodings=_ENCODINGS)["encoding"]
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        raise InputError(f"{path.name} is not text in a known encoding. Save it as UTF-8.") from error


def fingerprint(paths: list[Path]) -> str:
    """A digest that changes whenever a file does. The change time catches a copy that keeps the modification time."""
    stats = [(path.name, path.stat()) for path in sorted(paths) if path.is_file()]
    return digest([(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats])
