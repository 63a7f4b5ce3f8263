"""Genetic operators. Each acts on a whole population of packed masks."""

import numpy as np
from numpy.typing import NDArray

from termsieve.masks import Masks
from termsieve.search.bits import draw, draw_by


def tournament(
    fitness: NDArray[np.float64], size: int, count: int, rng: np.random.Generator
) -> NDArray[np.intp]:
    """The winners of `count` tournaments, each among `size` individuals drawn with replacement."""
    entrants = rng.integers(len(fitness), size=(count, size))
    return entrants[np.arange(count), fitness[entrants].argmax(axis=1)]


def crossover(parents: Masks, rate: float, guide: Masks | None, rng: np.random.Generator) -> Masks:
    """Two children of each pair. Where the parents differ, they swap the bit on a coin toss.

    With `guide`, each child instead gets such a bit with the guide's odds.
    """
    first, second = parents[0::2], parents[1::2]
    differ: Masks = first ^ second
    if rate < 1:
        differ[rng.random(len(differ)) >= rate] = 0
    if guide is None:
        swapped: Masks = differ & rng.bit_generator.random_raw(differ.shape)
        return parents ^ swapped.repeat(2, axis=0)
    differ = differ.repeat(2, axis=0)
    return parents & ~differ | differ & draw(guide, len(parents), rng)


def mutate(masks: Masks, rate: float, add: Masks, drop: Masks, rng: np.random.Generator) -> Masks:
    """In a share `rate` of the masks, flip each 0 with the odds `add` and each 1 with `drop`."""
    if rate == 1:
        return masks ^ draw_by(masks, add, drop, rng)
    mutants, mutated = rng.random(len(masks)) < rate, masks.copy()
    mutated[mutants] ^= draw_by(masks[mutants], add, drop, rng)
    return mutated
