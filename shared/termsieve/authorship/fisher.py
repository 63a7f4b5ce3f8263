"""The published method: Fisher's projection of the signature, then a small network."""

from abc import abstractmethod
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from scipy.spatial.distance import cdist

from termsieve.authorship.clusters import k_means
from termsieve.authorship.method import Arrays, Method, Scores, Views, membership, strongest
from termsieve.authorship.signature import Layout, layout_of, measure
from termsieve.authorship.splits import Rows
from termsieve.authorship.tokens import Tokens

Matrix = NDArray[np.float64]

_LEAST_SHRINKAGE = 0.1
_SPECTRAL_RADIUS = 0.9
_ECHO_STEPS = 5


def fit_projection(layout: Layout, views: Views, labels: Rows, discriminants: int) -> Arrays:
    """The signature's columns, their standardisation, and Fisher's vectors."""
    from sklearn.covariance import ledoit_wolf_shrinkage  # a second to load, so only to fit

    columns = layout.choose(views[0])
    signatures = views[0][:, columns].toarray().astype(np.float64)
    mean, spread = signatures.mean(axis=0), signatures.std(axis=0)
    spread[spread < 1e-9] = 1
    standard = (signatures - mean) / spread
    means = membership(labels) @ standard
    residuals = standard - means[labels]
    # With few texts per author the within-class scatter is singular.
    shrinkage = max(_LEAST_SHRINKAGE, ledoit_wolf_shrinkage(residuals, assume_centered=True))
    within = residuals.T @ residuals / len(labels)
    level = max(np.trace(within) / len(within), 1e-3)
    within = (1 - shrinkage) * within + shrinkage * level * np.eye(len(within))
    between = (means.T * np.bincount(labels)) @ means / len(labels)
    # Past one fewer than the authors, a vector would be an arbitrary one of many with no merit.
    count = min(discriminants, len(means) - 1, len(within))
    wanted = len(within) - count, len(within) - 1
    vectors = linalg.eigh(between, within, subset_by_index=wanted)[1][:, ::-1]
    vectors = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(count)])
    vectors /= max(np.sqrt(np.mean((standard @ vectors) ** 2)), 1e-9)
    return {
        "columns": columns,
        "mean": mean,
        "spread": spread,
        "vectors": np.ascontiguousarray(vectors),
        "authors": means @ vectors,
    }


def standardise(arrays: Arrays, views: Views) -> Matrix:
    """(texts, features) signatures in standard deviations from the training mean."""
    return (views[0][:, arrays["columns"]].toarray() - arrays["mean"]) / arrays["spread"]


def project(arrays: Arrays, views: Views) -> Matrix:
    """(texts, discriminants) the point of each text."""
    return standardise(arrays, views) @ arrays["vectors"]


class _Fisher(Method):
    """A hidden layer that is not trained, a bias, and least-squares output weights."""

    @abstractmethod
    def _build(self, points: Matrix, rng: np.random.Generator) -> Arrays: ...

    @abstractmethod
    def _hidden(self, arrays: Arrays, points: Matrix) -> Matrix: ...

    @cached_property
    def _layout(self) -> Layout:
        return layout_of(self.lexicon)

    def extract(self, tokens: Tokens) -> Views:
        return [measure(tokens, self.lexicon)]

    def fit(self, views: Views, labels: Rows) -> Arrays:
        arrays = fit_projection(self._layout, views, labels, self.settings.discriminants)
        points = project(arrays, views)
        arrays |= self._build(points, np.random.default_rng(self.seed))
        hidden = self._with_bias(arrays, points)
        # The small ridge only keeps nearly equal units from cancelling with huge weights.
        gram = hidden.T @ hidden + 1e-6 * len(labels) * np.eye(hidden.shape[1])
        sums = (membership(labels) @ hidden).T * np.bincount(labels)
        return arrays | {"output": np.linalg.solve(gram, sums)}

    def score(self, arrays: Arrays, views: Views) -> Scores:
        return (self._with_bias(arrays, project(arrays, views)) @ arrays["output"])[:, :, None]

    def explain(
        self, arrays: Arrays, tokens: Tokens, pairs: Rows, mix: NDArray[np.float64]
    ) -> list[list[str]]:
        standard = standardise(arrays, self.extract(tokens))
        gaps = arrays["authors"][pairs[:, 0]] - arrays["authors"][pairs[:, 1]]
        names = [self._layout.names[column] for column in arrays["columns"]]
        return [
            [f"{'high' if values[at] > 0 else 'low'} {names[at]}" for at in strongest(support)]
            for values, support in zip(
                standard, standard * (gaps @ arrays["vectors"].T), strict=True
            )
        ]

    def _with_bias(self, arrays: Arrays, points: Matrix) -> Matrix:
        return np.column_stack([self._hidden(arrays, points), np.ones(len(points))])


class FisherRbf(_Fisher):
    """Each unit is exp(-distance / width) from a k-means centre."""

    def _build(self, points: Matrix, rng: np.random.Generator) -> Arrays:
        first = rng.permutation(np.unique(points, axis=0))[: self.settings.centres]
        centres = k_means(points, first)[0]
        return {"centres": centres, "width": np.array([cdist(centres, centres).mean() or 1.0])}

    def _hidden(self, arrays: Arrays, points: Matrix) -> Matrix:
        return np.exp(-cdist(points, arrays["centres"]) / arrays["width"])


class FisherEsn(_Fisher):
    """The units are a random reservoir, which starts from rest for every text."""

    def _build(self, points: Matrix, rng: np.random.Generator) -> Arrays:
        units, inputs = self.settings.reservoir, points.shape[1]
        reservoir = rng.uniform(-1, 1, (units, units))
        reservoir *= _SPECTRAL_RADIUS / np.abs(np.linalg.eigvals(reservoir)).max()
        return {
            "reservoir": reservoir,
            "input": rng.uniform(-1, 1, (inputs, units)) * np.sqrt(2 / inputs),
            "offset": rng.uniform(-1, 1, units),
        }

    def _hidden(self, arrays: Arrays, points: Matrix) -> Matrix:
        drive = points @ arrays["input"] + arrays["offset"]
        state = np.zeros_like(drive)
        for _ in range(_ECHO_STEPS):
            state = np.tanh(drive + state @ arrays["reservoir"])
        return state
