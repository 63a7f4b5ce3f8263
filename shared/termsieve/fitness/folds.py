"""Stratified folds that keep each group whole."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from termsieve.compiled import compiled


def groups_per_class(labels: NDArray[np.integer], groups: NDArray[np.integer]) -> NDArray[np.int64]:
    """In how many groups each class occurs. No more folds than that can each hold the class."""
    members = _members(labels, groups)
    return np.bincount(members.indices, minlength=members.shape[1])


def assign_folds(
    labels: NDArray[np.integer], groups: NDArray[np.integer], wanted: int, rng: np.random.Generator
) -> NDArray[np.int32]:
    """Each row's fold, of `wanted` folds, or fewer if a class is in fewer groups (but at least 2).

    Largest first, each group joins the fold that has least of its classes. scikit-learn's
    StratifiedGroupKFold does much the same in a Python loop, which takes minutes on a million rows.
    """
    groups = np.unique(groups, return_inverse=True)[1]
    members = _members(labels, groups)
    folds = max(2, min(wanted, int(groups_per_class(labels, groups).min())))
    shuffled = rng.permutation(members.shape[0])
    order = shuffled[np.argsort(-members.sum(axis=1)[shuffled], kind="stable")]
    shares = members.data / members.sum(axis=0)[members.indices]
    return _fill(order, members.indptr, members.indices, shares, folds, members.shape[1])[groups]


def _members(labels: NDArray[np.integer], groups: NDArray[np.integer]) -> sparse.csr_array:
    """(groups, classes) row counts."""
    return sparse.csr_array((np.ones(len(labels)), (groups.astype(int), labels.astype(int))))


@compiled
def _fill(order: Any, starts: Any, labels: Any, shares: Any, folds: int, classes: int) -> Any:
    held = np.zeros((folds, classes))
    groups_held = np.zeros(folds)
    placed = np.empty(len(order), np.int32)
    for group in order:
        best, least = 0, (np.inf, np.inf)
        for fold in range(folds):
            crowding = 0.0
            for at in range(starts[group], starts[group + 1]):
                crowding += shares[at] * held[fold, labels[at]]
            if (crowding, groups_held[fold]) < least:
                best, least = fold, (crowding, groups_held[fold])
        for at in range(starts[group], starts[group + 1]):
            held[best, labels[at]] += shares[at]
        groups_held[best] += 1
        placed[group] = best
    return placed
