"""The access token, and the browser sessions that were opened with it."""

import hmac
import secrets
import threading
import time
from contextlib import suppress
from pathlib import Path

from pydantic import SecretStr

from termsieve.errors import InputError
from termsieve_coordinator.directory import read_record, write_file, write_record

COOKIE = "termsieve_session"
SESSION_SECONDS = 14 * 24 * 3600

_MOST_SESSIONS = 1000


class Sessions:
    """Judges credentials. Sessions outlive a restart, but not a change of the token."""

    def __init__(self, root: Path, token: SecretStr | None) -> None:
        self._token = (token.get_secret_value() if token else _kept_token(root / "token")).strip()
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise InputError("The token must be printable ASCII, to fit into a header.")
        self._path = root / "sessions.json"
        self._lock = threading.Lock()
        self._expiries: dict[str, float] = {}
        with suppress(InputError):  # at worst, people sign in again
            self._expiries = read_record(self._path)

    def is_token(self, given: str) -> bool:
        """Whether `given` is the token. The time taken tells neither its content nor length."""
        return hmac.compare_digest(self._hash(given), self._hash(self._token))

    def is_open(self, cookie: str) -> bool:
        """Whether `cookie` belongs to a current session."""
        return self._expiries.get(self._hash(cookie), 0) > time.time()

    def open(self) -> str:
        """Start a session, and give its cookie."""
        cookie = secrets.token_urlsafe(32)
        self._set(cookie, time.time() + SESSION_SECONDS)
        return cookie

    def close(self, cookie: str) -> None:
        """End a session."""
        self._set(cookie, 0)

    def _set(self, cookie: str, expiry: float) -> None:
        with self._lock:
            changed = self._expiries | {self._hash(cookie): expiry}
            current = [(name, at) for name, at in changed.items() if at > time.time()]
            self._expiries = dict(current[-_MOST_SESSIONS:])
            with suppress(OSError):  # on a full disk, people must get in to delete things
                write_record(self._path, self._expiries)

    def _hash(self, text: str) -> str:
        return hmac.digest(self._token.encode(), text.encode(), "sha256").hex()


def _kept_token(path: Path) -> str:
    if not path.exists():
        write_file(path, secrets.token_urlsafe(32) + "\n")
    return path.read_text("utf-8")
