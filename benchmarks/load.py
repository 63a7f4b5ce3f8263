"""Many jobs and many watchers at once, and a long series of jobs."""

import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import redis

from benchmarks.harness import publish
from benchmarks.rig import (
    BUGS,
    ENDLESS,
    QUICK,
    Service,
    Workers,
    downloaded,
    in_process,
    scratch,
    wait_for,
)
from termsieve_cli.client import Client

_MB = 1024**2
_SERIES = 10  # jobs on each dataset of the soak
_TINY = QUICK | {"text": ["summary"], "max_terms": 10, "generations": 2}


def status_seconds(service: Service, job: str, count: int = 300) -> list[float]:
    """The time of each of `count` status requests, 10 ms apart."""
    times = []
    for _ in range(count):
        started = time.perf_counter()
        service.http.get(f"/v1/jobs/{job}").raise_for_status()
        times.append(time.perf_counter() - started)
        time.sleep(0.01)
    return times


def _p95(times: list[float]) -> str:
    return f"{np.percentile(times, 95) * 1000:.1f} ms"


def responsiveness(service: Service) -> list[tuple[str, str]]:
    """What a person waits for, on an idle service and while 20 jobs run."""
    ended = service.finish("select", BUGS, QUICK | {"text": ["summary"]})
    idle = status_seconds(service, ended["id"])
    scoring = []
    for _ in range(101):
        started = time.perf_counter()
        body = {"texts": ["Anyone can read the password in the log"]}
        service.http.post(f"/v1/jobs/{ended['id']}/predict", json=body).raise_for_status()
        scoring.append(time.perf_counter() - started)

    jobs = [service.client.submit("select", ended["dataset"], ENDLESS) for _ in range(20)]
    wait_for(lambda: all(service.client.job(job)["generation"] for job in jobs))
    busy = status_seconds(service, jobs[0])
    started = time.perf_counter()
    service.client.cancel(jobs[0])
    service.client.follow(jobs[0])
    cancelling = time.perf_counter() - started
    for job in jobs:
        service.client.cancel(job)
    for job in jobs:
        service.client.follow(job)
    ratio = np.percentile(busy, 95) / np.percentile(idle, 95)
    return [
        ("Predicting one text, median", f"{np.median(scoring) * 1000:.1f} ms"),
        ("Status request, p95, idle", _p95(idle)),
        ("Status request, p95, while 20 jobs run", f"{_p95(busy)}, {ratio:.1f}× idle"),
        ("From a cancel to its outputs, while 20 jobs run", f"{cancelling:.1f} s"),
    ]


def crowd(jobs: int, watchers: int) -> list[tuple[str, str]]:
    """Queue `jobs` before any worker is there, watch some, and then let two workers in."""
    expected = in_process("select", BUGS, QUICK)
    with scratch() as folder, Service(folder, workers=0) as service:
        dataset = service.client.upload(BUGS)["id"]
        with ThreadPoolExecutor(2) as threads:
            ids = list(
                threads.map(lambda _: service.client.submit("select", dataset, QUICK), range(jobs))
            )
        seen: list[str] = []

        def watch(job: str) -> None:
            seen.append(Client(service.url, service.token).follow(job)["state"])

        watching = [threading.Thread(target=watch, args=[job]) for job in ids[-watchers:]]
        for thread in watching:
            thread.start()
        wait_for(
            lambda: f"termsieve_event_streams {watchers}.0" in service.http.get("/metrics").text
        )
        with Workers(folder, service.redis_url(), 2):
            wait_for(service.workers)
            started, times = time.perf_counter(), []
            while service.http.get("/v1/jobs?state=queued&limit=1").json()["total"]:
                times += status_seconds(service, ids[-1], 20)
            ended = [service.client.follow(job) for job in ids]
            seconds = time.perf_counter() - started
        for thread in watching:
            thread.join()
        right = sum(downloaded(service, job) == expected for job in ended)
    return [
        (f"Of {jobs} jobs queued at once, those with the files of a run in process", f"{right}"),
        (f"Of {watchers} watchers, those that saw their job succeed", f"{seen.count('succeeded')}"),
        ("Time until all had ended", f"{seconds:.0f} s"),
        ("Status request meanwhile, p95", _p95(times)),
    ]


def soak(jobs: int = 1000) -> None:
    """Upload, run, read and delete, each job with a seed of its own. It times nothing."""
    with scratch() as folder, Service(folder, cache_mb=16) as service:
        server = redis.Redis.from_url(service.redis_url())
        coordinator = service.part("termsieve_coordinator")
        workers = service.part("termsieve_worker").children()

        def cycle(first: int) -> None:
            dataset = service.client.upload(BUGS)["id"]
            for seed in range(first, first + _SERIES):
                job = service.client.submit("select", dataset, _TINY | {"seed": seed})
                service.client.follow(job)
                service.http.get(f"/v1/jobs/{job}/artifacts/result.json").raise_for_status()
                service.client.delete_job(job)
            service.client.delete_dataset(dataset)

        rows, step = [], jobs // 5
        with ThreadPoolExecutor(4) as threads:
            for done in range(step, jobs + 1, step):
                list(threads.map(cycle, range(done - step, done, _SERIES)))
                sizes = [
                    coordinator.memory_info().rss,
                    max(worker.memory_info().rss for worker in workers),
                    server.info("memory")["used_memory"],
                ]
                counts = [server.dbsize(), coordinator.num_fds(), len(service.family())]
                rows.append([f"{done:,}", *(f"{size / _MB:.1f}" for size in sizes), *counts])
    memory = ["Coordinator MB", "Worker MB", "Redis MB"]
    publish("soak", ["Jobs succeeded", *memory, "Redis keys", "Open files", "Processes"], rows)


def load(jobs: int = 200, watchers: int = 100) -> None:
    with scratch() as folder, Service(folder) as service:
        rows = responsiveness(service)
    publish("load", ["", "Measured"], rows + crowd(jobs, watchers))


def main() -> None:
    load()
    soak()


if __name__ == "__main__":
    {"all": main, "load": load, "soak": soak}[[*sys.argv, "all"][1]](*map(int, sys.argv[2:]))
