"""Submitting, listing, cancelling and deleting jobs."""

import functools
import operator
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Header, Query, Response
from pydantic import ConfigDict, Field, SkipValidation, create_model

from termsieve.runs.kinds import KINDS
from termsieve_coordinator.problems import documented
from termsieve_coordinator.records import Id, Job, State
from termsieve_coordinator.routes.paging import Limit, Offset, Page, newest
from termsieve_coordinator.service import TheService

router = APIRouter(prefix="/v1/jobs", tags=["Jobs"])


def _request(name: str, settings: Any) -> Any:
    # The schema shows here, but `Settings.parse` judges: it words the refusals of every door.
    unchecked = Annotated[settings, SkipValidation, Field(default_factory=dict)]
    fields: dict[str, Any] = {"kind": Literal[name], "dataset": Id, "settings": unchecked}
    return create_model(
        f"{name.title()}Job",
        __doc__=f"What `termsieve {name}` does, on an uploaded dataset.",
        __config__=ConfigDict(extra="forbid"),
        **fields,
    )


_REQUESTS: Any = functools.reduce(operator.or_, (_request(n, k.settings) for n, k in KINDS.items()))

_KEY = "Repeating a request with the same key gives the first job, and starts no other."


@router.post("", status_code=202, responses=documented(429, 507))
async def submit_job(
    service: TheService,
    response: Response,
    asked: Annotated[_REQUESTS, Body(discriminator="kind")],
    idempotency_key: Annotated[str | None, Header(max_length=255, description=_KEY)] = None,
) -> Job:
    """Check the settings against the dataset, and queue the job."""
    job = await service.jobs.add(asked.kind, asked.dataset, asked.settings, idempotency_key)
    service.scheduler.fill()
    response.headers["Location"] = f"{router.prefix}/{job.id}"
    return await get_job(service, job.id)


@router.get("")
async def list_jobs(
    service: TheService,
    state: Annotated[State | None, Query(description="Only the jobs in this state.")] = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> Page[Job]:
    """The jobs, newest first."""
    jobs = [job for job in service.jobs.records.values() if state in (None, job.state)]
    return Page[Job](items=await service.shown(newest(jobs, offset, limit)), total=len(jobs))


@router.get("/{id}", responses=documented(404))
async def get_job(service: TheService, id: Id) -> Job:
    """A job's state and progress."""
    return (await service.shown([service.jobs.get(id)]))[0]


@router.post("/{id}/cancel", status_code=202, responses=documented(404))
async def cancel_job(service: TheService, id: Id) -> Job:
    """Stop a job, keeping the best that it has found. One that has ended stays as it is."""
    await service.scheduler.cancel(id)
    return await get_job(service, id)


@router.delete("/{id}", status_code=204, responses=documented(404, 409))
async def delete_job(service: TheService, id: Id) -> None:
    """Remove a job that has ended, with its outputs."""
    await service.jobs.delete(id)
    await service.live.retire(id, linger=0)
    await service.scorers.empty()
