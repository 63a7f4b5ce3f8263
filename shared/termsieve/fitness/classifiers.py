"""The scikit-learn classifiers that can be named in a setting. All of them are linear."""

from collections.abc import Callable
from typing import Any

from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.svm import LinearSVC


def named_classifier(name: str, alpha: float) -> Any:
    """A new estimator. None of them draws random numbers."""
    makers: dict[str, Callable[[], Any]] = {
        "naive-bayes": lambda: MultinomialNB(alpha=alpha),
        "complement-naive-bayes": lambda: ComplementNB(alpha=alpha),
        "logistic": lambda: LogisticRegression(class_weight="balanced", max_iter=1000),
        "linear-svm": lambda: LinearSVC(class_weight="balanced", dual=False, random_state=0),
    }
    return makers[name]()
