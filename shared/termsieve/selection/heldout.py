"""One outer fold: the procedure on its training rows, scored on its test rows."""

import asyncio
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from termsieve.compute.base import Compute, together
from termsieve.compute.tasks import Ref, task
from termsieve.fitness.training import Training
from termsieve.selection.baselines import ALL_WORDS, SUBSETS, choose_subset, predict_by_all_words
from termsieve.selection.fitting import Linear, fit_model
from termsieve.selection.model import TermModel
from termsieve.selection.procedure import Fit
from termsieve.selection.searching import Outcome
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

    predicted: NDArray[np.intp]
    terms: int


@dataclass(frozen=True)
class Fold:
    """An outer fold's test rows, the model that never saw them, and what it made of them.

    Attributes:
        baselines, shorter: as `rivals` gives them.
    """

    test: Part
    model: TermModel
    outcome: Outcome
    predicted: NDArray[np.intp]
    probabilities: NDArray[np.float64]
    baselines: dict[str, Rival] = field(default_factory=dict)
    shorter: dict[int, Rival] = field(default_factory=dict)


def memory_gate(counts: WordCounts) -> asyncio.Semaphore:
    """Admits all the procedures of a run at once, unless their matrices would fill the memory."""
    each = counts.matrix.nnz * _BYTES_PER_COUNT + 1024**2
    return asyncio.Semaphore(max(1, _BYTES_IN_FLIGHT // each))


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

    async def baseline(name: str) -> Rival:
        if name in SUBSETS:
            return await refit(await compute.run(choose_subset, fit.training, name, size, seed))
        arguments = (fit.counts, fit.train, fit.training, test, settings)
        return Rival(*await compute.run(predict_by_all_words, *arguments))

    names, lengths = (ALL_WORDS, *SUBSETS), [length for length in _SHORTER if length < size]
    ranked = fit.outcome.columns[np.argsort(-fit.final.importance, kind="stable")]
    found = await together([*map(baseline, names), *(refit(ranked[:n]) for n in lengths)])
    return dict(zip(names, found, strict=False)), dict(
        zip(lengths, found[len(names) :], strict=True)
    )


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
) -> NDArray[np.intp]:
    return _judge(fit_model(training.value, columns, settings, scores=False), matrix, columns)[0]
