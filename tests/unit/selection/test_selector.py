import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import balanced_accuracy_score, f1_score
from sklearn.model_selection import ShuffleSplit, cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from planted import planted_matrix, planted_table
from termsieve import InputError, TermSelector

STRATEGIES = ["auto", "conventional", "ig", "stopwords"]
X, y = planted_matrix(rows=301)


@pytest.mark.filterwarnings("ignore:The class")
@parametrize_with_checks([TermSelector(generations=3), TermSelector(strategy="ig", generations=3)])
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_planted_terms_come_back(strategy, classes):
    matrix, labels = planted_matrix(rows=1000, classes=classes)
    selector = TermSelector(strategy=strategy, max_terms=3 * classes + 2).fit(matrix, labels)
    assert selector.support_[: 3 * classes].mean() >= 2 / 3


@pytest.mark.parametrize("strategy", STRATEGIES[1:])
def test_the_best_ever_seen_is_returned_and_rescoring_gives_its_score(strategy):
    selector = TermSelector(strategy=strategy, generations=30).fit(X, y)
    predicted = cross_val_predict(MultinomialNB(), selector.transform(X), y, cv=10)
    assert selector.best_score_ == pytest.approx(balanced_accuracy_score(y, predicted))
    assert selector.best_score_ == selector.history_["best"].max()
    assert selector.history_["terms_so_far"][-1] == selector.support_.sum()


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_only_the_seed_decides_the_result(strategy):
    def history(**options):
        np.random.seed(None)
        return TermSelector(strategy=strategy, generations=8, **options).fit(X, y).history_

    assert history(random_state=0, n_jobs=1).equals(history(random_state=0, n_jobs=7))
    assert not history(random_state=0).equals(history(random_state=1))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_nothing_to_find_still_selects_something(strategy):
    selector = TermSelector(strategy=strategy, generations=1, population=2)
    assert selector.fit(np.zeros((40, 2)), np.arange(40) % 2).support_.any()


def test_a_cap_of_20_among_20000_holds_and_the_search_still_improves():
    rng = np.random.default_rng(0)
    labels = np.arange(400) % 2
    useful = rng.poisson(np.where(labels[:, None] == np.arange(200) % 2, 0.3, 0.05))
    noise = sparse.random_array((400, 19_800), density=0.01, rng=rng).ceil()
    selector = TermSelector(strategy="conventional", max_terms=20)
    history = selector.fit(sparse.hstack([useful, noise]), labels).history_
    assert history["terms"].max() <= 20
    assert selector.support_[:200].sum() >= 10
    assert selector.best_score_ > history["best"][0] + 0.1


@pytest.mark.parametrize("names", [("no", "yes"), (0, -1), (True, False)])
def test_the_rarer_of_any_two_labels_is_positive(names):
    rows = (y == 0) | (np.arange(len(y)) % 2 == 0)
    labels = np.array(names)[y[rows]]
    selector = TermSelector(strategy="ig", objective="f1", generations=3).fit(X[rows], labels)
    predicted = cross_val_predict(MultinomialNB(), selector.transform(X[rows]), labels, cv=10)
    assert selector.positive_ == names[1]
    assert selector.best_score_ == pytest.approx(f1_score(labels, predicted, pos_label=names[1]))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_columns_are_forced_in_and_out_by_name(strategy):
    frame = pd.DataFrame(X.toarray()).add_prefix("c")
    selector = TermSelector(strategy=strategy, generations=5, include=["c50"], exclude=["c0", 1])
    names = set(selector.fit(frame, y).get_feature_names_out())
    assert names & {"c0", "c1", "c50"} == {"c50"}


def test_a_starting_list_is_in_the_first_generation():
    selector = TermSelector(strategy="ig", generations=1, start=range(6), settings={"pmax": 1})
    predicted = cross_val_predict(MultinomialNB(), X[:, :6], y, cv=10)
    assert selector.fit(X, y).best_score_ >= balanced_accuracy_score(y, predicted)


def test_patience_ends_a_search_that_no_longer_improves():
    history = TermSelector(strategy="ig", settings={"patience": 4}).fit(X, y).history_
    assert len(history) == history["best"].arg_max() + 1 + 4


@pytest.mark.parametrize("estimator", [DecisionTreeClassifier(random_state=0), "linear-svm"])
@pytest.mark.parametrize("strategy", ["auto", "ig"])
def test_other_classifiers_can_be_the_fitness(estimator, strategy):
    selector = TermSelector(estimator, strategy=strategy, population=4, generations=2, cv=3)
    assert selector.fit(X, y).best_score_ > 0.65


def test_it_works_in_a_pipeline():
    train, test = planted_table(), planted_table(seed=1)
    steps = CountVectorizer(), TermSelector(max_terms=10), MultinomialNB()
    pipeline = make_pipeline(*steps).fit(train["text"], train["label"])
    assert pipeline.score(test["text"], test["label"]) > 0.85


def test_a_rare_class_gets_fewer_folds_or_a_refusal():
    with pytest.warns(UserWarning, match="has only 3 sample"):
        selector = TermSelector(generations=2).fit(X, np.arange(301) < 3)
    assert selector.folds_.max() == 2
    with pytest.raises(InputError, match="class True has only 1 sample"):
        TermSelector().fit(X, np.arange(301) < 1)


def test_a_splitter_that_is_no_partition_is_refused():
    with pytest.raises(InputError, match="each row once"):
        TermSelector(cv=ShuffleSplit(3, random_state=0)).fit(X, y)


def test_a_matrix_that_names_a_cell_twice_is_read_as_its_sum_and_left_alone():
    whole = sparse.csr_array(X)
    halves = whole.data.repeat(2) / 2, whole.indices.repeat(2), whole.indptr * 2
    split = sparse.csr_array(halves, shape=whole.shape)
    fits = [TermSelector(generations=3, random_state=0).fit(m, y) for m in (whole, split)]
    assert fits[0].history_.equals(fits[1].history_)
    assert split.nnz == 2 * whole.nnz
