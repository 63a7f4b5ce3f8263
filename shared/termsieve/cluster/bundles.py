"""Calls on their way to a worker: how they are bundled, and when a bundle counts as lost."""

import asyncio
import time
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from termsieve.cluster.blobs import CHUNK
from termsieve.compute.tasks import Ref

PATIENCE = 2.0  # seconds without a sign of life; a worker gives one every half second

_SHORTEST = 0.005  # seconds of work below which a Celery task is mostly overhead
_LONGEST = 0.05  # and above which more saves nothing


@dataclass(slots=True)
class Waiting:
    """An encoded call, the stored references that it mentions, and where its result goes."""

    function: str
    data: bytes
    stored: dict[str, Ref[Any]]
    estimate: float | None
    answer: asyncio.Future[tuple[Any, float]]


@dataclass(slots=True)
class Bundle:
    """The calls of one Celery task, from their sending to their reply.

    Attributes:
        message: the task as it stands in the queue.
        claim: what the worker that took it last wrote, `<worker> <beat>`.
        heard: when it was last known to be queued or running.
        era: how often the job's blobs had been lost when it was sent.
        deaths: workers that died while they ran it.
    """

    name: str
    message: str
    calls: list[Waiting]
    claim: bytes | None = None
    heard: float = field(default_factory=time.monotonic)
    patience: float = PATIENCE
    era: int = 0
    deaths: int = 0

    def is_lost(self, queued: bool, claim: bytes | None) -> bool:
        """Whether it has been neither in the queue nor freshly claimed for too long."""
        if queued or claim != self.claim:
            self.heard, self.claim = time.monotonic(), claim
        return time.monotonic() - self.heard > self.patience


def take_bundle(waiting: deque[Waiting], seconds: float) -> list[Waiting]:
    """Take the next call, and those after it that fit into about `seconds` of work."""
    room = min(max(seconds, _SHORTEST), _LONGEST)
    calls = [waiting.popleft()]
    if (total := calls[0].estimate) is None:
        return calls
    size = len(calls[0].data)
    while waiting and (estimate := waiting[0].estimate) is not None:
        total, size = total + estimate, size + len(waiting[0].data)
        if total - estimate / 2 > room or size > CHUNK:
            break
        calls.append(waiting.popleft())
    return calls
