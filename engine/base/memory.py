"""The one memory budget: every result that is kept goes through `remembered`, into one cache bounded in bytes."""

import atexit
import threading
import weakref
from collections.abc import Callable, Hashable, Sequence
from dataclasses import is_dataclass
from functools import update_wrapper
from pathlib import Path
from typing import Any, NamedTuple

from cachetools import LRUCache

from .files import fingerprint
from .task import Task

BUDGET = 2_000_000_000


class Owner:
    """Something large and unchanging, such as a space. What is remembered about it goes when it does.

    A remembered result must not refer to its owner, or neither would ever go.
    """


class _Key:
    """Content that is hashed once. A tuple is hashed anew at each use, and may hold thousands of words."""

    __slots__ = ("_hash", "content")

    def __init__(self, content: Hashable) -> None:
        self.content, self._hash = content, hash(content)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Key) and self.content == other.content


class _Entry(NamedTuple):
    value: Any
    size: int
    watches: list[weakref.ref]


_cache: LRUCache[_Key, _Entry] = LRUCache(BUDGET, getsizeof=lambda entry: entry.size)
_lock = threading.Lock()
_orphans: list[_Key] = []
atexit.register(_cache.clear)  # or entries would be dropped after this module has gone


def _content(value: Any, owners: list[Owner]) -> Hashable:
    """What an argument counts as: a file as its present state, a task as nothing, an object as its `content`."""
    if isinstance(value, Owner):
        owners.append(value)
        return weakref.ref(value)
    if isinstance(value, Path):
        return value, fingerprint([value])
    if isinstance(value, list) or hasattr(value, "content"):
        return tuple([_content(part, owners) for part in getattr(value, "content", value)])
    if hasattr(value, "cpu"):
        return value.shape, value.cpu().numpy().tobytes()
    return None if isinstance(value, Task) else value


def _weigh(value: Any) -> int:
    """An estimate in bytes. A long collection is judged by its first item."""
    if hasattr(value, "nbytes") or isinstance(value, bytes):
        return 200 + (len(value) if isinstance(value, bytes) else int(value.nbytes))
    if isinstance(value, dict):
        return 200 + len(value) * (100 + _weigh(next(iter(value.values()), None)))
    if isinstance(value, tuple | list):
        return 60 + (sum(map(_weigh, value)) if len(value) <= 12 else len(value) * _weigh(value[0]))
    return _weigh(tuple(vars(value).values())) if is_dataclass(value) or isinstance(value, Owner) else 16


def _drop_orphans(*keys: _Key) -> None:
    """An owner can die at any moment, even inside the cache's own code. Its entries then wait for the next call."""
    _orphans.extend(keys)
    if _lock.acquire(blocking=False):
        while _orphans:
            _cache.pop(_orphans.pop(), None)
        _lock.release()


def _find(key: _Key) -> Any:
    with _lock:
        return _cache.get(key, (None,))[0]


def _keep(key: _Key, value: Any, owners: Sequence[Owner]) -> None:
    watches = [weakref.ref(owner, lambda _: _drop_orphans(key)) for owner in owners]
    entry = _Entry(value, _weigh(key.content) + _weigh(value), watches)
    with _lock:
        _cache.pop(key, None)
        if entry.size <= _cache.maxsize:
            _cache[key] = entry
    _drop_orphans()


class remembered[**P, T]:
    """Decorates a function whose result follows from the content of its arguments, which are given by position.

    A result that is a dict may be filled in later. It is weighed again whenever it is asked for.
    """

    def __init__(self, compute: Callable[P, T]) -> None:
        self._compute = compute
        update_wrapper(self, compute)

    def __call__(self, *args: P.args, **named: P.kwargs) -> T:
        assert not named, "a remembered function takes its arguments by position"
        key = _Key(_content([self, *args], owners := list[Owner]()))
        found = _find(key)
        value = self._compute(*args) if found is None else found  # type: ignore[call-arg]
        if found is None or isinstance(value, dict):
            _keep(key, value, owners)
        return value

    def known(self, *args: P.args, **named: P.kwargs) -> T | None:
        """The result, if it need not be computed."""
        return _find(_Key(_content([self, *args], [])))

    def each(self, *args: P.args, **named: P.kwargs) -> list[Any]:
        """For a function that maps its last argument's items to results: only new items are computed, in one call."""
        items: Any = args[-1]
        shared = _content([self, *args[:-1]], owners := list[Owner]())
        keys = [_Key((shared, item)) for item in items]
        results = {key: _find(key) for key in keys}
        if missing := {key: item for key, item in zip(keys, items) if results[key] is None}:
            for key, result in zip(missing, self._compute(*args[:-1], [*missing.values()])):  # type: ignore[call-overload, call-arg, arg-type]
                results[key] = result
                _keep(key, result, owners)
        return [results[key] for key in keys]
