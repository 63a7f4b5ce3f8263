"""The commands `serve`, `worker` and `jobs`."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from termsieve.cluster.settings import ServiceSettings, WorkerSettings
from termsieve_cli.job_commands import jobs

__all__ = ["jobs", "serve", "worker"]


def _flag(name: str) -> Any:
    field = ServiceSettings.model_fields[name]
    shown = str(field.default) if field.default else False
    return typer.Option(help=field.description, show_default=shown)


def serve(
    port: Annotated[int | None, _flag("port")] = None,
    data: Annotated[Path | None, _flag("data")] = None,
    workers: Annotated[int | None, _flag("workers")] = None,
    host: Annotated[str | None, _flag("host")] = None,
    allowed_hosts: Annotated[str | None, _flag("allowed_hosts")] = None,
    redis_url: Annotated[str | None, _flag("redis_url")] = None,
    redis_url_file: Annotated[Path | None, _flag("redis_url_file")] = None,
    cache_mb: Annotated[int | None, _flag("cache_mb")] = None,
) -> None:
    """Run the service: Redis, the coordinator with its web pages, and workers.

    Every flag is also a variable, such as TERMSIEVE_PORT.
    """
    settings = ServiceSettings.from_environment(**locals())
    from termsieve_cli.serving import run_service
    from termsieve_cli.supervisor import RefusedError

    try:
        run_service(settings)
    except RefusedError:
        raise typer.Exit(2) from None


def worker(
    workers: Annotated[int | None, _flag("workers")] = None,
    redis_url: Annotated[
        str | None, typer.Option(help="The service's Redis. TERMSIEVE_REDIS_URL hides it from ps.")
    ] = None,
    redis_url_file: Annotated[Path | None, _flag("redis_url_file")] = None,
    cache_mb: Annotated[int | None, _flag("cache_mb")] = None,
) -> None:
    """Lend this machine's cores to a service. It needs only the Redis URL."""
    settings = WorkerSettings.from_environment(**locals())
    settings.url()
    from termsieve_cli.serving import module_command

    command = module_command("termsieve_worker")
    os.execve(command[0], command, os.environ | settings.environment())
