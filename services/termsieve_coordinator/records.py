"""Datasets and jobs, as the API shows them and the directory stores them."""

import re
import shutil
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from termsieve.corpus.profile import Profile
from termsieve.errors import InputError
from termsieve_coordinator.directory import read_record

_ID = "^[0-9a-f]{16}$"

Id = Annotated[str, Field(pattern=_ID)]
State = Literal["queued", "running", "cancelling", "succeeded", "failed", "cancelled"]


class Record(BaseModel, frozen=True):
    """What datasets and jobs have in common."""

    id: Id
    created_at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    error: str | None = Field(None, description="Why it failed, or cannot be used.")


class Dataset(Record, frozen=True):
    """An uploaded file."""

    name: str = Field("", description="The name under which it was uploaded.")
    suffix: str = Field("", pattern=r"^(\.[a-z0-9]{1,8}){0,2}$")
    bytes: int = 0
    sha256: str = ""
    encoding: str | None = Field(None, description="As uploaded; the default of its jobs.")
    header: bool = Field(True, description="As uploaded; the default of its jobs.")
    sheet: str | None = Field(None, description="As uploaded; the default of its jobs.")
    profile: Profile | None = Field(None, description="Its rows, columns and likely settings.")


class Job(Record, frozen=True):
    """A run of one kind on one dataset."""

    kind: str = ""
    dataset: str = ""
    dataset_name: str = ""
    settings: dict[str, Any] = Field({}, description="Those that were given.")
    state: State = "queued"
    bad_input: bool = Field(False, description="Whether it failed for its data or settings.")
    started_at: AwareDatetime | None = None
    finished_at: AwareDatetime | None = None
    waiting: str | None = Field(None, description="What holds it up, as a sentence.")
    stage: str | None = None
    fraction: float = Field(0, description="How much of it is done, from 0 to 1.")
    evaluations: int = 0
    generation: int = Field(0, description="The leading search's last generation.")
    best: float | None = Field(None, description="The leading search's best fitness so far.")
    seconds_left: float | None = None
    artifacts: list[str] = Field([], description="The names of its output files.")
    fields: list[str] = Field([], description="The text columns that its model reads, if any.")

    @property
    def finished(self) -> bool:
        """Whether it has ended. From then on it never changes."""
        return self.state in ("succeeded", "failed", "cancelled")


class StoredJob(Job, frozen=True):
    """A job, and the hash of the Idempotency-Key that it was submitted with."""

    key: str | None = None


R = TypeVar("R", bound=Record)


def load_records(parent: Path, name: str, kind: type[R], **damaged: Any) -> dict[str, R]:
    """The records in the folders of `parent`, oldest first.

    One that cannot be read is still listed, with the cause and the values `damaged`.
    """

    def load(folder: Path) -> R:
        try:
            return kind.model_validate(read_record(folder / name) | {"id": folder.name})
        except (InputError, ValidationError) as error:
            cause = str(error) if isinstance(error, InputError) else f"{name} is damaged."
            changed = datetime.fromtimestamp(folder.stat().st_mtime, UTC)
            return kind(id=folder.name, created_at=changed, error=cause, **damaged)

    folders = [folder for folder in parent.iterdir() if re.fullmatch(_ID, folder.name)]
    return {r.id: r for r in sorted(map(load, folders), key=lambda record: record.created_at)}


class JobFolder:
    """The files of one job."""

    RECORD = "job.json"

    def __init__(self, path: Path) -> None:
        self.path = path
        self.record = path / self.RECORD
        self.checkpoint = path / "checkpoint.sqlite"
        self.cancel = path / "cancel"  # empty; it is there once a cancel has been acknowledged
        self.lock = path / "lock"
        self.out = path / "out"

    def tidy(self) -> None:
        """Remove all that only an active job needs."""
        for path in set(self.path.iterdir()) - {self.record, self.out}:
            shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink()
