"""Logistic models on presence, in which a term only ever votes for a class.

No weight is negative, which makes an L1 penalty smooth. In the scaled model, a term's scale is its
Naive Bayes log ratio. The larger the scale, the less its weights are held back, so a rare but
telling word can decide a text alone.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from termsieve.fitness.gain import information_gain
from termsieve.search.auto import first_chances
from termsieve.search.space import Space
from termsieve.selection.descent import Floats, descend
from termsieve.selection.patterns import Patterns, misfit, padded, patterns_of

_VARIANCE = 0.2  # of a weight's prior, in units of its squared scale
# Rows weighed to balance in full let a few rare positives steer the fit, so most of the balance
# comes from the bias.
_BALANCE = 0.15
_ITERATIONS = 30
_PRICE = 0.7
_FEW_ROWS = 15  # in a smaller class, no term has the evidence to pay the full price


def shortlist(
    matrix: sparse.csr_array,
    labels: NDArray[np.int32],
    space: Space,
    chances: Floats | None = None,
    rows: NDArray[np.intp] | None = None,
) -> NDArray[np.intp]:
    """The columns in `space` that the model leans on most, when a low chance makes a term dear.

    Without a search's `chances`, it takes those that a search of `rows` would start from.
    """
    first = first_chances(space, information_gain(matrix, labels, rows))
    # On a few easy rows, a search that is already always right drops terms that new rows will need.
    chances = first if chances is None else np.maximum(chances, first / 2)
    pool = np.flatnonzero(chances)
    patterns = patterns_of(matrix, labels, pool, rows)
    price = _PRICE * min(1, patterns.sizes.min() / _FEW_ROWS)
    weights, _ = fit_logistic(patterns, price / np.sqrt(chances[pool] * labels.max()))
    merit = importance(weights, patterns.counts, patterns.sizes.sum())
    ranked = np.lexsort((-chances[pool], -merit))
    ranked = ranked[space.free[pool[ranked]]]
    size = max(np.count_nonzero(merit[ranked]), not space.forced.any())
    return np.union1d(np.flatnonzero(space.forced), pool[ranked[: min(size, space.room)]])


def importance(weights: Floats, counts: Floats, rows: int) -> Floats:
    """How much each term's `weights` move the margins of `rows` rows, `counts` of which have it."""
    shares = counts.sum(axis=1) / (rows + 1)
    return np.linalg.norm(weights, axis=1) * np.sqrt(shares * (1 - shares))


def fit_logistic(patterns: Patterns, prices: Floats | None = None) -> tuple[Floats, Floats]:
    """The scaled model's (terms, classes) weights, and its biases for equally likely classes.

    A term votes only for the classes in which it is commoner than in the rest. `prices` is each
    term's L1 penalty. By default it is just enough to silence a useless term.
    """
    classes = len(patterns.sizes)
    ratios = _log_ratios(patterns.counts, patterns.sizes)
    term_of, class_of = np.nonzero(ratios > 0.01)
    scales = ratios.max(axis=1)[term_of]
    lasso = (1 / (classes - 1) ** 2 if prices is None else prices[term_of]) / scales
    return _fit_votes(patterns, term_of, class_of, lasso, 1 / (_VARIANCE * scales**2), _BALANCE)


def fit_lasso(patterns: Patterns, size: int) -> Floats:
    """The weights of a plain L1 model with balanced classes, relaxed until it has `size` terms."""
    shares = patterns.counts / patterns.sizes
    rows, classes = patterns.sizes.sum(), len(patterns.sizes)
    pulls = (shares - shares.mean(axis=1, keepdims=True)) * rows / classes  # the slopes at 0
    for step in range(1, 9):
        penalty = pulls.max() / 3**step
        # A vote that is far from paying its way at 0 is left out, as by the "strong rules".
        term_of, class_of = np.nonzero(pulls > penalty / 3)
        if step == 8 or len(np.unique(term_of)) >= size:
            weights, _ = _fit_votes(patterns, term_of, class_of, penalty, 0.0, 1.0)
            if np.count_nonzero(weights.any(axis=1)) >= size:
                break
    return weights


def _fit_votes(
    patterns: Patterns,
    term_of: NDArray[np.intp],
    class_of: NDArray[np.intp],
    lasso: Floats | float,
    ridge: Floats | float,
    balance: float,
) -> tuple[Floats, Floats]:
    """Fit a weight for each pair of a term and a class. A `balance` of 1 weighs classes equally."""
    counts, sizes = patterns.counts, patterns.sizes
    rows, classes = sizes.sum(), len(sizes)
    class_weights = sizes**-balance * rows / (sizes ** (1 - balance)).sum()
    priors = class_weights * sizes / rows
    # Centred columns, and steps of about one standard error, save most of the iterations.
    means = (counts @ class_weights / rows)[term_of]
    bias_steps = (0.5 * rows * priors * (1 - priors)) ** -0.5
    steps = (0.15 * counts[term_of, class_of] * class_weights[class_of] + ridge) ** -0.5
    weights, slopes = np.zeros((2, len(counts) + 1, padded(classes)), np.float32)
    cells, log_priors = term_of * padded(classes) + class_of, np.log(priors)

    def place(point: Floats) -> tuple[Floats, Floats]:
        votes = point[classes:] * steps
        bias = point[:classes] * bias_steps - np.bincount(class_of, means * votes, classes)
        weights.ravel()[cells], weights[-1, :classes] = votes, bias + log_priors
        return votes, bias

    def loss(point: Floats) -> tuple[float, Floats]:
        votes, _ = place(point)
        value = misfit(patterns, class_weights, weights, slopes)
        by_class, pull = slopes[-1, :classes], ridge * votes
        by_vote = slopes.take(cells) - means * by_class[class_of] + lasso + pull
        penalty = float((lasso + pull / 2) @ votes)
        return value + penalty, np.concatenate([by_class * bias_steps, by_vote * steps])

    lowest = np.concatenate([np.full(classes, -np.inf), np.zeros(len(steps))])
    _, bias = place(descend(loss, lowest, _ITERATIONS))
    return weights[:-1, :classes].astype(float), bias


def _log_ratios(counts: Floats, sizes: NDArray[np.int64]) -> Floats:
    """(terms, classes): the log of a term's share of a class's rows over its share of the rest."""
    others = sizes.sum() - sizes
    fewer = np.minimum(sizes, others)
    # One added row on each side would make any rare term look like a sign of the smaller side.
    inside = (counts + np.sqrt(sizes / fewer)) / sizes
    outside = (counts.sum(axis=1, keepdims=True) - counts + np.sqrt(others / fewer)) / others
    return np.log(inside / outside)
