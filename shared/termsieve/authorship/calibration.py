"""From scores to probabilities, and to the line between a known author and an outsider."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.linear_model import LogisticRegression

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
        familiarity: the weights of `_signs`. Their sum is higher for a known author's text.
        threshold: the familiarity above which a text is attributed. None: it can only rank.
        lengths: the fewest and most words for which the familiarity was measured.
        texts: how many texts the probabilities were calibrated on.
    """

    mix: list[float]
    familiarity: list[float]
    threshold: float | None
    lengths: list[float]
    texts: int

    def probabilities(self, scores: Scores) -> Vector:
        """(texts, authors) given that one of the authors wrote the text."""
        return softmax(_fuse(scores, self.mix), axis=1)

    def is_familiar(self, scores: Scores, words: Rows) -> NDArray[np.bool_]:
        """(texts,) whether a text is too like its best candidate's to be an outsider's."""
        if self.threshold is None:
            return np.ones(len(scores), bool)
        return _signs(scores, self.mix, words, self.lengths) @ self.familiarity > self.threshold


def calibrate(rehearsal: Rehearsal, labels: Rows, words: Rows, rate: float) -> Calibration:
    """Calibrate so that at most the share `rate` of an outsider's texts is attributed."""
    known, outsiders = rehearsal.known_rows, rehearsal.outsider_rows
    mix = _fit_mix(rehearsal.known, labels[known])
    lengths = [float(words.min()), float(words.max())]
    if not len(outsiders):
        return Calibration(mix, [], None, lengths, len(known))
    strange = _signs(rehearsal.outsiders, mix, words[outsiders], lengths)
    right = _fuse(rehearsal.known, mix).argmax(axis=1) == labels[known]
    familiar = _signs(rehearsal.known[right], mix, words[known[right]], lengths)
    weights = _fit_familiarity(familiar, strange)
    # The rehearsal's outsiders had fewer authors to be mistaken for than a real one has.
    present = np.isfinite(rehearsal.outsiders[:, :, 0]).mean()
    line = _threshold(strange @ weights, labels[outsiders], rate * present) if rate < 1 else -1e30
    return Calibration(mix, weights.tolist(), line, lengths, len(known))


def _fuse(scores: Scores, mix: list[float] | Vector) -> Vector:
    return np.nan_to_num(scores @ np.asarray(mix), nan=_NEVER)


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


def _signs(scores: Scores, mix: list[float], words: Rows, lengths: list[float]) -> Vector:
    """(texts, 3) the best score, its lead over the next, and the log of the length."""
    second, best = np.sort(_fuse(scores, mix), axis=1)[:, -2:].T
    return np.column_stack([best, best - second, np.log(words.clip(lengths[0], lengths[1]))])


def _fit_familiarity(familiar: Vector, strange: Vector) -> Vector:
    if len(familiar) < 10:
        return np.eye(strange.shape[1])[0]
    signs = np.concatenate([familiar, strange])
    spread = np.maximum(signs.std(axis=0), 1e-9)
    model = LogisticRegression(class_weight="balanced")
    model.fit((signs - signs.mean(axis=0)) / spread, np.arange(len(signs)) < len(familiar))
    return model.coef_[0] / spread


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
