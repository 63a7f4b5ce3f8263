"""A container's health check: exits with 0 if Redis lists a worker of this host."""

import asyncio
import socket
import sys

from termsieve.cluster.connections import connect_async
from termsieve.cluster.roster import read_workers
from termsieve.cluster.settings import WorkerSettings


async def _is_listed() -> bool:
    async with connect_async(WorkerSettings.from_environment().url(), timeout=5) as client:
        return any(worker.host == socket.gethostname() for worker in await read_workers(client))


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(_is_listed()) else "Redis lists no worker of this host.")
