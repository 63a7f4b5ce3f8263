import numpy as np
import pytest
from scipy import sparse
from scipy.special import log_softmax
from sklearn.feature_selection import chi2
from sklearn.linear_model import LogisticRegression

from termsieve.selection.baselines import chi_squared
from termsieve.selection.logistic import fit_lasso
from termsieve.selection.patterns import misfit, padded, patterns_of


def sample(classes, rows=900, terms=40, seed=0):
    rng = np.random.default_rng(seed)
    labels = np.minimum(np.arange(rows) % (classes + 2), classes - 1).astype(np.int32)
    rates = 0.1 + rng.random((classes, terms)) ** 6 * 0.4
    return sparse.csr_array(rng.poisson(rates[labels]).astype(np.int32)), labels


@pytest.mark.parametrize("classes", [2, 3, 8, 19])
@pytest.mark.parametrize("columns", [[7], [30, 2, 5], range(40)])
def test_the_misfit_of_patterns_is_that_of_the_rows_themselves(classes, columns):
    matrix, labels = sample(classes)
    rng, columns = np.random.default_rng(1), np.array(columns)
    rows = np.flatnonzero(rng.random(len(labels)) < 0.7)
    patterns = patterns_of(matrix, labels, columns, rows)
    present, truth = matrix.toarray()[rows][:, columns] > 0, np.eye(classes)[labels[rows]]
    assert len(patterns.labels) == len(np.unique(np.hstack([present, truth]), axis=0))
    assert (patterns.counts == present.T @ truth).all()

    weights, slopes = rng.normal(size=(2, len(columns) + 1, padded(classes))).astype(np.float32)
    class_weights = rng.random(classes) + 0.5
    design, row_weights = np.column_stack([present, np.ones(len(rows))]), truth @ class_weights
    logs = log_softmax(design @ weights[:, :classes], axis=1)
    value = misfit(patterns, class_weights, weights, slopes)
    assert value == pytest.approx(-row_weights @ (logs * truth).sum(axis=1), rel=1e-5)
    assert slopes[:, :classes] == pytest.approx(
        design.T * row_weights @ (np.exp(logs) - truth), abs=1e-3
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_lasso_has_the_weights_of_scikit_learn(seed):
    matrix, labels = sample(2, seed=seed)
    present = matrix.toarray() > 0
    weights = fit_lasso(patterns_of(matrix, labels, np.arange(40)), 1)
    gaps = present[labels == 1].mean(axis=0) - present[labels == 0].mean(axis=0)
    first_penalty = abs(gaps).max() * len(labels) / 4 / 3
    peer = LogisticRegression(
        C=1 / first_penalty, l1_ratio=1, solver="saga", class_weight="balanced", random_state=0
    )
    wanted = peer.fit(present, labels).coef_[0]
    assert 1 < np.count_nonzero(wanted) < 20
    assert weights[:, 1] - weights[:, 0] == pytest.approx(wanted, abs=0.02)


def test_the_lasso_is_relaxed_until_it_has_enough_terms():
    matrix, labels = sample(3)
    assert fit_lasso(patterns_of(matrix, labels, np.arange(40)), 35).any(axis=1).sum() >= 35


def test_the_lasso_picks_nothing_where_the_classes_are_alike():
    same = sparse.csr_array(np.ones((20, 4), np.int32))
    labels = np.arange(20, dtype=np.int32) % 2
    assert not fit_lasso(patterns_of(same, labels, np.arange(4)), 2).any()


def test_chi_squared_is_that_of_scikit_learn():
    matrix, labels = sample(3)
    assert chi_squared(matrix, labels) == pytest.approx(chi2(matrix, labels)[0])
