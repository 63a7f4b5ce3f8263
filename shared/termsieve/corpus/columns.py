"""Columns by the names that people give them."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

import polars as pl

from termsieve.errors import InputError

_REPEAT = re.compile(r" \(\d+\)$")


def name_key(name: str) -> str:
    """What is left of a name when letter case, spacing and Unicode form are ignored."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def distinct_names(names: Iterable[str | None]) -> list[str]:
    """Header cells as column names: a blank one is its number, a repeat is `Comment (2)`."""
    taken: dict[str, str] = {}
    repeats: dict[str, int] = {}
    for number, cell in enumerate(names, 1):
        name = first = (cell or "").strip() or str(number)
        while name_key(name) in taken:
            repeats[first] = repeats.get(first, 1) + 1
            name = f"{first} ({repeats[first]})"
        # polars takes these names for patterns. A space ends that, and lookups ignore it.
        taken[name_key(name)] = f"{name} " if re.fullmatch(r"\*|\^.*\$", name, re.S) else name
    return list(taken.values())


def families(table: pl.DataFrame) -> dict[str, list[str]]:
    """Each name in the header, with all the columns that bear it."""
    firsts: dict[str, str] = {}
    found: dict[str, list[str]] = {}
    for column in table.columns:
        first = firsts.get(name_key(_REPEAT.sub("", column)))
        first = first or firsts.setdefault(name_key(column), column)
        found.setdefault(first, []).append(column)
    return found


def find_column(table: pl.DataFrame, name: str) -> list[str]:
    """The columns called `name`: several, if the header repeats it."""
    if not table.width:
        raise InputError("The file has no rows.")
    named = families(table)
    known = {name_key(column): [column] for column in table.columns}
    known |= {name_key(first): columns for first, columns in named.items()}
    if columns := known.get(name_key(name)):
        return columns
    nearest = [known[key][0] for key in difflib.get_close_matches(name_key(name), known)]
    hint = f"The nearest: {listed(nearest)}." if nearest else f"There are: {listed(named, 12)}."
    if table.columns[:1] != ["1"]:
        hint += " If the file has no header row, use --no-header and name columns by number."
    raise InputError(f"There is no column {listed([name])}. {hint}")


def text_of(table: pl.DataFrame, name: str) -> pl.Series:
    """One string per row, never null. Several values are joined as paragraphs."""
    if not table.width:  # an empty JSON array names no columns, and has any
        return pl.Series(name, dtype=pl.String)
    columns = find_column(table, name)
    if holds_several(table, columns):
        return values_of(table, name).list.join("\n\n").fill_null("")
    return table[columns[0]].cast(pl.String).fill_null("")


def values_of(table: pl.DataFrame, name: str) -> pl.Series:
    """One list per row, of the values in that column that are not blank."""
    columns = find_column(table, name)
    cells = [table[column] for column in columns]
    if len(cells) > 1:  # one null list would make the whole row null
        cells = [column.fill_null([]) if column.dtype == pl.List else column for column in cells]
    values = pl.select(pl.concat_list(cells).cast(pl.List(pl.String))).to_series()
    return values.list.filter(pl.element().str.contains(r"\S")).alias(columns[0])


def holds_several(table: pl.DataFrame, columns: list[str]) -> bool:
    """Whether a row may have more than one value in `columns`."""
    return len(columns) > 1 or table[columns[0]].dtype == pl.List


def listed(values: Iterable[str], most: int = 5) -> str:
    """A few of the user's values, quoted and shortened, for a message."""
    values = list(values)
    shown = [repr(value if len(value) <= 40 else f"{value[:39]}…") for value in values[:most]]
    return ", ".join(shown) + (f" and {len(values) - most:,} more" if len(values) > most else "")
