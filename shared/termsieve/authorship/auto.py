"""The default method: a ridge classifier for each of four views of a text's n-grams."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from termsieve.authorship import ridge
from termsieve.authorship.levelling import level
from termsieve.authorship.method import (
    EVIDENCE,
    OPEN_SET_AUTHORS,
    Arrays,
    Method,
    Rehearsal,
    Scores,
    Views,
)
from termsieve.authorship.ngrams import BUCKETS, Stream, buckets_of, presence, views_of
from termsieve.authorship.ridge import Floats, Weighted
from termsieve.authorship.splits import Rows, groups_per_author
from termsieve.authorship.tokens import Tokens
from termsieve.compiled import compiled

EXACT_TEXTS = 3_000  # above this, the exact solution's cubic cost passes that of the descent
_CELLS = 8_000_000  # n-grams times authors in one view, at a byte each in a saved model
_FEWEST_NGRAMS = 30_000
_PENALTIES = (0.05, 0.05, 0.05, 0.5)  # by view; the last has few n-grams, so it overfits sooner
_PARTS = ("buckets", "rarity", "steps", "coefficients", "unseen")


class Auto(Method):
    """Calibration weighs the views against each other, so each data set gets its own mix."""

    def extract(self, tokens: Tokens) -> Views:
        return [presence(streams) for streams in views_of(tokens, self.lexicon).values()]

    def fit(self, views: Views, labels: Rows) -> Arrays:
        shape = labels.max() + 1, len(views)
        arrays: Arrays = {
            "offsets": np.zeros(shape, np.float32),
            "gains": np.ones(shape, np.float32),
        }
        for at, view in enumerate(views):
            arrays |= self._fit_view(at, view, labels)[0]
        return arrays

    def fit_and_rehearse(
        self, views: Views, labels: Rows, groups: Rows
    ) -> tuple[Arrays, Rehearsal]:
        rehearse = super().fit_and_rehearse if len(labels) > EXACT_TEXTS else self._in_closed_form
        arrays, raw = rehearse(views, labels, groups)
        levels, rehearsal = level(raw, labels)
        return arrays | levels, rehearsal

    def _in_closed_form(self, views: Views, labels: Rows, groups: Rows) -> tuple[Arrays, Rehearsal]:
        arrays: Arrays = {}
        known, outsiders = [], []
        for at, view in enumerate(views):
            fitted, exact = self._fit_view(at, view, labels)
            assert exact
            arrays |= fitted
            known.append(exact.without(groups))
            outsiders.append(exact.without(labels))
            outsiders[-1][np.arange(len(labels)), labels] = np.nan
        spans = groups_per_author(labels, groups)
        rows = np.flatnonzero(spans[labels] > 1)
        others = np.arange(len(labels) if len(spans) >= OPEN_SET_AUTHORS else 0)
        return arrays, Rehearsal(rows, np.dstack(known)[rows], others, np.dstack(outsiders)[others])

    def score(self, arrays: Arrays, views: Views) -> Scores:
        scores = []
        for at, view in enumerate(views):
            buckets, rarity, steps, coefficients, unseen = _parts(arrays, at)
            matrix = _weigh(view, _columns(buckets), rarity, unseen[0])
            scores.append(ridge.predict(matrix._replace(weights=steps), coefficients))
        return (np.dstack(scores) - arrays["offsets"]) * arrays["gains"]

    def explain(
        self, arrays: Arrays, tokens: Tokens, pairs: Rows, mix: NDArray[np.float64]
    ) -> list[list[str]]:
        found: list[list[tuple[float, int, int, str]]] = [[] for _ in pairs]
        for at, (name, streams) in enumerate(views_of(tokens, self.lexicon).items()):
            buckets, rarity, steps, coefficients, unseen = _parts(arrays, at)
            columns, gains = _columns(buckets), arrays["gains"][:, at]
            scales = _weigh(presence(streams), columns, rarity, unseen[0]).scales * mix[at]
            for stream, grams in zip(streams, buckets_of(streams), strict=True):
                support, places = _support(
                    grams, stream.starts, columns, coefficients, steps, pairs, gains
                )
                for text, best in zip(*np.nonzero(support), strict=True):
                    span = _span(stream, text, places[text, best])
                    found[text].append((-support[text, best] * scales[text], *span, name))
        return [list(islice(_distinct_evidence(tokens, sorted(one)), EVIDENCE)) for one in found]

    def _fit_view(
        self, at: int, view: sparse.csr_array, labels: Rows
    ) -> tuple[Arrays, ridge.Exact | None]:
        sizes = np.bincount(labels)
        # Without the scaling, an author with more texts would also win more of the close calls.
        targets = np.diag(np.sqrt(sizes.mean() / sizes, dtype=np.float32))[labels]
        targets -= targets.mean(axis=0)
        buckets, texts = _commonest(view, max(_FEWEST_NGRAMS, _CELLS // len(sizes)))
        rarity, unseen = _rarity(texts, len(labels)), _rarity(np.ones(1), len(labels))
        matrix = _weigh(view, _columns(buckets), rarity, unseen[0])
        exact = ridge.Exact(matrix, targets, _PENALTIES[at]) if len(labels) <= EXACT_TEXTS else None
        solution = (
            exact.coefficients()
            if exact
            else ridge.descend(matrix, targets, _PENALTIES[at], self.seed)
        )
        coefficients, steps = _quantise(solution)
        # A new text counts itself among those with an n-gram, as each training text did.
        # Otherwise new texts would score higher than the rehearsal's, and outsiders slip through.
        anew = _rarity(texts + 1, len(labels))
        parts: list[NDArray[Any]] = [buckets, anew, steps * anew**2 / rarity, coefficients, unseen]
        return {f"{name}_{at}": part for name, part in zip(_PARTS, parts, strict=True)}, exact


def _parts(arrays: Arrays, view: int) -> list[NDArray[Any]]:
    return [arrays[f"{name}_{view}"] for name in _PARTS]


def _rarity(texts: NDArray[np.number], total: int) -> Floats:
    return (np.log((2 + total) / (1 + texts)) + 1).astype(np.float32)


def _commonest(view: sparse.csr_array, most: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Up to `most` buckets, commonest first, which keeps the busy ones together in memory."""
    texts = _count(view.indices)
    buckets = np.flatnonzero(texts).astype(np.int32)
    order = np.argsort(~np.minimum(texts[buckets], 2**16 - 1).astype(np.uint16), kind="stable")
    buckets = buckets[order[:most]]
    return buckets, texts[buckets]


def _columns(buckets: NDArray[np.int32]) -> NDArray[np.int32]:
    """The column of each bucket, or -1. One more at the end answers for the bucket -1."""
    columns = np.full(BUCKETS + 1, -1, np.int32)
    columns[buckets] = np.arange(len(buckets))
    return columns


def _weigh(
    view: sparse.csr_array, columns: NDArray[np.int32], rarity: Floats, unseen: np.float32
) -> Weighted:
    indptr, indices, scales = _keep(view.indptr, view.indices, columns, rarity, unseen)
    return Weighted(indptr, indices, rarity, scales)


def _span(stream: Stream, text: int, place: int) -> tuple[int, int]:
    first = stream.starts[text] + place // stream.longest
    last = first + place % stream.longest
    if stream.begins is None or stream.ends is None:
        return first, last + 1
    return stream.begins[first], stream.ends[last]


def _distinct_evidence(tokens: Tokens, found: list[tuple[float, int, int, str]]) -> Iterator[str]:
    shown: list[tuple[int, int]] = []
    for _, begin, end, name in found:
        if all(end <= start or stop <= begin for start, stop in shown):
            shown.append((begin, end))
            yield f"{name} {_quote(tokens, begin, end)}"


def _quote(tokens: Tokens, begin: int, end: int) -> str:
    """A span, and the whole words around it if it cuts into them."""

    def quoted(start: int, stop: int) -> str:
        return "“" + tokens.spell(start, min(stop, start + 60)).replace("\n", "⏎") + "”"

    first, last = np.searchsorted(tokens.ends, begin, "right"), np.searchsorted(tokens.begins, end)
    wider = min([begin, *tokens.begins[first:last]]), max([end, *tokens.ends[first:last]])
    return quoted(begin, end) + (f" in {quoted(*wider)}" if wider != (begin, end) else "")


@compiled
def _support(
    grams: NDArray[np.int32],
    starts: Rows,
    columns: NDArray[np.int32],
    coefficients: NDArray[np.int8],
    steps: Floats,
    pairs: Rows,
    gains: Floats,
) -> tuple[Floats, Rows]:
    """(texts, a few) the n-grams that most favour the first of each pair: how much, and where."""
    support = np.zeros((len(pairs), 2 * EVIDENCE), np.float32)
    places = np.zeros(support.shape, np.int64)
    for text in range(len(pairs)):
        first, second, weakest = pairs[text, 0], pairs[text, 1], 0
        own = grams[starts[text] : starts[text + 1]].ravel()
        for place, bucket in enumerate(own):
            column = columns[bucket]
            if column >= 0:
                gap = coefficients[column, first] * gains[first]
                gap = (gap - coefficients[column, second] * gains[second]) * steps[column]
                if (
                    gap > support[text, weakest]
                    and not ((own[places[text]] == bucket) & (support[text] > 0)).any()
                ):
                    support[text, weakest], places[text, weakest] = gap, place
                    weakest = int(support[text].argmin())
    return support, places


@compiled
def _count(indices: NDArray[np.int32]) -> NDArray[np.int32]:
    texts = np.zeros(BUCKETS, np.int32)
    for bucket in indices:
        texts[bucket] += 1
    return texts


@compiled
def _keep(
    indptr: NDArray[np.int32],
    buckets: NDArray[np.int32],
    columns: NDArray[np.int32],
    rarity: Floats,
    unseen: np.float32,
) -> tuple[NDArray[np.int64], NDArray[np.int32], Floats]:
    kept, starts = np.empty(len(buckets) + 1, np.int32), np.zeros(len(indptr), np.int64)
    scales = np.zeros(len(indptr) - 1, np.float32)
    count = 0
    for row in range(len(scales)):
        for bucket in buckets[indptr[row] : indptr[row + 1]]:
            kept[count] = columns[bucket]
            count += kept[count] >= 0
        starts[row + 1] = count
        squares = float(unseen) ** 2 * (indptr[row + 1] - indptr[row] - (count - starts[row]))
        for column in kept[starts[row] : count]:
            squares += rarity[column] ** 2
        scales[row] = 1 / np.sqrt(squares) if squares else 0
    return starts, kept[:count], scales


@compiled
def _quantise(solution: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Each row as whole numbers of a step of its own."""
    whole, steps = np.empty(solution.shape, np.int8), np.empty(len(solution), np.float32)
    for row in range(len(solution)):
        largest = np.float32(1e-20)
        for value in solution[row]:
            largest = max(largest, abs(value))
        steps[row] = largest / 127
        for target in range(solution.shape[1]):
            whole[row, target] = np.rint(solution[row, target] / steps[row])
    return whole, steps
