"""A fitted linear classifier on term counts. Using one needs nothing that fitted it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax

from termsieve.compute.tasks import record


@record
@dataclass(frozen=True)
class Linear:
    """A linear classifier with calibrated probabilities.

    Attributes:
        weights: (terms, classes), centred on 0 for each term.
        bias: (classes,) with it, the highest margin is the decision.
        scale, offset: margins * scale + offset are the logarithms of the probabilities.
        once: whether a term counts once in a row, however often it occurs.
    """

    weights: NDArray[np.float64]
    bias: NDArray[np.float64]
    scale: float
    offset: NDArray[np.float64]
    once: bool = False

    def margins(self, matrix: sparse.csr_array) -> NDArray[np.float64]:
        """(rows, classes), from the counts of the model's terms."""
        return (matrix > 0 if self.once else matrix) @ self.weights + self.bias

    def judge(self, matrix: sparse.csr_array) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """Each row's class, and (rows, classes) probabilities."""
        margins = self.margins(matrix)
        return margins.argmax(axis=1), softmax(margins * self.scale + self.offset, axis=1)

    @property
    def threshold(self) -> float | None:
        """Of two classes, the probability above which a row is positive."""
        return float(softmax(self.offset)[1]) if len(self.bias) == 2 else None
