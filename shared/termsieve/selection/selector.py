"""The search as a scikit-learn feature selector on count matrices."""

import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from termsieve import limits
from termsieve.compute.base import drive
from termsieve.compute.local import LocalCompute
from termsieve.compute.tasks import Ref
from termsieve.errors import InputError
from termsieve.fitness.folds import assign_folds, groups_per_class
from termsieve.fitness.training import Training
from termsieve.search.auto import most_terms
from termsieve.search.settings import SearchSettings
from termsieve.search.space import Space
from termsieve.selection.presets import with_defaults
from termsieve.selection.searching import Session, select_terms


class TermSelector(SelectorMixin, BaseEstimator):
    """Select the columns of a count matrix on which a classifier cross-validates best.

    `best_score_` is in search, so it is optimistic. For an honest score, cross-validate a whole
    Pipeline, or use `TermClassifier`.

    Parameters:
        strategy, objective, population, generations, max_terms: as in the settings reference.
            None takes the strategy's default.
        estimator: the fitness: a classifier's name, or any scikit-learn classifier. None is
            Multinomial Naive Bayes, on the fast kernel.
        cv: a number of stratified folds, or a splitter that tests every row exactly once.
        include, exclude, start: columns, by number or name, to force in, force out or start from.
        positive: of two classes, the one to find. By default, the rarer.
        time_limit: seconds. `len(history_)` generations then repeat the run.
        settings: any other search settings, as in `{"pmin": 0.01, "patience": 20}`.
        n_jobs: threads, by default one per core. It never changes the result.

    Attributes:
        support_: (n_features,) which columns are selected.
        best_score_: the selection's objective, on the pooled folds.
        n_evaluations_: masks scored, not counting cache hits.
        history_: a polars frame with a row per generation.
        folds_: (n_samples,) each row's fold.
        positive_: the positive class, if there are two.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        strategy: str = "auto",
        objective: str = "balanced_accuracy",
        population: int | None = None,
        generations: int | None = None,
        cv: Any = 10,
        max_terms: int | None = None,
        include: Any = None,
        exclude: Any = None,
        start: Any = None,
        positive: Any = None,
        time_limit: float | None = None,
        settings: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.strategy = strategy
        self.objective = objective
        self.population = population
        self.generations = generations
        self.cv = cv
        self.max_terms = max_terms
        self.include = include
        self.exclude = exclude
        self.start = start
        self.positive = positive
        self.time_limit = time_limit
        self.settings = settings
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Search the columns of `X` (n_samples, n_features). Rows of one group share a fold."""
        settings = self._settings()
        X, y = validate_data(self, X, y, accept_sparse="csr", ensure_min_samples=2)
        if self.estimator is None or isinstance(self.estimator, str):
            check_non_negative(X, "TermSelector")
        labels = self._labels(y, settings)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        if groups is not None and len(groups) != len(y):
            raise InputError(f"groups has {len(groups)} values for {len(y)} rows.")
        numbers = np.unique(np.arange(len(y)) if groups is None else groups, return_inverse=True)[1]
        self.folds_ = self._folds(X, y, labels, None if groups is None else numbers, rng)

        matrix = sparse.csr_array(X, copy=True)
        matrix.sum_duplicates()
        training = Ref.of(Training(matrix, labels, numbers, self.folds_))
        include, exclude, start = map(self._columns, ("include", "exclude", "start"))
        if (include & exclude).any():
            raise InputError(f"Column {(include & exclude).argmax()} is in include and in exclude.")
        most = most_terms(settings, int(include.sum()), len(self.classes_), X.shape[1])
        space = Space(include, ~exclude, start, most)
        own = None if isinstance(self.estimator, str) else self.estimator
        with LocalCompute(self.n_jobs) as compute:
            session, sizes = (
                Session(compute, time_limit=self.time_limit, alone=True),
                np.bincount(labels),
            )
            outcome = drive(select_terms(session, "", training, sizes, space, settings, rng, own))
        self.support_ = np.isin(np.arange(X.shape[1]), outcome.columns)
        self.best_score_, self.n_evaluations_ = outcome.fitness, outcome.evaluations
        self.history_ = outcome.history
        return self

    def _settings(self) -> SearchSettings:
        names = ("strategy", "objective", "population", "generations", "max_terms")
        given = {name: value for name in names if (value := getattr(self, name)) is not None}
        given |= {"classifier": self.estimator} if isinstance(self.estimator, str) else {}
        given |= {"cv": self.cv} if isinstance(self.cv, Integral) else {}
        given |= self.settings or {}
        known = SearchSettings.model_fields.keys() | given.keys()
        return SearchSettings.parse({k: v for k, v in with_defaults(given).items() if k in known})

    def _labels(self, y: NDArray[Any], settings: SearchSettings) -> NDArray[np.int32]:
        """Class numbers. Of two classes, the positive one is 1."""
        check_classification_targets(y)
        self.classes_, labels, sizes = np.unique(y, return_inverse=True, return_counts=True)
        limits.check_limit("classes", len(sizes), limits.CLASSES, "Merge the rare ones.")
        if len(sizes) == 1:
            raise InputError(f"y has only one class, {self.classes_.tolist()[0]!r}.")
        self.positive_ = None
        if len(sizes) == 2:
            rarer = self.classes_[int(sizes[1] <= sizes[0])]
            self.positive_ = rarer if self.positive is None else self.positive
            if self.positive_ not in self.classes_.tolist():
                raise InputError(f"positive={self.positive!r} is not in {self.classes_.tolist()}.")
            labels = y == self.positive_
        elif self.positive is not None or settings.objective == "weighted":
            raise InputError(f"positive and objective='weighted' need 2 classes, not {len(sizes)}.")
        return labels.astype(np.int32)

    def _folds(
        self, X: Any, y: Any, labels: NDArray[np.int32], groups: Any, rng: np.random.Generator
    ) -> NDArray[np.int32]:
        cv = self.cv
        if isinstance(cv, Integral):
            counts = groups_per_class(labels, np.arange(len(y)) if groups is None else groups)
            rarest = y[labels == counts.argmin()].tolist()[0]
            unit = "sample" if groups is None else "group"
            has = f"The class {rarest!r} has only {counts.min()} {unit}(s)"
            if counts.min() < 2:
                raise InputError(f"{has}, and cross-validation needs at least 2.")
            if counts.min() < int(cv):
                warnings.warn(f"{has}, so there are that many folds, not {cv}.", stacklevel=3)
            cv = min(int(cv), int(counts.min()))
            if groups is not None:
                return assign_folds(labels, groups, cv, rng)
        folds, tested = np.zeros(len(y), np.int32), np.zeros(len(y), int)
        for fold, (train, test) in enumerate(check_cv(cv, y, classifier=True).split(X, y, groups)):
            folds[test] = fold
            tested[test] += 1 if len(train) and len(train) + len(test) == len(y) else 2
        if (tested != 1).any():
            raise InputError(f"cv={cv!r:.80} must test each row once, and train on all the others.")
        return folds

    def _columns(self, parameter: str) -> NDArray[np.bool_]:
        given, chosen = getattr(self, parameter), np.zeros(self.n_features_in_, bool)
        wanted = np.atleast_1d(np.array([] if given is None else given, object))
        if len(wanted) == len(chosen) and np.array(wanted.tolist()).dtype == bool:
            return wanted.astype(bool)
        names = {name: at for at, name in enumerate(getattr(self, "feature_names_in_", []))}
        for column in wanted.tolist():
            at = names.get(column, column)
            if not isinstance(at, int | np.integer) or not 0 <= at < len(chosen):
                raise InputError(f"{parameter} has {column!r}, which is not a column of X.")
            chosen[at] = True
        return chosen

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = tags.target_tags.required = True
        return tags
