"""A run for the command: in this process or on a server, with a progress bar either way."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rich import progress as bars
from rich.console import Console

from termsieve.errors import InputError
from termsieve.progress import Progress
from termsieve.runs.folder import RESULT, replacing
from termsieve.settings import RunSettings
from termsieve_cli.terminal import plain

CHECKPOINT = ".checkpoint.sqlite"
Show = Callable[[dict[str, Any]], None]


def check_out(out: Path, overwrite: bool, resume: bool) -> None:
    """Refuse to write where something would be lost, unless asked to."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{str(out)!r} is a file. --out takes a folder.")
    unfinished = (out / CHECKPOINT).exists()
    if resume and not unfinished and not overwrite and (out / RESULT).exists():
        raise InputError(f"The run in {str(out)!r} is finished, so there is nothing to resume.")
    if overwrite or (resume and unfinished) or not out.exists() or not any(out.iterdir()):
        return
    if unfinished:
        raise InputError(f"{str(out)!r} holds an unfinished run. Add --resume or --overwrite.")
    holds = "an earlier result" if (out / RESULT).exists() else "other files"
    raise InputError(f"{str(out)!r} holds {holds}. Choose another folder, or add --overwrite.")


def run_here(
    kind: str, source: Path, settings: RunSettings, out: Path, threads: int | None, resume: bool
) -> dict[str, Any]:
    """Run in this process. Any end but success or bad input leaves the checkpoint in `out`."""
    checkpoint, progress, is_new = out / CHECKPOINT, Progress(), not out.exists()
    if not resume:
        _remove(checkpoint)
    with _progress_bar() as show:
        from termsieve.compute.local import LocalCompute
        from termsieve.runs.execute import execute

        async def follow() -> None:
            while True:
                show(progress.snapshot())
                await asyncio.sleep(0.1)

        async def run(compute: LocalCompute) -> dict[str, Any]:
            following = asyncio.create_task(follow())
            try:
                return await execute(kind, source, settings, compute, progress, out, checkpoint)
            finally:
                following.cancel()

        try:
            with LocalCompute(threads) as compute:
                result = asyncio.run(run(compute))
        except InputError:
            if is_new:
                _remove(checkpoint)
                with suppress(OSError):
                    out.rmdir()
            raise
    _remove(checkpoint)
    return result


def run_on(
    server: str, kind: str, source: Path, settings: RunSettings, out: Path
) -> dict[str, Any]:
    """Upload, submit, follow and download."""
    from termsieve_cli.client import Client

    with replacing(out) as draft, _progress_bar() as show:
        result = Client(server).run(kind, source, settings, draft, show)
    _remove(out / CHECKPOINT)
    return result


def _remove(checkpoint: Path) -> None:
    for path in checkpoint.parent.glob(f"{checkpoint.name}*"):  # SQLite's own journal too
        path.unlink()


@contextmanager
def _progress_bar() -> Iterator[Show]:
    columns = (
        bars.SpinnerColumn(),
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
    )
    console = Console(stderr=True, emoji=False)
    with bars.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        row = bar.add_task("starting", total=1)

        def show(snapshot: dict[str, Any]) -> None:
            best = snapshot["best"]
            search = (
                "" if best is None else f", generation {snapshot['generation']}, best {best:.3f}"
            )
            bar.update(
                row, description=plain(snapshot["stage"]) + search, completed=snapshot["fraction"]
            )

        yield show
