"""A logistic model on presence, whose penalty on each term follows the evidence for that term.

A term's scale is its Naive Bayes log ratio. The larger the scale, the less its weights are held
back, so a rare but telling word can decide a text alone. A term votes only for the classes in which
it is commoner than in the rest. No weight is then negative, which makes the L1 penalty smooth.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from termsieve.fitness.gain import information_gain, presence_by_class
from termsieve.search.auto import first_chances
from termsieve.search.space import Space
from termsieve.selection.descent import Floats, descend

_VARIANCE = 0.2  # of a weight's prior, in units of its squared scale
# Rows weighed to balance in full let a few rare positives steer the fit, so most of the balance
# comes from the bias.
_BALANCE = 0.15
_ITERATIONS = 30


def presence(matrix: sparse.csr_array) -> sparse.csr_array:
    """1 where a row has a term."""
    return (matrix > 0).astype(np.float32)


def shortlist(
    matrix: sparse.csr_array, labels: NDArray[np.int32], space: Space, chances: Floats | None = None
) -> NDArray[np.intp]:
    """The columns in `space` that the model leans on most, when a low chance makes a term dear.

    Without a search's `chances`, it takes those that a search would start from.
    """
    if chances is None:
        chances = first_chances(space, information_gain(matrix, labels))
    pool = np.flatnonzero(chances)
    candidates = matrix[:, pool]
    weights, _ = fit_logistic(candidates, labels, 0.7 / np.sqrt(chances[pool] * labels.max()))
    merit = importance(weights, candidates)
    ranked = np.lexsort((-chances[pool], -merit))
    ranked = ranked[space.free[pool[ranked]]]
    size = max(np.count_nonzero(merit[ranked]), not space.forced.any())
    return np.union1d(np.flatnonzero(space.forced), pool[ranked[: min(size, space.room)]])


def importance(weights: Floats, matrix: sparse.csr_array) -> Floats:
    """How much each term's `weights` move the margins of the rows of `matrix`."""
    shares = presence(matrix).sum(axis=0, dtype=float) / (matrix.shape[0] + 1)
    return np.linalg.norm(weights, axis=1) * np.sqrt(shares * (1 - shares))


def fit_logistic(
    matrix: sparse.csr_array, labels: NDArray[np.int32], prices: Floats | None = None
) -> tuple[Floats, Floats]:
    """(terms, classes) weights, and the biases for equally likely classes.

    `prices` is each term's L1 penalty. By default it is just enough to silence a useless term.
    """
    present, sizes = presence(matrix), np.bincount(labels)
    counts, classes = presence_by_class(matrix, labels).T, len(sizes)
    ratios = _log_ratios(counts, sizes)
    cells = np.flatnonzero(ratios > 0.01)
    term_of, class_of = np.divmod(cells, classes)
    scales = ratios.max(axis=1)[term_of]
    lasso = (1 / (classes - 1) ** 2 if prices is None else prices[term_of]) / scales
    ridge = 1 / (_VARIANCE * scales**2)

    class_weights = sizes**-_BALANCE * len(labels) / (sizes ** (1 - _BALANCE)).sum()
    priors = class_weights * sizes / len(labels)
    row_weights = class_weights[labels].astype(np.float32)
    truth, by_term = np.arange(len(labels)) + labels.astype(int) * len(labels), present.T
    # Centred columns, and steps of about one standard error, save most of the iterations.
    means = counts.sum(axis=1) / len(labels)
    bias_steps = (0.5 * len(labels) * priors * (1 - priors)) ** -0.5
    steps = (0.15 * (counts * class_weights).take(cells) + ridge) ** -0.5
    weights, cell_means = np.zeros(counts.shape, np.float32), means[term_of]

    def place(point: Floats) -> tuple[Floats, Floats]:
        votes = point[classes:] * steps
        weights.ravel()[cells] = votes
        centre = np.bincount(class_of, cell_means * votes, classes)
        return votes, point[:classes] * bias_steps - centre

    def loss(point: Floats) -> tuple[float, Floats]:
        votes, bias = place(point)
        margins = np.ascontiguousarray((present @ weights).T)
        margins += (bias + np.log(priors)).astype(np.float32)[:, None]
        margins -= margins.max(axis=0)
        errors = np.exp(margins)
        totals = errors.sum(axis=0)
        misfit = (row_weights * (np.log(totals) - margins.take(truth))).sum(dtype=float)
        errors *= row_weights / totals
        errors.ravel()[truth] -= row_weights
        by_class = errors.sum(axis=1, dtype=float)
        by_cell = (by_term @ errors.T).take(cells) - cell_means * by_class[class_of]
        slopes = [by_class * bias_steps, (by_cell + lasso + ridge * votes) * steps]
        return misfit + (lasso + ridge * votes / 2) @ votes, np.concatenate(slopes)

    lowest = np.concatenate([np.full(classes, -np.inf), np.zeros(len(steps))])
    _, bias = place(descend(loss, lowest, _ITERATIONS))
    return weights.astype(float), bias


def _log_ratios(counts: Floats, sizes: NDArray[np.int64]) -> Floats:
    """(terms, classes): the log of a term's share of a class's rows over its share of the rest."""
    others = sizes.sum() - sizes
    fewer = np.minimum(sizes, others)
    # One added row on each side would make any rare term look like a sign of the smaller side.
    inside = (counts + np.sqrt(sizes / fewer)) / sizes
    outside = (counts.sum(axis=1, keepdims=True) - counts + np.sqrt(others / fewer)) / others
    return np.log(inside / outside)
