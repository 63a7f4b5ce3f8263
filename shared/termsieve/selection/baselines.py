"""Simpler methods, scored on the same rows. A search is worth its time only if it beats them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.feature_selection import chi2
from sklearn.linear_model import LogisticRegression
from sklearn.svm import l1_min_c

from termsieve.compute.tasks import Ref, task
from termsieve.fitness.classifiers import LIBLINEAR
from termsieve.fitness.gain import information_gain
from termsieve.fitness.training import Training
from termsieve.selection.fitting import choose_threshold
from termsieve.selection.settings import MethodSettings
from termsieve.selection.splits import Part
from termsieve.text.counts import SHAPE, WordCounts
from termsieve.text.vocabulary import barred

ALL_WORDS = "tf-idf logistic on all words"
#: These choose among the run's own candidate terms, and get the run's own kind of final model.
SUBSETS = ("all terms", "top by information gain", "top by chi-squared", "L1", "random")


@task
def choose_subset(
    training: Ref[Training], baseline: str, size: int, seed: tuple[int, ...]
) -> NDArray[np.intp]:
    """The columns that one of `SUBSETS` picks, when the search picked `size`."""
    matrix, labels = training.value.matrix, training.value.labels
    match baseline:
        case "all terms":
            return np.arange(matrix.shape[1])
        case "top by information gain":
            merit = information_gain(matrix, labels)
        case "top by chi-squared":
            merit = np.nan_to_num(chi2(matrix, labels)[0])
        case "L1":
            merit = _lasso_merit(matrix, labels, size)
        case _:
            merit = np.random.default_rng([*seed, 3]).random(matrix.shape[1])
    return np.sort(np.argsort(-merit, kind="stable")[:size])


@task
def predict_by_all_words(
    counts: Ref[WordCounts],
    train: Ref[Part],
    training: Ref[Training],
    test: Ref[Part],
    settings: MethodSettings,
) -> tuple[NDArray[np.intp], int]:
    """Balanced logistic regression on tf-idf, its threshold tuned. Also gives how many words."""
    words, labels = counts.value.words, train.value.labels
    known = counts.value.matrix[train.value.rows]
    used = np.bincount(known.indices, minlength=len(words)) > 0
    columns = used & ~barred(words, settings.exclude) & (words["partition"] != SHAPE).to_numpy()
    weigh = TfidfTransformer(sublinear_tf=True)
    known = weigh.fit_transform(known[:, columns])
    unseen = weigh.transform(counts.value.matrix[test.value.rows][:, columns])
    if labels.max() > 1:
        return _logistic(known, labels).predict(unseen), int(columns.sum())

    scores, folds = np.zeros(len(labels)), training.value.folds % 3
    for fold in np.unique(folds):
        inside = folds == fold
        if np.ptp(labels[~inside]):
            fitted = _logistic(known[~inside], labels[~inside])
            scores[inside] = fitted.decision_function(known[inside])
    cut = choose_threshold(scores, labels, settings.model_copy(update={"tune_threshold": True}))
    predicted = _logistic(known, labels).decision_function(unseen) > cut
    return predicted.astype(np.intp), int(columns.sum())


def _logistic(matrix: sparse.csr_array, labels: NDArray[np.int32]) -> Any:
    return LogisticRegression(class_weight="balanced", solver="newton-cg").fit(matrix, labels)


def _lasso_merit(matrix: sparse.csr_array, labels: NDArray[np.int32], size: int) -> Any:
    """Weights of an L1 logistic model on presence, relaxed until it has `size` terms."""
    present = sparse.csr_array(matrix > 0, dtype=float)
    targets = [labels == label for label in (range(labels.max() + 1) if labels.max() > 1 else [1])]
    strength = l1_min_c(present, labels, loss="log")
    for _ in range(8):
        strength *= 3
        lasso = LogisticRegression(
            C=strength,
            l1_ratio=1,
            solver="liblinear",
            class_weight="balanced",
            tol=0.01,
            random_state=0,
        )
        with LIBLINEAR:
            merit = np.max([abs(lasso.fit(present, y).coef_[0]) for y in targets], axis=0)
        if np.count_nonzero(merit) >= size:
            break
    return merit * np.sqrt(present.mean(axis=0))
