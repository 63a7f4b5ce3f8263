"""Texts handed over in Python, as the table that a file would give."""

from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from termsieve.corpus.columns import listed, text_of
from termsieve.errors import InputError


def is_missing(value: Any) -> bool:
    """Whether it is None, NaN or one of pandas' missing values. No string is."""
    return not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT", "None")


def as_strings(values: Iterable[Any], name: str) -> pl.Series:
    """A string column. Missing values become null."""
    if isinstance(values, pl.Series):
        return (
            (values.fill_nan(None) if values.dtype.is_float() else values)
            .cast(pl.String)
            .alias(name)
        )
    return pl.Series(name, [None if is_missing(v) else str(v) for v in values], pl.String)


def as_table(texts: Any) -> pl.DataFrame:
    """A frame's columns by their names, or a sequence of texts as the one column `text`."""
    if hasattr(texts, "columns"):
        return pl.DataFrame([as_strings(texts[name], str(name)) for name in texts.columns])
    if isinstance(texts, str | bytes) or getattr(texts, "ndim", 1) != 1:
        raise InputError("X must be a sequence of texts, or a data frame of text columns.")
    return as_strings(texts, "text").to_frame()


def texts_for(texts: Any, fields: Sequence[str], columns: Sequence[str] = ()) -> pl.DataFrame:
    """What a model of `fields` reads: the `columns` in their order, or else those of their names.

    For a model of one field, a plain sequence of texts will do.
    """
    table = texts if isinstance(texts, pl.DataFrame) else as_table(texts)
    if not hasattr(texts, "columns"):
        columns = table.columns
    if columns and len(columns) != len(fields):
        raise InputError(f"The model reads {len(fields)} columns: {listed(fields)}.")
    pairs = zip(fields, columns or fields, strict=True)
    try:
        return pl.DataFrame([text_of(table, column).alias(field) for field, column in pairs])
    except InputError as error:
        advice = f"The model reads {listed(fields)}; --text names other columns in their place."
        raise InputError(f"{error} {advice}") from None
