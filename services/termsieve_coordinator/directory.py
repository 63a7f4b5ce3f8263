"""The data directory is the record: a change is on disk, whole, before it is acknowledged."""

import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from termsieve.errors import InputError
from termsieve.stored import read_stored, sync

FORMAT = 1

_MARKER = "termsieve.json"
_LOCK_SECONDS = 2  # a coordinator that was just killed may still be on its way out


def new_id() -> str:
    """The id of a dataset or a job, which is also the name of its folder."""
    return secrets.token_hex(8)


def write_file(path: Path, text: str) -> None:
    """Replace `path` in one step."""
    draft = path.with_name(f".{path.name}.part")
    draft.write_text(text, "utf-8")
    sync(draft)
    draft.replace(path)
    sync(path.parent)


def write_record(path: Path, values: dict[str, Any]) -> None:
    """Replace the JSON file `path`, noting its format."""
    write_file(path, json.dumps({"format": FORMAT, **values}, indent=1))


def read_record(path: Path) -> dict[str, Any]:
    """The values that `write_record` stored."""
    return read_stored(path, FORMAT)


class Directory:
    """A data directory, held by this process alone until it exits."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.datasets = self.root / "datasets"
        self.jobs = self.root / "jobs"
        self.scratch = self.root / "scratch"
        self._lock = FileLock(self.root / "lock", thread_local=False)
        try:
            self._open()
        except Timeout:
            raise InputError(f"Another coordinator is using {self.root}.") from None
        except OSError as error:
            raise InputError(f"Cannot use {self.root}: {error.strerror}.") from None

    def _open(self) -> None:
        folders = (self.datasets, self.jobs, self.scratch)
        self.root.mkdir(parents=True, exist_ok=True)
        self._lock.acquire(_LOCK_SECONDS)
        if (self.root / _MARKER).exists():
            read_record(self.root / _MARKER)
        elif taken := [folder.name for folder in folders if folder.exists()]:
            raise InputError(
                f"{self.root} holds {taken[0]} but no {_MARKER}, so it is not a termsieve "
                "data directory. Name another with --data."
            )
        else:
            write_record(self.root / _MARKER, {})
        shutil.rmtree(self.scratch, ignore_errors=True)
        for folder in folders:
            folder.mkdir(exist_ok=True)
        sync(self.root)

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty folder, which is removed afterwards unless it was published."""
        folder = self.scratch / new_id()
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def publish(self, draft: Path, folder: Path) -> None:
        """Give a finished draft its place."""
        sync(*draft.iterdir(), draft)
        draft.rename(folder)
        sync(folder.parent)

    def remove(self, folder: Path) -> None:
        """Delete `folder`, so that a crash leaves all of it or nothing."""
        if folder.exists():
            doomed = folder.rename(self.scratch / new_id())
            sync(folder.parent)
            shutil.rmtree(doomed, ignore_errors=True)
