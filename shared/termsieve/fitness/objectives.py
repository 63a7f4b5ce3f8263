"""Scores from tallies.

A tally has shape (..., 2, classes): per class, the rows rightly given it, and all rows given it.
`sizes` has each class's true count. Of two classes the second is the positive one; with more, a
rate is the mean over the classes, each against the rest. A ratio of nothing to nothing is 0.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]
Measure = Callable[[NDArray[Any], NDArray[Any]], Scores]


def tally_of(labels: NDArray[Any], predicted: NDArray[Any], classes: int) -> NDArray[np.int32]:
    """The tally of some predictions."""
    given = [predicted[predicted == labels], predicted]
    return np.array([np.bincount(rows, minlength=classes) for rows in given], np.int32)


def accuracy(tally: NDArray[Any], sizes: NDArray[Any]) -> Scores:
    """The share of rows that are right."""
    return tally[..., 0, :].sum(axis=-1) / sizes.sum()


def balanced_accuracy(tally: NDArray[Any], sizes: NDArray[Any]) -> Scores:
    """The mean recall of the classes that have rows."""
    return (tally[..., 0, :] / np.maximum(sizes, 1)).sum(axis=-1) / np.count_nonzero(sizes)


def tp_rate(tally: NDArray[Any], sizes: NDArray[Any]) -> Scores:
    """TP / (TP + FN)."""
    return _positive(_ratio(tally[..., 0, :], sizes))


def tn_rate(tally: NDArray[Any], sizes: NDArray[Any]) -> Scores:
    """TN / (TN + FP)."""
    others = sizes.sum() - sizes
    return _positive(_ratio(others - (tally[..., 1, :] - tally[..., 0, :]), others))


def precision(tally: NDArray[Any], _sizes: NDArray[Any]) -> Scores:
    """TP / (TP + FP): the detection rate of the information-gain paper."""
    return _positive(_ratio(tally[..., 0, :], tally[..., 1, :]))


def detection_from_rates(tally: NDArray[Any], sizes: NDArray[Any]) -> Scores:
    """TP rate / (TP rate + FP rate): the detection rate of the stop-word paper."""
    found = tp_rate(tally, sizes)
    return _ratio(found, found + 1 - tn_rate(tally, sizes))


def f1(tally: NDArray[Any], sizes: NDArray[Any]) -> Scores:
    """The harmonic mean of precision and TP rate."""
    return _positive(_ratio(2 * tally[..., 0, :], tally[..., 1, :] + sizes))


def mcc(tally: NDArray[Any], sizes: NDArray[Any]) -> Scores:
    """Matthews' correlation coefficient."""
    given, true, rows = tally[..., 1, :].astype(float), sizes.astype(float), float(sizes.sum())
    agreement = tally[..., 0, :].sum(axis=-1) * rows - (given * true).sum(axis=-1)
    spread = (rows**2 - (given**2).sum(axis=-1)) * (rows**2 - (true**2).sum())
    return _ratio(agreement, np.sqrt(spread))


def weighted(tally: NDArray[Any], sizes: NDArray[Any]) -> Scores:
    """The stop-word paper's (3 TP + TN) / 4 + 10 detection, with TP and TN in per cent."""
    rates = 100 * (3 * tp_rate(tally, sizes) + tn_rate(tally, sizes)) / 4
    return rates + 10 * detection_from_rates(tally, sizes)


OBJECTIVES: dict[str, Measure] = {
    measure.__name__: measure for measure in (balanced_accuracy, accuracy, f1, mcc, weighted)
}
MEASURES: dict[str, Measure] = OBJECTIVES | {
    measure.__name__: measure for measure in (tp_rate, tn_rate, precision, detection_from_rates)
}


def measures(tally: NDArray[Any], sizes: NDArray[Any]) -> dict[str, float]:
    """Every measure of one tally."""
    return {name: float(measure(tally, sizes)) for name, measure in MEASURES.items()}


def _ratio(above: NDArray[Any], below: NDArray[Any]) -> Scores:
    return above / np.where(below > 0, below, np.inf)


def _positive(per_class: Scores) -> Scores:
    return per_class[..., 1] if per_class.shape[-1] == 2 else per_class.mean(axis=-1)
