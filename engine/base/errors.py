"""The failures that are not bugs."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Something that the user can put right. The message names the cause and the cure, in one line."""

    def __init__(self, message: str) -> None:
        super().__init__(" ".join(message.split("\n")))


class NothingToShow(InputError):
    """A view cannot be measured for this selection. The window still draws the result `so_far`, if there is one."""

    def __init__(self, message: str, so_far: object = None) -> None:
        super().__init__(message)
        self.so_far = so_far


class Cancelled(Exception):
    """The work was no longer wanted."""


class LargeDownload(InputError):
    """A download is larger than the caller allowed."""

    def __init__(self, what: str, size: int) -> None:
        super().__init__(f"{what} needs a download of {format_bytes(size)}.")
        self.size = size


class WouldReplace(InputError):
    """An output would replace something that only the user may give up."""

    def __init__(self, loss: str) -> None:
        super().__init__(f"{loss} Give the output another name, or add --force.")
        self.loss = loss


def format_bytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.{0 if size >= 1e7 else 1}f} MB"


_CURES = {
    errno.ENOSPC: "the disk is full. Free some space and try again",
    errno.EDQUOT: "the disk quota is used up. Free some space and try again",
    errno.EROFS: "the disk is read-only. Choose another folder",
    errno.EACCES: "permission is denied. Check the permissions, and close it in any other program",
    errno.EPERM: "permission is denied. Check the permissions, and close it in any other program",
    errno.EAGAIN: "it is open in another program. Close it there and try again",
    errno.ENOENT: "there is no such file or folder. Check the path",
    errno.ENOTDIR: "part of the path is a file, not a folder. Check the path",
    errno.ENAMETOOLONG: "the name is too long. Choose a shorter one",
    errno.EISDIR: "it is a folder. Name a file",
}


@contextmanager
def explaining_os_errors(action: str) -> Iterator[None]:
    """Turn the system's refusal of `action` ("write results.h5") into a message with a cure."""
    try:
        yield
    except OSError as error:
        cause = _CURES.get(error.errno or 0) or error.strerror or str(error)
        raise InputError(f"Cannot {action}: {cause}.") from error
