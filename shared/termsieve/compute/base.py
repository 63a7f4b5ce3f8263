"""The interface against which every run is written."""

import asyncio
import math
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from termsieve.compute.codec import decode, encode
from termsieve.compute.journal import Journal
from termsieve.compute.tasks import Call
from termsieve.errors import Cancelled

T = TypeVar("T")
P = ParamSpec("P")

_LONGEST_BATCH = 0.25  # seconds: keeps jobs fair to each other, and losses small


class Compute(ABC):
    """Runs tasks somewhere. Where, and in what batches, never changes a result.

    Attributes:
        journal: where results are recorded and looked up first, if anywhere.
        batch_size: a fixed number of items per task for `run_batched`.
    """

    #: Work that takes fewer seconds than this is not worth handing to another slot.
    shortest_batch: float

    def __init__(self) -> None:
        self.journal: Journal | None = None
        self.batch_size: int | None = None
        self.cancelled = False
        self._running: set[asyncio.Future[Any]] = set()
        self._item_seconds: dict[Callable[..., Any], float] = {}

    @property
    @abstractmethod
    def width(self) -> int:
        """How many tasks can run at once. At least 1."""

    @property
    def memories(self) -> int:
        """Over how many processes the tasks' matrices are spread."""
        return 1

    @abstractmethod
    def submit(self, call: Call, estimate: float | None) -> asyncio.Future[tuple[Any, float]]:
        """Start `call`, expected to take `estimate` seconds. Gives its result and its seconds.

        `cancel` may settle the future first, so check `done()` before setting it.
        """

    async def run(self, function: Callable[P, T], *args: P.args, **_: P.kwargs) -> T:
        """Run one task. Arguments are positional; pass large ones as a `Ref`."""
        call = Call(function, args)

        async def work() -> T:
            result: T = (await self._finish([self._start(call, None)]))[0][0]
            return result

        return await self._journaled(call, work)

    async def run_batched(
        self,
        function: Callable[Concatenate[NDArray[Any], P], NDArray[Any]],
        items: NDArray[Any],
        unit: int,
        *args: P.args,
        **_: P.kwargs,
    ) -> NDArray[Any]:
        """Run a task that maps each of `items` to one row, in batches of a multiple of `unit`."""

        async def work() -> NDArray[Any]:
            cost = self._item_seconds.get(function)
            size = self.batch_size or self._batch(len(items), unit, cost)
            batches = [items[start : start + size] for start in range(0, len(items), size)]
            started = [
                self._start(Call(function, (batch, *args)), cost and cost * len(batch))
                for batch in batches
            ]
            results, seconds = zip(*await self._finish(started), strict=True)
            # Believe a fall at once and a rise slowly: a cold cache is not the cost of an item.
            measured = sum(seconds) / len(items)
            self._item_seconds[function] = min(measured, 1.2 * (cost or measured))
            return np.concatenate(results)

        return await self._journaled(Call(function, (items, *args)), work)

    def cancel(self) -> None:
        """Raise `Cancelled` in everything that waits for a task, now or later."""
        self.cancelled = True
        for future in self._running:
            if not future.done():
                future.set_exception(Cancelled("The run was cancelled."))

    def _batch(self, items: int, unit: int, cost: float | None) -> int:
        pieces = max(1, self.width - len(self._running))
        if cost is not None:
            pieces = min(pieces, max(1, int(items * cost / self.shortest_batch)))
            pieces = max(pieces, math.ceil(items * cost / _LONGEST_BATCH))
        return math.ceil(items / pieces / unit) * unit

    def _start(self, call: Call, estimate: float | None) -> asyncio.Future[tuple[Any, float]]:
        if self.cancelled:
            raise Cancelled("The run was cancelled.")
        future = self.submit(call, estimate)
        self._running.add(future)
        return future

    async def _finish(self, started: list[asyncio.Future[T]]) -> list[T]:
        try:
            return [await future for future in started]
        finally:
            self._running.difference_update(started)
            for future in started:
                if not future.cancel() and not future.cancelled():
                    future.exception()  # only the first failure is raised; this marks it as seen

    async def _journaled(self, call: Call, work: Callable[[], Awaitable[T]]) -> T:
        await asyncio.sleep(0)  # a task that needs no waiting must still let the others take turns
        if self.journal is None:
            return await work()
        key = self.journal.key(encode(call))
        if (known := self.journal.get(key)) is not None:
            result: T = decode(known)
        else:
            result = await work()
            self.journal.put(key, encode(result))
        return result


async def together(steps: Iterable[Awaitable[T]]) -> list[T]:
    """Await `steps` concurrently. The first failure stops the rest and is raised as it is."""
    running = [asyncio.ensure_future(step) for step in steps]
    try:
        return await asyncio.gather(*running)
    finally:
        for step in running:
            step.cancel()


def drive(run: Coroutine[Any, Any, T]) -> T:
    """Finish `run` from ordinary code, also inside a notebook, which has a running loop."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, run).result()
    return asyncio.run(run)
