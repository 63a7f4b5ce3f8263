"""Rows reduced to which of some terms they have, and a softmax model's misfit on those.

Rows of one class with the same terms are kept once. On a short list, that leaves very few.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from termsieve.compiled import compiled
from termsieve.fitness.lanes import FEW, load_few, store


class Patterns(NamedTuple):
    """The distinct rows of a labelled matrix.

    Attributes:
        starts, terms: each pattern's terms, as in a CSR matrix.
        labels, repeats: (patterns,) its class, and how many rows have it.
        counts: (terms, classes) the rows of each class that have each term.
        sizes: (classes,) the rows of each class.
    """

    starts: NDArray[np.uint64]
    terms: NDArray[np.uint32]
    labels: NDArray[np.int32]
    repeats: NDArray[np.int32]
    counts: NDArray[np.float64]
    sizes: NDArray[np.int64]


def patterns_of(
    matrix: sparse.csr_array,
    labels: NDArray[np.int32],
    columns: NDArray[np.integer],
    rows: NDArray[np.intp] | None = None,
) -> Patterns:
    """The patterns of `columns` in `rows` (all by default) of a matrix that stores no zeros."""
    rows = np.arange(len(labels)) if rows is None else rows
    places = np.full(matrix.shape[1], -1, np.int32)
    places[columns] = np.arange(len(columns))
    sizes = np.bincount(labels[rows])
    salts = np.random.default_rng(0).integers(2**64, size=len(columns) + len(sizes), dtype="u8")
    codes = np.append(salts, np.uint64(0))[places]
    keys, lengths = _keys(matrix.indptr, matrix.indices, rows, codes, salts[len(columns) :], labels)
    order = np.argsort(keys)
    keys = keys[order]
    firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    repeats, chosen = np.diff(firsts, append=len(rows)).astype(np.int32), order[firsts]
    starts = np.append(0, lengths[chosen].cumsum()).astype(np.uint64)
    terms = np.empty(int(starts[-1]) + 1, np.uint32)  # `_fill` may write one past the last
    counts = np.zeros((len(columns), len(sizes)))
    patterns = Patterns(starts, terms, labels[rows[chosen]], repeats, counts, sizes)
    _fill(patterns, matrix.indptr, matrix.indices, rows[chosen], places)
    return patterns


def padded(classes: int) -> int:
    """The width that `misfit` needs of its weights and slopes."""
    return -(-classes // FEW) * FEW


@compiled
def misfit(patterns: Patterns, class_weights: Any, weights: Any, slopes: Any) -> float:
    """The weighted log loss. Its gradient goes into `slopes`.

    `weights` and `slopes` are (terms + 1, padded classes) float32, with the biases in the last row.
    """
    starts, terms, classes = patterns.starts, patterns.terms, len(class_weights)
    blocks, biases = weights.shape[1] // FEW, len(weights) - 1
    margins = np.zeros(weights.shape[1], np.float32)
    total, by_class = 0.0, np.zeros(classes)
    slopes[:] = 0
    for row, truth in enumerate(patterns.labels):
        for block in range(blocks):
            margin = load_few(weights, biases * blocks + block)
            for at in range(starts[row], starts[row + 1]):
                margin = margin + load_few(weights, terms[at] * blocks + block)
            store(margins, block, margin)

        highest, odds = margins[0], np.float32(0)
        for label in range(1, classes):
            highest = max(highest, margins[label])
        behind = highest - margins[truth]
        for label in range(classes):
            margins[label] = np.exp(margins[label] - highest)
            odds += margins[label]
        weight = np.float32(class_weights[truth] * patterns.repeats[row])
        total += weight * (np.log(odds) + behind)
        for label in range(classes):
            margins[label] = weight * (margins[label] / odds - np.float32(label == truth))
            by_class[label] += margins[label]

        for block in range(blocks):
            errors = load_few(margins, block)
            for at in range(starts[row], starts[row + 1]):
                place = terms[at] * blocks + block
                store(slopes, place, load_few(slopes, place) + errors)
    for label in range(classes):
        slopes[biases, label] = by_class[label]
    return total


@compiled
def _keys(starts: Any, terms: Any, rows: Any, codes: Any, class_codes: Any, labels: Any) -> Any:
    """A 56-bit hash of each row, led by its length, which lets the processor predict the loops."""
    keys, lengths = np.empty(len(rows), np.uint64), np.empty(len(rows), np.int32)
    for place, row in enumerate(rows):
        key, length = class_codes[labels[row]], 0
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            code = codes[np.uint32(terms[at])]
            key += code
            length += code != 0
        keys[place] = np.uint64(min(length, 255)) << np.uint64(56) | key >> np.uint64(8)
        lengths[place] = length
    return keys, lengths


@compiled
def _fill(patterns: Patterns, starts: Any, terms: Any, rows: Any, places: Any) -> None:
    filled = np.uint64(0)
    for pattern, row in enumerate(rows):
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            # Writing always, and moving on only for a kept term, spares a branch.
            patterns.terms[filled] = place = places[np.uint32(terms[at])]
            filled += np.uint64(place >= 0)
        label, repeats = patterns.labels[pattern], patterns.repeats[pattern]
        for at in range(patterns.starts[pattern], filled):
            patterns.counts[patterns.terms[at], label] += repeats
