"""A table and the meaning of its columns, to a corpus."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termsieve.corpus.columns import find_column, listed, text_of
from termsieve.corpus.corpus import Corpus
from termsieve.corpus.dates import parse_dates
from termsieve.corpus.groups import fingerprints, link_fingerprints
from termsieve.corpus.labels import UNLABELLED, read_labels
from termsieve.corpus.roles import likely_id
from termsieve.corpus.settings import ColumnSettings
from termsieve.errors import InputError


def build_corpus(table: pl.DataFrame, settings: ColumnSettings) -> Corpus:
    """The labelled rows of `table`. Whatever is merged or left out gets a notice."""
    fields = list(dict.fromkeys(find_column(table, name)[0] for name in settings.text))
    id_column = find_column(table, settings.id)[0] if settings.id else likely_id(table)
    _check_fields(table, fields, settings.label, id_column)
    if table.is_empty():
        raise InputError("The file has a header but no rows.")

    labels = read_labels(table, settings.label, settings.positive)
    notices = list(labels.notices)
    kept = labels.indices != UNLABELLED
    if missing := int((~kept).sum()):
        notices.append(f"Rows without a label, left out of training: {missing:,}.")

    times = None
    if settings.time is not None:
        dates = parse_dates(text_of(table, settings.time), settings.date_format)
        dated = dates.is_not_null().to_numpy()
        if missing := int((kept & ~dated).sum()):
            notices.append(f"Rows without a date, left out of training: {missing:,}.")
        kept &= dated
        counts = np.bincount(labels.indices[kept], minlength=len(labels.classes))
        if not counts.all():
            lost = listed([labels.classes[counts.argmin()]])
            raise InputError(f"No row of the class {lost} has a date in {settings.time!r}.")
        times = dates.filter(kept).to_numpy()

    texts = pl.DataFrame([text_of(table, field) for field in fields])
    texts = texts.filter(kept)
    prints = fingerprints(texts)
    values = None if settings.group is None else text_of(table, settings.group)
    groups = link_fingerprints(prints, None if values is None else values.filter(kept))
    notices += _text_notices(prints, labels.indices[kept])
    if blank := [field.name for field in texts if not field.str.contains(r"\S").any()]:
        notices.append(f"Text columns that are empty in every row: {listed(blank)}.")
    ids = text_of(table, id_column) if id_column else pl.int_range(1, table.height + 1, eager=True)
    return Corpus(
        texts=texts,
        ids=ids.cast(pl.String).alias(id_column or "row").filter(kept),
        labels=labels.indices[kept],
        classes=labels.classes,
        groups=groups,
        times=times,
        notices=tuple(notices),
    )


def _check_fields(
    table: pl.DataFrame, fields: list[str], label: str, id_column: str | None
) -> None:
    labels = find_column(table, label)
    for field in fields:
        if set(find_column(table, field)) & set(labels):
            raise InputError(
                f"{field!r} is the label column, so as --text it would give the answer away."
            )
        if field == id_column or _looks_like_id(text_of(table, field)):
            raise InputError(
                f"{field!r} is an id, not a text: it says nothing about new rows. "
                "Leave it out of --text."
            )


def _looks_like_id(cells: pl.Series) -> bool:
    codes = r"^\s*[\w#.:/-]*\d[\w.:/-]*\s*$"
    sample = cells.head(1_000)
    return (
        len(sample) >= 10
        and sample.str.contains(codes).all()
        and sample.str.contains(r"\p{L}").any()  # bare numbers are refused as having no words
        and sample.n_unique() == len(sample)
    )


def _text_notices(prints: pl.Series, labels: NDArray[np.int32]) -> list[str]:
    if prints.null_count() == len(prints):
        raise InputError("Every labelled row has an empty text. Check the --text columns.")
    notices = []
    if empty := prints.null_count():
        notices.append(f"Rows with an empty text: {empty:,}.")
    rows = pl.DataFrame({"text": prints, "label": labels}).drop_nulls()
    distinct = rows["text"].n_unique()
    if repeats := rows.height - distinct:
        notices.append(
            f"Rows that repeat an earlier text, and stay with it in every split: {repeats:,}."
        )
        if disputed := rows.n_unique() - distinct:
            notices.append(f"Repeats whose label differs from the earlier row's: {disputed:,}.")
    return notices
