"""Excel workbooks."""

import re
import zipfile
from pathlib import Path

import fastexcel
import polars as pl

from termsieve.corpus.columns import listed, name_key
from termsieve.corpus.formats.grid import TOP_ROWS, header_row, named_table
from termsieve.corpus.formats.sizes import CHUNK_BYTES, check_bytes, check_shape
from termsieve.corpus.settings import ReadSettings
from termsieve.errors import InputError

_CELL = re.compile(rb"""\sr=["']([A-Za-z]+)(\d{1,12})["'][^<>/]*>""")


def read_workbook(path: Path, settings: ReadSettings) -> pl.DataFrame:
    """The table on the named sheet, or on the only sheet that has one."""
    if zipfile.is_zipfile(path):
        _check_extent(path)
    try:
        book = fastexcel.read_excel(path.read_bytes())  # as bytes, so that no suffix misleads it
        cells = _choose(book, settings.sheet).to_polars()
    except fastexcel.FastExcelError as error:
        raise InputError(
            f"The workbook is damaged, has a password or is no workbook: "
            f"{str(error).splitlines()[0]!r}. Save it again as .xlsx or .csv."
        ) from None
    cells = cells.select(pl.all().cast(pl.String))
    if cells.select(pl.any_horizontal(pl.all().str.contains("\r", literal=True).any())).item():
        cells = cells.select(pl.all().str.replace_all("\r\n?", "\n"))
    if not settings.header:
        return named_table(cells, None)
    start = header_row(cells.head(TOP_ROWS).rows())
    return named_table(cells.slice(start + 1), cells.row(start))


def _choose(book: fastexcel.ExcelReader, wanted: str | None) -> fastexcel.ExcelSheet:
    names = [n for n in book.sheet_names if wanted is None or name_key(n) == name_key(wanted)]
    if not names:
        raise InputError(
            f"There is no sheet {listed([wanted or ''])}. There are: {listed(book.sheet_names)}."
        )
    sheets = [book.load_sheet(name, header_row=None, dtypes="string") for name in names]
    sheets = [sheet for sheet in sheets if sheet.height and sheet.width]
    sheets = [sheet for sheet in sheets if sheet.visible == "visible"] or sheets
    # A cover or a page of notes has one column or one row, and is shorter than the data.
    longest = max((sheet.height for sheet in sheets), default=0)
    sheets = [s for s in sheets if min(s.height, s.width) > 1 or s.height == longest]
    if not sheets:
        raise InputError("The workbook is empty." if wanted is None else "The sheet is empty.")
    if len(sheets) > 1:
        raise InputError(
            f"Several sheets hold a table: {listed(sheet.name for sheet in sheets)}. "
            "Name one with --sheet, or save it as a file of its own."
        )
    return sheets[0]


def _check_extent(path: Path) -> None:
    """A sheet is loaded as a full rectangle, so one far cell could take all the memory."""
    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            rows, columns, tail = 0, 0, b""
            with archive.open(member) as file:  # reading it through also proves its stated size
                while chunk := file.read(CHUNK_BYTES):
                    if "worksheets/" in member.filename and (found := _CELL.findall(tail + chunk)):
                        letters, numbers = map(set, zip(*found, strict=True))
                        rows = max(rows, *map(int, numbers))
                        columns = max(columns, *map(_column_number, letters))
                        check_shape(rows, columns)
                    tail = chunk[-200:]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[:-6:-1]))
