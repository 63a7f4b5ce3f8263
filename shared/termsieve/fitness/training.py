"""The rows on which a search may learn."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from termsieve.compute.tasks import record


@record
@dataclass(frozen=True)
class Training:
    """A labelled term matrix.

    Attributes:
        matrix: (rows, terms) counts.
        labels: (rows,) class numbers. Every class occurs.
        groups: (rows,) rows with one number must stay in one fold.
        folds: (rows,) the fold numbers of the fitness's cross-validation.
    """

    matrix: sparse.csr_array
    labels: NDArray[np.int32]
    groups: NDArray[np.integer]
    folds: NDArray[np.int32]
