"""A tokenizer in a process of its own.

The tokenizers library holds the interpreter while it parses, which for a large vocabulary would freeze the
window for a second.
"""

import os
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ..base.errors import InputError
from ..base.exhaustion import OUT_OF_MEMORY, is_out_of_memory
from . import tokenizer_server
from .tokenizer_server import receive, send

_LABELS_A_REQUEST = 32_768


def _stop(process: subprocess.Popen) -> None:
    with suppress(OSError), process:
        process.kill()


class TokenizerProcess:
    """`read` gives the text of a tokenizer.json. `added` has the text of more tokens, and whether each is special."""

    def __init__(self, model: str, read: Callable[[], bytes], added: Mapping[int, tuple[str, bool]]) -> None:
        self._model, self._read, self._added = model, read, dict(added)
        self._lock = threading.Lock()
        facts = self._start()
        self.size: int = facts["size"]
        self.added: set[int] = facts["added"]
        self.special: set[int] = facts["special"]
        """The unknown token too."""

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return self._ask("encode", list(texts))

    def labels(self, count: int) -> list[str]:
        """Each token as it reads after a word."""
        pieces = ((start, min(start + _LABELS_A_REQUEST, count)) for start in range(0, count, _LABELS_A_REQUEST))
        return [label for piece in pieces for label in self._ask("labels", *piece)]

    def definition(self) -> bytes:
        return self._ask("definition")

    def _start(self) -> dict[str, Any]:
        self._process = subprocess.Popen(
            [sys.executable, "-P", tokenizer_server.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, filter(None, sys.path)))},
        )
        self._owner = os.getpid()
        self._end = weakref.finalize(self, _stop, self._process)
        return self._exchange("load", self._read(), self._added)

    def _ask(self, *request: object) -> Any:
        with self._lock:
            # A forked program must not share its parent's pipes.
            if self._owner != os.getpid() or self._process.poll() is not None:
                self._start()
            return self._exchange(*request)

    def _exchange(self, *request: object) -> Any:
        try:
            send(self._process.stdin, request)
            answer, error = receive(self._process.stdout)
        except BaseException as interruption:
            self._end()  # or its answer would be taken for that of the next request
            if not isinstance(interruption, EOFError | OSError):
                raise
            raise InputError(
                "The tokenizer's process ended, as it does when memory runs out. Free some, and try again."
            ) from None
        if error is not None:
            if is_out_of_memory(RuntimeError(error)):
                raise InputError(OUT_OF_MEMORY)
            raise InputError(f"The tokenizer of {self._model} cannot be read ({error}). Get a fresh copy.")
        return answer
