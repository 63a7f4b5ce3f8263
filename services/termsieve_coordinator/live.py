"""The live state in Redis: progress, points and workers. The API goes on answering without it."""

import asyncio
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from redis.exceptions import AuthenticationError, OutOfMemoryError, RedisError

from termsieve.cluster import keys
from termsieve.cluster.connections import connect_async
from termsieve.cluster.roster import Worker, read_workers
from termsieve.versions import engine

POINTS_AT_ONCE = 2000

_LOOK_SECONDS = 0.5
_LINGER_SECONDS = 30  # for the streams that have yet to send a finished job's last points
_UNREACHABLE = "Redis cannot be reached."


class Live:
    """A view of the Redis at `url`.

    Attributes:
        workers: as of half a second ago at most.
        trouble: what is wrong with Redis, if anything.
    """

    def __init__(self, url: str) -> None:
        self.workers: list[Worker] = []
        self.trouble: str | None = _UNREACHABLE
        self._redis = connect_async(url, timeout=2)

    async def look(self) -> None:
        """Refresh `workers` and `trouble`."""
        try:
            self.workers = await read_workers(self._redis)
            await self._redis.set(keys.PROBE, "", ex=5)
            self.trouble = None
        except OutOfMemoryError:
            self.trouble = "Redis is out of memory."
        except AuthenticationError:
            self.workers, self.trouble = [], "Redis refuses the password."
        except RedisError:
            self.workers, self.trouble = [], _UNREACHABLE

    async def keep_looking(self) -> None:
        """Look, again and again, until cancelled."""
        try:
            while True:
                await asyncio.sleep(_LOOK_SECONDS)
                await self.look()
        finally:
            await self._redis.aclose()

    def obstacle(self) -> str | None:
        """What keeps every running job from getting on, if anything."""
        if self.trouble:
            return f"Waiting: {self.trouble}"
        if any(worker.engine == engine() for worker in self.workers):
            return None
        if self.workers:
            return "Waiting for a worker: those that are there run another version of termsieve."
        return "Waiting for a worker. Start one with `termsieve worker`."

    async def progress(self, jobs: Sequence[str]) -> dict[str, dict[str, Any]]:
        """The latest snapshot of each of `jobs` that has one."""
        if jobs and self.trouble != _UNREACHABLE:
            with suppress(RedisError):
                found = zip(jobs, await self._redis.mget(map(keys.status, jobs)), strict=True)
                return {job: json.loads(text) for job, text in found if text}
        return {}

    async def points(self, job: str, start: int) -> list[bytes]:
        """The next of a job's points from number `start` on, each as JSON."""
        if self.trouble != _UNREACHABLE:
            with suppress(RedisError):
                return await self._redis.lrange(keys.points(job), start, start + POINTS_AT_ONCE - 1)
        return []

    async def retire(self, job: str, linger: int = _LINGER_SECONDS) -> None:
        """Remove what an ended job has in Redis. If Redis is away, it expires by itself."""
        if self.trouble != _UNREACHABLE:
            with suppress(RedisError):
                pipe = self._redis.pipeline(transaction=False)
                pipe.unlink(keys.work(job), keys.replies(job), keys.status(job))
                await pipe.hdel(keys.SHARES, job).expire(keys.points(job), linger).execute()
