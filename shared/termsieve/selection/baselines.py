"""Simpler methods, scored on the same rows. A search is worth its time only if it beats them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression

from termsieve.compute.tasks import Ref, task
from termsieve.fitness.folds import assign_folds
from termsieve.fitness.gain import information_gain, sums_by_class
from termsieve.fitness.training import Training
from termsieve.selection.fitting import Rows, choose_threshold, cross_validate
from termsieve.selection.logistic import fit_lasso, importance
from termsieve.selection.patterns import patterns_of
from termsieve.selection.settings import MethodSettings
from termsieve.selection.splits import Part
from termsieve.text.counts import SHAPE, WordCounts
from termsieve.text.regrouping import members_of, regroup, rows_with_each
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
            merit = chi_squared(matrix, labels)
        case "L1":
            patterns = patterns_of(matrix, labels, np.arange(matrix.shape[1]))
            merit = importance(fit_lasso(patterns, size), patterns.counts, len(labels))
        case _:
            merit = np.random.default_rng([*seed, 3]).random(matrix.shape[1])
    return np.sort(np.argsort(-merit, kind="stable")[:size])


def chi_squared(matrix: sparse.csr_array, labels: NDArray[np.int32]) -> NDArray[np.float64]:
    """The statistic of scikit-learn's `chi2`, without its float64 copy of the matrix."""
    observed = sums_by_class(matrix, labels)
    expected = np.outer(np.bincount(labels) / len(labels), observed.sum(axis=0))
    return ((observed - expected) ** 2 / np.where(expected, expected, 1)).sum(axis=0)


@task
def predict_by_all_words(
    counts: Ref[WordCounts],
    train: Ref[Part],
    test: Ref[Part],
    settings: MethodSettings,
    seed: tuple[int, ...],
) -> tuple[NDArray[np.uint8], int]:
    """Balanced logistic regression on tf-idf, its threshold tuned. Also gives how many words."""
    words, matrix, part = counts.value.words, counts.value.matrix, train.value
    used = rows_with_each(matrix, part.rows) > 0
    allowed = ~barred(words, settings.exclude) & (words["partition"] != SHAPE).to_numpy()
    columns = np.flatnonzero(used & allowed)
    members = members_of(columns, np.arange(len(columns)), (len(words), max(1, len(columns))))

    def counted(rows: NDArray[np.integer]) -> sparse.csr_array:
        found = regroup(matrix, members, rows)
        found.data = found.data.astype(np.float32)  # `astype` on the matrix would copy and sort it
        return found

    def margins(known: Rows, unseen: NDArray[np.integer]) -> NDArray[np.float64]:
        weigh = TfidfTransformer(sublinear_tf=True)
        weighed = counted(part.rows[known])
        fitted = _logistic(weigh.fit(weighed).transform(weighed, copy=False), part.labels[known])
        scores = fitted.decision_function(weigh.transform(counted(unseen), copy=False))
        return scores if scores.ndim == 2 else np.outer(scores, [0, 1.0])

    found = margins(np.arange(len(part.rows)), test.value.rows)
    if found.shape[1] == 2:
        folds = assign_folds(part.labels, part.groups, 3, np.random.default_rng([*seed, 5]))
        inner, labels = cross_validate(lambda a, b: margins(a, part.rows[b]), part.labels, folds)
        tuned = settings.model_copy(update={"tune_threshold": True})
        found[:, 0] = choose_threshold(inner[:, 1], labels, tuned)
    return found.argmax(axis=1).astype(np.uint8), len(columns)


def _logistic(matrix: sparse.csr_array, labels: NDArray[np.int32]) -> Any:
    return LogisticRegression(class_weight="balanced", solver="newton-cg").fit(matrix, labels)
