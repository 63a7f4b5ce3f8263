"""The door: who may ask, and how much they may send. It decides before the body is read."""

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from termsieve.cluster.settings import ServiceSettings
from termsieve_coordinator.problems import problem
from termsieve_coordinator.sessions import COOKIE, Sessions

#: Open without the token: the health checks, the sign-in page and its files.
PUBLIC_PATHS = ("/healthz", "/readyz", "/")
PUBLIC_PREFIX = "/static/"

_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_JSON_BYTES = 8 * 1024**2
_FORM_OVERHEAD = 16 * 1024  # boundaries and small fields around a file of the largest size

#: Set on every response that does not set its own.
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Door:
    """ASGI middleware that checks the host, the origin, the credentials and the body's size."""

    def __init__(self, app: ASGIApp, settings: ServiceSettings, sessions: Sessions) -> None:
        self._app = app
        self._sessions = sessions
        self._upload_bytes = settings.upload_bytes
        named = [settings.host, *settings.allowed_hosts.split(",")]
        self._hosts = {_without_port(host.strip()) for host in (*_LOOPBACK, *named)} - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = HTTPConnection(scope)
        try:
            self._admit(request)
            receive = self._limited(request, receive)
        except HTTPException as refusal:
            response = problem(refusal.status_code, refusal.detail, refusal.headers)
            return await response(scope, receive, send_guarded)
        return await self._app(scope, receive, send_guarded)

    def _admit(self, request: HTTPConnection) -> None:
        host = request.headers.get("host", "").lower()
        if _without_port(host) not in self._hosts:
            raise HTTPException(400, "This host name is not in TERMSIEVE_ALLOWED_HOSTS.")
        origin = request.headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "Requests from other sites are refused.")
        path = request.scope["path"]
        if path in PUBLIC_PATHS or path.startswith(PUBLIC_PREFIX):
            return
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            known = self._sessions.is_token(token.strip())
        else:
            known = self._sessions.is_open(request.cookies.get(COOKIE, ""))
        if not known:
            detail = "Send the service's token as `Authorization: Bearer <token>`, or sign in."
            raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})

    def _limited(self, request: HTTPConnection, receive: Receive) -> Receive:
        # Only these routes spool a form to disk. Any other body is held in memory.
        path = request.scope["path"]
        if is_form(request) and (path == "/v1/datasets" or path.endswith("/predict")):
            stated, limit = self._upload_bytes, self._upload_bytes + _FORM_OVERHEAD
            refusal = HTTPException(413, f"The upload is past the limit of {stated:,} bytes.")
        else:
            limit = _JSON_BYTES
            refusal = HTTPException(413, f"The body is past the limit of {limit:,} bytes.")
        if int(request.headers.get("content-length", 0)) > limit:
            raise refusal

        async def receive_counted() -> Message:
            nonlocal limit
            message = await receive()
            limit -= len(message.get("body", b""))
            if limit < 0:
                raise refusal
            return message

        return receive_counted


def is_form(request: HTTPConnection) -> bool:
    """Whether the request carries an uploaded file."""
    media_type = request.headers.get("content-type", "").partition(";")[0]
    return media_type.strip().lower() == "multipart/form-data"


def _without_port(host: str) -> str:
    name, colon, port = host.lower().rpartition(":")
    return name if colon and port.isdecimal() else host.lower()
