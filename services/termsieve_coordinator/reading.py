"""The requests that parse or score a user's data. Each function runs in a child process."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import polars as pl
from pydantic import BaseModel, Field, StrictBool, StrictFloat, StrictInt, ValidationError

from termsieve import limits
from termsieve.corpus.export import csv_bytes, write_table
from termsieve.corpus.profile import Profile, profile
from termsieve.corpus.settings import ReadSettings
from termsieve.corpus.tables import read_table
from termsieve.errors import InputError, TermsieveError
from termsieve.outputs import Model
from termsieve.runs.folder import load_model
from termsieve.runs.kinds import KINDS
from termsieve.runs.predict import predict_table
from termsieve.settings import Settings
from termsieve_coordinator.uploads import Upload

Format = Literal["json", "csv", "jsonl", "parquet", "xlsx"]

_JSON_CELLS = 5_000_000  # rows with different keys make a table far larger than their JSON


class Questions(Settings):
    """Texts to score. Give one of the two."""

    texts: list[str] | None = Field(None, description="For a model that reads one column.")
    rows: list[dict[str, str | StrictBool | StrictInt | StrictFloat | None]] | None = Field(
        None, description="Objects with the job's `fields`. Other keys are handed back, as text."
    )


class Scoring(BaseModel):
    """How to score, and how to answer."""

    sort: bool = Field(False, description="Put the rows in order of rank.")
    text: list[str] = Field([], description="The text columns, in order, if not called `fields`.")
    limit: int | None = Field(None, ge=1, le=10**9, description="Send only the first rows.")
    own: bool = Field(False, description="Score the job's own dataset, in place of a body.")
    format: Format | None = Field(None, description="By default json; csv for `Accept: text/csv`.")


def profile_file(source: Path, settings: ReadSettings) -> Profile:
    """Read a file, and describe its columns."""
    return profile(read_table(source, settings))


def check_job(kind: str, source: Path, settings: dict[str, Any]) -> None:
    """Refuse a job that could not work."""
    KINDS[kind].load(source, KINDS[kind].settings.parse(settings))


def score_json(out: Path, body: bytes, how: Scoring, draft: Path) -> bytes | Path:
    """Score the `Questions` in `body`. The answer is short enough for bytes, or a file."""
    model = _model(out)
    scored = predict_table(model, _table(body, how.text or model.fields), how.sort, how.text)
    scored = scored[: how.limit]
    if how.format in ("json", "csv"):
        return _json_bytes(scored) if how.format == "json" else csv_bytes(scored)
    return _write(scored, how.format, draft)


def score_file(
    out: Path, upload: Upload, settings: ReadSettings, how: Scoring, draft: Path
) -> Path:
    """Score a file, into a file in the folder `draft`."""
    table = read_table(upload.path, settings)
    if table.height == 1 and table.row(0, named=True).get("id") == upload.path.name:
        table = table.with_columns(id=pl.lit(upload.name))  # a lone text goes by its file's name
    scored = predict_table(_model(out), table, how.sort, how.text)
    return _write(scored[: how.limit], how.format, draft)


@lru_cache(maxsize=4)
def _model(out: Path) -> Model:
    try:
        return load_model(out)
    except InputError as error:  # the request is not at fault
        cause = str(error).replace(str(out), "the job's folder")
        raise TermsieveError(f"The job's model cannot be loaded. {cause}") from None


def _table(body: bytes, fields: Sequence[str]) -> pl.DataFrame:
    try:
        asked = Questions.model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, first['loc'])) or 'body'}: {first['msg']}.") from None
    if (asked.texts is None) == (asked.rows is None):
        raise InputError("Send either `texts` or `rows`, or upload a `file`.")
    if asked.rows is None:
        if len(fields) > 1:
            raise InputError(f"This model reads {', '.join(fields)}. Send `rows` with those keys.")
        return pl.DataFrame([pl.Series(fields[0], asked.texts, pl.String)])
    names = dict.fromkeys(name for row in asked.rows for name in row) or fields
    limits.check_limit("cells", len(names) * len(asked.rows), _JSON_CELLS, "Upload a file.")
    columns = {name: [_text(row.get(name)) for row in asked.rows] for name in names}
    return pl.DataFrame(columns, dict.fromkeys(names, pl.String))


def _text(cell: object) -> str | None:
    return cell if cell is None or isinstance(cell, str) else json.dumps(cell)


def _json_bytes(table: pl.DataFrame) -> bytes:
    return b'{"items":%b}' % table.write_json().encode()


def _write(table: pl.DataFrame, format: Format | None, draft: Path) -> Path:
    path = draft / f"scored.{format}"
    if format == "json":
        path.write_bytes(_json_bytes(table))
    else:
        write_table(table, path)
    return path
