"""The FastAPI application."""

from typing import Any

from fastapi import FastAPI

from termsieve.versions import versions
from termsieve_coordinator.access import Door
from termsieve_coordinator.pages import routes as pages
from termsieve_coordinator.problems import Problem, answer_with_problems, documented
from termsieve_coordinator.routes import datasets, events, jobs, metrics, reference, results, system
from termsieve_coordinator.service import Service
from termsieve_coordinator.sessions import COOKIE


def create_app(service: Service) -> FastAPI:
    """The HTTP face of `service`, which runs for as long as the app does."""
    app = FastAPI(
        title="termsieve",
        version=versions()["termsieve"],
        description="Send the token as `Authorization: Bearer <token>`. "
        "Every failure is an RFC 9457 problem document.",
        docs_url=None,  # FastAPI's own pages load their scripts from another host
        redoc_url=None,
        redirect_slashes=False,
        responses=documented(401, 422, "default"),
        generate_unique_id_function=lambda route: route.name,
        lifespan=lambda _: service.running(),
    )
    app.state.service = service
    for resource in (datasets, jobs, events, results, system, metrics, reference, pages):
        app.include_router(resource.router)
    answer_with_problems(app)
    app.add_middleware(Door, settings=service.settings, sessions=service.sessions)
    app.add_middleware(metrics.Timing)
    _describe_the_door(app)
    return app


def _describe_the_door(app: FastAPI) -> None:
    """Add to the OpenAPI document what FastAPI cannot see, since middleware does it."""
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        document = generate()
        document["security"] = [{"token": []}, {"session": []}]
        document["components"]["schemas"]["Problem"] = Problem.model_json_schema()
        document["components"]["securitySchemes"] = {
            "token": {"type": "http", "scheme": "bearer"},
            "session": {"type": "apiKey", "in": "cookie", "name": COOKIE},
        }
        return document

    app.openapi = openapi  # type: ignore[method-assign]
