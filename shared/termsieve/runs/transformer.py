"""A saved selection as a scikit-learn transformer."""

from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from termsieve.corpus.frames import texts_for
from termsieve.errors import InputError
from termsieve.runs.folder import load_model
from termsieve.selection.model import TermModel


class TermTransformer(TransformerMixin, BaseEstimator):
    """Texts to the counts of a run's selected terms. It is already fitted."""

    def __init__(self, model: TermModel) -> None:
        self.model = model

    def fit(self, X: Any, y: Any = None) -> Self:
        """Do nothing, so that it can stand in a Pipeline."""
        return self

    def transform(self, X: Any) -> sparse.csr_array:
        """The run's matrix for `X`: a data frame with its fields or, for one field, texts."""
        return self.model.transform(texts_for(X, self.model.fields))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """FIELD:TERM for each column."""
        terms = self.model.vocabulary.terms
        return (terms["field"] + ":" + terms["term"]).to_numpy()

    def __sklearn_is_fitted__(self) -> bool:
        return True


def load_transformer(folder: str | Path) -> TermTransformer:
    """The transformer of the `termsieve select` run in `folder`."""
    model = load_model(folder)
    if not isinstance(model, TermModel):
        raise InputError(f"{str(folder)!r} does not hold a term selection.")
    return TermTransformer(model)
