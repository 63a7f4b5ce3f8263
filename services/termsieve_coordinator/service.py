"""The parts of a running coordinator, put together."""

import asyncio
import os
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import Depends, Request

from termsieve.cluster.settings import ServiceSettings
from termsieve.versions import engine
from termsieve_coordinator.datasets import Datasets
from termsieve_coordinator.directory import Directory
from termsieve_coordinator.jobs import Jobs
from termsieve_coordinator.live import Live
from termsieve_coordinator.processes import Pool
from termsieve_coordinator.records import Job
from termsieve_coordinator.scheduler import Scheduler
from termsieve_coordinator.sessions import Sessions


class Service:
    """Everything that a route can ask for.

    Attributes:
        readers: a fresh process for each file, so that its memory goes with it.
        scorers: standing processes that keep models loaded, for texts sent as JSON.
        closing: whether the coordinator has been told to stop.
    """

    def __init__(self, settings: ServiceSettings) -> None:
        self.settings = settings
        self.directory = Directory(settings.data)
        self.sessions = Sessions(self.directory.root, settings.token)
        self.live = Live(settings.url())
        self.readers = Pool(max(4, min(os.cpu_count() or 1, 8)))
        self.scorers = Pool(2, keep=True)
        self.datasets = Datasets(self.directory, self.readers)
        self.jobs = Jobs(self.directory, self.datasets, self.readers, settings.queued_jobs)
        self.scheduler = Scheduler(settings, self.jobs, self.datasets, self.live)
        self.streams = 0
        self.closing = False
        engine()  # now, before an upgrade can change the files under it

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Run the jobs on record, and those to come."""
        tempfile.tempdir = str(self.directory.scratch)  # uploads spool here: /tmp may be memory
        await self.live.look()
        looking = asyncio.create_task(self.live.keep_looking())
        self.scheduler.fill()
        try:
            yield
        finally:
            await self.scheduler.close()
            await self.scorers.empty()
            looking.cancel()

    async def shown(self, jobs: Sequence[Job]) -> list[Job]:
        """`jobs`, with the progress that Redis has of them and what they are waiting for."""
        started = [job.id for job in jobs if job.state in ("running", "cancelling")]
        progress = await self.live.progress(started)
        waiting = {"queued": "Waiting for other jobs to end.", "running": self.live.obstacle()}
        return [
            job.model_copy(update=progress.get(job.id, {}) | {"waiting": waiting.get(job.state)})
            for job in jobs
        ]


async def _service(request: Request) -> Service:
    return request.app.state.service


#: The type of a route's parameter that receives the service.
TheService = Annotated[Service, Depends(_service)]
