"""Prometheus metrics."""

import shutil
import time
from collections import Counter
from typing import get_args

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, Gauge, Histogram, generate_latest
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from termsieve_coordinator.records import State
from termsieve_coordinator.service import TheService

router = APIRouter(tags=["Service"])

_REQUESTS = Histogram(
    "termsieve_request_seconds", "Time until a response starts.", ["route", "status"]
)
_JOBS = Gauge("termsieve_jobs", "Jobs on record.", ["state"])
_DATASETS = Gauge("termsieve_datasets", "Datasets on record.")
_WORKERS = Gauge("termsieve_workers", "Worker processes alive.")
_BUSY = Gauge("termsieve_workers_busy", "Worker processes inside a task.")
_STREAMS = Gauge("termsieve_event_streams", "Open event streams.")
_REDIS = Gauge("termsieve_redis_up", "1 while Redis answers and takes writes.")
_FREE = Gauge("termsieve_disk_free_bytes", "Room left in the data directory.")


class Timing:
    """ASGI middleware that times each request, by its route's name and never by its path."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def send_timed(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("endpoint"), "__name__", "none")
                _REQUESTS.labels(route, message["status"]).observe(time.perf_counter() - started)
            await send(message)

        await self._app(scope, receive, send_timed)


@router.get("/metrics", response_class=PlainTextResponse)
async def read_metrics(service: TheService) -> Response:
    """Jobs, workers, requests and room, in Prometheus's text format."""
    states = Counter(job.state for job in service.jobs.records.values())
    for state in get_args(State):
        _JOBS.labels(state).set(states[state])
    _DATASETS.set(len(service.datasets.records))
    _WORKERS.set(len(service.live.workers))
    _BUSY.set(sum(worker.job is not None for worker in service.live.workers))
    _STREAMS.set(service.streams)
    _REDIS.set(service.live.trouble is None)
    _FREE.set(shutil.disk_usage(service.directory.root).free)
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
