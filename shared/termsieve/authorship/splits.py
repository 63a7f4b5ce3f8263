"""Splits of known texts that never part a thread or a work."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]


def groups_per_author(labels: Rows, groups: Rows) -> Rows:
    """(authors,) in how many groups each has texts. It takes two to score an author."""
    return np.bincount(np.unique(np.column_stack([labels, groups]), axis=0)[:, 0])


def deal(labels: Rows, groups: Rows, shares: Sequence[float], seed: int) -> Rows:
    """(texts,) the part of each text, so that each author's texts follow `shares`.

    A group whose authors have no other group can never be scored. It gets -1: always train on it.
    """
    rng = np.random.default_rng(seed)
    pairs, sizes = np.unique(np.column_stack([groups, labels]), axis=0, return_counts=True)
    testable = groups_per_author(labels, groups) > 1
    members = np.split(np.arange(len(pairs)), np.flatnonzero(np.diff(pairs[:, 0])) + 1)
    dealt = np.zeros((len(testable), len(shares)))
    # Breaks ties in an order of each author's own, so that no part is always the fullest.
    dealt += rng.uniform(0, 1e-6, dealt.shape)
    parts = np.full(groups.max() + 1, -1)
    for group in rng.permutation(len(members)):
        authors = pairs[members[group], 1]
        if testable[authors].any():
            part = np.argmin(dealt[authors].sum(axis=0) / shares)
            dealt[authors, part] += sizes[members[group]]
            parts[pairs[members[group][0], 0]] = part
    return parts[groups]


def hold_out(labels: Rows, held: NDArray[np.bool_]) -> tuple[Rows, Rows]:
    """The rows to train on, and those of `held` whose authors are among them."""
    return np.flatnonzero(~held), np.flatnonzero(held & np.isin(labels, labels[~held]))


def leave_authors_out(labels: Rows, groups: Rows, train: Rows, absent: Rows) -> tuple[Rows, Rows]:
    """`train` without the authors `absent`, and their rows that share no group with the rest."""
    outsiders = np.isin(labels, absent)
    rest = train[~outsiders[train]]
    unseen = outsiders & ~np.isin(groups, groups[rest])
    # Where every text of theirs is in a thread with a known author, that is what outsiders are.
    return rest, np.flatnonzero(unseen if unseen.any() else outsiders)


def fifths(labels: Rows, seed: int) -> list[Rows]:
    """The authors, at random, in five parts."""
    return np.array_split(np.random.default_rng(seed).permutation(np.unique(labels)), 5)
