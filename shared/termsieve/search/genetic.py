"""The published generational GA. Its three strategies differ in their parameters."""

import numpy as np
from numpy.typing import NDArray

from termsieve.masks import Masks, pack
from termsieve.search.bits import draw, odds
from termsieve.search.operators import crossover, mutate, tournament
from termsieve.search.settings import SearchSettings
from termsieve.search.space import Space


def flip_chances(
    gains: NDArray[np.float64], settings: SearchSettings
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Per term, the chances that a 0 and that a 1 flips, given gains scaled to 0..1."""
    if settings.strategy != "ig":
        return np.full(len(gains), settings.flip), np.full(len(gains), settings.flip)
    span = settings.pmax - settings.pmin
    return settings.pmin + gains * span, settings.pmin + (1 - gains) * span


class Genetic:
    """Tournaments, uniform crossover and bit flips, as ask and tell."""

    def __init__(
        self,
        space: Space,
        gains: NDArray[np.float64],
        settings: SearchSettings,
        rng: np.random.Generator,
    ) -> None:
        self._space, self._settings, self._rng = space, settings, rng
        add, drop = flip_chances(gains, settings)
        if space.density < 0.5:
            # Under a tight cap, add no more terms than are dropped, or the new would swamp the old.
            add = add * space.density / (1 - space.density)
        self._add, self._drop = odds(add), odds(drop)
        self._guide = odds(0.25 + gains / 2) if settings.crossover == "ig" else None

        share = np.full(space.terms, min(settings.initial_share, space.density))
        masks = draw(odds(share), settings.population, rng)
        if space.start.any():
            masks = mutate(
                np.tile(pack(space.start), (len(masks), 1)), 1, self._add, self._drop, rng
            )
            masks[0] = pack(space.start)
        self._masks = space.repair(masks, rng)
        self._fitness: NDArray[np.float64] | None = None

    def ask(self) -> Masks:
        """The next generation."""
        if self._fitness is not None:
            self._masks, self._fitness = self._breed(self._fitness), None
        return self._masks

    def tell(self, fitness: NDArray[np.float64]) -> None:
        """Take the fitness of the generation last asked for."""
        self._fitness = fitness

    def _breed(self, fitness: NDArray[np.float64]) -> Masks:
        settings, rng = self._settings, self._rng
        count = settings.population
        parents = self._masks[tournament(fitness, settings.tournament, count + count % 2, rng)]
        children = crossover(parents, settings.crossover_rate, self._guide, rng)[:count]
        children = mutate(children, settings.mutation_rate, self._add, self._drop, rng)
        children = self._space.repair(children, rng)
        children[: settings.elites] = self._masks[fitness.argmax()]
        return children
