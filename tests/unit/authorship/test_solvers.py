import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge

from invented_authors import ENGLISH, letters
from termsieve.authorship import ridge
from termsieve.authorship.fisher import fit_projection, project
from termsieve.authorship.fitting import extract, method_of
from termsieve.authorship.settings import MethodSettings
from termsieve.authorship.signature import Layout
from termsieve.authorship.splits import deal, hold_out


@pytest.fixture(scope="module")
def problem():
    rng = np.random.default_rng(0)
    pattern = sparse.csr_array(rng.random((120, 900)) < rng.uniform(0.005, 0.2, 900))
    weights = rng.uniform(1, 3, 900).astype(np.float32)
    dense = pattern.toarray() * weights
    scales = 1 / np.linalg.norm(dense, axis=1)
    matrix = ridge.Weighted(pattern.indptr.astype(np.int64), pattern.indices, weights, scales)
    return matrix, dense * scales[:, None], rng.normal(size=(120, 3)).astype(np.float32)


def reference(dense, targets):
    return Ridge(0.5, fit_intercept=False).fit(dense.astype(np.float64), targets)


def test_the_exact_solution_is_scikit_learns(problem):
    matrix, dense, targets = problem
    coefficients = ridge.Exact(matrix, targets, 0.5).coefficients()
    np.testing.assert_allclose(coefficients, reference(dense, targets).coef_.T, atol=1e-4)
    np.testing.assert_allclose(ridge.predict(matrix, coefficients), dense @ coefficients, atol=1e-4)


def test_taking_a_group_out_equals_fitting_without_it(problem):
    matrix, dense, targets = problem
    groups = np.concatenate([np.arange(100) // 10, np.arange(10, 30)])
    without = ridge.Exact(matrix, targets, 0.5).without(groups)
    for group in (3, 15):
        held = groups == group
        expected = reference(dense[~held], targets[~held]).predict(dense[held])
        np.testing.assert_allclose(without[held], expected, atol=1e-4)


def test_the_descent_comes_close_to_the_exact_solution(problem):
    matrix, dense, targets = problem
    exact = reference(dense, targets).coef_.T
    descended = ridge.descend(matrix, targets, 0.5, 0)
    assert np.corrcoef(descended.ravel(), exact.ravel())[0, 1] > 0.98
    assert np.linalg.norm(descended) == pytest.approx(np.linalg.norm(exact), rel=0.1)


def test_fishers_vectors_are_those_of_linear_discriminant_analysis():
    rng, labels = np.random.default_rng(0), np.arange(900) % 3
    names = tuple(f"letter {letter}" for letter in "அஆஇஈஉஊஎஏஐஒஓஔஃகசடதபறஙஞணநமனயரலவழளஜஶஷஸஹ")
    values = 5 + rng.normal(size=(900, len(names)))
    values[:, :2] += np.array([[0, 0], [4, 0], [2, 1.5]])[labels]
    layout, views = (
        Layout(("",) * len(names), names, ("",) * len(names)),
        [sparse.csr_array(values)],
    )
    ours = project(fit_projection(layout, views, labels, 2), views)
    theirs = LinearDiscriminantAnalysis().fit_transform(values, labels)
    assert all(abs(np.corrcoef(ours[:, at], theirs[:, at])[0, 1]) > 0.98 for at in (0, 1))


def test_delta_is_the_cosine_of_z_scores():
    known, labels = letters(3, 6), np.repeat(np.arange(3), 6)
    words = [text.replace(".", "").split() for text in known["text"]]
    rates = np.array([[text.count(word) / len(text) for word in ENGLISH] for text in words])
    rates = rates[:, rates.any(axis=0)]
    z_scores = (rates - rates.mean(axis=0)) / rates.std(axis=0)
    means = z_scores.reshape(3, 6, -1).mean(axis=1)
    lengths = np.outer(np.linalg.norm(z_scores, axis=1), np.linalg.norm(means, axis=1))
    method = method_of(MethodSettings(method="delta"), 0)
    views = extract(method, known["text"].to_list()).views
    scores = method.score(method.fit(views, labels), views)[:, :, 0]
    np.testing.assert_allclose(scores, z_scores @ means.T / lengths, atol=1e-5)


@pytest.mark.parametrize(("texts", "train"), [(50, 10), (10, 2), (2, 1)])
def test_the_published_protocol_trains_on_a_fifth_of_each_authors_texts(texts, train):
    labels = np.repeat(np.arange(4), texts)
    parts = deal(labels, np.arange(len(labels)), [0.2, 0.8], 0)
    assert np.bincount(labels[parts == 0]).tolist() == [train] * 4


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 12)), min_size=1), st.integers(0, 9))
def test_no_split_parts_a_group_or_scores_an_unknown_author(pairs, seed):
    labels, groups = np.array(pairs).T
    parts = deal(labels, groups, [1] * 3, seed)
    for part in range(3):
        train, test = hold_out(labels, parts == part)
        assert not set(groups[train]) & set(groups[test])
        assert set(labels[test]) <= set(labels[train])
