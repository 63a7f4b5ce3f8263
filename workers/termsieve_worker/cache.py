"""The values that a worker keeps between tasks."""

import sys
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from cachetools import TLRUCache

# An idle value is kept for this many times the seconds that it took to make, within these bounds.
# So a finished fold's matrices soon go, and making one again costs a job a twentieth at most.
_PATIENCE, _SHORTEST, _LONGEST = 20, 5, 300


class _Entry(NamedTuple):
    value: Any
    size: int
    idle_seconds: float


def size_of(value: Any) -> int:
    """About how many bytes `value` keeps alive."""
    match value:
        case np.ndarray():
            return value.nbytes
        case pl.DataFrame() | pl.Series():
            return int(value.estimated_size())
        case dict():
            parts = [*value, *value.values()]
        case tuple() | list() | set() | frozenset():
            parts = list(value)
        case _ if callable(value):
            parts = []
        case _:
            parts = list(getattr(value, "__dict__", {}).values())
    return sys.getsizeof(value) + sum(map(size_of, parts))


class Cache:
    """The most recently used values, up to `limit` bytes; or one value that is larger."""

    def __init__(self, limit: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._values: TLRUCache[str, _Entry] = TLRUCache(
            limit,
            lambda _, entry, now: now + entry.idle_seconds,
            clock,
            getsizeof=lambda entry: min(entry.size, limit),
        )
        self._lock = threading.Lock()

    def get(self, key: str, make: Callable[[], Any]) -> Any:
        """The value under `key`, made if it is not there."""
        with self._lock:
            entry = self._values.get(key)
        if entry is None:
            started, value = self._clock(), make()
            worth = _PATIENCE * (self._clock() - started)
            entry = _Entry(value, size_of(value), min(max(worth, _SHORTEST), _LONGEST))
        with self._lock:
            self._values[key] = entry  # storing it again restarts its idle time
        return entry.value

    def sweep(self) -> int:
        """Drop what has been idle for too long, and give the bytes that remain."""
        with self._lock:
            self._values.expire()
            return int(self._values.currsize)
