"""The one reader: any supported file or folder becomes a table of strings."""

from pathlib import Path

import polars as pl

from termsieve.corpus.settings import ReadSettings
from termsieve.errors import InputError


def read_table(path: Path, settings: ReadSettings | None = None) -> pl.DataFrame:
    """Read `path`. Every column is String, or List(String) where cells hold several values."""
    settings = settings or ReadSettings()
    try:
        return pl.read_csv(path, infer_schema=False, has_header=settings.header, glob=False)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise InputError(f"Cannot read {path.name!r}: {error}") from None
