"""The shell, its static files and the descriptions of its forms."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import FileResponse, HTMLResponse
from jinja2 import Environment, PackageLoader

import termsieve
from termsieve.runs.kinds import KINDS
from termsieve_coordinator.pages.forms import defaults_of, describe
from termsieve_coordinator.service import TheService
from termsieve_coordinator.sessions import COOKIE

router = APIRouter(include_in_schema=False)

_TEMPLATES = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
_STATIC = {path.name: path for path in Path(__file__).with_name("static").iterdir()}
_STATIC["base.css"] = Path(termsieve.__file__).parent / "report/static/base.css"
# Named here, since a system's own table may call a script plain text, which browsers won't run.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
# Trusted types with no policy: a script that hands a string to the HTML parser fails.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)


@router.get("/")
def show_shell(service: TheService, request: Request) -> HTMLResponse:
    """The one page. It holds no data, only whether to ask for the token."""
    signed_in = service.sessions.is_open(request.cookies.get(COOKIE, ""))
    modules = sorted(name for name in _STATIC if name.endswith(".js"))
    page = _TEMPLATES.get_template("shell.html").render(signed_in=signed_in, modules=modules)
    return HTMLResponse(page, headers={"Content-Security-Policy": _POLICY})


@router.get("/static/{name}")
async def send_static(name: str) -> FileResponse:
    """A script, stylesheet or icon."""
    if name not in _STATIC:
        raise HTTPException(404, "There is no such file.")
    return FileResponse(_STATIC[name], media_type=_MEDIA_TYPES.get(_STATIC[name].suffix))


@router.get("/forms")
def describe_forms() -> dict[str, list[dict[str, Any]]]:
    """The settings of each kind of job."""
    return {name: describe(kind.settings) for name, kind in KINDS.items()}


@router.post("/forms/{kind}/defaults")
def find_defaults(kind: str, given: dict[str, Any]) -> dict[str, list[Any]]:
    """The values that each setting takes, once a strategy or preset has brought its own."""
    if kind not in KINDS:
        raise HTTPException(404, f"The kinds of job are {', '.join(KINDS)}.")
    return defaults_of(KINDS[kind].settings, given)
