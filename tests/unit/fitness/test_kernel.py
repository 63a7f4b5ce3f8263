import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from planted import planted_matrix
from termsieve.errors import LimitError
from termsieve.fitness import kernel
from termsieve.fitness.objectives import tally_of
from termsieve.fitness.problem import build_problem, check_size
from termsieve.masks import pack


def scikit_learns(matrix, labels, folds, mask, alpha=1.0):
    """Its cross-validated predictions, with a tie going to the first class."""
    matrix, predicted = matrix[:, mask], np.empty(len(labels), int)
    for fold in np.unique(folds):
        inside = folds == fold
        model = MultinomialNB(alpha=alpha).fit(matrix[~inside], labels[~inside])
        scores = model.predict_joint_log_proba(matrix[inside])
        tied = scores >= scores.max(axis=1, keepdims=True) - kernel.TIE
        predicted[inside] = model.classes_[tied.argmax(axis=1)]
    return predicted


@given(
    seed=st.integers(0, 10**6),
    classes=st.integers(2, 7),
    terms=st.integers(1, 140),
    n_folds=st.integers(2, 10),
    alpha=st.sampled_from([1.0, 0.01, 30.0]),
    scale=st.sampled_from([1, 1, 0.37, 1000]),
)
def test_predictions_equal_scikit_learns(seed, classes, terms, n_folds, alpha, scale):
    rng = np.random.default_rng(seed)
    matrix = sparse.csr_array(rng.poisson(rng.random() / 2, (70, terms)) * scale)
    labels = rng.permutation(
        np.append(np.arange(classes), rng.integers(classes, size=70 - classes))
    )
    folds = np.arange(70) % n_folds
    mask = rng.random(terms) < rng.random()
    mask[rng.integers(terms)] = True
    found = kernel.predict(build_problem(matrix, labels, folds, alpha), pack(mask))
    assert (found == scikit_learns(matrix, labels, folds, mask, alpha)).all()


def test_margins_below_float32_precision_are_decided_in_float64():
    rng = np.random.default_rng(0)
    matrix = sparse.csr_array(1 + 1e-3 * rng.random((200, 12)))
    labels, folds, mask = np.arange(200) % 2, np.arange(200) // 20, np.ones(12, bool)
    expected = scikit_learns(matrix, labels, folds, mask)
    assert 20 < expected.sum() < 180
    assert (kernel.predict(build_problem(matrix, labels, folds), pack(mask)) == expected).all()


@pytest.mark.parametrize("classes", [2, 5])
def test_a_tally_depends_on_neither_batch_nor_share_of_folds(classes):
    matrix, labels = planted_matrix(classes=classes)
    problem = build_problem(matrix, labels, np.arange(len(labels)) % 10)
    masks = pack(np.random.default_rng(0).random((70, 60)) < 0.3)
    alone = [tally_of(labels, kernel.predict(problem, mask), classes) for mask in masks]
    assert (kernel.tally(problem, masks) == alone).all()
    halves = kernel.tally(problem, masks, range(4)) + kernel.tally(problem, masks, range(4, 10))
    assert (halves == alone).all()


@pytest.mark.parametrize(
    ("name", "column", "terms"),
    [
        ("bugs_chromium_6k", "description", 1000),
        ("location_geovirus", "text", 376),
        ("newsgroups20", "text", 5000),
    ],
)
def test_predictions_equal_scikit_learns_on_real_texts(data, name, column, terms):
    table = pl.read_csv(data / f"{name}.csv", infer_schema=False).fill_null("")[::2]
    matrix = sparse.csr_array(CountVectorizer(max_features=terms).fit_transform(table[column]))
    labels = np.unique(table["label"].to_numpy(), return_inverse=True)[1]
    folds, rng = np.arange(len(labels)) % 10, np.random.default_rng(0)
    problem = build_problem(matrix, labels, folds)
    for share in (0.02, 0.5, 1):
        mask = rng.random(terms) < share
        expected = scikit_learns(matrix, labels, folds, mask)
        assert (kernel.predict(problem, pack(mask)) == expected).all()


def test_tables_too_large_for_a_worker_are_refused():
    with pytest.raises(LimitError, match="folds x terms x classes"):
        check_size(10, 100_000, 200)
