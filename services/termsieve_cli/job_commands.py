"""`termsieve jobs`: the jobs of a running service."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from termsieve.errors import InputError
from termsieve_cli.terminal import visible

if TYPE_CHECKING:
    from termsieve_cli.client import Client

jobs = typer.Typer(
    help="List, follow and fetch a service's jobs. The token is read from TERMSIEVE_TOKEN.",
    no_args_is_help=True,
)

_LOCAL = "http://127.0.0.1:8000"

Server = Annotated[str, typer.Option(envvar="TERMSIEVE_SERVER", help="The service's URL.")]
JobId = Annotated[str, typer.Argument(metavar="JOB", help="The job's id.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


@jobs.command("list")
def list_jobs(
    server: Server = _LOCAL,
    limit: Annotated[int, typer.Option(min=1, max=500, help="The most jobs to show.")] = 50,
    as_json: AsJson = False,
) -> None:
    """Show the newest jobs."""
    page = _client(server).jobs(limit)
    if as_json:
        return print(json.dumps(page))
    for job in page["items"]:
        print(_line(job))
    return print(f"{len(page['items'])} of {page['total']} jobs.", file=sys.stderr)


@jobs.command()
def status(job: JobId, server: Server = _LOCAL, as_json: AsJson = False) -> None:
    """Show one job."""
    _show(_client(server).job(job), as_json)


@jobs.command()
def watch(job: JobId, server: Server = _LOCAL, as_json: AsJson = False) -> None:
    """Follow a job to its end. Exits with 1 if it fails."""
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    with Live(console=Console(stderr=True), transient=True) as live:
        ended = _client(server).follow(job, lambda now: live.update(Text(_line(now))))
    _show(ended, as_json)
    raise typer.Exit(int(ended["state"] == "failed"))


@jobs.command()
def cancel(job: JobId, server: Server = _LOCAL, as_json: AsJson = False) -> None:
    """Stop a job. It keeps the best that it has found."""
    client = _client(server)
    client.cancel(job)
    _show(client.follow(job), as_json)


@jobs.command()
def download(
    job: JobId,
    out: Annotated[Path, typer.Option(help="A new or empty folder.")],
    server: Server = _LOCAL,
) -> None:
    """Fetch a job's output folder."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{str(out)!r} is in the way. Name a new or empty folder.")
    _client(server).download(job, out)
    print(visible(str(out)))


@jobs.command()
def delete(
    job: JobId,
    server: Server = _LOCAL,
    dataset: Annotated[bool, typer.Option("--dataset", help="Delete its dataset too.")] = False,
) -> None:
    """Remove a job that has ended, with its outputs."""
    client = _client(server)
    used = client.job(job)["dataset"]
    client.delete_job(job)
    if dataset:
        client.delete_dataset(used)


def _client(server: str) -> "Client":
    from termsieve_cli.client import Client

    return Client(server)


def _show(job: dict[str, Any], as_json: bool) -> None:
    print(json.dumps(job) if as_json else _line(job))


def _line(job: dict[str, Any]) -> str:
    notes = [job["dataset_name"], job["error"] or job["waiting"] or job["stage"]]
    if job["best"] is not None:
        notes.append(f"generation {job['generation']}, best {job['best']:.4f}")
    if job["seconds_left"] is not None:
        notes.append(f"{job['seconds_left']:.0f} s left")
    created = job["created_at"][:16].replace("T", " ")
    start = f"{job['id']}  {created} UTC  {job['kind']:8}{job['state']:11}{job['fraction']:4.0%}  "
    return visible(start + "; ".join(filter(None, notes)).replace("\n", " "))
