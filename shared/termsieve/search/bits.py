"""Random bits, each term with a chance of its own, drawn 64 terms at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from termsieve.compiled import compiled
from termsieve.masks import Masks, pack

_DIGITS = 24


def odds(chances: NDArray[np.float64]) -> Masks:
    """Per-term chances in the form that `draw` takes: (words, 1 + digits) binary digits."""
    fixed = np.rint(chances * 2**_DIGITS).astype(np.uint32)
    digits = (fixed >> np.arange(_DIGITS, -1, -1, dtype=np.uint32)[:, None]) & 1
    return np.ascontiguousarray(pack(digits.astype(bool)).T)


def draw(chances: Masks, count: int, rng: np.random.Generator) -> Masks:
    """`count` masks whose bits are 1 with the given `odds`."""
    return draw_by(np.zeros((count, len(chances)), np.uint64), chances, chances, rng)


def draw_by(masks: Masks, if_clear: Masks, if_set: Masks, rng: np.random.Generator) -> Masks:
    """A random bit for each bit of `masks`, with odds that depend on that bit."""
    return _draw(masks, if_clear, if_set, seed_from(rng))


def seed_from(rng: np.random.Generator) -> np.uint64:
    """A state for `next_random`. Handing numba the generator itself costs more than a draw."""
    return np.uint64(rng.bit_generator.random_raw())


@compiled
def next_random(state: Any) -> Any:
    """SplitMix64: the next state, and 64 random bits."""
    state += np.uint64(0x9E3779B97F4A7C15)
    mixed = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state, mixed ^ mixed >> np.uint64(31)


@compiled
def _draw(masks: Any, if_clear: Any, if_set: Any, state: Any) -> Any:
    # Compares a uniform number with each chance, a binary digit at a time. Each digit settles half
    # of the 64 comparisons, so a word takes about 8 random numbers where bit by bit would take 64.
    drawn = np.empty_like(masks)
    for row in range(len(masks)):
        for word in range(masks.shape[1]):
            mask = masks[row, word]
            below = mask & if_set[word, 0] | ~mask & if_clear[word, 0]
            unsettled = ~below
            for first in range(1, _DIGITS + 1, 8):
                for place in range(first, first + 8):
                    digit = mask & if_set[word, place] | ~mask & if_clear[word, place]
                    state, random = next_random(state)
                    below |= unsettled & digit & ~random
                    unsettled &= ~(digit ^ random)
                if not unsettled:
                    break
            drawn[row, word] = below
    return drawn
