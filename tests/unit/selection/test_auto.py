import numpy as np
import polars as pl
import pytest
from scipy import sparse
from scipy.optimize import nnls

from termsieve.compute.base import drive
from termsieve.compute.local import LocalCompute
from termsieve.fitness.training import Training
from termsieve.masks import sizes, unpack
from termsieve.progress import Progress
from termsieve.search.auto import Auto, most_terms
from termsieve.search.settings import SearchSettings
from termsieve.search.space import Space
from termsieve.selection import run
from termsieve.selection.descent import descend
from termsieve.selection.fitting import fit_model
from termsieve.selection.loading import load_corpus
from termsieve.selection.logistic import fit_logistic, shortlist
from termsieve.selection.model import TermModel
from termsieve.selection.patterns import patterns_of
from termsieve.selection.settings import MethodSettings, SelectSettings


def space_of(terms, most, forced=()):
    nothing = np.zeros(terms, bool)
    return Space(np.isin(np.arange(terms), forced), ~nothing, nothing, most)


def planted(rows, seed, terms=600, signs=5, strength=0.3):
    """A fifth of the rows are positive, and the first `signs` terms are commoner in those."""
    rng = np.random.default_rng(seed)
    labels = (np.arange(rows) % 5 == 0).astype(np.int32)
    rates = np.full((2, terms), 0.05)
    rates[1, :signs] += strength
    matrix = sparse.csr_array(rng.random((rows, terms)) < rates[labels], dtype=np.int32)
    return Training(matrix, labels, np.arange(rows), (np.arange(rows) // 5 % 10).astype(np.int32))


def auto_model(training, **settings):
    space = space_of(training.matrix.shape[1], 100)
    columns = shortlist(training.matrix, training.labels, space)
    return columns, fit_model(training, columns, MethodSettings.parse(settings), space)


def select(**settings):
    rng = np.random.default_rng(0)
    filler = [f"w{a}{b}" for a in "bcdfghk" for b in "bcdfghk"]
    signs = {0: "a BufferOverflow", 4: "overflow overflows"}
    texts = [" ".join([*rng.choice(filler, 8), signs.get(row % 8, "")]) for row in range(160)]
    table = pl.DataFrame({"text": texts, "label": ["bad", "fine", "fine", "fine"] * 40})
    given = {"text": ["text"], "label": "label", "outer_folds": 0} | settings
    parsed = SelectSettings.parse(given)
    with LocalCompute(1) as compute:
        return drive(run.run(load_corpus(table, parsed, [parsed]), parsed, compute, Progress()))


def test_the_descent_finds_the_non_negative_least_squares_solution():
    rng = np.random.default_rng(0)
    design, target = rng.normal(size=(60, 20)), rng.normal(size=60)

    def loss(point):
        errors = design @ point - target
        return errors @ errors / 2, design.T @ errors

    point, exact = descend(loss, np.zeros(20), 100), nnls(design, target)[0]
    assert point == pytest.approx(exact, abs=0.01)
    assert 0 < np.count_nonzero(point) == np.count_nonzero(exact) < 20


def test_the_search_raises_a_useful_term_that_gain_ranks_low():
    gains = np.linspace(1, 0, 200)
    strategy = Auto(space_of(200, 20), gains, 1000, SearchSettings(), np.random.default_rng(0))
    assert strategy.chances[60] < 0.1 < 0.5 < strategy.chances[0]
    for _ in range(40):
        masks = strategy.ask()
        assert sizes(masks).max() <= 20
        chosen = unpack(masks, 200)
        strategy.tell(0.1 * chosen[:, 60] - 0.1 * chosen[:, 0])
    assert strategy.chances[0] < 0.1 < 0.9 < strategy.chances[60]


@pytest.mark.parametrize(
    ("settings", "forced", "classes", "most"),
    [
        ({}, 0, 2, 100),
        ({}, 0, 6, 2000),
        ({}, 150, 2, 250),
        ({"max_terms": 7}, 0, 6, 7),
        ({"strategy": "ig"}, 0, 2, None),
    ],
)
def test_the_cap_follows_the_classes_unless_it_is_given(settings, forced, classes, most):
    assert most_terms(SearchSettings(**settings), forced, classes, words=20_000) == most


def test_the_shortlist_has_the_planted_terms_and_the_forced_one():
    data = planted(600, 0)
    columns = shortlist(data.matrix, data.labels, space_of(600, 6, forced=[599]))
    assert columns.tolist() == [0, 1, 2, 3, 4, 599]


def test_of_two_equal_terms_the_shortlist_takes_the_one_that_the_search_favours():
    data = planted(600, 0)
    twins = data.matrix[:, [0, 0]]
    for chances, winner in (([0.9, 0.02], 0), ([0.02, 0.9], 1)):
        assert shortlist(twins, data.labels, space_of(2, 1), np.array(chances)) == [winner]


def test_the_shortlist_is_not_empty_when_no_term_helps():
    same = sparse.csr_array(np.ones((20, 4)))
    assert len(shortlist(same, np.arange(20, dtype=np.int32) % 2, space_of(4, 3))) == 1


def test_a_term_votes_for_its_own_class_however_often_it_occurs():
    labels = np.arange(90, dtype=np.int32) % 3
    matrix = sparse.csr_array(np.eye(3)[labels])
    weights, _ = fit_logistic(patterns_of(matrix, labels, np.arange(3)))
    assert ((weights > 0) == np.eye(3)).all()
    assert (fit_logistic(patterns_of(matrix * 7, labels, np.arange(3)))[0] == weights).all()


def test_scores_are_not_confident_when_the_terms_were_chosen_from_noise():
    columns, model = auto_model(planted(400, 0, strength=0))
    scores = model.judge(planted(2000, 1, strength=0).matrix[:, columns])[1][:, 1]
    assert len(columns) > 10
    assert 0.1 < np.quantile(scores, 0.02) < np.quantile(scores, 0.98) < 0.35


def test_scores_recall_and_budget_hold_on_unseen_rows():
    unseen = planted(5000, 99, signs=30, strength=0.1)
    labels = np.tile(unseen.labels, 4)

    def judge(**settings):
        """Pooled over four training sets, since one leaves an error of several points."""
        fits = (auto_model(planted(1000, seed, 600, 30, 0.1), **settings) for seed in range(4))
        judged = [model.judge(unseen.matrix[:, columns]) for columns, model in fits]
        return [np.concatenate(part) for part in zip(*judged, strict=True)]

    scores = judge()[1][:, 1]
    for band in (scores < 0.1, (scores > 0.1) & (scores < 0.5), scores > 0.5):
        assert scores[band].mean() == pytest.approx(labels[band].mean(), abs=0.05)
    assert judge(recall=0.9)[0][labels == 1].mean() == pytest.approx(0.9, abs=0.05)
    assert judge(budget=0.05)[0].mean() == pytest.approx(0.05, abs=0.02)


def test_a_saved_model_names_the_deciding_word_inside_an_unseen_name():
    outputs = select()
    assert outputs.result["terms"][0]["term"] == "overflow"
    assert "overflow" in outputs.result["terms"][0]["example"].lower()
    texts = pl.DataFrame({"text": ["wbb StackOverflow", "wbb wcc"]})
    judged = TermModel.restore(outputs.model).predict(texts)
    assert judged["predicted"].to_list() == ["bad", "fine"]
    assert judged["because"][0].split(", ")[0] == "overflow"


def test_a_short_run_is_the_start_of_a_long_one():
    short, stopped = select(generations=3), select(stop_at={"all rows": 3})
    assert short.tables["history"].equals(stopped.tables["history"])
    assert short.result["terms"] == stopped.result["terms"]
