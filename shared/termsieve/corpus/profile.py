"""What a table holds, and the run that probably fits it."""

from typing import Any, Literal

import polars as pl
from pydantic import BaseModel, Field

from termsieve import limits
from termsieve.corpus.columns import families, holds_several, text_of, values_of
from termsieve.corpus.dates import AmbiguousDates, parse_dates
from termsieve.corpus.groups import fingerprints
from termsieve.corpus.labels import tally
from termsieve.corpus.roles import likely_id, named_for
from termsieve.errors import InputError

_SAMPLE_ROWS = 1_000
_SHOWN_VALUES = 50
_ROLES = ("text", "label", "author", "id", "group", "time")


class ValueCount(BaseModel):
    """A class, and the rows that have it."""

    value: str
    rows: int


class ColumnProfile(BaseModel):
    """One name in the header."""

    name: str
    kind: Literal["text", "category", "date", "number", "other", "empty"]
    role: str | None = Field(None, description=f"Its likely use: {', '.join(_ROLES)}.")
    several: bool = Field(description="Whether a row may have several values in it.")
    empty: int = Field(description="Rows with nothing in it.")
    distinct: int
    words: float = Field(description="Mean words in a cell that has any, from a sample of rows.")
    example: str
    values: list[ValueCount] = Field([], description="A category's commonest values.")


class Profile(BaseModel):
    """A table at a glance."""

    rows: int
    columns: list[ColumnProfile]
    suggested: dict[str, Any] = Field(description="The likely settings of a job of that `kind`.")
    kind: Literal["select", "authors"] = Field(description="The kind of run that fits.")
    empty_texts: int = Field(description="Rows with nothing in the suggested text columns.")
    repeated_texts: int = Field(description="Rows that repeat an earlier row's text.")


def profile(table: pl.DataFrame) -> Profile:
    """Describe `table`. Counts are exact; what a column is for is judged on a sample of rows.

    If its header is plainly a row of data, this describes it as read without one, and suggests so.
    """
    columns = {name: _describe(table, name, named) for name, named in families(table).items()}
    roles = _assign_roles(table, columns)
    for role, names in roles.items():
        for name in names:
            columns[name].role = role
    if _header_is_data(columns, roles):
        numbers = [str(number + 1) for number in range(table.width)]
        first = pl.DataFrame([table.columns], numbers, orient="row")
        found = profile(
            pl.concat([first, table.rename(dict(zip(table.columns, numbers, strict=True)))])
        )
        found.suggested["header"] = False
        return found
    kind: Literal["select", "authors"] = "authors" if roles["author"] else "select"
    suggested: dict[str, Any] = {"text": roles["text"]} if roles["text"] else {}
    if kind == "authors" and roles["text"]:
        suggested["text"] = max(roles["text"], key=lambda n: (n == "text", columns[n].words))
    suggested |= {role: roles[role][0] for role in ("label", "author", "group") if roles[role]}
    if roles["label"] and (label := columns[roles["label"][0]]).several:
        suggested["positive"] = _likely_positive(label, table.height)
    empty = repeated = 0
    if roles["text"]:
        prints = fingerprints(pl.DataFrame([text_of(table, name) for name in roles["text"]]))
        empty = prints.null_count()
        repeated = table.height - empty - prints.drop_nulls().n_unique()
    return Profile(
        rows=table.height,
        columns=list(columns.values()),
        suggested=suggested,
        kind=kind,
        empty_texts=empty,
        repeated_texts=repeated,
    )


def _header_is_data(columns: dict[str, ColumnProfile], roles: dict[str, list[str]]) -> bool:
    """Whether the label column is named like one of its labels, and the text column by a text."""
    return (
        any(name == count.value for name in roles["label"] for count in columns[name].values)
        and any(len(name.split()) > 2 for name in roles["text"])
        and not any(column.several for column in columns.values())
    )


def _describe(table: pl.DataFrame, name: str, named: list[str]) -> ColumnProfile:
    several = holds_several(table, named)
    table = table[named]
    if several:
        lists = values_of(table, name).list.unique(maintain_order=True)
        cells = lists.explode().drop_nulls()
        empty = int((lists.list.len().fill_null(0) == 0).sum())
    else:
        cells = text_of(table, name)
        cells = cells.filter(cells.str.contains(r"\S"))
        empty = table.height - len(cells)
    sample = cells.gather_every(max(1, len(cells) // _SAMPLE_ROWS)).str.slice(0, 2_000)
    column = ColumnProfile(
        name=name,
        kind="other" if len(cells) else "empty",
        several=several,
        empty=empty,
        distinct=cells.hash().n_unique(),
        words=round(sample.str.count_matches(r"\S+").sum() / max(len(sample), 1), 1),
        example=" ".join("".join(sample.head(1)).split())[:80],
    )
    if not len(cells):
        return column
    repeats = column.distinct <= max(len(cells) / 2, min(0.8 * len(cells), 10), 2)
    numeric = sample.str.strip_chars().cast(pl.Float64, strict=False).null_count() == 0
    if column.words < 8 and (not numeric or named_for("time", [name])) and _dates(sample):
        column.kind = "date"
    elif repeats and column.words < 5 and column.distinct <= 5 * limits.AUTHORS:
        classes = tally(cells)
        column.kind, column.distinct = "category", classes.height
        column.values = [
            ValueCount(value=value, rows=rows)
            for value, rows in classes.select("name", "rows").head(_SHOWN_VALUES).iter_rows()
        ]
    elif numeric:
        column.kind = "number"
    elif column.words >= 2:
        column.kind = "text"
    return column


def _dates(sample: pl.Series) -> bool:
    try:
        parse_dates(sample.gather_every(5))
    except InputError as error:
        return isinstance(error, AmbiguousDates)
    return True


def _assign_roles(table: pl.DataFrame, columns: dict[str, ColumnProfile]) -> dict[str, list[str]]:
    def of_kind(*kinds: str) -> list[str]:
        return [name for name, column in columns.items() if column.kind in kinds]

    varied = [name for name, column in columns.items() if column.distinct > 1]
    classes = [name for name in of_kind("category") if name in varied or columns[name].several]
    longest = sorted(of_kind("text"), key=lambda name: -columns[name].words)
    texts = named_for("text", of_kind("text")) or longest[:1]
    texts = texts or named_for("text", of_kind("category", "other"))
    groups = named_for("group", varied)[:1]
    labels = named_for("label", classes)[:1]
    authors = [] if labels else named_for("author", varied)[:1]
    if not labels and not authors:
        # The fewest classes and, of equals, the last column: that is where labels usually are.
        rest = [name for name in reversed(classes) if name not in texts + groups]
        rest.sort(key=lambda name: (columns[name].empty > table.height / 2, columns[name].distinct))
        labels = [name for name in rest if columns[name].distinct <= limits.CLASSES][:1]
    return {
        "text": texts,
        "label": labels,
        "author": authors,
        "id": list(filter(None, [likely_id(table)])),
        "group": groups,
        "time": (named_for("time", of_kind("date")) or of_kind("date"))[:1],
    }


def _likely_positive(label: ColumnProfile, rows: int) -> str:
    """The commonest label that at most half the rows have."""
    return next((v for v in label.values if v.rows <= rows / 2), label.values[-1]).value
