"""A job's progress as server-sent events."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Header, HTTPException
from fastapi.sse import EventSourceResponse, ServerSentEvent

from termsieve_coordinator.live import POINTS_AT_ONCE
from termsieve_coordinator.problems import documented
from termsieve_coordinator.records import Id
from termsieve_coordinator.service import TheService

router = APIRouter(prefix="/v1/jobs", tags=["Jobs"])

_RUNNING_SECONDS = 0.25
_QUEUED_SECONDS = 1  # nothing but a shutdown happens to a queued job unannounced


async def _admitted(service: TheService, id: Id) -> AsyncIterator[str]:
    """Refuse here: once the stream has started, its status is sent."""
    service.jobs.get(id)
    if service.streams >= service.settings.streams:
        detail = f"The limit of {service.settings.streams:,} open event streams is reached."
        raise HTTPException(429, detail, {"Retry-After": "5"})
    service.streams += 1
    try:
        yield id
    finally:
        service.streams -= 1


@router.get("/{id}/events", response_class=EventSourceResponse, responses=documented(404, 429))
async def follow_job(
    service: TheService,
    admitted: Annotated[str, Depends(_admitted)],
    last_event_id: Annotated[int, Header(ge=0, le=10**9, description="Where to resume.")] = 0,
) -> AsyncIterator[ServerSentEvent]:
    """`status` events hold the job whenever it changes, and `points` events the new generations.

    An event's id counts the points so far. The stream ends after the status of an ended job.
    """
    sent, last = last_event_id, None
    while (record := service.jobs.records.get(admitted)) and not service.closing:
        change = None if record.finished else service.jobs.next_change(admitted)
        more = record.state != "queued"
        while more and (points := await service.live.points(admitted, sent)):
            sent, more = sent + len(points), len(points) == POINTS_AT_ONCE
            listed = f"[{b','.join(points).decode()}]"
            yield ServerSentEvent(event="points", id=str(sent), raw_data=listed)
        [job] = await service.shown([record])
        if (status := job.model_dump_json(exclude={"key"})) != last:
            yield ServerSentEvent(event="status", id=str(sent), raw_data=status, retry=1000)
        if change is None:
            return
        last = status
        with suppress(TimeoutError):
            async with asyncio.timeout(
                _QUEUED_SECONDS if job.state == "queued" else _RUNNING_SECONDS
            ):
                await change.wait()
