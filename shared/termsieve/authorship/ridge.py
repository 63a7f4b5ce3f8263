"""Ridge regression on sparse rows, in the dual: exact for few texts, by descent for many.

A matrix here is `Weighted`: a pattern of ones, times a weight per column and a scale per row.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, lapack

from termsieve.authorship.splits import Rows
from termsieve.compiled import compiled

Floats = NDArray[np.float32]

_STRIDES = (1.0, 0.5)  # a sweep each; the short second one averages out the order of the rows
_DENSE_SHARE = 0.08  # a column in more of the rows is quicker in BLAS than pair by pair
_DENSE_COLUMNS = 2_048


class Weighted(NamedTuple):
    """Row `r` has `scales[r] * weights[c]` in each column `c` of its part of `indices`."""

    indptr: NDArray[np.int64]
    indices: NDArray[np.int32]
    weights: Floats
    scales: Floats


class Exact:
    """The inverse of the penalised Gram matrix, from which any rows can be taken back out."""

    def __init__(self, matrix: Weighted, targets: Floats, penalty: float) -> None:
        gram = _gram(matrix)
        # Rows have unit length, counting the columns that were too rare to keep.
        np.fill_diagonal(gram, 1 + penalty)
        factor = lapack.spotrf(gram, lower=True, overwrite_a=True)[0]
        lower = lapack.spotri(factor, lower=True, overwrite_c=True)[0]
        self._inverse = lower + lower.T  # the upper triangle was left at zero
        np.fill_diagonal(self._inverse, lower.diagonal())
        self._targets = targets
        self._matrix = matrix
        self._dual = self._inverse @ targets

    def coefficients(self) -> Floats:
        """(columns, targets) the solution."""
        return _spread(self._matrix, self._dual)

    def without(self, groups: Rows) -> Floats:
        """(rows, targets) what a fit without its whole group would predict for each row."""
        errors = self._dual / np.diag(self._inverse)[:, None]
        for group in np.flatnonzero(np.bincount(groups) > 1):
            rows = np.flatnonzero(groups == group)
            errors[rows] = np.linalg.solve(self._inverse[np.ix_(rows, rows)], self._dual[rows])
        return self._targets - errors


def descend(matrix: Weighted, targets: Floats, penalty: float, seed: int) -> Floats:
    """(columns, targets) the solution by coordinate descent, in time linear in the rows."""
    rng = np.random.default_rng(seed)
    order = np.concatenate([rng.permutation(len(targets)) for _ in _STRIDES])
    return _descend(matrix, targets, penalty, order, np.repeat(_STRIDES, len(targets)))


def _gram(matrix: Weighted) -> Floats:
    """The lower triangle, in Fortran's order."""
    rows = len(matrix.scales)
    starts, members = _transpose(matrix)
    sizes = np.diff(starts)
    is_dense = sizes > max(8, _DENSE_SHARE * rows)
    gram = _pair_up(
        starts, members, np.flatnonzero(~is_dense & (sizes > 1)), matrix.weights, rows
    ).T
    dense = np.flatnonzero(is_dense)
    for at in range(0, len(dense), _DENSE_COLUMNS):
        block = _fill(starts, members, dense[at : at + _DENSE_COLUMNS], matrix.weights, rows)
        gram = blas.ssyrk(1.0, block.T, 1.0, gram, lower=True, overwrite_c=True)
    gram *= matrix.scales
    gram *= matrix.scales[:, None]
    return gram


@compiled
def _transpose(matrix: Weighted) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    starts = np.zeros(len(matrix.weights) + 2, np.int64)
    for column in matrix.indices:
        starts[column + 2] += 1
    starts = np.cumsum(starts)
    members = np.empty(len(matrix.indices), np.int32)
    for row in range(len(matrix.scales)):
        for column in matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]:
            members[starts[column + 1]] = row
            starts[column + 1] += 1
    return starts[:-1], members


@compiled
def _pair_up(
    starts: NDArray[np.int64], members: NDArray[np.int32], columns: Rows, weights: Floats, rows: int
) -> Floats:
    gram = np.zeros((rows, rows), np.float32)
    for column in columns:
        square = weights[column] * weights[column]
        for first in range(starts[column], starts[column + 1]):
            line = gram[members[first]]
            for other in members[first + 1 : starts[column + 1]]:
                line[np.uint32(other)] += square
    return gram


@compiled
def _fill(
    starts: NDArray[np.int64], members: NDArray[np.int32], columns: Rows, weights: Floats, rows: int
) -> Floats:
    block = np.zeros((len(columns), rows), np.float32)
    for at, column in enumerate(columns):
        for row in members[starts[column] : starts[column + 1]]:
            block[at, row] = weights[column]
    return block


@compiled
def _add_row(matrix: Weighted, row: int, step: Floats, coefficients: Floats) -> None:
    step = step * matrix.scales[row]
    for at in range(matrix.indptr[row], matrix.indptr[row + 1]):
        column = np.uint32(matrix.indices[at])
        value = matrix.weights[column]
        for target in range(len(step)):
            coefficients[column, target] += value * step[target]


@compiled
def _spread(matrix: Weighted, dual: Floats) -> Floats:
    coefficients = np.zeros((len(matrix.weights), dual.shape[1]), np.float32)
    for row in range(len(dual)):
        _add_row(matrix, row, dual[row], coefficients)
    return coefficients


@compiled
def _predict_row(matrix: Weighted, row: int, coefficients: NDArray[np.number]) -> Floats:
    """(targets,) one row times `coefficients`."""
    total = np.zeros(coefficients.shape[1], np.float32)
    columns = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].view(np.uint32)
    whole = len(columns) // 4 * 4
    # Four at a time: their loads overlap, and the total is written a quarter as often.
    for at in range(0, whole, 4):
        a, b, c, d = columns[at], columns[at + 1], columns[at + 2], columns[at + 3]
        wa, wb, wc, wd = matrix.weights[a], matrix.weights[b], matrix.weights[c], matrix.weights[d]
        for target in range(len(total)):
            total[target] += (wa * coefficients[a, target] + wb * coefficients[b, target]) + (
                wc * coefficients[c, target] + wd * coefficients[d, target]
            )
    for column in columns[whole:]:
        for target in range(len(total)):
            total[target] += matrix.weights[column] * coefficients[column, target]
    return total * matrix.scales[row]


@compiled
def predict(matrix: Weighted, coefficients: NDArray[np.number]) -> Floats:
    """(rows, targets) `matrix` times `coefficients`."""
    predicted = np.empty((len(matrix.scales), coefficients.shape[1]), np.float32)
    for row in range(len(predicted)):
        predicted[row] = _predict_row(matrix, row, coefficients)
    return predicted


@compiled
def _descend(
    matrix: Weighted, targets: Floats, penalty: float, order: Rows, strides: NDArray[np.float64]
) -> Floats:
    coefficients = np.zeros((len(matrix.weights), targets.shape[1]), np.float32)
    dual = np.zeros_like(targets)
    for at, row in enumerate(order):
        kept = np.float32(0)
        for column in matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]:
            kept += matrix.weights[column] ** 2
        # The columns that were too rare to keep are this row's own: they act as more penalty.
        own = np.float32(1 + penalty - kept * matrix.scales[row] ** 2)
        error = targets[row] - _predict_row(matrix, row, coefficients) - own * dual[row]
        step = error * np.float32(strides[at] / (1 + penalty))
        dual[row] += step
        _add_row(matrix, row, step, coefficients)
    return coefficients
