"""The OpenAPI document as a page. It needs no script, and nothing from another host."""

from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader

router = APIRouter(include_in_schema=False)

_TEMPLATES = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


@router.get("/docs")
def show_reference(request: Request) -> HTMLResponse:
    """Every route and schema."""
    document = request.app.openapi()
    sections: dict[str, list[dict[str, Any]]] = {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = operation | {"method": method.upper(), "path": path}
            sections.setdefault(operation["tags"][0], []).append(route)
    page = _TEMPLATES.get_template("reference.html").render(document=document, sections=sections)
    return HTMLResponse(page, headers={"Content-Security-Policy": _POLICY})
