import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from planted import planted_matrix
from termsieve.fitness.folds import assign_folds
from termsieve.fitness.gain import information_gain, scaled
from termsieve.fitness.objectives import measures, tally_of


@given(seed=st.integers(0, 10**6), classes=st.integers(2, 5), answers=st.integers(1, 5))
def test_measures_equal_scikit_learns(seed, classes, answers):
    rng = np.random.default_rng(seed)
    labels = np.append(np.arange(classes), rng.integers(classes, size=40))
    predicted = rng.integers(min(classes, answers), size=len(labels))
    found = measures(tally_of(labels, predicted, classes), np.bincount(labels))
    options = {"average": "binary" if classes == 2 else "macro", "zero_division": 0}
    expected = {
        "accuracy": metrics.accuracy_score(labels, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(labels, predicted),
        "mcc": metrics.matthews_corrcoef(labels, predicted),
        "f1": metrics.f1_score(labels, predicted, **options),
        "precision": metrics.precision_score(labels, predicted, **options),
        "tp_rate": metrics.recall_score(labels, predicted, **options),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_the_two_detection_rates_and_the_weighted_objective():
    # 8 of 10 positives found, and 10 of 100 negatives flagged.
    found = measures(np.array([[90, 8], [92, 18]]), np.array([100, 10]))
    assert found["tn_rate"] == pytest.approx(0.9)
    assert found["precision"] == pytest.approx(8 / 18)
    assert found["detection_from_rates"] == pytest.approx(0.8 / 0.9)
    assert found["weighted"] == pytest.approx((3 * 80 + 90) / 4 + 10 * 0.8 / 0.9)


def test_gain_is_the_mutual_information_of_presence_in_bits():
    matrix, labels = planted_matrix(classes=3, terms=12)
    nats = [metrics.mutual_info_score(labels, column > 0) for column in matrix.toarray().T]
    assert information_gain(matrix, labels) == pytest.approx(np.array(nats) / np.log(2))


def test_gains_scale_to_the_unit_range_or_to_a_half():
    assert scaled(np.array([1.0, 2.0, 5.0])).tolist() == [0, 0.25, 1]
    assert scaled(np.array([0.3, 0.3])).tolist() == [0.5, 0.5]


def test_folds_are_stratified():
    labels = np.repeat([0, 1], [6000, 73])
    folds = assign_folds(labels, np.arange(len(labels)), 10, np.random.default_rng(0))
    assert set(np.bincount(folds[labels == 1])) == {7, 8}
    assert set(np.bincount(folds[labels == 0])) == {600}


@given(seed=st.integers(0, 10**6))
def test_folds_keep_groups_whole_and_none_is_empty(seed):
    rng = np.random.default_rng(seed)
    labels, groups = rng.integers(3, size=200), rng.integers(30, size=200) * 7
    folds = assign_folds(labels, groups, 5, rng)
    assert set(folds) == set(range(5))
    assert all(len(set(folds[groups == group])) == 1 for group in set(groups))
