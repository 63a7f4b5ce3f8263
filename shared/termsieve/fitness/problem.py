"""What the kernel needs of a term matrix, computed once for all the masks of a search."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from termsieve import limits
from termsieve.fitness.gain import sums_by_class

_ABSENT = -1e30  # the log prior of a class with no training row: finite, but it never wins


class Rows(NamedTuple):
    """A CSR matrix. Unsigned indices spare the kernel numba's test for negative ones."""

    starts: NDArray[np.uint64]
    terms: NDArray[np.uint32]
    counts: NDArray[np.floating]


class Problem(NamedTuple):
    """A labelled term matrix, sorted by fold, with each fold's Naive Bayes tables.

    Attributes:
        rows: the counts, in float64 if float32 would round any.
        rounded: the same values as `rows.counts`, in float32.
        order: (rows,) the place of each row in the caller's matrix.
        labels: (rows,) class numbers.
        fold_starts: (folds + 1,) the first row of each fold.
        sums: row `f * classes + c` has the counts of class `c` inside fold `f`; one more
            "fold" has those of all rows, plus alpha.
        log_priors: (folds, classes).
        log_counts: (folds, terms, classes) log(count outside the fold + alpha).
        weights: (folds, terms, classes padded to an even number) float32. Class 0 has 1,
            which sums to a row's length; the others have their `log_counts` less class 0's.
        largest_weight: the largest magnitude in `weights`, which bounds rounding errors.
    """

    rows: Rows
    rounded: NDArray[np.float32]
    order: NDArray[np.int64]
    labels: NDArray[np.int32]
    fold_starts: NDArray[np.int64]
    sums: Rows
    log_priors: NDArray[np.float64]
    log_counts: NDArray[np.float64]
    weights: NDArray[np.float32]
    largest_weight: float


def build_problem(
    matrix: sparse.csr_array,
    labels: NDArray[np.integer],
    folds: NDArray[np.integer],
    alpha: float = 1.0,
) -> Problem:
    """Prepare `matrix` (rows, terms), given each row's class number and fold number."""
    terms, classes, n_folds = matrix.shape[1], int(labels.max()) + 1, int(folds.max()) + 1
    check_size(n_folds, terms, classes)
    cell = folds.astype(np.int64) * classes + labels
    # Rows of one length in a run let the processor predict where the kernel's inner loop ends.
    order = np.lexsort((np.diff(matrix.indptr), folds))
    rows = sparse.csr_array(matrix[order])
    rows.sum_duplicates()
    rounded = rows.data.astype(np.float32)
    rows.data = rounded if np.array_equal(rounded, rows.data) else rows.data.astype(np.float64)

    outside = np.zeros((n_folds, classes, terms))
    outside.reshape(-1, terms)[: cell.max() + 1] = sums_by_class(rows, cell[order])
    inside = sparse.csr_array(outside.reshape(-1, terms))
    total = outside.sum(axis=0)
    np.subtract(total, outside, out=outside)
    outside += alpha
    log_counts = np.ascontiguousarray(np.log(outside, out=outside).transpose(0, 2, 1))

    weights = np.ones((n_folds, terms, classes + classes % 2), np.float32)
    weights[..., 1:classes] = log_counts[..., 1:] - log_counts[..., :1]

    sizes = np.bincount(cell, minlength=n_folds * classes).reshape(n_folds, classes)
    trained = sizes.sum(axis=0) - sizes
    shares = trained / trained.sum(axis=1, keepdims=True)
    return Problem(
        rows=_rows(rows),
        rounded=rounded,
        order=order,
        labels=labels[order].astype(np.int32),
        fold_starts=np.concatenate([[0], sizes.sum(axis=1).cumsum()]),
        sums=_rows(sparse.vstack([inside, sparse.csr_array(total + alpha)], format="csr")),
        log_priors=np.log(shares, out=np.full(shares.shape, _ABSENT), where=trained > 0),
        log_counts=log_counts,
        weights=weights,
        largest_weight=float(np.abs(weights).max()),
    )


def check_size(folds: int, terms: int, classes: int) -> None:
    """Refuse a problem whose tables would not fit a worker."""
    remedy = "Keep fewer terms, or use fewer folds."
    limits.check_limit("terms", terms, limits.TERMS, "Keep fewer terms.")
    limits.check_limit(
        "folds x terms x classes", folds * terms * classes, limits.KERNEL_CELLS, remedy
    )


def _rows(matrix: sparse.csr_array) -> Rows:
    terms = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
    return Rows(matrix.indptr.astype(np.uint64), terms, matrix.data)
