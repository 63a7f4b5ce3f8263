"""The values that a worker keeps between tasks."""

import sys
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from cachetools import TTLCache

_IDLE_SECONDS = 300  # so that the data of a finished or deleted job does not linger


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

    def __init__(self, limit: int) -> None:
        self._values: TTLCache[str, tuple[Any, int]] = TTLCache(
            limit, _IDLE_SECONDS, getsizeof=lambda entry: min(entry[1], limit)
        )
        self._lock = threading.Lock()

    def get(self, key: str, make: Callable[[], Any]) -> Any:
        """The value under `key`, made if it is not there."""
        with self._lock:
            entry = self._values.get(key)
        if entry is None:
            value = make()
            entry = value, size_of(value)
        with self._lock:
            self._values[key] = entry  # storing it again restarts its idle time
        return entry[0]

    def sweep(self) -> int:
        """Drop what has been idle for too long, and give the bytes that remain."""
        with self._lock:
            self._values.expire()
            return int(self._values.currsize)
