"""How far a held-out score could be off, and whether two scores really differ."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import stdtr

from termsieve.selection.splits import Part

_DRAWS = 2000
_BLOCKS = 500  # groups are pooled into this many, so that a million rows cost no more


class Bootstrap:
    """A Bayesian bootstrap of balanced accuracy over whole groups of test rows.

    Every method is weighed by the same draws. Half a row right and half a row wrong for each of two
    classes is Jeffreys' prior, and keeps three rows, all right, from looking certain. More classes
    share those two rows.
    """

    def __init__(self, tested: Part, classes: int, rng: np.random.Generator) -> None:
        groups = np.unique(tested.groups, return_inverse=True)[1]
        self._blocks = rng.permutation(groups.max() + 1)[groups] % _BLOCKS
        self._labels, self._classes = tested.labels, classes
        self._weights = rng.standard_exponential((_DRAWS, _BLOCKS))
        self._right, self._wrong = rng.standard_gamma(1 / classes, (2, _DRAWS, classes))
        self._sizes = self._weigh(np.ones(len(groups))) + self._right + self._wrong

    def draws(self, predicted: NDArray[np.integer]) -> NDArray[np.float64]:
        """The balanced accuracy of `predicted` under each draw."""
        return ((self._weigh(predicted == self._labels) + self._right) / self._sizes).mean(axis=1)

    def leads(self, own: NDArray[np.integer], rival: NDArray[np.integer]) -> NDArray[np.float64]:
        """`own`'s score less `rival`'s under each draw. The prior's rows go one to each of them."""
        ahead = self._weigh((own == self._labels) * 1.0 - (rival == self._labels))
        return ((ahead + self._right - self._wrong) / self._sizes).mean(axis=1)

    def _weigh(self, values: NDArray[np.generic]) -> NDArray[np.float64]:
        cells = (values.astype(float), (self._blocks, self._labels))
        return self._weights @ sparse.coo_array(cells, shape=(_BLOCKS, self._classes)).toarray()


def interval(draws: NDArray[np.float64], estimate: float) -> list[float]:
    """The middle 95% of `draws`, stretched to hold `estimate`. Rounded, as it is simulated."""
    low, high = np.quantile(draws, [0.025, 0.975]).round(4).tolist()
    return [min(low, estimate), max(high, estimate)]


def corrected_p_value(differences: NDArray[np.float64], test_to_train: float) -> float:
    """Nadeau and Bengio's two-sided paired t-test, for folds whose training rows overlap."""
    variance = differences.var(ddof=1) * (1 / len(differences) + test_to_train)
    if not variance:
        return float(not differences.any())
    return float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / np.sqrt(variance)))
