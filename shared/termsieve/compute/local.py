"""Tasks run by the threads of this process."""

import asyncio
import ctypes
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from functools import cache
from typing import Any, Self

import scipy.linalg  # noqa: F401 (loads SciPy's own BLAS, so that the limit reaches it)
from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController

from termsieve.compute.base import Compute
from termsieve.compute.tasks import Call

_controller = cache(ThreadpoolController)
# glibc keeps what each thread has freed for that thread, which adds up after large tasks.
_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
_LARGE_TASK = 0.15  # seconds


def one_blas_thread() -> AbstractContextManager[Any]:
    """BLAS sums in another order on more threads, which would change results."""
    limit: AbstractContextManager[Any] = _controller().limit(limits=1)
    return limit


def timed(call: Call) -> tuple[Any, float]:
    """The result of `call`, and the seconds that it took."""
    started = time.perf_counter()
    result, seconds = call(), time.perf_counter() - started
    if _trim and seconds > _LARGE_TASK:
        _trim(0)
    return result, seconds


class LocalCompute(Compute):
    """A context manager that runs tasks on `n_jobs` threads, by default one per core."""

    shortest_batch = 0.0004

    def __init__(self, n_jobs: int | None = None) -> None:
        super().__init__()
        self._threads: int = effective_n_jobs(n_jobs or -1)
        self._pool = ThreadPoolExecutor(self._threads, "termsieve")
        self._exits = ExitStack()

    def __enter__(self) -> Self:
        self._exits.enter_context(one_blas_thread())
        self._exits.callback(self._pool.shutdown, cancel_futures=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    @property
    def width(self) -> int:
        return self._threads

    def submit(self, call: Call, estimate: float | None) -> asyncio.Future[tuple[Any, float]]:
        loop = asyncio.get_running_loop()
        answer: asyncio.Future[tuple[Any, float]] = loop.create_future()
        if self._threads == 1 or (estimate is not None and estimate < self.shortest_batch):
            answer.set_result(timed(call))
            return answer

        def settle(work: Future[tuple[Any, float]]) -> None:
            if answer.done():
                return
            if error := work.exception():
                answer.set_exception(error)
            else:
                answer.set_result(work.result())

        work = self._pool.submit(timed, call)
        work.add_done_callback(lambda _: answer.done() or loop.call_soon_threadsafe(settle, work))
        answer.add_done_callback(lambda _: work.cancel())
        return answer
