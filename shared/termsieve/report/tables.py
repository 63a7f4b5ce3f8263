"""Tables for reading: columns of names, numbers, bars and prose, and shaded grids."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Self

import polars as pl

from termsieve.report.plots import Axis

LISTED = 200  # rows of a table on the page; its CSV file has all
SIDE = 40  # rows or columns of a grid
_NUMBERED = 10  # a grid with more columns has no room for numbers


@dataclass(frozen=True)
class Cell:
    """Plain text, and how to show it.

    Attributes:
        note: smaller text below.
        tone: a badge's kind, or a bar's colour: a class of the stylesheets.
        bar: where it starts and ends, in per cent, and for an interval where its dot is.
        marked: the start and end of a stretch of `text` to highlight.
    """

    text: str
    note: str = ""
    tone: str = ""
    bar: tuple[float, ...] = ()
    marked: tuple[int, int] | None = None


@dataclass(frozen=True)
class Column:
    """Cells under a heading. `kind` is name, number, bar or prose; `marks` are its axis's."""

    heading: str
    kind: str
    cells: Sequence[Cell]
    marks: Sequence[tuple[float, str]] = ()


@dataclass(frozen=True)
class Table:
    """Columns, of which the rows past `shown` are folded away. `total` counts unlisted ones too."""

    columns: Sequence[Column]
    shown: int = LISTED
    total: int = 0
    template = "table"

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        """The cells, row by row."""
        return list(zip(*(column.cells for column in self.columns), strict=True))


def names(
    heading: str, values: Iterable[object], notes: Iterable[str] = (), tones: Iterable[str] = ()
) -> Column:
    """Short texts. Those with a tone are badges."""
    cells = zip(values, list(notes) or repeat(""), list(tones) or repeat(""), strict=False)
    return Column(heading, "name", [Cell(_text(v, ""), note, tone) for v, note, tone in cells])


def numbers(heading: str, values: Iterable[float | None], form: str = ",.0f") -> Column:
    """Numbers in the format `form`."""
    return Column(heading, "number", [Cell(_text(value, form)) for value in values])


def prose(heading: str, values: Iterable[str | None]) -> Column:
    """Longer texts."""
    return Column(heading, "prose", [Cell(value or "") for value in values])


def bars(
    heading: str,
    values: Iterable[float],
    form: str = ",.0f",
    most: float | None = None,
    tones: Iterable[str] = (),
) -> Column:
    """Numbers with bars from zero. A full bar is `most`, or else the largest."""
    own = list(values)
    full = most or max(map(abs, own), default=0) or 1
    cells = [
        Cell(format(value, form), tone=tone, bar=(0, round(100 * abs(value) / full, 1)))
        for value, tone in zip(own, list(tones) or repeat(""), strict=False)
    ]
    return Column(heading, "bar", cells)


def intervals(
    axis: Axis, scores: Sequence[tuple[float, float, float]], tones: Iterable[str]
) -> Column:
    """Scores as dots on their intervals. Each is (low, high, score)."""
    cells = [
        Cell(f"{score[2]:.3f}", tone=tone, bar=tuple(axis.place(score).tolist()))
        for score, tone in zip(scores, tones, strict=True)
    ]
    return Column(axis.title, "bar", cells, axis.marks)


@dataclass(frozen=True)
class Grid:
    """Rows by columns of shaded cells. A cell is its text and its shade, from -100 to 100.

    Attributes:
        scale: what the lowest and the highest shade stand for.
    """

    row_title: str
    column_title: str
    columns: Sequence[str]
    rows: Sequence[tuple[str, Sequence[tuple[str, int] | None]]]
    scale: tuple[str, str]
    template = "grid"

    @classmethod
    def of(
        cls,
        cells: pl.DataFrame,
        rows: tuple[str, Sequence[str]],
        columns: tuple[str, Sequence[str]],
        form: str,
        scale: tuple[str, str],
    ) -> Self:
        """From each side's title and names, and a table of row, column, value and shade."""
        inside = cells.filter(pl.nth(0).is_in(rows[1]), pl.nth(1).is_in(columns[1]))
        found = {
            (row, column): (format(value, form), round(100 * max(-1, min(shade, 1))))
            for row, column, value, shade in inside.iter_rows()
        }
        lines = [(row, [found.get((row, column)) for column in columns[1]]) for row in rows[1]]
        return cls(rows[0], columns[0], columns[1], lines, scale)

    @property
    def dense(self) -> bool:
        """Whether cells show their numbers only when pointed at."""
        return len(self.columns) > _NUMBERED

    @property
    def signed(self) -> bool:
        """Whether any shade is below zero."""
        return any(cell and cell[1] < 0 for _, cells in self.rows for cell in cells)


@dataclass(frozen=True)
class Words:
    """A list of words, and how many more there are."""

    words: Sequence[str]
    more: int
    tone: str = ""
    template = "words"


def _text(value: object, form: str) -> str:
    return "–" if value is None else format(value, form)
