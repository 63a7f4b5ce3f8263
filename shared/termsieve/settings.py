"""The base of all settings. Flags, the HTTP schema and the reference page derive from them."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from termsieve.errors import InputError


class Settings(BaseModel):
    """A flat, frozen group of settings. A run's settings inherit from several groups."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate `values`, and name every wrong one in a single `InputError`."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(" ".join(map(_describe, error.errors()))) from None

    @classmethod
    def within(cls, wider: "Settings") -> Self:
        """This group's part of `wider`, so that a task depends on nothing else."""
        return cls.model_validate({name: getattr(wider, name) for name in cls.model_fields})


class RunSettings(Settings):
    """What every kind of run takes."""

    seed: int = Field(
        0, ge=0, lt=2**32, description="The same data, settings and seed give the same result."
    )
    batch_size: int | None = Field(
        None,
        ge=1,
        le=1_000_000,
        description="Individuals per task. It never changes the result. "
        "By default it follows the measured cost.",
    )


def _describe(problem: Mapping[str, Any]) -> str:
    name = ".".join(map(str, problem["loc"]))
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if problem["type"] == "extra_forbidden":
        return f"There is no setting {name!r}."
    if problem["type"] == "missing":
        return f"The setting {name!r} is required."
    return f"{name}={problem['input']!r:.80}: {message}." if name else f"{message}."
