"""The final model on some columns: a linear classifier, its calibration and its threshold."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import softmax

from termsieve.fitness.classifiers import named_classifier
from termsieve.fitness.objectives import OBJECTIVES
from termsieve.fitness.training import Training
from termsieve.search.space import Space
from termsieve.selection.linear import Linear
from termsieve.selection.logistic import fit_logistic, shortlist
from termsieve.selection.patterns import patterns_of
from termsieve.selection.settings import MethodSettings

Rows = NDArray[np.intp]

_FOLDS = 5
_FLAT = 0.01
_STEEP = 5  # the spread of the slope's prior, or a few tiny margins could ask for any slope
_ENOUGH = 1500  # rows to calibrate on, were all classes as small as the smallest


def fit_model(
    training: Training,
    columns: NDArray[np.integer],
    settings: MethodSettings,
    space: Space | None = None,
    scores: bool = True,
) -> Linear:
    """Fit on `columns`. Calibration and threshold come from cross-validation within `training`.

    Terms look better on the rows that chose them. So if `columns` are a shortlist from `space`,
    each fold makes its own. Without `scores`, only the model's decisions are of use.
    """
    model = _fit(training, np.arange(len(training.labels)), columns, settings)
    classes = len(model.bias)
    has_threshold = settings.budget or settings.recall or settings.tune_threshold
    if not scores and not (classes == 2 and has_threshold):
        return model

    def judge(known: Rows, unseen: Rows) -> NDArray[np.float64]:
        own = shortlist(training.matrix, training.labels, space, None, known) if space else columns
        return _fit(training, known, own, settings).margins(training.matrix[unseen][:, own])

    margins, labels = cross_validate(judge, training.labels, training.folds % _FOLDS)
    shift = np.zeros(classes)
    if classes == 2:
        shift[1] = -choose_threshold(margins[:, 1] - margins[:, 0], labels, settings)
    model = replace(model, bias=model.bias + shift)
    if not scores:
        return model
    scale, offset = _calibrate(margins + shift, labels)
    return replace(model, scale=scale, offset=offset)


def choose_threshold(
    scores: NDArray[np.float64], labels: NDArray[np.int32], settings: MethodSettings
) -> float:
    """The score above which rows are positive: by budget, recall or objective, or else 0."""
    if not (settings.budget or settings.recall or settings.tune_threshold):
        return 0.0
    values, places = np.unique(-scores, return_inverse=True)
    flagged = np.concatenate([[0], np.bincount(places).cumsum()])
    found = np.concatenate([[0], np.bincount(places, labels).cumsum()])
    cuts = -np.concatenate([values[:1] - 1, (values[:-1] + values[1:]) / 2, values[-1:] + 1])
    if settings.budget:
        return cuts[np.searchsorted(flagged, settings.budget * len(labels), side="right") - 1]
    if settings.recall:
        return cuts[np.searchsorted(found, settings.recall * found[-1])]
    if np.ptp(scores) < _FLAT:  # the folds were too small to learn anything from
        return 0.0
    # The best cut on the labels themselves follows their noise. That on their odds does not.
    margins = np.column_stack([-scores, scores]) / 2
    scale, offset = _calibrate(margins, labels)
    odds = softmax(margins * scale + offset, axis=1)[:, 1]
    found = np.concatenate([[0], np.bincount(places, odds).cumsum()])
    sizes = np.array([len(labels) - found[-1], found[-1]])
    tallies = np.array([[sizes[0] - flagged + found, found], [len(labels) - flagged, flagged]])
    return cuts[OBJECTIVES[settings.objective](tallies.transpose(2, 0, 1), sizes).argmax()]


def cross_validate(
    judge: Callable[[Rows, Rows], NDArray[np.float64]],
    labels: NDArray[np.int32],
    folds: NDArray[np.int32],
) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """The margins and labels of enough rows. `judge` learns from some rows, and scores others."""
    classes = int(labels.max()) + 1
    margins, scored = [], labels[:0]
    for fold in np.flatnonzero(np.bincount(folds)):
        known, unseen = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        can_learn = np.bincount(labels[known], minlength=classes).all()
        margins.append(judge(known, unseen) if can_learn else np.zeros((len(unseen), classes)))
        scored = np.append(scored, labels[unseen])
        if np.bincount(scored, minlength=classes).min() * classes >= _ENOUGH:
            break
    return np.concatenate(margins), scored


def _fit(
    training: Training, rows: Rows, columns: NDArray[np.integer], settings: MethodSettings
) -> Linear:
    """A model that is not yet calibrated."""
    matrix, labels = training.matrix, training.labels
    if once := settings.model == "scaled-logistic":
        weights, bias = fit_logistic(patterns_of(matrix, labels, columns, rows))
    else:
        weights, bias = _fit_named(matrix[:, columns][rows], labels[rows], settings)
    weights = np.ascontiguousarray(weights - weights.mean(axis=1, keepdims=True))
    return Linear(weights, bias, 1.0, np.zeros(len(bias)), once)


def _fit_named(matrix: sparse.csr_array, labels: Any, settings: MethodSettings) -> tuple[Any, Any]:
    fitted = named_classifier(settings.model, settings.alpha).fit(matrix, labels)
    if not hasattr(fitted, "coef_"):
        bias = fitted.class_log_prior_ * (settings.model == "naive-bayes")
        return fitted.feature_log_prob_.T, bias
    if len(fitted.coef_) == 1:
        return fitted.coef_.T * [-0.5, 0.5], fitted.intercept_ * [-0.5, 0.5]
    return fitted.coef_.T, fitted.intercept_


def _calibrate(margins: NDArray[np.float64], labels: NDArray[np.int32]) -> tuple[float, Any]:
    """Platt's scaling, with one slope for all classes and his softened targets."""
    sizes = np.bincount(labels)
    doubt = 1 / (sizes[labels] + 2)
    targets = np.where(
        np.arange(len(sizes))[:, None] == labels, 1 - doubt, doubt / (len(sizes) - 1)
    )
    spread = max(margins.std(), 1.0)
    standard = np.ascontiguousarray(margins.T) / spread  # sums over classes then run along memory
    wanted = np.append(np.vdot(targets, standard), targets.sum(axis=1))

    def loss(parameters: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        odds = standard * parameters[0] + parameters[1:, None]
        highest = odds.max(axis=0)
        totals = np.exp(odds - highest, out=odds).sum(axis=0)
        odds /= totals
        value = (np.log(totals) + highest).sum() - wanted @ parameters
        pull = parameters[0] / (spread * _STEEP) ** 2
        slopes = np.append(np.vdot(odds, standard) + pull, odds.sum(axis=1)) - wanted
        return value + pull * parameters[0] / 2, slopes

    bounds = [(1e-3, None)] + [(None, None)] * len(sizes)
    best = minimize(loss, np.append(1.0, np.log(sizes)), jac=True, bounds=bounds).x
    return float(best[0] / spread), best[1:]
