"""Authorship as a scikit-learn classifier of raw texts."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from termsieve.authorship.case import check_authors, check_size
from termsieve.authorship.fitting import extract, fit, kept_text, method_of
from termsieve.authorship.model import TOO_SHORT, AuthorModel
from termsieve.authorship.settings import MethodName, MethodSettings
from termsieve.compute.local import one_blas_thread
from termsieve.corpus.frames import as_strings, is_missing
from termsieve.corpus.groups import link_groups
from termsieve.errors import InputError
from termsieve.settings import RunSettings

_DEFAULTS = MethodSettings()


class AuthorAttributor(ClassifierMixin, BaseEstimator):
    """Tells which of the authors seen in `fit` wrote a text.

    The parameters are those of `termsieve authors`. `predict` always names the best candidate, as
    scikit-learn expects; `attribute` adds the verdict, which may be "none of these".

    Attributes:
        classes_: (authors,) those who have a text of at least `min_words` words.
        model_: the fitted `AuthorModel`.
    """

    def __init__(
        self,
        method: MethodName = _DEFAULTS.method,
        *,
        false_attribution: float = _DEFAULTS.false_attribution,
        min_words: int = _DEFAULTS.min_words,
        window_words: int | None = _DEFAULTS.window_words,
        word_list: Sequence[str] = (),
        discriminants: int = _DEFAULTS.discriminants,
        centres: int = _DEFAULTS.centres,
        reservoir: int = _DEFAULTS.reservoir,
        frequent_words: int = _DEFAULTS.frequent_words,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.method = method
        self.false_attribution = false_attribution
        self.min_words = min_words
        self.window_words = window_words
        self.word_list = word_list
        self.discriminants = discriminants
        self.centres = centres
        self.reservoir = reservoir
        self.frequent_words = frequent_words
        self.random_state = random_state

    def fit(self, X: Iterable[str], y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from texts and their authors. `groups` names each text's thread or work."""
        values = self.get_params()
        seed = values.pop("random_state")
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        method = method_of(MethodSettings.parse(values), RunSettings.parse({"seed": seed}).seed)
        given = _texts(X)
        check_size(len(given), sum(map(len, given)))
        texts = _kept(given)
        authors = _column(y, "y", len(texts))
        if any(map(is_missing, authors)):
            raise InputError("y has a missing author. Leave questioned texts out of fit.")
        threads = None if groups is None else as_strings(_column(groups, "groups", len(texts)), "")
        linked = link_groups(pl.DataFrame({"text": texts}, {"text": pl.String}), threads)
        features = extract(method, texts)
        usable = np.flatnonzero(features.words >= self.min_words)
        classes, labels = np.unique(np.asarray(y)[usable], return_inverse=True)
        names = list(map(str, classes))
        check_authors(names, f"A text needs {self.min_words} words of its own (min_words).")
        with one_blas_thread():
            fitted = fit(method, features.take(usable), labels, linked[usable])
        self.classes_ = classes
        self.model_ = AuthorModel(("text",), tuple(names), method, fitted)
        return self

    def predict_proba(self, X: Iterable[str]) -> NDArray[np.float64]:
        """(texts, authors) given that one of them wrote it. Even, for a text that is too short."""
        check_is_fitted(self)
        with one_blas_thread():
            judged = self.model_.judge(_kept(X))
        short = judged.verdicts == TOO_SHORT
        return np.where(short[:, None], 1 / len(self.classes_), judged.probabilities)

    def predict(self, X: Iterable[str]) -> NDArray[Any]:
        """(texts,) the best candidate for each."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def attribute(self, X: Iterable[str]) -> pl.DataFrame:
        """A row per text, as from `termsieve predict`: verdict, evidence and ranked candidates."""
        return self._attribute(X)[0]

    def windows(self, X: Iterable[str]) -> pl.DataFrame:
        """A row per window of each long text. `row` is the text's place in `X`, from 0."""
        return self._attribute(X)[1]

    def _attribute(self, X: Iterable[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
        check_is_fitted(self)
        with one_blas_thread():
            return self.model_.attribute(_kept(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _kept(texts: Iterable[str]) -> list[str]:
    return list(map(kept_text, _texts(texts)))


def _texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str | bytes) or len(getattr(texts, "shape", ())) > 1:
        raise InputError("X must be a list or a single column of texts.")
    given = ["" if is_missing(text) else text for text in texts]
    for text in given:
        if not isinstance(text, str):
            raise InputError(f"X must hold texts, and it holds a {type(text).__name__}.")
    return given


def _column(values: ArrayLike, name: str, length: int) -> NDArray[Any]:
    column = np.asarray(values, object)  # or a NaN among strings would become "nan"
    if column.shape != (length,):
        raise InputError(f"{name} needs one value for each of {length} texts, not {column.shape}.")
    return column
