"""The information gain of each term: what its presence or absence says of the class."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import xlogy

from termsieve.compiled import compiled


def sums_by_class(
    matrix: sparse.csr_array,
    labels: NDArray[np.integer],
    rows: NDArray[np.intp] | None = None,
    once: bool = False,
) -> NDArray[np.float64]:
    """(classes, terms): the counts in `rows`, all by default. With `once`, a row adds at most 1."""
    rows = np.arange(len(labels)) if rows is None else rows
    sums, labels = np.zeros((labels.max() + 1, matrix.shape[1])), labels.astype(np.int32)
    _add_rows(matrix.indptr, matrix.indices, matrix.data, labels, rows, once, sums)
    return sums


def information_gain(
    matrix: sparse.csr_array, labels: NDArray[np.integer], rows: NDArray[np.intp] | None = None
) -> NDArray[np.float64]:
    """H(S) - sum over {present, absent} of (n_k / N) H(S_k), in bits, on `rows`."""
    present = sums_by_class(matrix, labels, rows, once=True)
    sizes = np.bincount(labels if rows is None else labels[rows])[:, None].astype(float)
    remaining = _total_entropy(present) + _total_entropy(sizes - present)
    return np.maximum(_total_entropy(sizes) - remaining, 0) / (sizes.sum() * np.log(2))


def scaled(gains: NDArray[np.float64]) -> NDArray[np.float64]:
    """Gains on a scale from 0 to 1, or 0.5 if they are all equal."""
    span = np.ptp(gains)
    return (gains - gains.min()) / span if span > 1e-12 else np.full(len(gains), 0.5)


def _total_entropy(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """n H, in nats, of each column of class counts."""
    rows = counts.sum(axis=0)
    return xlogy(rows, rows) - xlogy(counts, counts).sum(axis=0)


@compiled
def _add_rows(
    starts: Any, terms: Any, counts: Any, labels: Any, rows: Any, once: bool, sums: Any
) -> None:
    for row in rows:
        label = np.uint32(labels[row])
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            sums[label, np.uint32(terms[at])] += counts[at] > 0 if once else counts[at]
