"""Cross-validated Multinomial Naive Bayes for many masks at once, with no refit.

For a mask m and a row x of fold f, with N the counts outside the fold:

    score[c] = log prior[f,c] + sum(m x log(N + alpha)) - sum(m x) log sum(m (N + alpha))

The masks are the SIMD lanes, so one pass over the non-zeros scores 32 of them. The pass is in
float32 and carries a bound on its rounding error. A row whose two best classes are closer than the
bound is scored again in float64, so the predictions are those of float64 throughout.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from termsieve.compiled import compiled
from termsieve.fitness.lanes import (
    LANES,
    bits,
    doubles,
    load,
    multiply_add,
    singles,
    store,
    where,
    widen,
)
from termsieve.fitness.problem import Problem
from termsieve.masks import Masks

TIE = 1e-9  # classes closer than this are tied, and the first one wins
_ROUNDING = 1.5 * 2.0**-23  # the relative error of one float32 step in each of two scores, padded
_ALL_LANES = 2**LANES - 1


def tally(problem: Problem, masks: Masks, folds: range | None = None) -> NDArray[np.int32]:
    """Count each mask's predictions on the rows of `folds` (all by default).

    Returns (masks, 2, classes): per class, the rows rightly given it, and all the rows given it.
    """
    return _score(problem, masks, folds, np.empty((0, LANES), np.float32))


def predict(problem: Problem, mask: Masks) -> NDArray[np.int32]:
    """Every row's cross-validated class under one mask, in the order of the caller's matrix."""
    by_lane = np.empty((len(problem.order), LANES), np.float32)
    _score(problem, mask[None], None, by_lane)
    predictions = np.empty(len(by_lane), np.int32)
    predictions[problem.order] = by_lane[:, 0]
    return predictions


def _score(
    problem: Problem, masks: Masks, folds: range | None, predictions: NDArray[np.float32]
) -> NDArray[np.int32]:
    n_folds, terms, classes = problem.log_counts.shape
    folds = range(n_folds) if folds is None else folds
    if masks.shape[1] != -(-terms // 64):
        raise ValueError(f"masks of {masks.shape[1]} words do not fit {terms} terms")
    tallies = np.empty((len(masks), 2, classes), np.int32)
    _score_blocks(
        problem, np.array(masks, order="C"), folds.start, folds.stop, tallies, predictions
    )
    return tallies


@compiled
def _score_blocks(
    problem: Problem, masks: Masks, first: int, last: int, tallies: Any, predictions: Any
) -> None:
    n_folds, terms, classes = problem.log_counts.shape
    # Start on a cache line, so that no vector load straddles two.
    spare = np.empty((terms + 1) * LANES, np.float32)
    skip = (64 - np.int64(spare.ctypes.data % 64)) // 4
    chosen = spare[skip : skip + terms * LANES].reshape(terms, LANES)
    totals = np.empty((classes, LANES))
    log_sums = np.empty((classes, LANES))
    counted = np.empty((2 * classes, LANES), np.float32)

    for start in range(0, len(masks), LANES):
        block = masks[start : start + LANES]
        _spread(block, chosen)
        for label in range(classes):
            store(totals, label, _masked_sum(problem.sums, n_folds * classes + label, chosen))
        counted[:] = 0
        for fold in range(first, last):
            for label in range(classes):
                inside = _masked_sum(problem.sums, fold * classes + label, chosen)
                store(log_sums, label, load(totals, label) - inside)
                for lane in range(LANES):
                    outside = log_sums[label, lane]  # zero only under an empty mask
                    log_sums[label, lane] = np.log(outside) if outside > 0 else 0.0
            _score_fold(problem, fold, chosen, log_sums, counted, predictions)
        for lane in range(len(block)):
            for label in range(classes):
                tallies[start + lane, 0, label] = counted[label, lane]
                tallies[start + lane, 1, label] = counted[classes + label, lane]


@compiled
def _spread(block: Masks, chosen: Any) -> None:
    """Write the masks' bits as 0.0 and 1.0, one lane per mask."""
    halves = block.view(np.uint32)
    column = np.zeros(LANES, np.uint32)
    for term in range(len(chosen)):
        if term % 32 == 0:
            for lane in range(len(block)):
                column[lane] = halves[lane, term // 32]
        bit = np.uint32(1 << term % 32)
        for lane in range(len(column)):
            chosen[term, lane] = np.uint32(column[lane] & bit) != 0


@compiled
def _masked_sum(matrix: Any, row: int, chosen: Any) -> Any:
    total = doubles(0)
    for at in range(matrix.starts[row], matrix.starts[row + 1]):
        kept = widen(load(chosen, matrix.terms[at]))
        total = multiply_add(kept, doubles(matrix.counts[at]), total)
    return total


@compiled
def _score_fold(
    problem: Problem, fold: int, chosen: Any, log_sums: Any, counted: Any, predictions: Any
) -> None:
    classes = len(log_sums)
    pairs = (classes + 1) // 2
    starts, columns, counts = problem.rows.starts, problem.rows.terms, problem.rounded
    weights, labels = problem.weights[fold], problem.labels
    priors = problem.log_priors[fold].astype(np.float32)
    likeliest = singles(_first_best(problem.log_priors[fold]))
    zero, one = singles(0), singles(1)

    slopes = np.empty((classes, LANES), np.float32)
    steepest = 0.0
    for label in range(classes):
        for lane in range(LANES):
            slopes[label, lane] = log_sums[0, lane] - log_sums[label, lane]
            steepest = max(steepest, abs(slopes[label, lane]))
    error_per_count = np.float32(_ROUNDING * (problem.largest_weight + steepest))
    error_of_priors = singles(_ROUNDING * 4 * np.log(len(labels) + 1.0))
    sums = np.empty((2 * pairs, LANES), np.float32)
    decided = np.empty((1, LANES), np.float32)
    exact = np.empty(classes)

    for row in range(problem.fold_starts[fold], problem.fold_starts[fold + 1]):
        begin, end = starts[row], starts[row + 1]
        for pair in range(pairs):
            left, right = np.uint32(2 * pair), np.uint32(2 * pair + 1)
            even = odd = zero
            for at in range(begin, end):
                term = columns[at]
                kept, count = load(chosen, term), singles(counts[at])
                even = multiply_add(kept, count * singles(weights[term, left]), even)
                odd = multiply_add(kept, count * singles(weights[term, right]), odd)
            store(sums, 2 * pair, even)
            store(sums, 2 * pair + 1, odd)

        length = load(sums, 0)
        winner, best, second = zero, singles(priors[0]), singles(-np.inf)
        for label in range(1, classes):
            score = multiply_add(length, load(slopes, label), load(sums, label))
            score = score + singles(priors[label])
            lower = where(score > best, best, score)
            second = where(lower > second, lower, second)
            winner = where(score > best, singles(label), winner)
            best = where(score > best, score, best)
        winner = where(length == zero, likeliest, winner)

        steps = np.float32(np.int64(end - begin) + 6)
        error = multiply_add(length, singles(steps * error_per_count), error_of_priors)
        sure = bits(where(length == zero, one, best - second - error) > zero)
        if sure != _ALL_LANES:
            store(decided, 0, winner)
            for lane in range(LANES):
                if not sure >> lane & 1:
                    decided[0, lane] = _decide(problem, fold, row, lane, chosen, log_sums, exact)
            winner = load(decided, 0)

        truth = labels[row]
        store(counted, truth, load(counted, truth) + where(winner == singles(truth), one, zero))
        for label in range(classes):
            given = where(winner == singles(label), one, zero)
            store(counted, classes + label, load(counted, classes + label) + given)
        if len(predictions):
            store(predictions, row, winner)


@compiled
def _decide(
    problem: Problem, fold: int, row: int, lane: int, chosen: Any, log_sums: Any, scores: Any
) -> int:
    """One row's class under one mask, in float64."""
    rows = problem.rows
    for label in range(len(scores)):
        scores[label] = problem.log_priors[fold, label]
    for at in range(rows.starts[row], rows.starts[row + 1]):
        term = rows.terms[at]
        if chosen[term, lane]:
            for label in range(len(scores)):
                log_share = problem.log_counts[fold, term, label] - log_sums[label, lane]
                scores[label] += rows.counts[at] * log_share
    return _first_best(scores)


@compiled
def _first_best(scores: Any) -> int:
    tied = scores.max() - TIE
    label = 0
    while scores[label] < tied:
        label += 1
    return label
