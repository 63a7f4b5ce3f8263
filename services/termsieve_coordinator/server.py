"""The HTTP server around the application."""

import socket
from types import FrameType

import uvicorn

from termsieve.cluster.settings import ServiceSettings
from termsieve_coordinator.app import create_app
from termsieve_coordinator.service import Service

_GRACE_SECONDS = 5  # for requests in hand at shutdown


def serve(settings: ServiceSettings, listener: socket.socket) -> None:
    """Answer on `listener` until SIGTERM or SIGINT."""
    service = Service(settings)

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            service.closing = True  # ends the event streams, which uvicorn would wait for
            super().handle_exit(sig, frame)

    config = uvicorn.Config(
        create_app(service),
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=30,  # longer than clients keep an idle connection, so they close first
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    Server(config).run([listener])
