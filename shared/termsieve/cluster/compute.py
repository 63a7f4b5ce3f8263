"""Tasks run by Celery workers."""

import asyncio
import itertools
import logging
import secrets
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Self

from redis.exceptions import OutOfMemoryError, RedisError

from termsieve import limits
from termsieve.cluster import keys
from termsieve.cluster.blobs import MissingBlobError, delete_blob, get_blob
from termsieve.cluster.bundles import Bundle, Waiting, take_bundle
from termsieve.cluster.connections import connect, connect_async
from termsieve.cluster.messages import Reply, celery_message, pack, unpack, unpack_error
from termsieve.cluster.roster import read_workers
from termsieve.cluster.share import Share
from termsieve.cluster.uploads import Uploads
from termsieve.compute.base import Compute
from termsieve.compute.codec import decode, encode
from termsieve.compute.tasks import Call, Ref
from termsieve.errors import TermsieveError
from termsieve.versions import engine

log = logging.getLogger(__name__)

_TASKS_PER_WORKER = 2  # one runs and one waits, so that no worker waits for the job
_WATCH_SECONDS = 0.25
_RETRY_SECONDS = 0.2
_DEATHS = 5  # of workers under one task, after which the task is taken to be the cause
_CALL_BYTES = 500 * 1024**2
_FULL = "Redis is out of memory. Raise its maxmemory, or run fewer jobs at once."


class ClusterCompute(Compute):
    """An async context manager that sends the tasks of `job` through the Redis at `url`.

    Whatever goes wrong with a worker or with Redis, a task ends up neither queued nor claimed,
    and is then sent again. The first reply counts. Only a full Redis, or workers that are all
    of another version, fail the job, once that has lasted `give_up_seconds`.
    """

    shortest_batch = 0.005

    def __init__(self, url: str, job: str, give_up_seconds: float = 300) -> None:
        super().__init__()
        self._job = job
        self._give_up_seconds = give_up_seconds
        self._redis = connect_async(url)
        self._blobs = connect(url)
        self._uploads = Uploads(self._blobs, job)
        self._share = Share()
        # Replies to an earlier attempt at this job must not pass for replies to this one.
        attempt = secrets.token_hex(6)
        self._names = (f"{attempt}-{number}" for number in itertools.count())
        self._workers = 0
        self._waiting: deque[Waiting] = deque()
        self._flying: dict[str, Bundle] = {}
        self._unsent: dict[str, Bundle] = {}
        self._wake = asyncio.Event()
        self._troubles: dict[str, float] = {}
        self._failure: Exception | None = None
        self._loops: list[asyncio.Task[None]] = []

    async def __aenter__(self) -> Self:
        with suppress(RedisError):
            await self._redis.unlink(keys.work(self._job), keys.replies(self._job))
            self._workers = (await self._redis.pubsub_numsub(keys.queue()))[0][1]
        steps = (self._send, self._receive, self._watch)
        self._loops = [asyncio.create_task(self._repeat(step)) for step in steps]
        return self

    async def __aexit__(self, *_: object) -> None:
        self._fail(TermsieveError("The job has ended."))
        for loop in self._loops:
            loop.cancel()
        await asyncio.wait(self._loops, timeout=1)
        with suppress(RedisError, TimeoutError):
            async with asyncio.timeout(1), self._redis.pipeline(transaction=False) as pipe:
                for bundle in self._flying.values():
                    pipe.lrem(keys.queue(), 0, bundle.message)
                pipe.unlink(keys.work(self._job), keys.replies(self._job))
                await pipe.hdel(keys.SHARES, self._job).execute()
        await self._redis.aclose()
        self._blobs.close()

    @property
    def width(self) -> int:
        return max(1, self._workers)

    @property
    def memories(self) -> int:
        return self.width

    def submit(self, call: Call, estimate: float | None) -> asyncio.Future[tuple[Any, float]]:
        if self._failure:
            raise self._failure
        stored: dict[str, Ref[Any]] = {}
        data = encode(call, stored)
        limits.check_limit("bytes in a task", len(data), _CALL_BYTES, "Run without the service.")
        answer = asyncio.get_running_loop().create_future()
        estimate = None if self.batch_size else estimate  # a call with no estimate travels alone
        self._waiting.append(Waiting(call.function.__name__, data, stored, estimate, answer))
        self._wake.set()
        return answer

    async def _repeat(self, step: Callable[[], Awaitable[None]]) -> None:
        while self._failure is None:
            try:
                await step()
            except RedisError:
                # The workers were cut off too, so their silence until now means nothing.
                for bundle in self._flying.values():
                    bundle.heard = time.monotonic()
                await asyncio.sleep(_RETRY_SECONDS)
                self._wake.set()
            except Exception as error:
                self._fail(error)

    def _fail(self, error: Exception) -> None:
        self._failure = error
        for call in itertools.chain(self._waiting, *(b.calls for b in self._flying.values())):
            if not call.answer.done():
                call.answer.set_exception(error)

    def _endure(self, trouble: str, cause: str) -> None:
        since = self._troubles.setdefault(trouble, time.monotonic())
        if time.monotonic() - since > self._give_up_seconds:
            raise TermsieveError(cause)

    async def _send(self) -> None:
        await self._wake.wait()
        if pause := self._share.pause():
            await asyncio.sleep(min(pause, _WATCH_SECONDS))
            return
        self._wake.clear()
        self._fill_window()
        try:
            await self._push(list(self._unsent.values()))
        except OutOfMemoryError:
            self._endure("full", _FULL)
            raise
        self._troubles.pop("full", None)

    def _fill_window(self) -> None:
        window = _TASKS_PER_WORKER * self.width
        if len(self._flying) >= window:
            return
        self._waiting = deque(call for call in self._waiting if not call.answer.done())
        calls = itertools.chain(self._waiting, *(b.calls for b in self._flying.values()))
        seconds = sum(call.estimate or 0 for call in calls) / window
        while self._waiting and len(self._flying) < window:
            name = next(self._names)
            message = celery_message(self._job, name)
            bundle = Bundle(name, message, take_bundle(self._waiting, seconds))
            self._flying[name] = self._unsent[name] = bundle

    async def _push(self, bundles: list[Bundle]) -> None:
        if not bundles:
            return
        era = self._uploads.era
        for bundle in bundles:
            for call in bundle.calls:
                await self._uploads.ensure(call.stored)
        tasks = {f"task:{b.name}": pack([call.data for call in b.calls]) for b in bundles}
        async with self._redis.pipeline(transaction=False) as pipe:
            pipe.hset(keys.work(self._job), mapping=tasks)
            await pipe.lpush(keys.queue(), *(bundle.message for bundle in bundles)).execute()
        for bundle in bundles:
            bundle.heard, bundle.era = time.monotonic(), era
            self._unsent.pop(bundle.name, None)

    def _resend(self, bundle: Bundle) -> None:
        self._unsent[bundle.name] = bundle
        self._wake.set()

    async def _receive(self) -> None:
        popped = await self._redis.blmpop(1, 1, keys.replies(self._job), direction="LEFT", count=64)
        for name, kind, content in map(unpack, popped[1] if popped else ()):
            if kind == Reply.STORED:
                kind, content = await asyncio.to_thread(self._fetch, content)
            if (bundle := self._flying.get(name)) is None:
                continue
            if kind == Reply.MISSING:
                self._uploads.lost(bundle.era)
                self._resend(bundle)
            elif kind == Reply.FULL:
                self._endure(name, _FULL)
                self._resend(bundle)
            else:
                self._settle(bundle, content)

    def _fetch(self, blob: str) -> tuple[Reply, Any]:
        try:
            data = get_blob(self._blobs, self._job, blob)
        except MissingBlobError:
            return Reply.MISSING, None
        delete_blob(self._blobs, self._job, blob)
        return Reply.OUTCOMES, unpack(data)

    def _settle(self, bundle: Bundle, outcomes: list[Any]) -> None:
        for call, (result, detail) in zip(bundle.calls, outcomes, strict=True):
            if call.answer.done():
                continue
            if result is None:
                call.answer.set_exception(unpack_error(*detail))
            else:
                call.answer.set_result((decode(result), detail))
        self._share.spend(sum(seconds for result, seconds in outcomes if result is not None))
        del self._flying[bundle.name]
        self._unsent.pop(bundle.name, None)
        if self._waiting:
            self._wake.set()

    async def _watch(self) -> None:
        await asyncio.sleep(_WATCH_SECONDS)
        await self._find_lost()
        await self._look_around()
        await self._uploads.sweep()

    async def _look_around(self) -> None:
        async with self._redis.pipeline(transaction=False) as pipe:
            pipe.pubsub_numsub(keys.queue()).hgetall(keys.SHARES)
            if self._flying or self._waiting:
                pipe.hset(keys.SHARES, self._job, self._share.report())
            pipe.expire(keys.SHARES, keys.LIFETIME).expire(keys.work(self._job), keys.LIFETIME)
            [(_, self._workers)], shares, *_ = await pipe.execute()
        shares.pop(self._job.encode(), None)
        self._share.adjust(shares.values(), self.width)
        if self._waiting:
            self._wake.set()  # the window may have grown

        present = [] if self._workers or not self._flying else await read_workers(self._redis)
        if present and all(worker.engine != engine() for worker in present):
            versions = f"They run {present[0].engine}, and the coordinator runs {engine()}."
            self._endure("version", f"Every worker is of another version. {versions}")
        else:
            self._troubles.pop("version", None)

    async def _find_lost(self) -> None:
        long_ago = time.monotonic() - 2 * _WATCH_SECONDS
        quiet = [bundle for bundle in self._flying.values() if bundle.heard < long_ago]
        if not quiet:
            return
        async with self._redis.pipeline(transaction=False) as pipe:
            for bundle in quiet:
                pipe.lpos(keys.queue(), bundle.message)
            pipe.hmget(keys.work(self._job), [f"claim:{bundle.name}" for bundle in quiet])
            *places, claims = await pipe.execute()
        for bundle, place, claim in zip(quiet, places, claims, strict=True):
            sent = bundle.name in self._flying and bundle.name not in self._unsent
            if sent and bundle.is_lost(place is not None, claim):
                await self._recover(bundle)

    async def _recover(self, bundle: Bundle) -> None:
        cause = "no worker has it"
        if bundle.claim:
            worker = bundle.claim.split()[0].decode()
            await self._redis.hdel(keys.work(self._job), f"claim:{bundle.name}")
            # A dead process's connection closes. A frozen or overloaded one's stays open.
            if (await self._redis.pubsub_numsub(keys.worker(worker)))[0][1]:
                cause, bundle.patience = f"worker {worker} is silent", 2 * bundle.patience
            else:
                cause, bundle.deaths = f"worker {worker} died", bundle.deaths + 1
        if bundle.deaths >= _DEATHS:
            functions = ", ".join(sorted({call.function for call in bundle.calls}))
            raise TermsieveError(
                f"{_DEATHS} workers in a row died while running the task {functions}. "
                "Their logs name the signal; the usual cause is too little memory."
            )
        if bundle.name in self._flying:
            log.warning("Sending task %s again: %s.", bundle.name, cause, extra={"job": self._job})
            self._resend(bundle)
