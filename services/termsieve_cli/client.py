"""A client of the service's HTTP API."""

import io
import json
import os
import re
import secrets
import shutil
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeVar

import httpx

from termsieve.corpus.formats.members import folder_members
from termsieve.corpus.settings import ReadSettings
from termsieve.errors import Cancelled, InputError, TermsieveError
from termsieve.settings import Settings

if TYPE_CHECKING:
    import polars as pl

T = TypeVar("T")
Document = dict[str, Any]

_ENDED = ("succeeded", "failed", "cancelled")
_GATEWAY_ERRORS = (502, 503, 504)  # a proxy's way of saying that the coordinator is away
_STREAM_SECONDS = 60  # of silence, after which a stream is dead: the service pings every 15


class UnreachableError(TermsieveError):
    """The service does not answer."""


class Client:
    """The service at `url`. The token is `token`, or else TERMSIEVE_TOKEN.

    Once the service has answered, the client outlasts `patience` seconds of its absence.
    """

    def __init__(self, url: str, token: str | None = None, patience: float = 600) -> None:
        token = (token or os.environ.get("TERMSIEVE_TOKEN", "")).strip()
        if not (token and token.isascii() and token.isprintable()):
            raise InputError(
                "Set TERMSIEVE_TOKEN to the service's token. "
                "It is in the file `token` in the service's data directory."
            )
        try:
            base = httpx.URL(url)
        except httpx.InvalidURL:
            base = httpx.URL()
        if base.scheme not in ("http", "https") or not base.host:
            raise InputError(f"{url!r} is not a URL such as http://127.0.0.1:8000.")
        self._patience = patience
        self._heard: float | None = None
        self._http = httpx.Client(
            base_url=base,
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx.Timeout(900, connect=10),  # reading the largest upload takes minutes
            trust_env=base.host not in ("localhost", "127.0.0.1", "::1"),  # no proxy to loopback
        )

    def run(
        self,
        kind: str,
        source: Path,
        settings: Settings,
        out: Path,
        on_progress: Callable[[Document], None] = lambda _: None,
    ) -> Document:
        """Upload, submit, follow, and download into `out`. Gives what result.json holds.

        `on_progress` gets the job, which has the keys of `Progress.snapshot` and its `id`.
        """
        dataset = self.upload(source, ReadSettings.within(settings))["id"]
        try:
            id = self.submit(kind, dataset, settings.model_dump(mode="json", exclude_unset=True))
        except InputError:
            with suppress(TermsieveError):
                self.delete_dataset(dataset)
            raise
        try:
            job = self.follow(id, lambda now: on_progress(now | {"stage": _stage(now)}))
        except (KeyboardInterrupt, UnreachableError):
            print(f"The job {id} stays on the server. See `termsieve jobs`.", file=sys.stderr)
            raise
        if job["state"] == "failed":
            raise (InputError if job["bad_input"] else TermsieveError)(job["error"])
        if not job["artifacts"]:
            raise Cancelled("The job was cancelled before it had found anything.")
        self.download(id, out)
        return json.loads((out / "result.json").read_bytes())

    def upload(self, source: Path, settings: ReadSettings | None = None) -> Document:
        """Make a dataset of a file or a folder."""
        return self._send_file("/v1/datasets", source, settings).json()

    def submit(self, kind: str, dataset: str, settings: Document) -> str:
        """Queue a job, and give its id."""
        body = {"kind": kind, "dataset": dataset, "settings": settings}
        key = {"Idempotency-Key": secrets.token_hex(16)}  # so that trying again is safe
        return self._ask("POST", "/v1/jobs", json=body, headers=key).json()["id"]

    def job(self, id: str) -> Document:
        """A job's state and progress."""
        return self._ask("GET", _path(id)).json()

    def jobs(self, limit: int = 50) -> Document:
        """The newest jobs, as `items`, and the `total` of all."""
        return self._ask("GET", "/v1/jobs", params={"limit": limit}).json()

    def follow(self, id: str, on_status: Callable[[Document], None] = lambda _: None) -> Document:
        """Wait for a job's end, through any break in the connection, and give the ended job."""
        resume: dict[str, str] = {}

        def listen() -> Document:
            event = ""
            path, timeout = f"{_path(id)}/events", _STREAM_SECONDS
            with self._http.stream("GET", path, headers=resume, timeout=timeout) as response:
                for line in _lines(self._checked(response)):
                    self._heard = time.monotonic()
                    name, _, value = line.partition(": ")
                    if name == "event":
                        event = value
                    elif name == "id":
                        resume["Last-Event-ID"] = value
                    elif name == "data" and event == "status":
                        on_status(job := json.loads(value))
                        if job["state"] in _ENDED:
                            return job
            raise httpx.ReadError("the stream ended early")

        return self._persist(listen)

    def cancel(self, id: str) -> None:
        """Ask a job to stop."""
        self._ask("POST", f"{_path(id)}/cancel")

    def download(self, id: str, out: Path) -> None:
        """Put an ended job's files into the folder `out`."""
        archive = self._ask("GET", f"{_path(id)}/artifacts.zip").content
        try:
            with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
                zipped.extractall(out)
        except OSError as error:
            raise InputError(f"Cannot write into {str(out)!r}: {error.strerror}.") from None

    def predict(
        self,
        id: str,
        source: Path,
        sort: bool = False,
        settings: ReadSettings | None = None,
        text: Sequence[str] = (),
    ) -> "pl.DataFrame":
        """Score a file or a folder with a job's model."""
        import polars as pl

        params = {"sort": sort, "text": list(text), "format": "parquet"}
        answer = self._send_file(f"{_path(id)}/predict", source, settings, params=params)
        return pl.read_parquet(answer.content)

    def delete_job(self, id: str) -> None:
        """Remove an ended job."""
        self._ask("DELETE", _path(id))

    def delete_dataset(self, id: str) -> None:
        """Remove a dataset."""
        self._ask("DELETE", _path(id, "datasets"))

    def _send_file(
        self, path: str, source: Path, settings: ReadSettings | None, **options: Any
    ) -> httpx.Response:
        # A refusal that comes while a large body is still being sent reads as a broken pipe.
        self._ask("GET", "/v1/workers")
        fields = settings.model_dump(exclude_none=True) if settings else {}
        with _opened(source) as file:
            return self._ask("POST", path, data=fields, files={"file": file}, **options)

    def _ask(self, method: str, path: str, **options: Any) -> httpx.Response:
        self._heard = self._heard and time.monotonic()  # time spent idle is no absence
        return self._persist(lambda: self._checked(self._http.request(method, path, **options)))

    def _persist(self, attempt: Callable[[], T]) -> T:
        while True:
            try:
                return attempt()
            except httpx.TransportError as error:
                if self._heard is None or time.monotonic() - self._heard > self._patience:
                    where = self._http.base_url.copy_with(userinfo=b"")
                    raise UnreachableError(f"No answer from {where}: {error}.") from None
                time.sleep(0.5)

    def _checked(self, response: httpx.Response) -> httpx.Response:
        status = response.status_code
        if status in _GATEWAY_ERRORS:
            raise httpx.ReadError(f"status {status}")
        self._heard = time.monotonic()
        if response.is_success:
            return response
        if status == 401:
            raise InputError("The service refused the token in TERMSIEVE_TOKEN.")
        detail = f"The server answered {status} {response.reason_phrase}. Is it a termsieve?"
        with suppress(ValueError, KeyError, TypeError):
            detail = json.loads(response.read())["detail"]
        raise (InputError if response.is_client_error and status != 429 else TermsieveError)(detail)


def _path(id: str, resource: str = "jobs") -> str:
    if not re.fullmatch("[0-9a-f]{16}", id):
        raise InputError(f"{id!r} is not an id. `termsieve jobs list` shows them.")
    return f"/v1/{resource}/{id}"


def _stage(job: Document) -> str:
    return job["waiting"] or job["stage"] or job["state"]


def _lines(response: httpx.Response) -> Iterator[str]:
    """httpx's own `iter_lines` also breaks at U+2028 and U+0085, which a file's name may hold."""
    rest = ""
    for text in response.iter_text():
        *lines, rest = (rest + text).split("\n")
        yield from lines


@contextmanager
def _opened(source: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with ExitStack() as stack:
        named: tuple[str, IO[bytes]]
        try:
            if source.is_dir():
                file = stack.enter_context(tempfile.TemporaryFile())
                _zip_folder(source, file)
                named = f"{source.resolve().name}.zip", file
            else:
                named = source.name, stack.enter_context(source.open("rb"))
        except OSError as error:
            raise InputError(f"Cannot read {str(source)!r}: {error.strerror}.") from None
        yield named


def _zip_folder(folder: Path, file: IO[bytes]) -> None:
    """Just the files that the reader would take, so that hidden ones never leave this machine."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        for member in folder_members(folder):
            with member.open() as plain, zipped.open(member.name, "w", force_zip64=True) as packed:
                shutil.copyfileobj(plain, packed)
