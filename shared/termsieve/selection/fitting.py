"""The final model on some columns: a linear classifier, its calibration and its threshold."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from termsieve.compute.tasks import record
from termsieve.fitness.classifiers import named_classifier
from termsieve.fitness.objectives import OBJECTIVES
from termsieve.fitness.training import Training
from termsieve.selection.settings import MethodSettings

_FOLDS = 5


@record
@dataclass(frozen=True)
class Linear:
    """A linear classifier with calibrated probabilities.

    Attributes:
        weights: (terms, classes), centred on 0 for each term.
        bias: (classes,) with it, the highest margin is the decision.
        scale, offset: margins * scale + offset are the logarithms of the probabilities.
    """

    weights: NDArray[np.float64]
    bias: NDArray[np.float64]
    scale: float
    offset: NDArray[np.float64]

    def judge(self, matrix: sparse.csr_array) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """Each row's class, and (rows, classes) probabilities."""
        margins = matrix @ self.weights + self.bias
        return margins.argmax(axis=1), softmax(margins * self.scale + self.offset, axis=1)

    @property
    def threshold(self) -> float | None:
        """Of two classes, the probability above which a row is positive."""
        return float(softmax(self.offset)[1]) if len(self.bias) == 2 else None


def fit_model(training: Training, columns: NDArray[np.integer], settings: MethodSettings) -> Linear:
    """Fit on `columns`. Calibration and threshold come from cross-validation within `training`."""
    matrix, labels = training.matrix[:, columns], training.labels
    classes = int(labels.max()) + 1
    margins = np.zeros((len(labels), classes))
    folds = training.folds % _FOLDS
    for fold in np.unique(folds):
        inside = folds == fold
        if len(np.unique(labels[~inside])) == classes:
            weights, bias = _fit(matrix[~inside], labels[~inside], settings)
            margins[inside] = matrix[inside] @ weights + bias
    weights, bias = _fit(matrix, labels, settings)
    shift = np.zeros(classes)
    if classes == 2:
        shift[1] = -choose_threshold(margins[:, 1] - margins[:, 0], labels, settings)
    return Linear(weights, bias + shift, *_calibrate(margins + shift, labels))


def importance(model: Linear, matrix: sparse.csr_array) -> NDArray[np.float64]:
    """How much each of the model's terms moves the margins of the rows of `matrix`."""
    return np.ptp(model.weights, axis=1) * np.sqrt((matrix > 0).mean(axis=0))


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
    sizes = np.bincount(labels)
    tallies = np.array([[sizes[0] - flagged + found, found], [len(labels) - flagged, flagged]])
    return cuts[OBJECTIVES[settings.objective](tallies.transpose(2, 0, 1), sizes).argmax()]


def _fit(matrix: sparse.csr_array, labels: Any, settings: MethodSettings) -> tuple[Any, Any]:
    fitted = named_classifier(settings.model, settings.alpha).fit(matrix, labels)
    if hasattr(fitted, "coef_"):
        weights, bias = fitted.coef_.T, fitted.intercept_
        if weights.shape[1] == 1:
            weights, bias = weights * [-0.5, 0.5], bias * [-0.5, 0.5]
    else:
        weights = fitted.feature_log_prob_.T
        bias = fitted.class_log_prior_ * (settings.model == "naive-bayes")
    return np.ascontiguousarray(weights - weights.mean(axis=1, keepdims=True)), bias


def _calibrate(margins: NDArray[np.float64], labels: NDArray[np.int32]) -> tuple[float, Any]:
    """Platt's scaling, with one slope for all classes and his softened targets."""
    sizes = np.bincount(labels)
    doubt = 1 / (sizes[labels, None] + 2)
    is_label = np.eye(len(sizes))[labels]
    targets = is_label * (1 - doubt) + (1 - is_label) * doubt / (len(sizes) - 1)
    spread = margins.std() or 1.0
    standard = margins / spread

    def loss(parameters: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logs = log_softmax(standard * parameters[0] + parameters[1:], axis=1)
        errors = np.exp(logs) - targets
        return -(targets * logs).sum(), np.append((errors * standard).sum(), errors.sum(axis=0))

    bounds = [(1e-3, None)] + [(None, None)] * len(sizes)
    best = minimize(loss, np.append(1.0, np.log(sizes)), jac=True, bounds=bounds).x
    return float(best[0] / spread), best[1:]
