"""Tasks that show how they were run, or misbehave. As a module, a worker that knows them."""

import ctypes
import os
import signal
import time
from pathlib import Path

import numpy as np

from termsieve.compute.tasks import task
from termsieve.errors import InputError, LimitError


@task
def total(values):
    return int(values.value.sum())


@task
def inner_total(holder):
    return int(holder.value["inner"].value.sum())


@task
def ones(count):
    return np.ones(count, np.uint8)


@task
def noted_ones(count, notes):
    note(notes)
    return np.ones(count, np.uint8)


@task
def squares(items):
    return items**2


@task
def pause(items, seconds):
    time.sleep(seconds * len(items))
    return items


@task
def refuse(kind):
    raise {"input": InputError, "limit": LimitError, "bug": ZeroDivisionError}[kind]("the cause")


@task
def crash():
    os.kill(os.getpid(), signal.SIGKILL)


@task
def stall_once(notes):
    """Its first run lasts until the notes are deleted. Gives the number of the run."""
    if (run := note(notes)) == 1:
        while Path(notes).exists():
            time.sleep(0.02)
    return run


@task
def take_long(seconds, notes, hold_gil):
    note(notes)
    (ctypes.PyDLL(None).sleep if hold_gil else time.sleep)(seconds)
    return "done"


def note(notes):
    with Path(notes).open("a") as file:
        print(os.getpid(), file=file)
    return len(noted(notes))


def noted(notes):
    """The processes that have run a task with these notes."""
    return list(map(int, Path(notes).read_text().split())) if Path(notes).exists() else []


if __name__ == "__main__":
    import odd_tasks  # noqa: F401 (registers them under the name that tests send)
    from termsieve_worker.__main__ import main

    main()
