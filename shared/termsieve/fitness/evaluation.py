"""Tallies for a population, from whichever classifier is the fitness, wherever it runs."""

from collections import OrderedDict
from collections.abc import Awaitable, Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from termsieve.compute.base import Compute, together
from termsieve.compute.tasks import Ref, task
from termsieve.fitness import kernel
from termsieve.fitness.classifiers import named_classifier
from termsieve.fitness.lanes import LANES
from termsieve.fitness.objectives import tally_of
from termsieve.fitness.problem import Problem, build_problem
from termsieve.fitness.training import Training
from termsieve.masks import Masks, unpack

Evaluate = Callable[[Masks], Awaitable[NDArray[np.int32]]]


def evaluator(
    compute: Compute, training: Ref[Training], classifier: Any, alpha: float, alone: bool = False
) -> Evaluate:
    """Masks to tallies, by `classifier`: a name or, in process, any scikit-learn estimator.

    A search that is `alone` on its compute fills the spare cores by sharing out the folds too.
    """
    if classifier != "naive-bayes":
        return lambda masks: compute.run_batched(_refit, masks, 1, training, classifier, alpha)
    problem = Ref.derived(_prepare, training, alpha)

    async def evaluate(masks: Masks) -> NDArray[np.int32]:
        shares = max(1, compute.width * LANES // (len(masks) + LANES - 1)) if alone else 1
        if shares == 1:
            return await compute.run_batched(_score, masks, LANES, problem, 0, 1)
        parts = await together(
            compute.run_batched(_score, masks, LANES, problem, share, shares)
            for share in range(shares)
        )
        return np.sum(parts, axis=0, dtype=np.int32)

    return evaluate


class Remembering:
    """An `Evaluate` that skips the masks it has seen lately, and counts the rest."""

    def __init__(self, evaluate: Evaluate, most_bytes: int) -> None:
        self.evaluations = 0
        self._evaluate = evaluate
        self._most_bytes = most_bytes
        self._known: OrderedDict[bytes, bytes] = OrderedDict()

    async def __call__(self, masks: Masks) -> NDArray[np.int32]:
        keys, known = _rows_as_bytes(masks), self._known
        new = {key: row for row, key in enumerate(keys) if key not in known}
        if new:
            tallies = await self._evaluate(masks[list(new.values())])
            known.update(zip(new, _rows_as_bytes(tallies), strict=True))
            self.evaluations += len(new)
        found = [known[key] for key in keys]
        overhead = 160  # two bytes objects and a dictionary entry
        for _ in range(len(known) - self._most_bytes // (len(keys[0]) + len(found[0]) + overhead)):
            known.popitem(last=False)
        return np.frombuffer(b"".join(found), np.int32).reshape(len(masks), 2, -1)


def _rows_as_bytes(array: NDArray[Any]) -> list[bytes]:
    flat = np.ascontiguousarray(array).reshape(len(array), -1)
    return flat.view(f"V{flat.shape[1] * flat.itemsize}").ravel().tolist()


@task
def _prepare(training: Ref[Training], alpha: float) -> Problem:
    data = training.value
    return build_problem(data.matrix, data.labels, data.folds, alpha)


@task
def _score(masks: Masks, problem: Ref[Problem], share: int, shares: int) -> NDArray[np.int32]:
    folds = len(problem.value.log_priors)
    own = range(folds * share // shares, folds * (share + 1) // shares)
    return kernel.tally(problem.value, masks, own)


@task
def _refit(masks: Masks, training: Ref[Training], classifier: Any, alpha: float) -> NDArray[Any]:
    data = training.value
    estimator = named_classifier(classifier, alpha) if isinstance(classifier, str) else classifier
    tallies = []
    for mask in unpack(masks, data.matrix.shape[1]):
        matrix, predicted = data.matrix[:, mask], np.empty_like(data.labels)
        for fold in np.unique(data.folds):
            inside = data.folds == fold
            fitted = clone(estimator).fit(matrix[~inside], data.labels[~inside])
            predicted[inside] = fitted.predict(matrix[inside])
        tallies.append(tally_of(data.labels, predicted, data.labels.max() + 1))
    return np.array(tallies)
