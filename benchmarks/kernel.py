"""The kernel beside `cross_val_score`, and beside what this processor can do. One thread."""

from typing import Any

import numpy as np
from numba import njit
from sklearn.model_selection import PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.naive_bayes import MultinomialNB

from benchmarks.harness import fastest, publish
from benchmarks.inputs import Labelled, made_up_matrix, term_matrix
from termsieve.compute.local import one_blas_thread
from termsieve.fitness import kernel
from termsieve.fitness.folds import assign_folds
from termsieve.fitness.lanes import LANES, load, multiply_add, store
from termsieve.fitness.problem import build_problem
from termsieve.masks import pack

POPULATION = 100
_STEPS = 10_000_000


@njit
def _only_multiply_add(values: Any) -> None:
    factor, first, second = load(values, 0), load(values, 1), load(values, 2)
    for _ in range(_STEPS):
        first, second = multiply_add(factor, factor, first), multiply_add(factor, factor, second)
    store(values, 0, first + second)


def _row(name: str, data: Labelled, arithmetic: float, bandwidth: float) -> list[str]:
    matrix, labels = data
    rng = np.random.default_rng(0)
    folds = assign_folds(labels, np.arange(len(labels)), 10, rng)
    problem, bits = (
        build_problem(matrix, labels, folds),
        rng.random((POPULATION, matrix.shape[1])) < 0.5,
    )
    masks, cv, floats = pack(bits), PredefinedSplit(folds), matrix.astype(float)
    theirs = cross_val_predict(MultinomialNB(), floats[:, bits[0]], labels, cv=cv)
    equal = (kernel.predict(problem, masks[0]) == theirs).mean()
    own = fastest(lambda: kernel.tally(problem, masks), 7) / POPULATION
    peer = fastest(lambda: cross_val_score(MultinomialNB(), floats[:, bits[0]], labels, cv=cv), 7)
    work, traffic = matrix.nnz * (labels.max() + 1), matrix.nnz * 8 / LANES
    return [
        f"{name}, {matrix.shape[0]:,} × {matrix.shape[1]:,}",
        f"{peer * 1e3:,.0f} ms",
        f"{own * 1e6:,.0f} µs",
        f"{peer / own:,.0f}×",
        f"{equal:.2%}",
        f"{work / own / arithmetic:.0%}",
        f"{traffic / own / bandwidth:.0%}",
    ]


def main() -> None:
    values, large = np.zeros((3, LANES), np.float32), np.ones(50_000_000, np.int64)
    arithmetic = 2 * LANES * _STEPS / fastest(lambda: _only_multiply_add(values))
    bandwidth = large.nbytes / fastest(large.max)
    sets = {
        "bugs_chromium_6k": term_matrix("bugs_chromium_6k", 1000, strategy="ig"),
        "location_geovirus": term_matrix("location_geovirus", 376, strategy="stopwords"),
        "newsgroups20 (20 classes)": term_matrix(
            "newsgroups20", 10_000, strategy="ig", top_terms=10_000
        ),
        "made up": made_up_matrix(200_000),
    }
    with one_blas_thread():
        rows = [_row(name, data, arithmetic, bandwidth) for name, data in sets.items()]
    limits = [f"Of {arithmetic / 1e9:.0f} G multiply-adds/s", f"Of {bandwidth / 1e9:.0f} GB/s"]
    header = ["Matrix", "`cross_val_score`", "Kernel", "Ratio", "Equal predictions", *limits]
    publish("kernel", header, rows)


if __name__ == "__main__":
    main()
