"""The checkpoint of a run: the result of every task so far, by the hash of its call.

A run is deterministic, so running it again against its journal replays it to where it stopped.
That resumes every kind of run, and no strategy has to know how to save itself.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from termsieve.compute.codec import digest
from termsieve.errors import TermsieveError
from termsieve.versions import engine

_COMMIT_SECONDS = 1.0  # the most work that a kill loses, besides tasks in flight
_LARGEST_RESULT = 4 * 1024**2  # larger ones (word counts) are as quick to compute as to read back


class Journal:
    """An SQLite file of task results. It is a cache: losing it costs time, never a result."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._engine = engine().encode()
        self._committed = time.monotonic()
        self._waiting: dict[str, bytes] = {}
        with self._explained():
            self._db = sqlite3.connect(path, check_same_thread=False)
            self._db.execute("CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, value)")
            self._resumed = bool(self._db.execute("SELECT 1 FROM results LIMIT 1").fetchone())

    def key(self, call: bytes) -> str:
        """The key of an encoded call. Results of another version never match it."""
        return digest(self._engine + call)

    def get(self, key: str) -> bytes | None:
        """The result that an earlier attempt stored under `key`, if any."""
        if not self._resumed:
            return None
        with self._explained():
            row = self._db.execute("SELECT value FROM results WHERE key = ?", [key]).fetchone()
        return row[0] if row else None

    def put(self, key: str, value: bytes) -> None:
        """Remember a result."""
        if len(value) <= _LARGEST_RESULT:
            self._waiting[key] = value
        if time.monotonic() - self._committed > _COMMIT_SECONDS:
            self._commit()

    def close(self) -> None:
        """Write what is waiting and close the file."""
        try:
            self._commit()
        finally:
            self._db.close()

    def _commit(self) -> None:
        with self._explained(), self._db:
            rows = self._waiting.items()
            self._db.executemany("INSERT OR IGNORE INTO results VALUES (?, ?)", rows)
        self._waiting.clear()
        self._committed = time.monotonic()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            message = f"The checkpoint {self._path.name} cannot be used: {error}."
            raise TermsieveError(message) from error
