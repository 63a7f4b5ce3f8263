"""CSV and its kin: find the separator and the header, then let polars read."""

import csv
import io
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl

from termsieve import limits
from termsieve.corpus.formats.decoding import as_text, codec_of
from termsieve.corpus.formats.grid import TOP_ROWS, filled, header_row, named_table, names_columns
from termsieve.corpus.formats.sizes import CHUNK_BYTES, check_shape
from termsieve.corpus.settings import ReadSettings
from termsieve.errors import InputError

_SEPARATORS = "\t,;|"
_ONE_COLUMN = "\x1f"  # a separator that no text has
_QUOTE, _NEWLINE = b'"\n'
_BATCH_CELLS = 100_000

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Layout:
    """How a file is laid out, going by its first rows.

    Attributes:
        header: the cells of the header row, if there is one.
        skipped: the lines before the first row of data.
        regular: the share of rows that are as wide as most.
    """

    separator: str
    header: list[str] | None
    skipped: int
    width: int
    regular: float

    @property
    def spaced(self) -> bool:
        """Whether a space follows each separator, as people type it."""
        rest = (self.header or [])[1:]
        return bool(rest) and all(cell.startswith(" ") for cell in rest)


def find_layout(head: str, has_header: bool) -> Layout:
    """The layout that makes the most regular table of a file that starts with `head`."""
    layouts = [_layout(head, separator, has_header) for separator in _SEPARATORS]
    single = _layout(head, _ONE_COLUMN, has_header)

    def named(layout: Layout) -> bool:
        return names_columns(layout.header or [])

    def plausible(layout: Layout) -> bool:
        if layout.width == 1:
            return False
        if named(layout) or layout.skipped == single.skipped > 0:
            return True
        return layout.regular >= 0.8 and not named(single)

    return max(
        filter(plausible, layouts),
        key=lambda layout: (named(layout), layout.regular, -layout.skipped),
        default=single,
    )


def is_prose(head: str, layout: Layout) -> bool:
    """Whether the file is one running text, and no table."""
    if layout.header is None or names_columns(layout.header):
        return False
    if layout.width == 1:
        return not re.fullmatch(r"\w+", "".join(layout.header))
    if layout.regular > 0.95 and head.count("\n") >= 10:
        return False
    wordy = any(len(cell.split()) > 5 for cell in layout.header)
    return wordy or layout.spaced or not all(layout.header[1:]) or layout.regular < 0.8


def _layout(head: str, separator: str, has_header: bool) -> Layout:
    reader = csv.reader(io.StringIO(head), delimiter=separator)
    top = [(row, reader.line_num) for row in islice(reader, TOP_ROWS)]
    rows = [row for row, _ in top]
    start = header_row(rows) if has_header else 0
    widths = Counter(len(row) for row in rows[start:] if filled(row))
    usual, count = max(widths.items(), key=lambda item: item[::-1], default=(1, 0))
    regular = count / max(widths.total(), 1)
    if not has_header:
        return Layout(separator, None, 0, usual, regular)
    header, skipped = top[start]
    return Layout(separator, header, skipped, max(len(header), 1), regular)


def read_delimited(
    path: Path, layout: Layout, settings: ReadSettings, scratch: Path
) -> pl.DataFrame:
    """The table in a delimited file."""
    check_shape(0, layout.width)
    if not _is_plain_utf8(path, settings.encoding):
        with (
            as_text(path.open("rb"), settings.encoding) as text,
            scratch.open("w", encoding="utf-8", newline="") as copy,
        ):
            shutil.copyfileobj(text, copy, CHUNK_BYTES)
        path = scratch
    if _is_well_quoted(path, layout) and not layout.spaced and not _is_unquoted(path, layout):
        try:
            cells = pl.read_csv(
                path,
                has_header=False,
                separator=layout.separator,
                skip_lines=layout.skipped,
                schema=dict.fromkeys(map(str, range(layout.width)), pl.String),
                missing_columns="insert",
                raise_if_empty=False,
                glob=False,
            )
            return named_table(cells, layout.header)
        except pl.exceptions.PolarsError:
            pass  # the careful reader either copes or names the line
    header = layout.header
    if header and layout.spaced:
        header = [cell.strip().strip('"') for cell in header]
    return named_table(_read_carefully(path, layout), header)


def _is_plain_utf8(path: Path, encoding: str | None) -> bool:
    with path.open("rb") as file:
        if codec_of(file.read(4), encoding) != "utf-8":
            return False
        file.seek(0)
        return not any(b"\r" in chunk for chunk in iter(lambda: file.read(CHUNK_BYTES), b""))


def _is_well_quoted(path: Path, layout: Layout) -> bool:
    """Whether quotes only ever enclose whole cells: polars misreads some others without a word.

    The same pass counts the rows, so that too many are refused before any is held.
    """
    borders = np.zeros(256, bool)
    borders[[_QUOTE, _NEWLINE, ord(layout.separator)]] = True
    inside, rows, before = 0, 0, b"\n"
    with path.open("rb") as file:
        for _ in range(layout.skipped):
            file.readline()
        while chunk := file.read(CHUNK_BYTES):
            data = np.frombuffer(before + chunk + (file.peek(1)[:1] or b"\n"), np.uint8)
            quotes = np.flatnonzero(data[1:-1] == _QUOTE)
            opening, closing = quotes[inside::2], quotes[1 - inside :: 2]
            if not (borders[data[opening]].all() and borders[data[closing + 2]].all()):
                return False
            ends = np.flatnonzero(data[1:-1] == _NEWLINE)
            rows += int(np.count_nonzero(np.searchsorted(quotes, ends) % 2 == inside))
            check_shape(rows, layout.width)
            inside, before = (inside + len(quotes)) % 2, chunk[-1:]
    return not inside


def _is_unquoted(path: Path, layout: Layout) -> bool:
    """Whether this is a TSV file in which each line is a row, although a quote is left open.

    Many programs write tabs and no quoting. Read with quoting, such a file would lose rows.
    """
    return layout.separator == "\t" and _lines_are_rows(path, layout) > 0


def _lines_are_rows(path: Path, layout: Layout) -> int:
    """How many lines leave a quote open, or -1 unless every line has one cell for each column."""
    unpaired, separator = 0, layout.separator.encode()
    with path.open("rb") as file:
        for line in islice(file, layout.skipped, None):
            if line.count(separator) != layout.width - 1 and not line.isspace():
                return -1
            unpaired += line.count(b'"') % 2
    return unpaired


def _read_carefully(path: Path, layout: Layout) -> pl.DataFrame:
    if not _is_unquoted(path, layout):
        try:
            return _gather(path, layout, quoted=True)
        except csv.Error as error:
            if _lines_are_rows(path, layout) < 0 or _starts_quoted(path, layout):
                raise InputError(str(error)) from None
    return _gather(path, layout, quoted=False)


def _starts_quoted(path: Path, layout: Layout) -> bool:
    """Whether the writer quotes its cells, so that its quotes cannot be taken as text."""
    with path.open("rb") as file:
        return layout.width == 1 or b'"' in b"".join(islice(file, layout.skipped))


def _gather(path: Path, layout: Layout, quoted: bool) -> pl.DataFrame:
    parts, count = [pl.DataFrame(schema={str(n): pl.String for n in range(layout.width)})], 0
    with as_text(path.open("rb"), None) as text:
        if path.stat().st_size > 2 * limits.ROWS:  # count the rows before any is held
            check_shape(sum(1 for _ in islice(_rows(text, layout, quoted), limits.ROWS + 1)))
            text.seek(0)
        rows = _rows(text, layout, quoted)
        while batch := list(islice(rows, max(100, _BATCH_CELLS // layout.width))):
            width = max(layout.width, *map(len, batch))
            check_shape(count := count + len(batch), max(width, parts[-1].width))
            padded = [row + [None] * (width - len(row)) for row in batch]
            schema = dict.fromkeys(map(str, range(width)), pl.String)
            parts.append(pl.DataFrame(padded, schema, orient="row"))
    check_shape(count, max(part.width for part in parts))
    return pl.concat(parts, how="diagonal")


def _rows(text: IO[str], layout: Layout, quoted: bool) -> Iterator[list[str]]:
    reader = csv.reader(
        islice(text, layout.skipped, None),
        delimiter=layout.separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=layout.spaced,
        strict=True,
    )
    line, width = layout.skipped + 1, layout.width
    try:
        for row in reader:
            if layout.header is not None and len(row) > width and filled(row[width:]):
                raise InputError(
                    f"Line {line:,} has {len(row):,} cells, and the header has {layout.width:,}. "
                    f"A text with {layout.separator!r} in it must be in double quotes."
                )
            if row:
                yield row if layout.header is None else row[:width]
            line = layout.skipped + reader.line_num + 1
    except csv.Error:
        raise csv.Error(
            f"A quoted cell in the row at line {line:,} does not end properly. Either the file is "
            'cut short, or a quote inside the text is not doubled ("").'
        ) from None
