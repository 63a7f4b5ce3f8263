"""One outer fold: the procedure on its training rows, scored on its test rows."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from termsieve.compute.base import Compute, together
from termsieve.compute.tasks import Ref, task
from termsieve.fitness.training import Training
from termsieve.selection.baselines import ALL_WORDS, SUBSETS, choose_subset, predict_by_all_words
from termsieve.selection.fitting import fit_model
from termsieve.selection.linear import Linear
from termsieve.selection.model import TermModel
from termsieve.selection.procedure import Fit
from termsieve.selection.settings import MethodSettings
from termsieve.selection.splits import Part
from termsieve.text.counts import WordCounts
from termsieve.text.vocabulary import Vocabulary

_SHORTER = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)
_BYTES_IN_FLIGHT = 400 * 1024**2
_BYTES_PER_COUNT = 32  # a fold's term matrix and the kernel's copy of it


@dataclass(frozen=True)
class Rival:
    """Another method's classes for the test rows, and the number of terms that it used."""

    predicted: NDArray[np.integer]
    terms: int


@dataclass(frozen=True)
class Fold:
    """An outer fold's test rows, the model that never saw them, and what it made of them.

    Attributes:
        baselines, shorter: as `rivals` gives them.
    """

    test: Part
    model: TermModel
    predicted: NDArray[np.intp]
    probabilities: NDArray[np.float64]
    baselines: dict[str, Rival] = field(default_factory=dict)
    shorter: dict[int, Rival] = field(default_factory=dict)


def memory_gate(compute: Compute, counts: WordCounts) -> asyncio.Semaphore:
    """Admits all the procedures of a run at once, unless their matrices would fill the memory."""
    each = counts.matrix.nnz * _BYTES_PER_COUNT + 1024**2
    return asyncio.Semaphore(compute.memories * max(1, _BYTES_IN_FLIGHT // each))


async def judge(
    compute: Compute, fit: Fit, test: Ref[Part]
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The classes and probabilities that a fit's model gives the test rows."""
    matrix = Ref.derived(_test_matrix, fit.counts, test, fit.vocabulary)
    return await compute.run(_judge, fit.final.model, matrix, fit.outcome.columns)


async def rivals(
    compute: Compute, fit: Fit, test: Ref[Part], settings: MethodSettings, seed: tuple[int, ...]
) -> tuple[dict[str, Rival], dict[int, Rival]]:
    """The baselines by name, and the fit's own list cut to shorter lengths, by length."""
    matrix = Ref.derived(_test_matrix, fit.counts, test, fit.vocabulary)
    size = len(fit.outcome.columns)

    async def refit(columns: NDArray[np.intp]) -> Rival:
        predicted = await compute.run(_refit, fit.training, columns, matrix, settings)
        return Rival(predicted, len(columns))

    async def subset(name: str) -> Rival:
        return await refit(await compute.run(choose_subset, fit.training, name, size, seed))

    async def subsets() -> dict[str, Rival]:
        """In turn, because some copy the whole matrix."""
        return {name: await subset(name) for name in SUBSETS}

    async def shorter() -> dict[int, Rival]:
        ranked = fit.outcome.columns[np.argsort(-fit.final.importance, kind="stable")]
        return {length: await refit(ranked[:length]) for length in _SHORTER if length < size}

    found: list[Any] = await together([subsets(), shorter()])
    matrix.release()
    fit.training.release()
    words = await compute.run(predict_by_all_words, fit.counts, fit.train, test, settings, seed)
    return {ALL_WORDS: Rival(*words)} | found[0], found[1]


@task
def _test_matrix(
    counts: Ref[WordCounts], test: Ref[Part], vocabulary: Ref[Vocabulary]
) -> sparse.csr_array:
    return vocabulary.value.transform(counts.value, test.value.rows)


@task
def _judge(
    model: Linear, matrix: Ref[sparse.csr_array], columns: NDArray[np.intp]
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    return model.judge(matrix.value[:, columns])


@task
def _refit(
    training: Ref[Training],
    columns: NDArray[np.intp],
    matrix: Ref[sparse.csr_array],
    settings: MethodSettings,
) -> NDArray[np.uint8]:
    model = fit_model(training.value, columns, settings, scores=False)
    return model.margins(matrix.value[:, columns]).argmax(axis=1).astype(np.uint8)
