"""k-means. scikit-learn's sums in an order that depends on its threads, and so do its results."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from termsieve.authorship.splits import Rows


def k_means(
    points: NDArray[np.float64] | sparse.csr_array, centres: NDArray[np.float64]
) -> tuple[NDArray[np.float64], Rows]:
    """Move `centres` by Lloyd's steps. Returns them, and each point's nearest."""
    centres, count = centres.copy(), points.shape[0]
    nearest = np.full(count, -1)
    for _ in range(20):
        before, nearest = nearest, np.argmax(points @ centres.T - (centres**2).sum(1) / 2, axis=1)
        if (before == nearest).all():
            break
        sizes = np.bincount(nearest, minlength=len(centres))
        places = nearest, np.arange(count)
        means = sparse.csr_array((1 / sizes[nearest], places), (len(centres), count)) @ points
        centres[sizes > 0] = (means.toarray() if sparse.issparse(means) else means)[sizes > 0]
    return centres, nearest
