"""A column of labels, as people type them, to numbered classes."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termsieve import limits
from termsieve.corpus.columns import find_column, holds_several, listed, text_of, values_of
from termsieve.errors import InputError

UNLABELLED = -1
_WHOLE = r"^([+-]?\d+)[.,]0+$"
_YES = re.compile(r"1|true|yes|y|pos|positive", re.IGNORECASE)


@dataclass(frozen=True)
class Labels:
    """Each row's index into `classes`, or `UNLABELLED`. Of two classes, the second is positive."""

    indices: NDArray[np.int32]
    classes: tuple[str, ...]
    notices: tuple[str, ...]


def label_key(label: pl.Expr) -> pl.Expr:
    """What the spellings of one label share. Null for a blank."""
    seen = label.str.normalize("NFKC").str.replace_all(r"[\x{200B}\x{FEFF}]", "")
    spaced = seen.str.replace_all(r"\s+", " ").str.strip_chars().str.replace(r"(\w)\.$", "$1")
    return spaced.str.to_lowercase().str.replace(_WHOLE, "$1").replace("", None)


def tally(labels: pl.Series) -> pl.DataFrame:
    """A row per class, commonest first: `key`, `name`, `rows` and its `spellings`."""
    counted = labels.alias("spelling").value_counts(name="rows")
    return (
        counted.with_columns(key=label_key(pl.col("spelling")))
        .drop_nulls("key")
        .sort("rows", "spelling", descending=[True, False])
        .group_by("key")
        .agg(
            name=pl.col("spelling").first(),
            rows=pl.col("rows").sum(),
            spellings=pl.col("spelling"),
        )
        .with_columns(pl.col("name").str.strip_chars().str.replace(_WHOLE, "$1"))
        .sort("rows", "key", descending=[True, False])
    )


def read_labels(table: pl.DataFrame, column: str, positive: str | None) -> Labels:
    """The classes in `column`, or `positive` against the rest."""
    if holds_several(table, find_column(table, column)):
        values = values_of(table, column)
        if positive is not None:
            return _has_label(values, positive)
        if (values.list.len() > 1).any():
            raise InputError(
                f"Rows have several labels in {column!r}. Name the one to find with --positive: "
                f"{listed(tally(values.explode())['name'])}."
            )
    labels = text_of(table, column)
    classes = tally(labels)
    if classes.is_empty():
        raise InputError(f"The column {column!r} holds no labels: every cell is empty.")
    rows = int(classes["rows"].sum())
    if classes.height > max(2, 0.8 * rows):
        raise InputError(
            f"Nearly every value in {column!r} is different ({classes.height:,} in {rows:,} rows), "
            "so it is an id or a text. --label needs a column of classes."
        )
    if positive is not None and classes.height != 2:
        return _against_rest(labels, classes, positive)
    if classes.height == 1:
        raise InputError(
            f"Every label in {column!r} is {listed(classes['name'])}, and two classes are needed. "
            "If an empty cell means the other class, name this one with --positive."
        )
    limits.check_limit(
        "classes", classes.height, limits.CLASSES, "Merge some, or name one with --positive."
    )
    if classes.height == 2:
        chosen = _rarer(classes) if positive is None else _named(classes, positive, column)
        classes = classes.sort(pl.col("key") == chosen["key"][0])
    else:
        classes = classes.sort("key")
    indices = _number(labels, classes.with_row_index("index"))
    return Labels(indices, tuple(classes["name"]), _merged(classes))


def _rarer(classes: pl.DataFrame) -> pl.DataFrame:
    if classes["rows"][0] == classes["rows"][1] and _YES.fullmatch(classes["key"][0]):
        return classes[0]
    return classes[1]


def _named(classes: pl.DataFrame, positive: str, column: str) -> pl.DataFrame:
    chosen = classes.filter(pl.col("key") == label_key(pl.lit(positive)))
    if chosen.is_empty():
        raise InputError(
            f"No row has the label {listed([positive])} in {column!r}. "
            f"Its labels: {listed(classes['name'], 10) or 'none'}."
        )
    return chosen


def _against_rest(labels: pl.Series, classes: pl.DataFrame, positive: str) -> Labels:
    chosen = _named(classes, positive, labels.name)
    indices = _number(labels, classes.with_columns(index=pl.col("key") == chosen["key"][0]))
    notices = _merged(chosen)
    if classes.height == 1:
        indices = np.maximum(indices, 0)
        notices += (f"{labels.name!r} has one label only, so an empty cell counts as negative.",)
    return _two_classes(indices, chosen["name"][0], notices)


def _has_label(values: pl.Series, positive: str) -> Labels:
    chosen = _named(tally(values.explode()), positive, values.name)
    has = values.list.eval(pl.element().is_in(chosen["spellings"][0].to_list())).list.any()
    notices = _merged(chosen)
    if bare := int((values.list.len() == 0).sum()):
        notices += (f"Rows with nothing in {values.name!r} count as negative: {bare:,}.",)
    indices = has.cast(pl.Int32).fill_null(UNLABELLED).to_numpy()
    return _two_classes(indices, chosen["name"][0], notices)


def _two_classes(indices: NDArray[np.int32], name: str, notices: tuple[str, ...]) -> Labels:
    if not (indices == 0).any():
        raise InputError(f"Every row has the label {listed([name])}, and two classes are needed.")
    return Labels(indices, (f"not {name}", name), notices)


def _number(labels: pl.Series, classes: pl.DataFrame) -> NDArray[np.int32]:
    known = classes.explode("spellings")
    return labels.replace_strict(
        known["spellings"], known["index"].cast(pl.Int32), default=UNLABELLED, return_dtype=pl.Int32
    ).to_numpy()


def _merged(classes: pl.DataFrame) -> tuple[str, ...]:
    return tuple(
        f"The labels {listed(spellings)} count as one class, {listed([name])}."
        for name, spellings in classes.select("name", "spellings").iter_rows()
        if len(spellings) > 1
    )
