"""The settings of the service and of a worker. Each is also a TERMSIEVE_* variable."""

import os
from pathlib import Path
from typing import Any, Self

from pydantic import Field, SecretStr

from termsieve import limits
from termsieve.errors import InputError
from termsieve.settings import Settings

_PREFIX = "TERMSIEVE_"

NICENESS = 10  # of jobs and workers, so that the API and Redis answer while they fill every core


class RedisSettings(Settings):
    """Where Redis is."""

    redis_url: SecretStr | None = Field(
        None, description="The redis:// or rediss:// URL. Without one, `serve` starts a Redis."
    )
    redis_url_file: Path | None = Field(None, description="A file that holds the Redis URL.")

    @classmethod
    def from_environment(cls, **given: Any) -> Self:
        """The settings `given`, unless None, and otherwise those of the environment."""
        found = {name: os.environ.get(_PREFIX + name.upper()) or None for name in cls.model_fields}
        pairs = [*found.items(), *given.items()]
        return cls.parse({name: value for name, value in pairs if value is not None})

    def environment(self) -> dict[str, str]:
        """The variables that hand these settings to another process. `ps` would show flags."""
        return {
            _PREFIX + name.upper(): str(v.get_secret_value() if isinstance(v, SecretStr) else v)
            for name, v in self
            if v is not None
        }

    def url(self) -> str:
        """The Redis URL, wherever it was given."""
        if self.redis_url:
            url = self.redis_url.get_secret_value()
        elif self.redis_url_file:
            try:
                url = self.redis_url_file.read_text("utf-8").strip()
            except OSError as error:
                raise InputError(f"Cannot read {self.redis_url_file}: {error.strerror}.") from None
        else:
            raise InputError("Name the service's Redis in TERMSIEVE_REDIS_URL or --redis-url-file.")
        if not url.startswith(("redis://", "rediss://")):
            raise InputError("The Redis URL must start with redis:// or rediss://.")
        return url


class WorkerSettings(RedisSettings):
    """Everything that `termsieve worker` takes."""

    workers: int | None = Field(
        None, ge=0, le=1024, description="Worker processes on this machine. By default, one a core."
    )
    cache_mb: int | None = Field(
        None,
        ge=1,
        description="The most megabytes of matrices that each worker keeps. "
        "By default the workers share half of the machine's memory.",
    )


class ServiceSettings(WorkerSettings):
    """Everything that `termsieve serve` takes."""

    data: Path = Field(Path("termsieve-data"), description="The directory of datasets and jobs.")
    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(8000, ge=0, le=65535, description="The port to listen on; 0 for a free one.")
    allowed_hosts: str = Field(
        "", description="Names by which clients reach the service besides localhost, with commas."
    )
    token: SecretStr | None = Field(
        None, description="The access token. By default one is made and kept in the data directory."
    )
    upload_bytes: int = Field(
        limits.FILE_BYTES, ge=1, le=limits.FILE_BYTES, description="The largest upload."
    )
    running_jobs: int = Field(20, ge=1, description="The most jobs that run at once.")
    queued_jobs: int = Field(1000, ge=1, description="The most jobs that wait for their turn.")
    streams: int = Field(500, ge=1, description="The most event streams that are open at once.")
    give_up_seconds: float = Field(
        300,
        gt=0,
        description="A job fails once Redis has been full, or every worker has been "
        "of another version, for this long.",
    )
