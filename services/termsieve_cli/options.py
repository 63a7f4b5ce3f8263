"""Command-line options, derived from the declarations of the settings."""

import inspect
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from termsieve.errors import InputError
from termsieve.settings import Settings, groups_of, is_from_file

Command = Callable[..., None]


def with_settings(settings: type[Settings]) -> Callable[[Command], Command]:
    """Replace a command's `**flags` by an option for each of `settings`."""

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command)
        own = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
        parameters = [*own, *_parameters(settings)]
        command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return decorate


def given_settings(flags: dict[str, Any], file: Path | None = None) -> dict[str, Any]:
    """The flags that were given, over the settings in `file`."""
    given = {
        name: [line for line in _read(value).splitlines() if line.strip()]
        if isinstance(value, Path)
        else value
        for name, value in flags.items()
        if value is not None
    }
    if file is None:
        return given
    try:
        stored = json.loads(_read(file))
        return {**stored.get("settings", stored), **given}
    except (json.JSONDecodeError, AttributeError, TypeError):
        raise InputError(f"{str(file)!r} is not a JSON object of settings.") from None


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {str(path)!r}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{str(path)!r} is not UTF-8. Save it in that encoding.") from None


def _parameters(settings: type[Settings]) -> Iterator[inspect.Parameter]:
    for title, fields in groups_of(settings).items():
        for name, field in fields.items():
            shown = field.default not in (None, [], {}) and not field.is_required()
            option = typer.Option(
                help=f"{field.description}{' Required.' * field.is_required()}",
                rich_help_panel=title,
                show_default=str(field.default).lower() if shown else False,
            )
            # None means "not given", so that a strategy or a preset can supply the value.
            annotation = Annotated[_option_type(field) | None, option]  # type: ignore[valid-type]
            kind = inspect.Parameter.KEYWORD_ONLY
            yield inspect.Parameter(name, kind, default=None, annotation=annotation)


def _option_type(field: FieldInfo) -> Any:
    if is_from_file(field):
        return Path
    declared = field.annotation
    if get_origin(declared) in (Union, UnionType):
        declared = next(part for part in get_args(declared) if part is not NoneType)
    return list[str] if get_origin(declared) in (list, dict) else declared
