"""A job's fair share of the workers' time.

Taking turns in one queue is fair in tasks, not in time: a job of one-millisecond tasks would wait
for a quarter-second task at every generation. So a job leaves the others room for twice what they
have been using, up to an equal share, and pauses while it is over what remains.
"""

import time
from collections.abc import Iterable

_MEMORY = 1.0  # seconds over which use is averaged, and the longest pause
_STALE = 3.0  # seconds after which a silent job no longer counts
_HEADROOM = 0.25  # of a worker: lets a job that has had nothing yet get started


class Share:
    """A token bucket of worker-seconds."""

    def __init__(self) -> None:
        self._allowance: float | None = None  # in workers; None while no other job wants any
        self._even_at = 0.0  # the time by which the allowance has paid for all that was used
        self._use = 0.0
        self._spent = 0.0
        self._reported = time.monotonic()

    def spend(self, seconds: float) -> None:
        """Count the time that a finished task took."""
        self._spent += seconds
        if self._allowance is not None:
            now = time.monotonic()
            owed_from = max(self._even_at, now - seconds - _MEMORY / 4)
            self._even_at = min(owed_from + seconds / self._allowance, now + _MEMORY)

    def pause(self) -> float:
        """The seconds to wait before sending more."""
        return 0.0 if self._allowance is None else max(0.0, self._even_at - time.monotonic())

    def report(self) -> str:
        """This job's recent use, for the others to `adjust` to."""
        now = time.monotonic()
        elapsed = now - self._reported
        self._use += (self._spent - self._use * elapsed) / max(elapsed, _MEMORY)
        self._spent, self._reported = 0.0, now
        return f"{self._use} {time.time()}"

    def adjust(self, reports: Iterable[bytes], workers: int) -> None:
        """Set the allowance from the other jobs' reports."""
        parsed = [map(float, report.split()) for report in reports]
        uses = [use for use, at in parsed if time.time() - at < _STALE]
        equal = workers / (len(uses) + 1)
        reserved = sum(min(equal, 2 * use + _HEADROOM) for use in uses)
        self._allowance = workers - reserved if uses else None
