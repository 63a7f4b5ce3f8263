"""What the service costs a job, and how many workers one job can keep busy."""

import asyncio
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks.harness import DATA, fastest, publish
from benchmarks.inputs import made_up_matrix
from benchmarks.rig import BUGS, QUICK, Redis, Service, Workers, in_process, scratch, wait_for
from termsieve.cluster import keys
from termsieve.cluster.compute import ClusterCompute
from termsieve.compute.base import together
from termsieve.compute.journal import Journal
from termsieve.compute.tasks import Ref
from termsieve.errors import Cancelled
from termsieve.fitness.training import Training
from termsieve.runs.kinds import KINDS
from termsieve.search.settings import SearchSettings
from termsieve.search.space import Space
from termsieve.selection.searching import Session, select_terms

_SMALL, _LARGE = DATA / "bugs_chromium_6k.csv", DATA / "bugs_chromium.csv"
_JOB = {"text": ["summary", "description"], "label": "label"}
_ROWS, _TERMS = 200_000, 20_000
_WORKER_BYTES = 60 * 1024**2  # what a forked worker does not share with its parent, generously


def _seconds(work: Any, *args: Any) -> float:
    started = time.perf_counter()
    work(*args)
    return time.perf_counter() - started


def _through(service: Service, source: Path, settings: dict[str, Any]) -> None:
    with scratch() as out:
        service.client.run("select", source, KINDS["select"].settings.parse(settings), out)


def _lasting(seconds: float, source: Path) -> dict[str, Any]:
    """The settings of an `ig` job that takes about `seconds` in process."""
    job = _JOB | {"strategy": "ig", "baselines": False}
    short, longer = (
        _seconds(in_process, "select", source, job | {"generations": n}) for n in (1, 81)
    )
    return job | {"generations": max(81, int(80 * (seconds - short) / max(longer - short, 0.1)))}


def jobs(longest: float = 22) -> None:
    """Whole jobs, from the upload to the download, against the same in process."""
    warming = _SMALL, _JOB | {"generations": 2, "seed": 99}
    for strategy in ("auto", "ig"):
        in_process("select", warming[0], warming[1] | {"strategy": strategy})
    sizes = {"6,193 rows, default settings": (_SMALL, _JOB)}
    for size, source in (("6,193", _SMALL), ("44,889", _LARGE)):
        settings = _lasting(longest, source)
        sizes[f"{size} rows, `ig`, {settings['generations']:,} generations"] = source, settings
    times = {name: [_seconds(in_process, "select", *job)] for name, job in sizes.items()}
    for workers in (1, 2):
        with scratch() as folder, Service(folder, workers) as service:
            _through(service, *warming)
            for name, job in sizes.items():
                times[name].append(_seconds(_through, service, *job))
    rows = [
        [name, *(f"{t:.1f} s" for t in (own, one, two)), f"{own / one:.0%}", f"{one / two:.2f}×"]
        for name, (own, one, two) in times.items()
    ]
    header = ["Job", "In process, 1 thread", "1 worker", "2 workers"]
    publish("service-jobs", [*header, "Speed of 1 worker", "Gain of the second"], rows)


def fixed_cost() -> None:
    """What the service adds to a job that has next to nothing to compute."""
    in_process("select", BUGS, QUICK)
    own = fastest(lambda: in_process("select", BUGS, QUICK))
    with scratch() as folder, Service(folder, 1) as service:
        extra = fastest(lambda: _through(service, BUGS, QUICK)) - own
    # With n times the cores, a job of t seconds takes t / n + extra.
    even = [f"{extra * times / (times - 1):.1f} s" for times in (2, 8)]
    header = ["Fixed cost of a job", "Even from, with twice the cores", "With eight times"]
    publish("service-fixed", header, [[f"{extra:.1f} s", *even]])


@dataclass(frozen=True)
class Rate:
    """Seconds per individual, while the searches were in full swing."""

    wall: float
    coordinator: float
    redis: float
    workers: float


def _synthetic(rows: int) -> Training:
    numbers = np.arange(rows)
    return Training(*made_up_matrix(rows, _TERMS), numbers, numbers.astype(np.int32) % 10)


async def _searching(
    redis: Redis, workers: Workers, training: Training, searches: int, checkpoint: Path
) -> Rate:
    """Run searches as a job's process does, checkpoint included, and watch five seconds of them."""
    everything = np.ones(_TERMS, np.bool_)
    space = Space(~everything, everything, ~everything, None)
    settings = SearchSettings(strategy="ig", generations=100_000)
    shared, sizes = Ref.of(training), np.bincount(training.labels)
    spent = [[psutil.Process()], [redis.process], workers.family()]

    async with ClusterCompute(redis.url, "0" * 16) as compute:
        compute.journal, session = Journal(checkpoint), Session(compute)

        def reading() -> np.ndarray:
            cpu = [sum(sum(p.cpu_times()[:2]) for p in processes) for processes in spent]
            return np.array([time.perf_counter(), *cpu, session.progress.evaluations])

        running = asyncio.ensure_future(
            together(
                select_terms(
                    session, str(n), shared, sizes, space, settings, np.random.default_rng(n)
                )
                for n in range(searches)
            )
        )

        async def until_generation(total: int, seconds: float) -> np.ndarray:
            await asyncio.sleep(seconds)
            while session.progress.done < total and not running.done():
                await asyncio.sleep(0.005)
            return reading()

        first = await until_generation(3 * searches, 0)
        last = await until_generation(session.progress.done + 3 * searches, 5)
        compute.cancel()
        with suppress(Cancelled):
            await running
    *seconds, individuals = last - first
    return Rate(*(value / individuals for value in seconds))


def _rate(training: Training, count: int, searches: int, **options: Any) -> Rate:
    with ExitStack() as stack:
        folder = stack.enter_context(scratch())
        redis = stack.enter_context(Redis(folder))
        workers = stack.enter_context(Workers(folder, redis.url, count, **options))
        wait_for(lambda: redis.client.pubsub_numsub(keys.queue())[0][1] == count)
        return asyncio.run(_searching(redis, workers, training, searches, folder / "checkpoint"))


def scaling(most: int = 256) -> None:
    """One real worker on the large matrix, and then many that sleep for as long as it took."""

    def costs(rate: Rate) -> list[str]:
        return [f"{rate.coordinator * 1e6:.0f} µs", f"{rate.redis * 1e6:.1f} µs"]

    real = _rate(_synthetic(_ROWS), 1, 6)
    header = ["Coordinator CPU per individual", "Redis CPU per individual"]
    row = [f"{real.workers * 1e6:,.0f} µs", *costs(real), f"{real.workers / real.coordinator:.0f}"]
    publish(
        "service-feed", ["Worker CPU per individual", *header, "Workers that it can feed"], [row]
    )

    rows = []
    for count in (8, 32, 64, 128, 256):
        if count <= most and count * _WORKER_BYTES < psutil.virtual_memory().available:
            searches = max(6, count)
            rate = _rate(
                _synthetic(100), count, searches, module="sleeping_worker", sleep=real.workers
            )
            speed = real.workers / rate.wall
            rows.append([count, searches, f"{speed:.0f}×", f"{speed / count:.0%}", *costs(rate)])
    speeds = ["Speed against 1 worker", "Workers' time used"]
    publish("service-simulated", ["Simulated workers", "Searches", *speeds, *header], rows)


def main() -> None:
    jobs()
    fixed_cost()
    scaling()


if __name__ == "__main__":
    parts = {"all": main, "jobs": jobs, "fixed": fixed_cost, "scaling": scaling}
    parts[[*sys.argv, "all"][1]](*map(int, sys.argv[2:]))
