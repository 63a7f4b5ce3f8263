"""The default strategy: a population drawn from per-term chances that learn from the best."""

import numpy as np
from numpy.typing import NDArray

from termsieve.masks import Masks, pack, unpack
from termsieve.search.bits import draw, odds
from termsieve.search.settings import SearchSettings
from termsieve.search.space import Space

_TERMS = 100
_LEARNING_RATE = 0.1


class Auto:
    """Chances start from the ranking by gain, and move toward each generation's best quarter."""

    def __init__(
        self,
        space: Space,
        gains: NDArray[np.float64],
        settings: SearchSettings,
        rng: np.random.Generator,
    ) -> None:
        self._space, self._population, self._rng = space, settings.population, rng
        ranks = np.argsort(np.argsort(-np.where(space.free, gains, -1), kind="stable"))
        self.chances = 0.9 / (1 + (ranks / max(1, min(_TERMS, space.room))) ** 3)
        self.chances[space.start] = 0.9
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
        best = np.argsort(-fitness, kind="stable")[: max(1, len(fitness) // 4)]
        shares = unpack(self._masks[best], self._space.terms).mean(axis=0)
        self.chances += _LEARNING_RATE * (shares - self.chances)
