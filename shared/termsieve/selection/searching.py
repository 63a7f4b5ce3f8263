"""One search: a strategy driven against an evaluator until something stops it."""

from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termsieve.compute.base import Compute
from termsieve.compute.tasks import Ref, task
from termsieve.errors import Cancelled
from termsieve.fitness.evaluation import Evaluate, Remembering, evaluator
from termsieve.fitness.gain import information_gain, scaled
from termsieve.fitness.objectives import MEASURES, OBJECTIVES
from termsieve.fitness.problem import check_size
from termsieve.fitness.training import Training
from termsieve.masks import Masks, sizes, unpack
from termsieve.progress import Progress
from termsieve.search.auto import Auto, first_chances
from termsieve.search.genetic import Genetic
from termsieve.search.settings import SearchSettings
from termsieve.search.space import Space

_RATES = ("tp_rate", "tn_rate", "precision", "detection_from_rates")


class Strategy(Protocol):
    """Proposes masks, and learns their fitness."""

    def ask(self) -> Masks: ...
    def tell(self, fitness: NDArray[np.float64]) -> None: ...


@dataclass
class Session:
    """What all the searches of a run share.

    Attributes:
        stop_at: the last generation of some searches, by name. A search that the time limit or a
            cancel stops adds itself, so that these settings repeat the run.
        stopped: why a search was cut short, if one was.
        leading: the name of the search that `progress` follows.
        alone: whether this run has only one search.
    """

    compute: Compute
    progress: Progress = field(default_factory=Progress)
    time_limit: float | None = None
    stop_at: dict[str, int] = field(default_factory=dict)
    stopped: str | None = None
    leading: str | None = None
    alone: bool = False


@dataclass(frozen=True)
class Outcome:
    """What a search found.

    Attributes:
        columns: the selected terms.
        fitness, tally: the best individual's, in search.
        gains: (terms,) information gains, in bits.
        history: a row per generation, on its best individual.
        chances: (terms,) from `auto`, how likely each term was to be drawn in the end.
    """

    columns: NDArray[np.intp]
    fitness: float
    tally: NDArray[np.int32]
    gains: NDArray[np.float64]
    history: pl.DataFrame
    evaluations: int
    chances: NDArray[np.float64] | None = None


async def select_terms(
    session: Session,
    name: str,
    training: Ref[Training],
    class_sizes: NDArray[np.int64],
    space: Space,
    settings: SearchSettings,
    rng: np.random.Generator,
    estimator: Any = None,
) -> Outcome:
    """Search `space` for the best mask. `estimator`, if given, replaces the named classifier."""
    compute = session.compute
    gains = await compute.run(_gains, training)
    pool, strategy = np.arange(space.terms), None
    if settings.strategy == "auto":
        pool = np.flatnonzero(first_chances(space, gains))
        space, training = space.among(pool), Ref.derived(_among, training, pool)
        strategy = Auto(space, gains[pool], int(class_sizes.sum()), settings, rng)
    check_size(settings.cv, len(pool), len(class_sizes))
    classifier = settings.classifier if estimator is None else estimator
    evaluate = evaluator(compute, training, classifier, settings.alpha, session.alone)
    search = Search(session, name, evaluate, class_sizes, settings)
    generations = settings.generations if space.room else 1
    await search.run(strategy or Genetic(space, scaled(gains), settings, rng), generations)
    columns = pool[unpack(search.mask, space.terms)]
    chances = np.bincount(pool, strategy.chances, len(gains)).astype(float) if strategy else None
    found = (search.fitness, search.tally, gains, search.history, search.evaluations)
    return Outcome(columns, *found, chances)


class Search:
    """Runs a strategy, and keeps the best individual ever seen: its `mask`, `fitness`, `tally`."""

    mask: Masks
    tally: NDArray[np.int32]

    def __init__(
        self,
        session: Session,
        name: str,
        evaluate: Evaluate,
        class_sizes: NDArray[np.int64],
        settings: SearchSettings,
    ) -> None:
        self.fitness = -np.inf
        self._session, self._name, self._settings = session, name, settings
        self._evaluate = Remembering(evaluate, int(settings.cache_megabytes * 1024**2))
        self._class_sizes = class_sizes
        self._records: list[dict[str, float]] = []
        self._tallies: list[NDArray[np.int32]] = []
        self._improved = 0

    @property
    def evaluations(self) -> int:
        """How many masks were scored. Cache hits do not count."""
        return self._evaluate.evaluations

    @property
    def history(self) -> pl.DataFrame:
        """A row per generation. Rates are those of the generation's best individual."""
        tallies = np.array(self._tallies)
        rates = {name: MEASURES[name](tallies, self._class_sizes) for name in _RATES}
        return pl.DataFrame(self._records).with_columns(**rates)

    async def run(self, strategy: Strategy, generations: int) -> None:
        """Run until the last generation, the patience, the time limit or a cancel."""
        session, patience = self._session, self._settings.patience or generations
        last = max(1, min(generations, session.stop_at.get(self._name, generations)))
        for generation in range(1, last + 1):
            try:
                await self._step(strategy, generation)
            except Cancelled:
                if generation == 1:
                    raise
                session.stopped, session.stop_at[self._name] = "cancelled", generation - 1
                break
            if generation == last or generation - self._improved >= patience:
                break
            if session.time_limit and session.progress.seconds > session.time_limit:
                session.stopped, session.stop_at[self._name] = "time limit", generation
                break
        session.progress.done += self._settings.generations - len(self._records)

    async def _step(self, strategy: Strategy, generation: int) -> None:
        masks, before = strategy.ask(), self.evaluations
        tallies = await self._evaluate(masks)
        fitness = OBJECTIVES[self._settings.objective](tallies, self._class_sizes)
        strategy.tell(fitness)

        best = fitness.argmax()
        if fitness[best] > self.fitness:
            self.mask, self.tally = masks[best].copy(), tallies[best].copy()
            self.fitness, self._improved = float(fitness[best]), generation
        record = {
            "generation": generation,
            "best": float(fitness[best]),
            "mean": float(fitness.sum()) / len(fitness),
            "terms": int(sizes(masks[best])),
            "best_so_far": self.fitness,
            "terms_so_far": int(sizes(self.mask)),
        }
        self._records.append(record)
        self._tallies.append(tallies[best].copy())

        progress = self._session.progress
        progress.done += 1
        progress.evaluations += self.evaluations - before
        if self._name == self._session.leading:
            progress.generation, progress.best = generation, self.fitness
            progress.points.append(record)


@task
def _among(training: Ref[Training], columns: NDArray[np.intp]) -> Training:
    return replace(training.value, matrix=training.value.matrix[:, columns])


@task
def _gains(training: Ref[Training]) -> NDArray[np.float64]:
    return information_gain(training.value.matrix, training.value.labels)
