"""The information gain of each term: what its presence or absence says of the class."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import xlogy


def presence_by_class(matrix: sparse.csr_array, labels: NDArray[np.integer]) -> NDArray[np.float64]:
    """(classes, terms): how many rows of each class have each term."""
    rows = np.arange(len(labels))
    members = sparse.csr_array((np.ones(len(labels)), (labels, rows)))
    return (members @ (matrix > 0)).toarray()


def information_gain(matrix: sparse.csr_array, labels: NDArray[np.integer]) -> NDArray[np.float64]:
    """H(S) - sum over {present, absent} of (n_k / N) H(S_k), in bits."""
    sizes = np.bincount(labels)[:, None].astype(float)
    present = presence_by_class(matrix, labels)
    remaining = _total_entropy(present) + _total_entropy(sizes - present)
    return np.maximum(_total_entropy(sizes) - remaining, 0) / (len(labels) * np.log(2))


def scaled(gains: NDArray[np.float64]) -> NDArray[np.float64]:
    """Gains on a scale from 0 to 1, or 0.5 if they are all equal."""
    span = np.ptp(gains)
    return (gains - gains.min()) / span if span > 1e-12 else np.full(len(gains), 0.5)


def _total_entropy(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """n H, in nats, of each column of class counts."""
    rows = counts.sum(axis=0)
    return xlogy(rows, rows) - xlogy(counts, counts).sum(axis=0)
