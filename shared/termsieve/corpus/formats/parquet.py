"""Parquet files."""

from pathlib import Path

import polars as pl
import polars.selectors as cs

from termsieve.corpus.columns import distinct_names
from termsieve.corpus.formats.records import table_of
from termsieve.corpus.formats.sizes import check_bytes, check_shape
from termsieve.errors import InputError


def read_parquet(path: Path) -> pl.DataFrame:
    """The table in a Parquet file."""
    try:
        scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        check_shape(scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
        sizes = scan.select(
            cs.string().str.len_bytes().cast(pl.Int64).sum(),
            cs.binary().bin.size().cast(pl.Int64).sum(),
            cs.list(cs.string()).list.join("").str.len_bytes().cast(pl.Int64).sum(),
        )
        check_bytes(sum(map(sum, sizes.collect(engine="streaming").rows())))
        columns = [flat for column in scan.collect() for flat in _as_strings(column)]
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"The Parquet file is damaged: {str(error)[:200]!r}.") from None
    names = distinct_names(column.name for column in columns)
    return pl.DataFrame([column.alias(name) for column, name in zip(columns, names, strict=True)])


def _as_strings(column: pl.Series) -> list[pl.Series]:
    if column.dtype == pl.List(pl.String):
        return [column]
    if column.dtype.is_nested():
        return table_of({column.name: value} for value in column.to_list()).get_columns()
    if column.dtype == pl.Duration:
        return [column.dt.to_string()]
    if column.dtype == pl.Binary:  # old writers mark no column as text
        try:
            return [column.cast(pl.String)]
        except pl.exceptions.PolarsError:
            return [column.bin.encode("base64")]
    return [(column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)]
