"""One job, inside its own process."""

import asyncio
import hashlib
import json
import os
import shutil
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock
from redis.exceptions import RedisError

from termsieve.cluster import keys
from termsieve.cluster.compute import ClusterCompute
from termsieve.cluster.connections import connect
from termsieve.cluster.settings import NICENESS, ServiceSettings
from termsieve.errors import Cancelled, TermsieveError
from termsieve.progress import Progress
from termsieve.runs.execute import execute
from termsieve.runs.folder import load_model
from termsieve.runs.kinds import KINDS
from termsieve_coordinator.records import Job, JobFolder

_PUBLISH_SECONDS = 0.2


def run_job(
    job: Job, folder: JobFolder, source: Path, sha256: str, service: ServiceSettings
) -> dict[str, Any]:
    """Run `job` from its checkpoint, if it has one. Gives what its record gains by ending."""
    os.nice(NICENESS)
    # The process of a coordinator that was just killed may not have noticed yet.
    with FileLock(folder.lock):
        _check_intact(source, sha256)
        shutil.rmtree(folder.out, ignore_errors=True)  # never acknowledged; the checkpoint replays
        progress = Progress()
        try:
            result = asyncio.run(_execute(job, folder, source, service, progress))
        except Cancelled:
            return progress.snapshot() | {"state": "cancelled"}
        files = sorted(folder.out.iterdir())
    cancelled = (result.get("stopped") or {}).get("reason") == "cancelled"
    ending = {"state": "cancelled"} if cancelled else {"state": "succeeded", "fraction": 1.0}
    names = [file.name for file in files]
    fields = load_model(folder.out).fields if "model.json" in names else ()
    return progress.snapshot() | ending | {"artifacts": names, "fields": list(fields)}


def _check_intact(source: Path, sha256: str) -> None:
    with suppress(FileNotFoundError), source.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() == sha256:
            return
    raise TermsieveError("The dataset's file is missing or damaged. Upload it again.")


async def _execute(
    job: Job, folder: JobFolder, source: Path, service: ServiceSettings, progress: Progress
) -> dict[str, Any]:
    settings = KINDS[job.kind].settings.parse(job.settings)
    loop, ended = asyncio.get_running_loop(), threading.Event()

    def report() -> None:
        """In a thread, so that progress shows even while the run keeps its loop busy."""
        with connect(service.url(), timeout=1) as client:
            while not ended.wait(_PUBLISH_SECONDS):
                if not compute.cancelled and folder.cancel.exists():
                    loop.call_soon_threadsafe(compute.cancel)
                _publish(client, job.id, progress)
            _publish(client, job.id, progress)

    async with ClusterCompute(service.url(), job.id, service.give_up_seconds) as compute:
        if folder.cancel.exists():
            compute.cancel()  # the checkpoint still replays, as far as the best so far
        reporter = threading.Thread(target=report)
        reporter.start()
        try:
            return await execute(
                job.kind, source, settings, compute, progress, folder.out, folder.checkpoint
            )
        finally:
            ended.set()
            reporter.join()


def _publish(client: Any, job: str, progress: Progress) -> None:
    # A run always makes the same points, so whatever Redis still has of them is right.
    with suppress(RedisError):
        new = progress.points[client.llen(keys.points(job)) :]
        pipe = client.pipeline(transaction=False)
        if new:
            pipe.rpush(keys.points(job), *map(json.dumps, new))
        pipe.set(keys.status(job), json.dumps(progress.snapshot()), ex=keys.LIFETIME)
        pipe.expire(keys.points(job), keys.LIFETIME).execute()
