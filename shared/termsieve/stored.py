"""What output folders and the data directory share: durable files that name their format."""

import json
import os
from pathlib import Path
from typing import Any

from termsieve.errors import InputError


def sync(*paths: Path) -> None:
    """Wait until these files, or these folders' entries, would survive a power cut."""
    for path in paths:
        if path.is_dir() and os.name == "nt":
            continue  # Windows cannot open a folder, and syncs a file only if it is writable
        descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def read_stored(path: Path, newest: int) -> dict[str, Any]:
    """A JSON file's values besides its `format`, which may not be above `newest`."""
    try:
        values = json.loads(path.read_bytes())
        newer = values["format"] > newest
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path.name} is damaged. Restore it from a backup.") from None
    if newer:
        raise InputError(
            f"{path.name} has format {values['format']}, and this termsieve reads up to "
            f"format {newest}. Upgrade termsieve."
        )
    del values["format"]
    return values
