"""What a form needs to know of the settings, derived from their declarations."""

from contextlib import suppress
from typing import Any

from termsieve.errors import InputError
from termsieve.settings import Settings, groups_of

_ANY_COLUMNS = {"text": ["text"], "label": "label"}


def describe(settings: type[Settings]) -> list[dict[str, Any]]:
    """Each setting's `name`, `group`, `description`, JSON `type` and, if it has them, `choices`."""
    schemas = settings.model_json_schema()["properties"]
    described = []
    for group, fields in groups_of(settings).items():
        for name, field in fields.items():
            schema = schemas[name].get("anyOf", [schemas[name]])[0]  # the other one is null
            about = {"name": name, "group": group, "description": field.description}
            described.append(about | {"type": schema["type"], "choices": schema.get("enum")})
    return described


def defaults_of(settings: type[Settings], given: dict[str, Any]) -> dict[str, list[Any]]:
    """Each setting's value under `given`: several, where the arms of a comparison differ.

    Nothing, while `given` is not valid. Submitting the job is what explains why.
    """
    required = {k: v for k, v in _ANY_COLUMNS.items() if _is_required(settings, k)}
    with suppress(InputError):
        shared = settings.parse(given | required).model_dump(mode="json")
        arms = shared.get("arm", [])
        methods = [shared | arm["method"] | {"arm": arm["name"]} for arm in arms] or [shared]
        return {name: _distinct([method[name] for method in methods]) for name in shared}
    return {}


def _is_required(settings: type[Settings], name: str) -> bool:
    return name in settings.model_fields and settings.model_fields[name].is_required()


def _distinct(values: list[Any]) -> list[Any]:
    return [value for at, value in enumerate(values) if value not in values[:at]]
