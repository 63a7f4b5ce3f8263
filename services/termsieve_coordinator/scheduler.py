"""Which jobs run when, and seeing each of them to its end."""

import asyncio
import logging
from datetime import UTC, datetime
from typing import Any

from termsieve.cluster.settings import ServiceSettings
from termsieve.errors import InputError, TermsieveError
from termsieve_coordinator.datasets import Datasets
from termsieve_coordinator.jobs import Jobs, settings_of
from termsieve_coordinator.live import Live
from termsieve_coordinator.problems import explain
from termsieve_coordinator.processes import DiedError, Process
from termsieve_coordinator.running import run_job
from termsieve_coordinator.uploads import known_as

log = logging.getLogger(__name__)

_ATTEMPTS = 5  # of a job whose process keeps dying
_RUNNING_BYTES = 1024**3  # of datasets in memory, past which only small jobs start
_SMALL_BYTES = 16 * 1024**2


class Scheduler:
    """Starts jobs in the order of their arrival, each in a process of its own."""

    def __init__(
        self, settings: ServiceSettings, jobs: Jobs, datasets: Datasets, live: Live
    ) -> None:
        self._settings = settings
        self._jobs = jobs
        self._datasets = datasets
        self._live = live
        self._running: dict[str, asyncio.Task[None]] = {}
        self._processes: dict[str, Process] = {}
        self._closed = False

    def fill(self) -> None:
        """Start the queued jobs for which there is room, and those that only have to stop."""
        held = sum(map(self._bytes, self._running))
        for id in self._jobs.active:
            if id in self._running or self._closed:
                continue
            fits = held < _RUNNING_BYTES or self._bytes(id) < _SMALL_BYTES
            if self._jobs.records[id].state == "queued":
                if not fits or len(self._running) >= self._settings.running_jobs:
                    continue
                self._jobs.update(id, state="running", started_at=datetime.now(UTC))
            held += self._bytes(id)
            self._running[id] = asyncio.create_task(self._see_through(id))

    async def cancel(self, id: str) -> None:
        """Have a job stop, with the best that it has found."""
        await self._jobs.mark_cancelled(id)
        # Until it has a checkpoint, it is reading its file and looks at nothing else.
        if id in self._processes and not self._jobs.folder(id).checkpoint.exists():
            await self._processes[id].kill()
        self.fill()

    async def close(self) -> None:
        """Stop every job. Each goes on from its checkpoint at the next start."""
        self._closed = True
        tasks = list(self._running.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _bytes(self, id: str) -> int:
        job = self._jobs.records.get(id)
        dataset = job and self._datasets.records.get(job.dataset)
        return dataset.bytes if dataset else 0

    async def _see_through(self, id: str) -> None:
        log.info("Started.", extra={"job": id})
        try:
            ending = await self._attempt(id)
        except Exception as error:
            if not isinstance(error, TermsieveError | OSError):
                log.exception("The scheduler failed.", extra={"job": id})
            cause = explain(error) if isinstance(error, OSError) else str(error)
            ending = {"state": "failed", "error": cause, "bad_input": isinstance(error, InputError)}
        ending |= {"finished_at": datetime.now(UTC), "stage": None, "seconds_left": None}
        job = await self._jobs.finish(id, **ending)
        log.info(
            "Ended as %s.%s", job.state, f" {job.error}" if job.error else "", extra={"job": id}
        )
        del self._running[id]
        self.fill()
        await self._live.retire(id)

    async def _attempt(self, id: str, left: int = _ATTEMPTS) -> dict[str, Any]:
        job, folder = self._jobs.records[id], self._jobs.folder(id)
        if job.state == "cancelling" and not folder.checkpoint.exists():
            return {"state": "cancelled"}
        dataset = self._datasets.records.get(job.dataset)
        if dataset is None or dataset.error:
            raise TermsieveError("The job's dataset is missing or damaged. Upload it again.")
        source = self._datasets.source(dataset)
        job = job.model_copy(update={"settings": settings_of(job, dataset)})
        process = self._processes[id] = Process()
        try:
            with known_as(source, dataset.name):
                return await process.call(
                    run_job, job, folder, source, dataset.sha256, self._settings
                )
        except DiedError:
            if left == 1:
                raise
        finally:
            await self._processes.pop(id).stop()
        if self._jobs.records[id].state == "running":
            log.warning("Its process died. Resuming from the checkpoint.", extra={"job": id})
        return await self._attempt(id, left - 1)
