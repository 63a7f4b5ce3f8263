"""Cells as a spreadsheet or a CSV file has them, to a table with named columns."""

import re
from collections.abc import Sequence

import polars as pl

from termsieve.corpus.columns import distinct_names
from termsieve.corpus.roles import named_for

TOP_ROWS = 200
_TITLE_ROWS = 30
_VALUE = re.compile(r"[\d\s.,:/+-]+")

Row = Sequence[str | None]


def filled(row: Row) -> list[str]:
    """The cells that are not blank."""
    return [cell for cell in row if cell and not cell.isspace()]


def names_columns(row: Row) -> bool:
    """Whether a cell is a usual name for a column of texts or labels."""
    cells = [cell for cell in filled(row) if len(cell) < 40]
    return bool(named_for("text", cells) or named_for("label", cells))


def header_row(top: Sequence[Row]) -> int:
    """Which of a table's first rows names its columns. Those above it are titles or blank."""
    counts = [len(filled(row)) for row in top]
    used = [number for number, count in enumerate(counts) if count]
    wide = [number for number in used[:_TITLE_ROWS] if counts[number] > 1]
    if not wide:
        return next((n for n in used[:3] if names_columns(top[n])), used[0] if used else 0)
    first = wide[0]
    if names_columns(top[first]):
        return first
    for number in wide[1:]:  # a title may take several cells: "Exported", "3 May"
        cells = filled(top[number])
        if _recurs(top, number):
            continue
        stands_out = counts[number] > max(counts[:number]) and not any(map(_VALUE.fullmatch, cells))
        if stands_out and (names_columns(cells) or not counts[number - 1]):
            return number
        if len(named_for("text", cells) + named_for("label", cells)) > 1:
            return number
    # A data frame's index has no name, so the header of one column of texts has one cell.
    lone = [number for number in used if number < first and names_columns(top[number])]
    return lone[-1] if lone and counts[first] == 2 else first


def _recurs(top: Sequence[Row], number: int) -> bool:
    """Whether a cell of this row comes again in its column, as values do and names do not."""
    row = top[number]
    return any(
        other != row and any(a == b for a, b in zip(row, other, strict=False) if a and a.strip())
        for other in top[number + 1 :]
    )


def named_table(cells: pl.DataFrame, header: Row | None) -> pl.DataFrame:
    """Name the columns of the rows under `header`, and leave out what holds no data.

    That is blank rows, blank columns without a name, and the header again where files were joined.
    """
    names = [(name or "").strip() for name in header or ()]
    names += [""] * (cells.width - len(names))
    if cells.width > 1:
        content = pl.all().str.contains(r"[^\s`]")  # backticks end a table copied from a chat
        blank = ~pl.any_horizontal(content.fill_null(False))
        again = pl.all_horizontal(
            pl.nth(number).fill_null("").str.strip_prefix("\ufeff") == (name or "")
            for number, name in enumerate(header or [""])
        )
        unwanted = cells.select(blank | again if header else blank).to_series()
    else:
        unwanted = cells.to_series().is_null()  # a quoted empty cell is an empty text
    if unwanted.any():
        cells = cells.filter(~unwanted)
    return pl.DataFrame(
        [
            (column.replace("", None) if (column == "").any() else column).alias(name)
            for column, given, name in zip(cells, names, distinct_names(names), strict=True)
            if given or column.str.contains(r"\S").any()
        ]
    )
