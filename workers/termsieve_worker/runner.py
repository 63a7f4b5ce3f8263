"""One worker process: it runs bundles of calls, and keeps saying that it is alive."""

import itertools
import logging
import os
import secrets
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from redis.exceptions import OutOfMemoryError, RedisError

from termsieve.cluster import keys
from termsieve.cluster.blobs import CHUNK, MissingBlobError, get_blob, put_blob
from termsieve.cluster.connections import connect
from termsieve.cluster.messages import Reply, pack, pack_error, unpack
from termsieve.cluster.roster import Worker
from termsieve.compute.codec import decode, encode
from termsieve.compute.local import timed
from termsieve.compute.tasks import Ref
from termsieve.errors import TermsieveError
from termsieve.versions import engine
from termsieve_worker.cache import Cache

log = logging.getLogger(__name__)

_BEAT_SECONDS = 0.5
_LISTED_SECONDS = 5

# Each script does nothing for a task that was answered or withdrawn, so it leaves nothing behind.
_CLAIM = """
if redis.call('HEXISTS', KEYS[1], 'task:' .. ARGV[1]) == 0 then return false end
redis.call('HSET', KEYS[1], 'claim:' .. ARGV[1], ARGV[2])
return ARGV[3] and redis.call('HGET', KEYS[1], 'task:' .. ARGV[1]) or false
"""
_REPLY = """
if redis.call('HDEL', KEYS[1], 'task:' .. ARGV[1]) == 0 then return end
redis.call('HDEL', KEYS[1], 'claim:' .. ARGV[1])
redis.call('RPUSH', KEYS[2], ARGV[2])
redis.call('EXPIRE', KEYS[2], ARGV[3])
"""


class Runner:
    """Runs tasks from the Redis at `url`, with a cache of `cache_bytes`."""

    def __init__(self, url: str, cache_bytes: int) -> None:
        self._redis = connect(url)
        self._claim = self._redis.register_script(_CLAIM)
        self._reply = self._redis.register_script(_REPLY)
        self._cache = Cache(cache_bytes)
        self._beats = itertools.count()
        self._job = ""
        self._held: tuple[str, str] | None = None
        self._me = Worker(
            name=secrets.token_hex(6),
            host=socket.gethostname(),
            pid=os.getpid(),
            engine=engine(),
            started_at=datetime.now(UTC),
            job=None,
            tasks=0,
            busy_seconds=0,
            cache_bytes=0,
        )

    def run(self, job: str, task: str) -> None:
        """Claim a task, run its calls and push the reply. If Redis fails, the job sends again."""
        self._job, self._held = job, (job, task)
        try:
            if calls := self._claim([keys.work(job)], [task, self._sign(), "fetch"]):
                reply = self._answer(task, unpack(calls))
                self._reply([keys.work(job), keys.replies(job)], [task, reply, keys.LIFETIME])
                self._me.tasks += 1
        except RedisError as error:
            log.warning("Dropped task %s: %s", task, error, extra={"job": job})
        finally:
            self._held = None

    def beats(self) -> Iterator[None]:
        """Renew the claim and the listing for ever, yielding in between. It needs a thread."""
        while True:
            # Jobs count the workers, and tell a dead one from a silent one, by subscriptions.
            with suppress(RedisError), self._redis.pubsub() as channels:
                channels.subscribe(keys.queue(), keys.worker(self._me.name))
                while True:
                    self._beat()
                    channels.get_message(timeout=_BEAT_SECONDS)
                    yield
            time.sleep(_BEAT_SECONDS)
            yield

    def _beat(self) -> None:
        self._me.job, self._me.cache_bytes = None, self._cache.sweep()
        # A full Redis refuses these writes, and the subscriptions must outlast that.
        with suppress(RedisError):
            if held := self._held:
                self._me.job = held[0]
                self._claim([keys.work(held[0])], [held[1], self._sign()])
            described = self._me.model_dump_json()
            self._redis.set(keys.worker(self._me.name), described, ex=_LISTED_SECONDS)

    def _sign(self) -> str:
        return f"{self._me.name} {next(self._beats)}"

    def _answer(self, task: str, calls: list[bytes]) -> bytes:
        try:
            outcomes = [self._outcome(call) for call in calls]
        except MissingBlobError:
            return pack([task, Reply.MISSING, None])
        if sum(len(result or b"") for result, _ in outcomes) < CHUNK:
            return pack([task, Reply.OUTCOMES, outcomes])
        blob = f"{task}-{self._me.name}"
        try:
            put_blob(self._redis, self._job, blob, pack(outcomes))
        except OutOfMemoryError:
            return pack([task, Reply.FULL, None])
        return pack([task, Reply.STORED, blob])

    def _outcome(self, call: bytes) -> tuple[bytes | None, Any]:
        try:
            result, seconds = timed(decode(call, self._resolve))
            self._me.busy_seconds += seconds
            return encode(result), seconds
        except (RedisError, MissingBlobError):
            raise
        except TermsieveError as error:
            return None, pack_error(error)
        except Exception as error:
            log.exception("A task failed.", extra={"job": self._job})
            cause = f"A task failed on a worker with {type(error).__name__}: {error}"
            return None, pack_error(TermsieveError(cause))

    def _resolve(self, key: str, make: Callable[[], Any] | None) -> Ref[Any]:
        def fetch() -> Any:
            return decode(get_blob(self._redis, self._job, key), self._resolve)

        return Ref(lambda: self._cache.get(key, make or fetch))
