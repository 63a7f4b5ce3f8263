"""An uploaded file, saved under a name of the server's choosing."""

import asyncio
import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from starlette.datastructures import UploadFile

from termsieve.errors import InputError

_SUFFIX = re.compile(r"(\.[a-z0-9]{1,8})?(\.(gz|zip))?\Z")


@dataclass(frozen=True)
class Upload:
    """Where an upload lies, and what its owner calls it."""

    path: Path
    name: str
    suffix: str
    sha256: str


def source_name(suffix: str) -> str:
    """The name of an upload on disk. The suffix stays, since it can tell the format."""
    return f"uploaded-file{suffix}"


async def save_upload(file: UploadFile, folder: Path) -> Upload:
    """Copy `file` into `folder`."""
    name = re.split(r"[/\\]", file.filename or "")[-1][-200:] or "upload"
    suffix = next(_SUFFIX.finditer(name.lower()))[0]
    path = folder / source_name(suffix)

    def copy() -> str:
        digest = hashlib.sha256()
        with path.open("xb") as saved:
            while chunk := file.file.read(1024**2):
                digest.update(chunk)
                saved.write(chunk)
        return digest.hexdigest()

    return Upload(path, name, suffix, await asyncio.to_thread(copy))


@contextmanager
def known_as(path: Path, name: str) -> Iterator[None]:
    """Let refusals speak of the file `path` by its owner's name for it."""
    try:
        yield
    except InputError as error:
        error.args = (str(error).replace(str(path), path.name).replace(path.name, name),)
        raise
