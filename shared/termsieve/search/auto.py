"""The default strategy: a population drawn from per-term chances that learn from the best."""

import numpy as np
from numpy.typing import NDArray

from termsieve import limits
from termsieve.masks import Masks, pack, sizes, unpack
from termsieve.search.bits import draw, odds
from termsieve.search.settings import SearchSettings
from termsieve.search.space import Space

_SHORT_LIST = 100
_SMALLEST_POOL = 500
_POOL_PER_TERM = 3
_LEARNING_RATE = 0.2
_ROWS_PER_TERM = 0.5  # a term must put this many rows right to pay for its place


def most_terms(settings: SearchSettings, forced: int, classes: int, words: int) -> int | None:
    """`max_terms`, or `auto`'s own cap. Many classes need many more terms than two do."""
    if settings.max_terms or settings.strategy != "auto":
        return settings.max_terms
    fits = min(limits.TERMS, limits.KERNEL_CELLS // (settings.cv * classes)) // 2 // _POOL_PER_TERM
    size = max(_SHORT_LIST, min(words // 10, 1000 * (classes - 1), fits) if classes > 2 else 0)
    return size if forced < size else forced + size


def first_chances(space: Space, gains: NDArray[np.float64]) -> NDArray[np.float64]:
    """Chances that fall with the rank by gain, and add up to about the room. 0 outside the pool."""
    ranks = np.argsort(np.argsort(-np.where(space.free, gains, -1), kind="stable"))
    pool = max(_SMALLEST_POOL, _POOL_PER_TERM * space.room)
    chances = 0.7 / (1 + (2 * ranks / max(1, space.room)) ** 1.5)
    chances = np.maximum(chances, 0.1 * space.room / pool) * (space.free & (ranks < pool))
    chances[space.start & space.free] = 0.9
    chances[space.forced] = 1
    return chances


class Auto:
    """Chances start from the ranking by gain, and move toward each generation's best quarter."""

    def __init__(
        self,
        space: Space,
        gains: NDArray[np.float64],
        rows: int,
        settings: SearchSettings,
        rng: np.random.Generator,
    ) -> None:
        self._space, self._population, self._rng = space, settings.population, rng
        self._cost = _ROWS_PER_TERM / rows
        self.chances = first_chances(space, gains)
        # A chance that reached 0 or 1 could never come back.
        self._least = np.minimum(self.chances / 2, 0.01)
        self._masks = np.empty((0, 0), np.uint64)

    def ask(self) -> Masks:
        """The next generation."""
        masks = draw(odds(self.chances), self._population, self._rng)
        if not len(self._masks) and self._space.start.any():
            masks[0] = pack(self._space.start)
        self._masks = self._space.repair(masks, self._rng)
        return self._masks

    def tell(self, fitness: NDArray[np.float64]) -> None:
        """Take the fitness of the generation last asked for."""
        merit = fitness - self._cost * sizes(self._masks)
        best = np.argsort(-merit, kind="stable")[: max(1, len(merit) // 4)]
        shares = unpack(self._masks[best], self._space.terms).mean(axis=0)
        moved = self.chances + _LEARNING_RATE * (shares - self.chances)
        self.chances = np.clip(moved, self._least, 0.99)
