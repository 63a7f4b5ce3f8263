"""A finished run as one HTML file, with no script and nothing to fetch."""

import json
from importlib import import_module
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from termsieve.report.outline import Result, Tables

REPORT = "report.html"
# Imported on first use, so that a run loads only its own kind's code.
_OUTLINES = {"select": "selection", "compare": "comparison", "authors": "authorship"}
_LONGEST_SETTING = 200

_TEMPLATES = Environment(
    loader=PackageLoader("termsieve.report", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(kind: str, result: Result, tables: Tables) -> str:
    """The report of a run, from its `result.json` and tables. Equal runs give equal pages."""
    outline = import_module(f"termsieve.report.{_OUTLINES[kind]}").outline(result, tables)
    return _TEMPLATES.get_template("templates/report.html").render(
        kind=kind,
        result=result,
        outline=outline,
        sections=[section for section in outline.sections if section.figures],
        settings=_settings(result["settings"]),
    )


def _settings(settings: dict[str, Any]) -> list[tuple[str, str]]:
    """Each setting that has a value. An arm lists where it differs from the shared settings."""
    shown = [
        (name, _spelled(value))
        for name, value in settings.items()
        if name != "arm" and value not in (None, [], {})
    ]
    for arm in settings.get("arm", []):
        own = {name: value for name, value in arm["method"].items() if value != settings[name]}
        changes = ", ".join(f"{name}={_spelled(value)}" for name, value in own.items())
        shown.append((f"arm {arm['name']}", changes or "the shared settings"))
    return shown


def _spelled(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text[:_LONGEST_SETTING] + "…" * (len(text) > _LONGEST_SETTING)
