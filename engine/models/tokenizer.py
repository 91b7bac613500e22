"""The tokenizer of an unembedding, in this process or, for the window, in a child.

The tokenizers library holds the interpreter while it parses, which takes over a second for 250,000 tokens.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any
from weakref import WeakSet

from ..base.errors import InputError
from ..base.exhaustion import OUT_OF_MEMORY, is_out_of_memory

ANCHOR = "a"
"""A word is read after this one, where it starts a word in any tokenizer."""
_LABELS_A_REQUEST = 32_768
_use_children = threading.Event()
_children: WeakSet[ProcessPoolExecutor] = WeakSet()


@contextmanager
def tokenizers_in_children() -> Iterator[None]:
    """For a program that must not freeze. Its main module is imported again there, so a plain script cannot use it."""
    _use_children.set()
    try:
        yield
    finally:
        _use_children.clear()
        for child in list(_children):
            child.shutdown(cancel_futures=True)


class _Parsed:
    """What is asked of the library, wherever it runs."""

    def load(self, definition: bytes, added: dict[int, tuple[str, bool]]) -> tuple[int, set[int], set[int]]:
        from tokenizers import AddedToken, Tokenizer

        self._tokenizer = tokenizer = Tokenizer.from_buffer(definition)
        missing = (token for id, token in sorted(added.items()) if not tokenizer.id_to_token(id))
        tokenizer.add_tokens([AddedToken(content, special=special) for content, special in missing])
        tokenizer.no_padding()
        tokenizer.no_truncation()
        extra, unknown = tokenizer.get_added_tokens_decoder(), getattr(tokenizer.model, "unk_token", None)
        special = {id for id, token in extra.items() if token.special}
        if unknown and (id := tokenizer.token_to_id(unknown)) is not None:
            special.add(id)
        return max(tokenizer.get_vocab_size(), max(extra, default=0) + 1), set(extra), special

    def encode(self, texts: list[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    def labels(self, start: int, stop: int) -> list[str]:
        anchor = self.encode([ANCHOR])[0]
        skip = len(self._tokenizer.decode(anchor, skip_special_tokens=False))
        texts = self._tokenizer.decode_batch([[*anchor, id] for id in range(start, stop)], skip_special_tokens=False)
        return [text[skip:] for text in texts]

    def definition(self) -> bytes:
        return self._tokenizer.to_str().encode()


@cache
def _childs_own() -> _Parsed:
    """The child process's tokenizer. Making it ties the child to its parent, as a pool does not if that is killed."""

    def follow(parent: Any) -> None:
        parent.join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, args=[multiprocessing.parent_process()], daemon=True).start()
    return _Parsed()


def _in_child(method: Callable, *arguments: Any) -> Any:
    return method(_childs_own(), *arguments)


class WordTokenizer:
    """`read` gives the text of a tokenizer.json. `added` has the text of more tokens, and whether each is special."""

    def __init__(self, model: str, read: Callable[[], bytes], added: Mapping[int, tuple[str, bool]]) -> None:
        self._model, self._read, self._added = model, read, dict(added)
        self._lock = threading.Lock()
        self.size, self.added, self.special = self._start()

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return self._ask(_Parsed.encode, list(texts))

    def labels(self, count: int) -> list[str]:
        """Each token as it reads after a word."""
        pieces = ((start, min(start + _LABELS_A_REQUEST, count)) for start in range(0, count, _LABELS_A_REQUEST))
        return [label for piece in pieces for label in self._ask(_Parsed.labels, *piece)]

    def definition(self) -> bytes:
        return self._ask(_Parsed.definition)

    def _start(self) -> tuple[int, set[int], set[int]]:
        """The number of tokens, the added ones, and the special ones with the unknown."""
        self._place: _Parsed | ProcessPoolExecutor = _Parsed()
        if _use_children.is_set():
            _children.add(child := ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
            self._place = child
        return self._call(_Parsed.load, self._read(), self._added)

    def _ask(self, method: Callable, *arguments: Any) -> Any:
        with self._lock:
            try:
                return self._call(method, *arguments)
            except InputError as error:
                if not isinstance(error.__cause__, BrokenExecutor):
                    raise
            self._start()
            return self._call(method, *arguments)

    def _call(self, method: Callable, *arguments: Any) -> Any:
        try:
            if isinstance(self._place, _Parsed):
                return method(self._place, *arguments)
            return self._place.submit(_in_child, method, *arguments).result()
        except Exception as error:  # tokenizers raises nothing more specific
            if isinstance(error, BrokenExecutor) or is_out_of_memory(error):  # the system kills a process for memory
                raise InputError(OUT_OF_MEMORY) from error
            raise InputError(f"The tokenizer of {self._model} cannot be read ({error}). Get a fresh copy.") from error
