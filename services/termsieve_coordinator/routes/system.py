"""Sessions, workers and health."""

import asyncio

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field

from termsieve.cluster.roster import Worker
from termsieve.versions import engine
from termsieve_coordinator.problems import documented
from termsieve_coordinator.service import TheService
from termsieve_coordinator.sessions import COOKIE, SESSION_SECONDS

router = APIRouter(tags=["Service"])

_PUBLIC: dict[str, list[str]] = {"security": []}


class Health(BaseModel):
    """All is well."""

    status: str = "ok"


class Workers(BaseModel):
    """The workers that are alive."""

    items: list[Worker]
    engine: str = Field(description="The coordinator's versions. Workers of others get no tasks.")


@router.post("/v1/session", status_code=204)
async def sign_in(service: TheService, request: Request, response: Response) -> None:
    """Trade the token, sent as a bearer, for a cookie that a browser can use in its place."""
    if not request.headers.get("authorization", "").lower().startswith("bearer "):
        # Or a session could renew itself for ever.
        raise HTTPException(401, "Signing in takes the token.", {"WWW-Authenticate": "Bearer"})
    cookie = await asyncio.to_thread(service.sessions.open)
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(
        COOKIE, cookie, SESSION_SECONDS, httponly=True, samesite="strict", secure=secure
    )


@router.delete("/v1/session", status_code=204)
async def sign_out(service: TheService, request: Request, response: Response) -> None:
    """End the cookie's session."""
    await asyncio.to_thread(service.sessions.close, request.cookies.get(COOKIE, ""))
    response.delete_cookie(COOKIE, httponly=True, samesite="strict")


@router.get("/v1/workers")
async def list_workers(service: TheService) -> Workers:
    """The worker processes that were heard from in the last five seconds."""
    return Workers(items=service.live.workers, engine=engine())


@router.get("/healthz", openapi_extra=_PUBLIC)
async def check_health() -> Health:
    """Whether the coordinator answers."""
    return Health()


@router.get("/readyz", openapi_extra=_PUBLIC, responses=documented(503))
async def check_readiness(service: TheService) -> Health:
    """Whether the coordinator can use Redis. Workers may still be missing."""
    if service.live.trouble:
        raise HTTPException(503, service.live.trouble)
    return Health()
