"""A column of dates, in the spellings of trackers and spreadsheets, to microseconds since 1970."""

import re
from datetime import date, datetime

import polars as pl

from termsieve.corpus.columns import listed
from termsieve.errors import InputError

_SECOND = 1_000_000
_DAY = 86_400 * _SECOND
_CLOCK = (
    r"(?i)(?:T|\b)(?<hour>[01]?\d|2[0-3]):(?<minute>[0-5]\d)(?::(?<second>[0-6]\d(?:[.,]\d+)?))?"
    r"\s*(?:(?<half>[ap])\.?m\.?)?\s*(?<zone>Z|UTC|GMT|[ECMP][SD]T|CES?T)?"
    r"(?:(?<sign>[+-])(?<hours>\d\d?):?(?<minutes>\d\d)?)?(?:\s*\([a-z ]+\))?"
)
_ZONES = dict(EST=-5, EDT=-4, CST=-6, CDT=-5, MST=-7, MDT=-6, PST=-8, PDT=-7, CET=1, CEST=2)  # noqa: C408
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_FILLER = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*|st|nd|rd|th|of|at|utc|gmt")
# Bare numbers, by their digits before the point: a pattern, its unit and the value at 1970.
_COUNTS = (
    (r"^\d{5}(\.\d+)?$", _DAY, 25_569),  # a spreadsheet's serial day
    (r"^\d{9,10}(\.\d+)?$", _SECOND, 0),
    (r"^\d{12,13}$", 1_000, 0),
)


class AmbiguousDates(InputError):
    """The dates can be read in more than one way."""


def parse_dates(cells: pl.Series, date_format: str | None = None) -> pl.Series:
    """Microseconds since 1970, null for a blank cell. A time without a zone is taken as UTC."""
    cells = cells.str.strip_chars().replace("", None)
    times = _recognised(cells) if date_format is None else _formatted(cells, date_format)
    unread = (times.is_null() & cells.is_not_null()).arg_true()
    if len(unread):
        remedy = (
            "Correct it, or give its form with --date-format, such as '%d/%m/%Y %H:%M'."
            if date_format is None
            else f"It does not fit --date-format {date_format!r}."
        )
        raise InputError(
            f"Row {unread[0] + 1:,} of {cells.name!r} is not a date: "
            f"{listed([cells[unread[0]]])}. {remedy}"
        )
    return times


def _formatted(cells: pl.Series, date_format: str) -> pl.Series:
    def read(cell: str) -> int | None:
        try:
            moment = datetime.strptime(cell, date_format)
        except (ValueError, re.error):
            return None
        zone = moment.utcoffset()
        since = moment.replace(tzinfo=None) - datetime(1970, 1, 1)
        return (since - zone if zone else since) // datetime.resolution

    known = cells.drop_nulls().unique()
    times = pl.Series([read(cell) for cell in known], dtype=pl.Int64)
    return cells.replace_strict(known, times, default=None, return_dtype=pl.Int64)


def _recognised(cells: pl.Series) -> pl.Series:
    for pattern, unit, epoch in _COUNTS:
        if cells.str.contains(pattern).all():
            return ((cells.cast(pl.Float64) - epoch) * unit / 1_000).round().cast(pl.Int64) * 1_000
    days = cells.str.replace(_CLOCK, " ")
    known = days.drop_nulls().unique(maintain_order=True)
    numbers = pl.Series(_read_days(known), dtype=pl.Date).cast(pl.Int64)
    midnight = days.replace_strict(known, numbers, default=None, return_dtype=pl.Int64) * _DAY
    return midnight + _time_of_day(cells)


def _time_of_day(cells: pl.Series) -> pl.Series:
    def number(name: str) -> pl.Expr:
        return pl.col(name).str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)

    half = pl.col("half").str.to_lowercase()
    hour = (number("hour") % 12 + 12 * (half == "p")).fill_null(number("hour"))
    zone = (number("hours") * 60 + number("minutes")) * (1 - 2 * pl.col("sign").eq_missing("-"))
    zone += pl.col("zone").str.to_uppercase().replace_strict(_ZONES, default=0) * 60
    seconds = (hour * 60 + number("minute") - zone) * 60 + number("second")
    parts = cells.str.extract_groups(_CLOCK).struct.unnest()
    return parts.select((seconds * _SECOND).round().cast(pl.Int64)).to_series()


def _read_days(spellings: pl.Series) -> list[date | None]:
    """Read every day in the one order of day, month and year that fits the column best."""
    parts = [
        [part for part in re.findall(r"\d+|[^\W\d]+", day.lower()) if not _FILLER.fullmatch(part)]
        for day in spellings
    ]
    dashed = spellings.str.contains("-").all()  # only then may a short year come first
    orders = ("dmy", "mdy", "ymd") if dashed else ("dmy", "mdy")
    readings = [[_day(day, order) for day in parts] for order in orders]
    fewest = min(reading.count(None) for reading in readings)
    best = [reading for reading in readings if reading.count(None) == fewest]
    if not fewest and any(reading != best[0] for reading in best):
        example = next(day for day, *ways in zip(spellings, *best, strict=True) if len({*ways}) > 1)
        raise AmbiguousDates(
            f"Day and month cannot be told apart in {spellings.name!r}, as in "
            f"{listed([example.strip()])}. Give the form with --date-format, "
            "such as '%d/%m/%Y' or '%m/%d/%Y %H:%M'."
        )
    return best[0]


def _day(parts: list[str], order: str) -> date | None:
    if len(parts) == 1 and len(parts[0]) in (4, 8):
        parts = [parts[0][:4], parts[0][4:6] or "1", parts[0][6:] or "1"]
    elif len(parts) == 2 and len(parts[0]) == 4 and parts[0].isdigit():
        parts = [*parts, "1"]
    if len(parts) != 3:
        return None
    if parts[0].isalpha():
        order = "mdy"
    elif len(parts[0]) == 4:
        order = "ymd"
    elif parts[1].isalpha():
        order = "dmy"
    day, month, year = (parts[order.index(letter)] for letter in "dmy")
    try:
        century = 0 if len(year) != 2 else 2000 if int(year) < 69 else 1900  # as strptime does
        number = _MONTHS.index(month[:3]) + 1 if month.isalpha() else int(month)
        return date(century + int(year), number, int(day)) if len(year) in (2, 4) else None
    except (ValueError, OverflowError):
        return None
