"""Processes that are replaced when they die, and that end when this one does."""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Self

from termsieve.errors import TermsieveError

log = logging.getLogger(__name__)

_REFUSED = 2  # the status of a child that has said why it cannot start
_PR_SET_PDEATHSIG = 1
_STOP_SECONDS = 10
_STEADY_SECONDS = 10  # a child that lasted this long is restarted at once
_LONGEST_PAUSE = 2


class RefusedError(TermsieveError):
    """A child cannot start, and has printed the reason."""


class Child:
    """A command, and the process that currently runs it. It inherits the descriptors `keep`."""

    def __init__(
        self,
        name: str,
        command: Sequence[str],
        env: Mapping[str, str],
        stdin: str = "",
        keep: Sequence[int] = (),
    ) -> None:
        self.name = name
        self._command, self._env, self._stdin, self._keep = command, env, stdin, keep
        self._pause = 0.0
        self._start()

    def revive(self) -> None:
        """Start it again if it has died, more slowly if it keeps dying."""
        if (status := self.process.poll()) is None:
            return
        if status == _REFUSED:
            raise RefusedError(f"The {self.name} cannot start.")
        log.warning("The %s process ended with status %d. Replacing it.", self.name, status)
        steady = time.monotonic() - self._started > _STEADY_SECONDS
        self._pause = 0 if steady else min(2 * self._pause + 0.1, _LONGEST_PAUSE)
        time.sleep(self._pause)
        self._start()

    def stop(self) -> None:
        """Ask it to end, and then insist."""
        self.process.terminate()
        self.process.send_signal(signal.SIGCONT)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_STOP_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)  # and whatever it has left behind
        self.process.wait()

    def _start(self) -> None:
        self._started = time.monotonic()
        self.process = subprocess.Popen(
            self._command,
            env=self._env,
            pass_fds=self._keep,
            stdin=subprocess.PIPE,
            stdout=sys.__stderr__,
            start_new_session=True,  # Ctrl-C reaches only the supervisor, which keeps the order
            preexec_fn=_die_with_parent if sys.platform == "linux" else None,
        )
        assert self.process.stdin
        with suppress(BrokenPipeError), self.process.stdin as stdin:
            stdin.write(self._stdin.encode())


class Supervisor:
    """A context manager that stops its children, the last one first, when it is left.

    Attributes:
        stopping: whether a signal has asked it to stop.
    """

    def __init__(self) -> None:
        self.children: list[Child] = []
        self.stopping = False

    def __enter__(self) -> Self:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, lambda *_: setattr(self, "stopping", True))
        return self

    def __exit__(self, *_: object) -> None:
        for child in reversed(self.children):
            child.stop()

    def tend(self) -> bool:
        """Wait a moment and replace the dead. Gives whether to go on."""
        time.sleep(0.1)
        for child in self.children:
            if not self.stopping:
                child.revive()
        return not self.stopping


def _die_with_parent() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
