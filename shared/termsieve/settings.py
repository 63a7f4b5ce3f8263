"""The base of all settings. Flags, the HTTP schema and the reference page derive from them."""

import inspect
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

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


class RunSettings(Settings, title="Run"):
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


def groups_of(settings: type[Settings]) -> dict[str, dict[str, FieldInfo]]:
    """The fields of `settings` under the title of the class that declares each, required first."""
    groups: dict[str, dict[str, FieldInfo]] = {}
    for name, field in settings.model_fields.items():
        owner = next(c for c in settings.__mro__ if name in inspect.get_annotations(c))
        groups.setdefault(getattr(owner, "model_config", {}).get("title") or "Run", {})[name] = (
            field
        )
    required = {title: any(f.is_required() for f in own.values()) for title, own in groups.items()}
    return dict(sorted(groups.items(), key=lambda group: not required[group[0]]))


def is_from_file(field: FieldInfo) -> bool:
    """Whether the command reads this list from a file, one item a line."""
    return isinstance(field.json_schema_extra, dict) and "from_file" in field.json_schema_extra


def _describe(problem: Mapping[str, Any]) -> str:
    name = ".".join(map(str, problem["loc"]))
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if problem["type"] == "extra_forbidden":
        return f"There is no setting {name!r}."
    if problem["type"] == "missing":
        return f"The setting {name!r} is required."
    return f"{name}={problem['input']!r:.80}: {message}." if name else f"{message}."
