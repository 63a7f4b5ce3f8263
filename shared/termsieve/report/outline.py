"""What a report is made of. Every string here is plain text; only the templates write markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from termsieve.report.plots import Plot, Traces
from termsieve.report.tables import Grid, Table, Words

Result = dict[str, Any]
Tables = dict[str, pl.DataFrame]


@dataclass(frozen=True)
class Figure:
    """A plot or table, how to read it, and the files that hold its data."""

    title: str
    caption: str
    files: Sequence[str]
    body: Plot | Traces | Table | Grid | Words
    wide: bool = False


@dataclass(frozen=True)
class Section:
    """Figures on one question. A section with none is left out."""

    title: str
    figures: Sequence[Figure]


@dataclass(frozen=True)
class Outline:
    """A report's own content. The page adds the run's summary, notices and settings.

    Attributes:
        warnings: a few words on each reason for doubt. The summary explains them.
        headlines: the main numbers, each with what it is.
    """

    title: str
    subtitle: str
    warnings: Sequence[str]
    headlines: Sequence[tuple[str, str]]
    sections: Sequence[Section]


def counted(number: float, noun: str) -> str:
    """As in "1 term" and "1,200 terms"."""
    return f"{number:,.0f} {noun}{'s' * (round(number) != 1)}"
