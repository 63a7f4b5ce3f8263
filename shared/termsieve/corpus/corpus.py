"""Labelled texts, ready for a run."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray


@dataclass(frozen=True)
class Corpus:
    """The labelled rows of a table.

    Attributes:
        texts: one string column per field, with no nulls.
        ids: (rows,) strings: the id column's values, or else the row numbers from 1.
        labels: (rows,) indices into `classes`.
        classes: the class names. Of two, the second is the positive one.
        groups: (rows,) numbers from 0. Rows that share a group value or a text share a number.
        times: (rows,) microseconds since 1970, if the split is forward in time.
        notices: plain sentences on everything that was merged, left out or assumed.
    """

    texts: pl.DataFrame
    ids: pl.Series
    labels: NDArray[np.int32]
    classes: tuple[str, ...]
    groups: NDArray[np.int64]
    times: NDArray[np.int64] | None = None
    notices: tuple[str, ...] = ()
