"""Which workers are alive."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from termsieve.cluster import keys


class Worker(BaseModel):
    """A worker process, as it last described itself."""

    name: str
    host: str
    pid: int
    engine: str = Field(description="Its versions. It takes only the tasks of equal versions.")
    started_at: datetime
    job: str | None = Field(description="The job that it is working for at this moment.")
    tasks: int = Field(description="Celery tasks finished.")
    busy_seconds: float = Field(description="Time spent inside tasks.")
    cache_bytes: int


async def read_workers(client: Any) -> list[Worker]:
    """Every worker that was heard from in the last few seconds."""
    names = {name async for name in client.scan_iter(keys.worker("*"), count=1000)}
    described = await client.mget(names) if names else []
    workers = []
    for text in filter(None, described):
        with suppress(ValidationError):  # another version may describe itself otherwise
            workers.append(Worker.model_validate_json(text))
    return sorted(workers, key=lambda worker: (worker.host, worker.pid))
