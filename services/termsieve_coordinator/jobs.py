"""The jobs on record: accepting, changing and deleting them."""

import asyncio
import hashlib
import shutil
from contextlib import suppress
from typing import Any

from starlette.exceptions import HTTPException

from termsieve.errors import InputError
from termsieve.runs.kinds import KINDS
from termsieve.stored import sync
from termsieve_coordinator.datasets import Datasets
from termsieve_coordinator.directory import Directory, new_id, write_record
from termsieve_coordinator.problems import explain
from termsieve_coordinator.processes import Pool
from termsieve_coordinator.reading import check_job
from termsieve_coordinator.records import Dataset, Job, JobFolder, StoredJob, load_records
from termsieve_coordinator.uploads import known_as


class Jobs:
    """The jobs of a directory. On disk a job is queued until it has ended.

    Attributes:
        records: all of them by id, oldest first.
        active: the ids of those that have not ended, oldest first.
    """

    def __init__(
        self, directory: Directory, datasets: Datasets, readers: Pool, most_queued: int
    ) -> None:
        self.records = load_records(directory.jobs, JobFolder.RECORD, StoredJob, state="failed")
        self.active = [job.id for job in self.records.values() if not job.finished]
        self._by_key = {job.key: job.id for job in self.records.values() if job.key}
        self._directory = directory
        self._datasets = datasets
        self._readers = readers
        self._most_queued = most_queued
        self._changing = asyncio.Lock()  # held from a check until the change that rests on it
        self._changes: dict[str, asyncio.Event] = {}
        for id in self.active:
            if self.folder(id).cancel.exists():
                self.update(id, state="cancelling")

    def get(self, id: str) -> StoredJob:
        """The job `id`, or a 404."""
        if id not in self.records:
            raise HTTPException(404, f"There is no job {id}.")
        return self.records[id]

    def folder(self, id: str) -> JobFolder:
        """The files of the job `id`."""
        return JobFolder(self._directory.jobs / id)

    def next_change(self, id: str) -> asyncio.Event:
        """An event that is set when the record of the active job `id` next changes."""
        return self._changes.setdefault(id, asyncio.Event())

    def update(self, id: str, /, **changes: Any) -> None:
        """Change a job in memory."""
        job = self.records[id] = self.records[id].model_copy(update=changes)
        if job.finished:
            self.active.remove(id)
        if change := self._changes.pop(id, None):
            change.set()

    async def add(self, kind: str, dataset_id: str, given: Any, key: str | None) -> StoredJob:
        """Check a job against its dataset, and put it on disk."""
        KINDS[kind].settings.parse(given)
        hashed = key and hashlib.sha256(key.encode()).hexdigest()
        job = StoredJob(id=new_id(), kind=kind, dataset=dataset_id, settings=given, key=hashed)
        if earlier := self._repeat_of(job):
            return earlier
        dataset = self._admit(job)
        job = job.model_copy(update={"dataset_name": dataset.name})
        source = self._datasets.source(dataset)
        with known_as(source, dataset.name):
            await self._readers.call(check_job, kind, source, settings_of(job, dataset))
        async with self._changing:
            if earlier := self._repeat_of(job):
                return earlier
            self._admit(job)
            await asyncio.to_thread(self._create, job)
            self.records[job.id] = job
            self.active.append(job.id)
            if job.key:
                self._by_key[job.key] = job.id
        return job

    async def mark_cancelled(self, id: str) -> None:
        """Put on disk that a job is to stop, where its process looks for it."""
        async with self._changing:
            if self.get(id).state in ("queued", "running"):
                await asyncio.to_thread(_touch, self.folder(id))
                if not self.records[id].finished:
                    self.update(id, state="cancelling")

    async def finish(self, id: str, **ending: Any) -> StoredJob:
        """Put a job's ending on disk, and only then show it."""
        async with self._changing:
            job = self.records[id].model_copy(update=ending)
            job = await asyncio.to_thread(_record_ending, job, self.folder(id))
            self.update(id, **dict(job))
        return job

    async def delete(self, id: str) -> None:
        """Remove a job that has ended, with its outputs."""
        async with self._changing:
            if not (job := self.get(id)).finished:
                raise HTTPException(409, f"The job is {job.state}. Cancel it first.")
            await asyncio.to_thread(self._directory.remove, self.folder(id).path)
            del self.records[id]
            self._by_key.pop(job.key or "", None)

    async def delete_dataset(self, id: str) -> None:
        """Remove a dataset that no active job uses. Ended jobs keep their outputs."""
        async with self._changing:
            if users := [job for job in self.active if self.records[job].dataset == id]:
                raise HTTPException(409, f"The job {users[0]} is using this dataset.")
            await self._datasets.delete(id)

    def _repeat_of(self, job: StoredJob) -> StoredJob | None:
        if job.key not in self._by_key:
            return None
        first = self.records[self._by_key[job.key]]
        if (first.kind, first.dataset, first.settings) != (job.kind, job.dataset, job.settings):
            raise InputError("This Idempotency-Key was already used for a different job.")
        return first

    def _admit(self, job: StoredJob) -> Dataset:
        if (dataset := self._datasets.records.get(job.dataset)) is None:
            raise InputError(f"There is no dataset {job.dataset}.")
        if dataset.error:
            raise InputError(f"The dataset cannot be used: {dataset.error}")
        if sum(self.records[id].state == "queued" for id in self.active) >= self._most_queued:
            detail = f"The queue is at its limit of {self._most_queued:,} jobs. Try again later."
            raise HTTPException(429, detail, {"Retry-After": "10"})
        return dataset

    def _create(self, job: StoredJob) -> None:
        with self._directory.draft() as draft:
            write_record(JobFolder(draft).record, job.model_dump(mode="json"))
            self._directory.publish(draft, self.folder(job.id).path)


def settings_of(job: Job, dataset: Dataset) -> dict[str, Any]:
    """A job's settings. Unless they say otherwise, its dataset is read as it was on upload."""
    return dataset.model_dump(include={"encoding", "header", "sheet"}) | job.settings


def _touch(folder: JobFolder) -> None:
    folder.cancel.touch()
    sync(folder.path)


def _record_ending(job: StoredJob, folder: JobFolder) -> StoredJob:
    try:
        write_record(folder.record, job.model_dump(mode="json"))
    except OSError as error:
        cause = job.error or explain(error)
        job = job.model_copy(
            update={"state": "failed", "error": cause, "artifacts": [], "fields": []}
        )
        # Its checkpoint and outputs make room for the record. If not, a restart runs it again.
        with suppress(OSError):
            shutil.rmtree(folder.out, ignore_errors=True)
            folder.tidy()
            write_record(folder.record, job.model_dump(mode="json"))
    with suppress(OSError):
        folder.tidy()
    return job
