"""An output folder: written whole or not at all, and read back."""

import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors.numpy

from termsieve.errors import InputError
from termsieve.outputs import Model, SavedModel
from termsieve.runs.kinds import KINDS
from termsieve.stored import read_stored, sync

FORMAT = 1
RESULT = "result.json"
_DESCRIPTION, _ARRAYS = "model.json", "model.safetensors"


def json_bytes(value: Any) -> bytes:
    """A JSON document that people can read too."""
    return json.dumps(value, ensure_ascii=False, indent=1, allow_nan=False).encode() + b"\n"


def model_files(kind: str, model: SavedModel) -> dict[str, bytes]:
    """The files that `load_model` reads."""
    description = {"format": FORMAT, "kind": kind, "model": model.description}
    arrays = {name: array.copy(order="C") for name, array in model.arrays.items()}
    return {_DESCRIPTION: json_bytes(description), _ARRAYS: safetensors.numpy.save(arrays)}


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """An empty folder to fill. On success its files take the place of `out`'s earlier result.

    Other files in `out` stay. `result.json` arrives last, so its presence means a whole result.
    """
    home = out if out.is_dir() else out.parent
    draft = home / f".draft-{secrets.token_hex(8)}"
    draft.mkdir(parents=True)
    try:
        yield draft
        sync(*draft.iterdir(), draft)
        if home == out:
            for name in _earlier_files(out):
                (out / name).unlink(missing_ok=True)
            for path in sorted(draft.iterdir(), key=lambda path: path.name == RESULT):
                path.replace(out / path.name)
        else:
            draft.rename(out)
        sync(home)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def load_model(folder: str | Path) -> Model:
    """The model of a finished `select` or `authors` run."""
    folder = Path(folder)
    if not (folder / _DESCRIPTION).exists():
        raise InputError(
            f"There is no model in {str(folder)!r}. Give the output folder of select or authors."
        )
    stored = read_stored(folder / _DESCRIPTION, FORMAT)
    try:
        arrays = safetensors.numpy.load_file(folder / _ARRAYS)
        return KINDS[stored["kind"]].restore(SavedModel(stored["model"], arrays))
    except (OSError, KeyError, TypeError, ValueError, safetensors.SafetensorError) as error:
        raise InputError(f"The model in {str(folder)!r} is damaged: {error}.") from None


def _earlier_files(out: Path) -> list[str]:
    try:
        listed = read_stored(out / RESULT, FORMAT)["files"]
    except (InputError, KeyError):
        return []
    return [RESULT, *(path.name for path in out.iterdir() if path.name in listed)]
