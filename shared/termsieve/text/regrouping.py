"""Counts of one kind of column, added up into another: tokens into words, and words into terms.

This is the product `matrix[rows] @ members`, but it copies nothing and releases the GIL.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from termsieve.compiled import compiled

Numbers = NDArray[np.integer]


def members_of(sources: Numbers, targets: Numbers, shape: tuple[int, int]) -> sparse.csr_array:
    """The matrix that adds each source's counts into its targets. A target of -1 is none."""
    pairs = sources[targets >= 0].astype(np.int32), targets[targets >= 0].astype(np.int32)
    return sparse.csr_array((np.ones(len(pairs[0]), np.int32), pairs), shape=shape)


def regroup(
    matrix: sparse.csr_array, members: sparse.csr_array, rows: Numbers | None = None
) -> sparse.csr_array:
    """The counts of `rows` (all by default) by target. A row may name a source more than once."""
    walk = _walk(matrix, members, rows)
    starts, _ = _measure(walk)
    counts, targets = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.int32)
    _add_up(walk, matrix.data, members.data, counts, targets)
    starts = starts.astype(sparse.get_index_dtype(maxval=starts[-1]))
    return sparse.csr_array((counts, targets, starts), shape=(len(starts) - 1, members.shape[1]))


def rows_with(matrix: sparse.csr_array, members: sparse.csr_array, rows: Numbers) -> Numbers:
    """How many of `rows` have each target."""
    return _measure(_walk(matrix, members, rows))[1]


def rows_with_each(matrix: sparse.csr_array, rows: Numbers) -> Numbers:
    """How many of `rows` have each of the matrix's own columns."""
    return rows_with(matrix, sparse.eye_array(matrix.shape[1], format="csr"), rows)


def _walk(matrix: sparse.csr_array, members: sparse.csr_array, rows: Numbers | None) -> Any:
    """Unsigned, which spares numba's test for negative indices. One type each, to compile once."""
    rows = np.arange(matrix.shape[0]) if rows is None else rows
    sources, targets = (
        m.indices.astype(np.int32, copy=False).view("u4") for m in (matrix, members)
    )
    starts, firsts = matrix.indptr.astype("u8"), members.indptr.astype("u4")
    return rows.astype("u4"), starts, sources, firsts, targets, members.shape[1]


@compiled
def _measure(walk: Any) -> Any:
    rows, starts, sources, firsts, targets, width = walk
    ends, in_rows = np.zeros(len(rows) + 1, np.int64), np.zeros(width, np.int64)
    last_seen, filled = np.full(width, -1, np.int32), 0
    for place, row in enumerate(rows):
        for at in range(starts[row], starts[row + 1]):
            for link in range(firsts[sources[at]], firsts[sources[at] + 1]):
                target = targets[link]
                is_new = last_seen[target] != place
                last_seen[target] = place
                in_rows[target] += is_new
                filled += is_new
        ends[place + 1] = filled
    return ends, in_rows


@compiled
def _add_up(walk: Any, given: Any, times: Any, counts: Any, columns: Any) -> None:
    rows, starts, sources, firsts, targets, width = walk
    places, filled = np.full(width, -1, np.int64), 0
    for row in rows:
        begin = filled
        for at in range(starts[row], starts[row + 1]):
            for link in range(firsts[sources[at]], firsts[sources[at] + 1]):
                target = targets[link]
                if places[target] < begin:
                    places[target], columns[filled], counts[filled] = filled, target, 0
                    filled += 1
                counts[places[target]] += given[at] * times[link]
