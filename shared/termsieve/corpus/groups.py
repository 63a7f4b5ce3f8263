"""Which rows must stay on one side of every split."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

_SLICE_BYTES = 4 * 1024**2


def fingerprints(texts: pl.DataFrame) -> pl.Series:
    """A number per row, equal where only letter case or white space differs. Null if empty."""
    # In slices, so that the folded copies of the text never exist all at once.
    rows = max(1, int(texts.height * _SLICE_BYTES // max(texts.estimated_size(), 1)))
    parts = [_fingerprints(part) for part in texts.iter_slices(rows)]
    return pl.concat(parts) if parts else pl.Series(dtype=pl.UInt64)


def _fingerprints(texts: pl.DataFrame) -> pl.Series:
    text = texts.select(pl.concat_str(pl.all().fill_null(""), separator=" ")).to_series()
    text = text.str.replace_all(r"\s{2,}|[^\S ]", " ").str.strip_chars().str.to_lowercase()
    numbers = text.hash()
    # Normalising is slow, and changes neither Latin letters nor punctuation.
    marked = text.str.contains(r"[^\x00-\x{2FF}\x{2010}-\x{206F}]").arg_true()
    numbers = numbers.scatter(marked, text[marked].str.normalize("NFC").hash())
    return numbers.scatter((text == "").arg_true(), None)


def link_groups(texts: pl.DataFrame, groups: pl.Series | None) -> NDArray[np.int64]:
    """Number the rows from 0, alike where a chain of shared texts or group values links them.

    An empty text or group value links nothing: it says nothing about where a row came from.
    """
    return link_fingerprints(fingerprints(texts), groups)


def link_fingerprints(prints: pl.Series, groups: pl.Series | None) -> NDArray[np.int64]:
    """`link_groups`, for texts whose fingerprints are at hand."""
    first = _first_rows(prints)
    if groups is not None and len(first):
        values = groups.cast(pl.String).str.strip_chars().str.to_lowercase().replace("", None)
        size = len(first)
        links = coo_array((np.ones(size, bool), (first, _first_rows(values))), shape=(size, size))
        # The rows of one value all link to its first row, and that row links to its own text.
        first = _first_rows(pl.Series(connected_components(links, directed=False)[1][first]))
    return np.cumsum(first == np.arange(len(first)), dtype=np.int64)[first] - 1


def _first_rows(values: pl.Series) -> NDArray[np.int64]:
    """For each row, the first row with the same value. A null equals nothing."""
    first = np.arange(len(values))
    rows = values.is_not_null().arg_true().to_numpy()
    keys = values.drop_nulls().hash().to_numpy()
    order = np.argsort(keys)
    keys, rows = keys[order], rows[order]
    if len(rows):
        starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
        first[rows] = np.minimum.reduceat(rows, starts).repeat(np.diff(starts, append=len(rows)))
    return first
