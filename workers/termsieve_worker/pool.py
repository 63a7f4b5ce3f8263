"""The worker processes of one machine, forked from a parent that has loaded everything."""

import logging
import multiprocessing
import os
import signal
import sys
import time
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

import numpy as np
from celery.worker import state
from joblib import cpu_count
from redis.exceptions import AuthenticationError, RedisError
from scipy import sparse

from termsieve.cluster.connections import connect
from termsieve.cluster.preload import preload
from termsieve.cluster.settings import WorkerSettings
from termsieve.compute.local import one_blas_thread
from termsieve.errors import InputError
from termsieve.fitness.kernel import tally
from termsieve.fitness.problem import build_problem
from termsieve.masks import pack
from termsieve_worker.consumer import consume

log = logging.getLogger(__name__)

_GRACE_SECONDS = 2  # for tasks in hand at shutdown; a longer one is sent to another worker


def work(settings: WorkerSettings) -> None:
    """Keep the workers running until SIGTERM or SIGINT."""
    url = settings.url()
    _try_redis(url)
    count = cpu_count() if settings.workers is None else settings.workers
    if count == 0:
        raise InputError("workers=0: a worker machine needs at least one.")
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    cache_bytes = settings.cache_mb * 1024**2 if settings.cache_mb else memory // 2 // count

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    children: list[BaseProcess] = []
    preload()
    _warm_kernel()
    try:
        with one_blas_thread():
            children += (_fork(url, cache_bytes) for _ in range(count))
            log.info("Started %d worker(s).", count)
            while wait([child.sentinel for child in children]):
                time.sleep(0.1)  # lets the exit code arrive, and paces a worker that cannot start
                for place, child in enumerate(children):
                    if (code := child.exitcode) is not None:
                        log.warning("Worker %s %s. Replacing it.", child.pid, _ending(code))
                        children[place] = _fork(url, cache_bytes)
    finally:
        _stop(children)


def _try_redis(url: str) -> None:
    try:
        with connect(url, timeout=2) as client:
            client.ping()
    except AuthenticationError:
        raise InputError("Redis refused the password in the URL.") from None
    except ValueError:
        raise InputError("The Redis URL is malformed; percent-encode its password.") from None
    except RedisError as error:
        log.warning("Waiting for Redis: %s", error)


def _warm_kernel() -> None:
    """Compile or load the kernel once, here, for every worker that will ever be forked."""
    rows = np.arange(4)
    problem = build_problem(sparse.csr_array(np.eye(4)), rows % 2, rows // 2)
    tally(problem, pack(np.ones((1, 4), np.bool_)))


def _fork(url: str, cache_bytes: int) -> BaseProcess:
    def main(parent: int) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: setattr(state, "should_stop", 0))
        consume(url, cache_bytes, parent)

    child = multiprocessing.get_context("fork").Process(target=main, args=[os.getpid()])
    child.start()
    return child


def _stop(children: list[BaseProcess]) -> None:
    for child in children:
        child.terminate()
    deadline = time.monotonic() + _GRACE_SECONDS
    for child in children:
        with suppress(KeyboardInterrupt):
            child.join(max(0, deadline - time.monotonic()))
        child.kill()
        child.join()


def _ending(code: int) -> str:
    return f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"
