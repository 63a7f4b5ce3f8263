"""Tables to files, with the user's text kept as text."""

import io
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import polars as pl
import polars.selectors as cs

from termsieve.errors import InputError, LimitError

_NUMBER = r"^\s*[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?\s*$"
_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_UNITS = 1_048_575, 16_384, 32_767


def write_table(table: pl.DataFrame, path: Path) -> None:
    """Write `table` in the format that the suffix names. The file is whole, or as it was."""
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise InputError(f"Cannot write {path.name!r}: end its name in {', '.join(_WRITERS)}.")
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                write(table, file)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {str(path)!r}: {error.strerror or error}.") from None


def csv_bytes(table: pl.DataFrame) -> bytes:
    """`table` as a CSV file that is safe to open in a spreadsheet."""
    file = io.BytesIO()
    _write_csv(table, file)
    return file.getvalue()


def _flat(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(
        cs.list().cast(pl.List(pl.String)).list.join(", "),
        (cs.categorical() | cs.enum()).cast(pl.String),
    )


def _inert(cells: pl.Expr) -> pl.Expr:
    """An apostrophe before whatever a spreadsheet would run."""
    runs = cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)
    return pl.when(runs).then("'" + cells).otherwise(cells).name.keep()


def _write_csv(table: pl.DataFrame, file: BinaryIO, separator: str = ",") -> None:
    names = pl.DataFrame({"name": table.columns}).select(_inert(pl.col("name")))
    names.transpose().write_csv(file, separator=separator, include_header=False)
    cells = _flat(table).with_columns(_inert(cs.string()))
    cells.write_csv(file, separator=separator, include_header=False)


def _write_xlsx(table: pl.DataFrame, file: BinaryIO) -> None:
    from xlsxwriter import Workbook

    table = _flat(table)
    _check_fits_sheet(table)
    options = {"constant_memory": True, "nan_inf_to_errors": True, "use_zip64": True}
    with Workbook(file, options) as book:
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.write_row(0, 0, table.columns, book.add_format({"bold": True}))
        for number, row in enumerate(table.iter_rows(), 1):
            sheet.write_row(number, 0, row)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, table.height, table.width - 1)


def _check_fits_sheet(table: pl.DataFrame) -> None:
    remedy = "Write .csv, .jsonl or .parquet instead."
    if table.height > _SHEET_ROWS or table.width > _SHEET_COLUMNS:
        raise LimitError(
            f"A sheet holds {_SHEET_ROWS:,} rows of {_SHEET_COLUMNS:,} columns, "
            f"and this table has {table.height:,} of {table.width:,}. {remedy}"
        )
    for column in table.select(cs.string()):
        # Excel counts UTF-16 units.
        units = column.str.len_chars() + column.str.count_matches(r"[\x{10000}-\x{10FFFF}]")
        if len(long := (units > _CELL_UNITS).arg_true()):
            raise LimitError(
                f"Row {long[0] + 1:,} of {column.name!r} has {units[long[0]]:,} characters, "
                f"and a sheet's cell holds {_CELL_UNITS:,}. {remedy}"
            )


_WRITERS: dict[str, Callable[[pl.DataFrame, BinaryIO], None]] = {
    ".csv": _write_csv,
    ".tsv": lambda table, file: _write_csv(table, file, "\t"),
    ".jsonl": lambda table, file: table.write_ndjson(file),
    ".parquet": lambda table, file: table.write_parquet(file),
    ".xlsx": _write_xlsx,
}
