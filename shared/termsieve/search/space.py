"""The masks that a search may propose."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from termsieve.compiled import compiled
from termsieve.compute.tasks import record
from termsieve.errors import InputError
from termsieve.masks import Masks, pack, sizes
from termsieve.search.bits import next_random, seed_from


@record
@dataclass
class Space:
    """Masks that are not empty, have every `forced` term, and add at most `room` `free` ones.

    Attributes:
        forced, free, start: (terms,) booleans. `start` is a list to begin from, if any is set.
    """

    forced: NDArray[np.bool_]
    free: NDArray[np.bool_]
    start: NDArray[np.bool_]
    max_terms: int | None

    def __post_init__(self) -> None:
        forced, max_terms = self.forced, self.max_terms
        self.terms, self.free = len(forced), self.free & ~forced
        self._forced, self._free = pack(self.forced), pack(self.free)
        self._least, self._choices = int(forced.sum()), int(self.free.sum())
        if not self._least + self._choices:
            raise InputError("Every term is excluded, so there is nothing to select.")
        if max_terms is not None and self._least > max_terms:
            raise InputError(f"{self._least} terms are forced in, above max_terms={max_terms}.")
        self.room = min(self._choices, (max_terms or self.terms) - self._least)

    def among(self, columns: NDArray[np.intp]) -> "Space":
        """The same space on fewer columns, which must hold the forced ones."""
        return Space(self.forced[columns], self.free[columns], self.start[columns], self.max_terms)

    @property
    def density(self) -> float:
        """The share of the free terms that fits under the cap."""
        return self.room / max(1, self._choices)

    def repair(self, masks: Masks, rng: np.random.Generator) -> Masks:
        """Bring `masks` into the space, dropping or adding free terms at random."""
        chosen = masks & self._free
        counts = sizes(chosen)
        if counts.max() > self.room:
            _thin(chosen, counts, self.room, seed_from(rng))
        if not self._least and not counts.all():
            for row in np.flatnonzero(counts == 0):
                chosen[row] = pack(np.arange(self.terms) == rng.choice(np.flatnonzero(self.free)))
        return chosen | self._forced


@compiled
def _thin(masks: Any, counts: Any, most: int, state: Any) -> None:
    """Keep `most` of each larger mask's bits, every subset being as likely."""
    for row in range(len(masks)):
        left, wanted = counts[row], most
        for word in range(masks.shape[1] if left > most else 0):
            unseen = masks[row, word]
            while unseen:
                bit = unseen & ~(unseen - np.uint64(1))
                unseen ^= bit
                state, random = next_random(state)
                if np.int64(random % np.uint64(left)) < wanted:
                    wanted -= 1
                else:
                    masks[row, word] ^= bit
                left -= 1
