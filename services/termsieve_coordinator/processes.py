"""Processes for all that computes or parses, so that the API's event loop only ever waits."""

import asyncio
import logging
import multiprocessing
import os
import signal
import tempfile
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from typing import Any, ParamSpec, TypeVar

from termsieve.cluster.logs import log_as_json
from termsieve.errors import TermsieveError

T = TypeVar("T")
P = ParamSpec("P")

log = logging.getLogger(__name__)

_CONTEXT = multiprocessing.get_context("forkserver")
_KEEPER = ThreadPoolExecutor(1, "processes")  # starting and reaping are not safe across threads


class DiedError(TermsieveError):
    """A process ended without an answer."""


def start_fork_server() -> None:
    """Begin to load the library. Processes can be asked for at once; they wait for it."""
    _CONTEXT.set_forkserver_preload(["termsieve_coordinator.preloaded"])
    forkserver.ensure_running()


class Process:
    """A child that runs one call at a time, from its first call until `stop`."""

    def __init__(self) -> None:
        self._pipe, self._far_end = _CONTEXT.Pipe()
        arguments = (self._far_end, tempfile.gettempdir())
        self._child = _CONTEXT.Process(target=_serve, args=arguments, daemon=True)

    async def call(self, function: Callable[P, T], *args: P.args, **_: P.kwargs) -> T:
        """The result of `function(*args)`. After a `DiedError` or a cancel, only `stop` is left."""
        loop = asyncio.get_running_loop()
        try:
            await loop.run_in_executor(_KEEPER, self._start)
            await asyncio.to_thread(self._pipe.send, (function, args))
            answered = asyncio.Event()
            loop.add_reader(self._pipe, answered.set)
            try:
                await answered.wait()
            finally:
                loop.remove_reader(self._pipe)
            result, error = await asyncio.to_thread(self._pipe.recv)
        except (EOFError, ConnectionError):
            raise DiedError(
                "A process of the coordinator died. The usual cause is too little memory."
            ) from None
        if error:
            raise error
        return result

    async def kill(self) -> None:
        """Make the call that it is running end in a `DiedError`."""
        await asyncio.get_running_loop().run_in_executor(_KEEPER, self._kill)

    async def stop(self) -> None:
        """Kill it, and wait until it is gone."""
        await asyncio.shield(asyncio.get_running_loop().run_in_executor(_KEEPER, self._stop))

    def _start(self) -> None:
        if self._child.pid is None:
            self._child.start()
            self._far_end.close()

    def _kill(self) -> None:
        if self._child.is_alive():
            self._child.kill()
            self._child.join()

    def _stop(self) -> None:
        self._kill()
        self._child.close()
        self._pipe.close()
        self._far_end.close()


class Pool:
    """At most `size` processes at a time. With `keep`, each serves call after call."""

    def __init__(self, size: int, keep: bool = False) -> None:
        self._places = asyncio.Semaphore(size)
        self._keep = keep
        self._idle: list[Process] = []

    async def call(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `function(*args)`, which must be safe to repeat: a death is given a second try."""
        async with self._places:
            with suppress(DiedError):
                async with self._lend(self._idle.pop() if self._idle else Process()) as process:
                    return await process.call(function, *args, **kwargs)
            async with self._lend(Process()) as process:
                return await process.call(function, *args, **kwargs)

    async def empty(self) -> None:
        """Stop the idle processes, and so forget what they hold."""
        while self._idle:
            await self._idle.pop().stop()

    @asynccontextmanager
    async def _lend(self, process: Process) -> AsyncIterator[Process]:
        sound = False
        try:
            yield process
            sound = True
        except TermsieveError as error:
            sound = not isinstance(error, DiedError)
            raise
        finally:
            if sound and self._keep:
                self._idle.append(process)
            else:
                await process.stop()


def _serve(pipe: Connection, scratch: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    log_as_json()
    tempfile.tempdir = scratch  # which is emptied at every start, so a kill leaves no litter
    with suppress(EOFError, ConnectionError):
        while True:
            function, args = pipe.recv()
            pipe.send(_attempt(function, args))


def _attempt(function: Callable[..., Any], args: tuple[Any, ...]) -> tuple[Any, Exception | None]:
    try:
        return function(*args), None
    except (TermsieveError, OSError) as error:
        return None, error
    except BaseException as error:  # a panic in polars is no Exception
        log.exception("%s failed.", function.__name__)
        return None, TermsieveError(f"It failed with {type(error).__name__}: {error}")


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
