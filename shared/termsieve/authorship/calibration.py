"""From scores to probabilities, and to the line between a known author and an outsider."""

import sys
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from termsieve.authorship.method import Rehearsal, Scores
from termsieve.authorship.splits import Rows
from termsieve.compute.tasks import record

Vector = NDArray[np.float64]

_NEVER = -1e4  # the score of an author whom a fit did not know
_PRIOR = 0.5  # the pull of the views' weights toward each other
_CAUTION = 1.0  # standard errors, over authors, by which the threshold errs toward refusing


@record
@dataclass(frozen=True)
class Calibration:
    """What a rehearsal taught.

    Attributes:
        mix: the weight of each view's score in an author's log odds.
        bars: per author, what a text's familiarity is divided by. About 1.
        threshold: the `_familiarity` above which a text is attributed. None: it can only rank.
    """

    mix: list[float]
    bars: list[float]
    threshold: float | None

    def probabilities(self, scores: Scores) -> Vector:
        """(texts, authors) given that one of the authors wrote the text."""
        return softmax(scores @ np.array(self.mix), axis=1)

    def is_familiar(self, scores: Scores) -> NDArray[np.bool_]:
        """(texts,) whether a text is too like its best candidate's to be an outsider's."""
        if self.threshold is None:
            return np.ones(len(scores), bool)
        return _familiarity(scores, self.mix, self.bars) > self.threshold


def calibrate(rehearsal: Rehearsal, labels: Rows, rate: float) -> Calibration:
    """Calibrate so that at most the share `rate` of an outsider's texts is attributed."""
    mix = _fit_mix(rehearsal.known, labels[rehearsal.known_rows])
    bars = _bars(rehearsal.known, labels[rehearsal.known_rows], mix)
    if not len(rehearsal.outsider_rows):
        return Calibration(mix, bars, None)
    if rate == 1:
        return Calibration(mix, bars, -sys.float_info.max)
    # The rehearsal's outsiders had fewer authors to be mistaken for than a real one has.
    rate *= float(np.isfinite(rehearsal.outsiders).mean())
    familiarity = _familiarity(rehearsal.outsiders, mix, bars)
    return Calibration(mix, bars, _threshold(familiarity, labels[rehearsal.outsider_rows], rate))


def _fit_mix(scores: Scores, labels: Rows) -> list[float]:
    """A logistic regression with one weight per view, shared by all authors."""
    count, _, views = scores.shape
    if not count:
        return [1.0] * views
    spread = np.maximum(np.nanstd(scores, axis=(0, 1), dtype=np.float64), 1e-9)
    scores, present = scores / spread, np.isfinite(scores[:, :, 0])
    filled = np.nan_to_num(scores)
    # As in Platt's scaling: n right answers in a row do not prove more than (n + 1) / (n + 2).
    targets = present / present.sum(axis=1, keepdims=True) / (count + 1)
    targets[np.arange(count), labels] += count / (count + 1)

    def loss(weights: Vector) -> tuple[float, Vector]:
        logs = log_softmax(np.where(present, filled @ weights, _NEVER), axis=1)
        uneven = weights - weights.mean()
        slope = np.tensordot(np.exp(logs) - targets, filled) + _PRIOR * uneven
        return _PRIOR * uneven @ uneven / 2 - np.vdot(targets, logs), slope

    best = minimize(loss, np.full(views, 1 / views), jac=True, bounds=[(1e-3, None)] * views)
    return (best.x / spread).tolist()


def _bars(scores: Scores, labels: Rows, mix: list[float]) -> list[float]:
    """Ask a little more of a text whose candidate's own texts usually score high."""
    authors = scores.shape[1]
    own = scores[np.arange(len(labels)), labels] @ np.array(mix)
    if own.sum() <= 0:
        return [1.0] * authors
    sums = np.bincount(labels, own / own.mean(), authors)
    usual = (sums + 2) / (np.bincount(labels, minlength=authors) + 2)
    return (usual.clip(0.3) ** 0.25).tolist()


def _familiarity(scores: Scores, mix: list[float], bars: list[float]) -> Vector:
    """The best score, over the root of the others' spread, which takes out the text's length."""
    fused = scores @ np.array(mix)
    place = np.arange(len(fused)), np.nanargmax(fused, axis=1)
    best = fused[place] / np.array(bars)[place[1]]
    fused[place] = np.nan
    return best / np.sqrt(np.nanstd(fused, axis=1) + 1e-3)


def _threshold(familiarity: Vector, labels: Rows, rate: float) -> float:
    """The lowest line that the outsiders pass at `rate` at most. Each author counts alike."""
    order = np.argsort(-familiarity, kind="stable")
    _, authors, sizes = np.unique(labels[order], return_inverse=True, return_counts=True)
    passed = np.zeros(len(sizes))
    for row, author in zip(order, authors, strict=True):
        passed[author] += 1 / sizes[author]
        if passed.mean() + _CAUTION * passed.std() / np.sqrt(len(sizes)) > rate:
            return float(familiarity[row])
    return float(familiarity.min())
