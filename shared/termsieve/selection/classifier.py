"""A whole selection as a scikit-learn classifier on raw texts."""

from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from termsieve.compute.base import drive
from termsieve.compute.local import LocalCompute
from termsieve.corpus.frames import as_strings, as_table, texts_for
from termsieve.errors import InputError
from termsieve.progress import Progress
from termsieve.selection.loading import load_corpus
from termsieve.selection.model import TermModel
from termsieve.selection.run import run
from termsieve.selection.settings import SelectSettings


class TermClassifier(ClassifierMixin, BaseEstimator):
    """Select terms from texts, fit a calibrated model on them, and score it on held-out rows.

    `X` is a sequence of texts, or a data frame in which each column is a text field.

    Parameters:
        strategy, objective, max_terms, recall, budget, outer_folds: as in the settings reference.
            `outer_folds=0` skips the held-out score, as suits a cross-validation of your own.
        positive: of two classes, the one to find. By default, the rarer.
        settings: any other settings of `termsieve select`, as in `{"exclude": ["cve"]}`.
        n_jobs: threads, by default one per core. It never changes the result.

    Attributes:
        terms_: a polars frame with a row per selected term, the most important first.
        held_out_: the held-out measures, or None.
        result_, tables_: what `termsieve select` writes as result.json and as CSV files. An `id`
            there is a row's number in `X`, counted from 0.
    """

    def __init__(
        self,
        *,
        strategy: str = "auto",
        objective: str = "balanced_accuracy",
        max_terms: int | None = None,
        positive: Any = None,
        recall: float | None = None,
        budget: float | None = None,
        outer_folds: int = 5,
        settings: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.strategy = strategy
        self.objective = objective
        self.max_terms = max_terms
        self.positive = positive
        self.recall = recall
        self.budget = budget
        self.outer_folds = outer_folds
        self.settings = settings
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, times: Any = None) -> Self:
        """Learn from `X` and `y`. The held-out split keeps `groups` whole, or follows `times`."""
        texts = as_table(X)
        roles = {"label": y, "id": range(len(texts)), "group": groups, "time": times}
        columns = {role: as_strings(v, f"<{role}>") for role, v in roles.items() if v is not None}
        check_consistent_length(texts, *columns.values())
        names = ("strategy", "objective", "max_terms", "recall", "budget", "outer_folds")
        given = {name: value for name in names if (value := getattr(self, name)) is not None}
        given |= {role: column.name for role, column in columns.items()}
        given |= {"text": texts.columns, "seed": self.random_state or 0}
        given["positive"] = None if self.positive is None else str(self.positive)
        settings = SelectSettings.parse(given | (self.settings or {}))
        table = texts.with_columns(columns.values())
        corpus = load_corpus(table, settings, [settings])
        if self.positive is not None and columns["label"].drop_nulls().n_unique() > 2:
            raise InputError("positive needs two classes. Pass y == positive as the labels.")

        with LocalCompute(self.n_jobs) as compute:
            compute.batch_size = settings.batch_size
            outputs = drive(run(corpus, settings, compute, Progress()))
        assert outputs.model
        self.model_, self.result_, self.tables_ = (
            TermModel.restore(outputs.model),
            outputs.result,
            outputs.tables,
        )
        self.terms_, self.held_out_ = self.tables_["terms"], self.result_["held_out"]
        # The run's classes are cleaned strings. Answer with the caller's own values, sorted.
        firsts = corpus.ids[np.unique(corpus.labels, return_index=True)[1]].cast(int).to_numpy()
        self.classes_, self._places = np.unique(np.asarray(y)[firsts].tolist(), return_inverse=True)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Each text's class, by the run's threshold, which need not be a probability of 0.5."""
        labels = self._classify(X)["label"].to_numpy()
        return self.classes_[self._places[labels]]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """(n_samples, n_classes) calibrated probabilities, in the order of `classes_`."""
        return self._classify(X)["probabilities"].to_numpy()[:, np.argsort(self._places)]

    def explain(self, X: Any) -> pl.DataFrame:
        """Each text's `predicted` class, its `score`, and `because`: the words that decided."""
        return self._classify(X).select("predicted", "score", "because")

    def _classify(self, X: Any) -> pl.DataFrame:
        check_is_fitted(self)
        return self.model_.classify(texts_for(X, self.model_.fields))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        return tags
