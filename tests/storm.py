"""Jobs of every kind, under faults that are drawn from a seed."""

import json
import random
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

from running_service import Redis, Service, Workers, alive, wait_for
from sample_jobs import SAMPLES, files_in, in_process
from termsieve.cluster import keys
from termsieve.runs.kinds import KINDS

_JOBS_AT_ONCE = 4
_SEEDS = 3


@dataclass(frozen=True)
class Report:
    """The faults that were dealt, by name, and what became of the jobs."""

    faults: Counter
    jobs: int
    lost: list
    different: list
    resent: int


class Faults:
    """Each method in `WEIGHTS` deals one fault, and gives whether it found something to hit."""

    WEIGHTS = (
        ("kill a worker", 8),
        ("kill all workers", 2),
        ("kill a machine of workers", 1),
        ("retire a worker", 3),
        ("freeze a worker", 6),
        ("restart Redis empty", 4),
        ("freeze Redis", 2),
        ("fill Redis", 3),
        ("cut all connections to Redis", 4),
        ("kill the process of a job", 3),
        ("kill the coordinator", 2),
    )

    def __init__(self, rng, redis, service, machines):
        self._rng, self._redis, self._service, self._machines = rng, redis, service, machines

    def deal(self, name):
        with suppress(psutil.NoSuchProcess, IndexError):  # the victim went first
            getattr(self, name.lower().replace(" ", "_"))()
            return True
        return False

    def kill_a_worker(self):
        self._worker().kill()

    def kill_all_workers(self):
        for worker in [self._worker(), *self._workers()]:
            with suppress(psutil.NoSuchProcess):
                worker.kill()

    def kill_a_machine_of_workers(self):
        machine = self._rng.choice(self._machines)
        machine.process.kill()
        machine.process.wait()
        machine.start()

    def retire_a_worker(self):
        self._worker().terminate()

    def freeze_a_worker(self):
        (worker := self._worker()).suspend()
        threading.Timer(self._rng.uniform(1, 4), _wake, [worker]).start()

    def restart_redis_empty(self, seconds=None):
        self._redis.process.kill()
        self._redis.process.wait()
        time.sleep(seconds or self._rng.uniform(0, 0.5))
        self._redis.start()

    def freeze_redis(self, seconds=None):
        self._redis.process.suspend()
        time.sleep(seconds or self._rng.uniform(0.5, 3))
        self._redis.process.resume()

    def stop_redis_for_a_minute(self):
        self.restart_redis_empty(60)

    def freeze_redis_for_a_minute(self):
        self.freeze_redis(60)

    def fill_redis(self):
        self._redis.client.config_set("maxmemory", 1)
        time.sleep(self._rng.uniform(0.2, 1))
        self._redis.client.config_set("maxmemory", 0)

    def cut_all_connections_to_redis(self):
        for kind in ("normal", "pubsub"):
            self._redis.client.client_kill_filter(_type=kind, skipme=True)

    def kill_the_process_of_a_job(self):
        self._rng.choice(self._service.job_processes()).kill()

    def kill_the_coordinator(self):
        wait_for(lambda: self._service.part("termsieve_coordinator")).kill()

    def _workers(self):
        return [w for machine in self._machines for w in machine.family()[1:] if alive(w)]

    def _worker(self):
        """A worker that has a task in hand, if there is one."""
        client = self._redis.client
        claims = [
            claim.split()[0].decode()
            for work in client.keys(keys.work("*"))
            for field in client.hkeys(work)
            if field.startswith(b"claim:") and (claim := client.hget(work, field))
        ]
        busy = (
            [json.loads(w)["pid"] for w in client.mget(map(keys.worker, claims)) if w]
            if claims
            else []
        )
        workers = self._workers()
        return self._rng.choice([worker for worker in workers if worker.pid in busy] or workers)


def _wake(process):
    with suppress(psutil.NoSuchProcess):
        process.resume()


@cache
def _undisturbed(kind, seed):
    source, settings = SAMPLES[kind]
    return in_process(kind, source, settings | {"seed": seed})


def _kind_and_seed(number):
    return list(KINDS)[number % len(KINDS)], number // len(KINDS) % _SEEDS


def _run(service, number):
    """Upload, submit, follow and download, as `--server` does."""
    kind, seed = _kind_and_seed(number)
    source, settings = SAMPLES[kind]
    batch_size = 2 if number % 2 else None  # many small tasks, for more of them to be hit
    parsed = KINDS[kind].settings.parse(settings | {"seed": seed, "batch_size": batch_size})
    with tempfile.TemporaryDirectory() as out:
        service.client.run(kind, source, parsed, Path(out))
        return files_in(Path(out))


def storm(folder, seed, faults, jobs, also=()):
    """Deal `faults` faults, each kind and `also` at least once, over at least `jobs` jobs."""
    rng = random.Random(seed)
    names, weights = zip(*Faults.WEIGHTS, strict=True)
    plan = [*names, *also, *rng.choices(names, weights, k=faults - len(names) - len(also))]
    rng.shuffle(plan)
    with ExitStack() as stack:
        redis = stack.enter_context(Redis(folder))
        machines = [stack.enter_context(Workers(folder, redis.url, count)) for count in (2, 1)]
        service = stack.enter_context(Service(folder, workers=0, redis_url=redis.url))
        threads = stack.enter_context(ThreadPoolExecutor(_JOBS_AT_ONCE))
        wait_for(lambda: len(service.workers()) == 3)
        dealer, dealt, runs = Faults(rng, redis, service, machines), Counter(), []

        def under_way():
            return sum(not run.done() for run in runs)

        def a_job_is_running():
            while under_way() < 2 or len(runs) < jobs * (dealt.total() + 1) / faults:
                wait_for(lambda: under_way() < _JOBS_AT_ONCE)
                runs.append(threads.submit(_run, service, len(runs)))
            return service.job_processes()

        for name in plan:
            time.sleep(rng.uniform(0, 0.8))
            wait_for(lambda name=name: a_job_is_running() and dealer.deal(name))
            dealt[name] += 1
        wait_for(lambda: not under_way())
        on_record = service.client.jobs(500)

    lost = [repr(run.exception()) for run in runs if run.exception()]
    lost += [job for job in on_record["items"] if job["state"] != "succeeded"]
    assert on_record["total"] == len(runs) or lost, "a job was taken twice, or forgotten"
    different = [
        number
        for number, run in enumerate(runs)
        if not run.exception() and run.result() != _undisturbed(*_kind_and_seed(number))
    ]
    resent = service.log.read_text().count("Sending task")
    return Report(dealt, len(runs), lost, different, resent)
