"""The tests' services and workers, lent to the benchmarks."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import ROOT

sys.path.append(str(ROOT / "tests"))

from running_service import Redis, Service, Workers, wait_for
from sample_jobs import BUGS, ENDLESS, QUICK, downloaded, in_process
from storm import storm

__all__ = [
    "BUGS",
    "ENDLESS",
    "QUICK",
    "Redis",
    "Service",
    "Workers",
    "downloaded",
    "in_process",
    "scratch",
    "storm",
    "wait_for",
]


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder for a service's data and logs."""
    with tempfile.TemporaryDirectory(prefix="termsieve-") as folder:
        yield Path(folder)
