"""What the four methods have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from termsieve.authorship.lexicon import Lexicon
from termsieve.authorship.settings import MethodSettings
from termsieve.authorship.splits import Rows, deal, fifths, hold_out
from termsieve.authorship.tokens import Tokens

Views = list[sparse.csr_array]
"""A method's features: one or more matrices with a row per text."""
Arrays = dict[str, NDArray[Any]]
Scores = NDArray[np.floating]
"""(texts, authors, views) higher is likelier. NaN for an author whom the fit did not know."""

OPEN_SET_AUTHORS = 5  # the fewest with which leaving authors out says anything about outsiders
EVIDENCE = 6  # features that are named for one attribution
_ENOUGH_TEXTS, _ENOUGH_AUTHORS = 1_000, 20


@dataclass(frozen=True)
class Rehearsal:
    """Training texts, scored as if they were new. Calibration learns from it.

    Attributes:
        known_rows, known: scored without the text's group.
        outsider_rows, outsiders: scored without the text's author.
    """

    known_rows: Rows
    known: Scores
    outsider_rows: Rows
    outsiders: Scores


@dataclass(frozen=True)
class Method(ABC):
    """A way from texts to a score per author. Labels run from 0 with no gaps."""

    settings: MethodSettings
    lexicon: Lexicon
    seed: int

    @abstractmethod
    def extract(self, tokens: Tokens) -> Views:
        """The features of each text, which depend on that text alone."""

    @abstractmethod
    def fit(self, views: Views, labels: Rows) -> Arrays:
        """Learn the authors."""

    @abstractmethod
    def score(self, arrays: Arrays, views: Views) -> Scores:
        """Score texts."""

    @abstractmethod
    def explain(
        self, arrays: Arrays, tokens: Tokens, pairs: Rows, mix: NDArray[np.float64]
    ) -> list[list[str]]:
        """Per text, what speaks for the first author of its pair against the second."""

    def fit_and_rehearse(
        self, views: Views, labels: Rows, groups: Rows
    ) -> tuple[Arrays, Rehearsal]:
        """Fit, and fit again without some groups and without some authors."""
        authors = labels.max() + 1

        def rehearse(rounds: list[tuple[Rows, Rows]]) -> tuple[Rows, Scores]:
            rows, scores = [np.empty(0, np.int64)], [np.empty((0, authors, len(views)), np.float32)]
            for train, test in rounds:
                present, dense = np.unique(labels[train], return_inverse=True)
                if len(present) > 1 and len(test):
                    fitted = self.fit(take(views, train), dense)
                    rows.append(test)
                    scores.append(np.full((len(test), authors, len(views)), np.nan, np.float32))
                    scores[-1][:, present] = self.score(fitted, take(views, test))
            return np.concatenate(rows), np.concatenate(scores)

        rng = np.random.default_rng(self.seed)
        parts = deal(labels, groups, [1] * 5, self.seed)
        by_group, by_author = [], []
        for part in range(5):
            if np.isin(parts, range(part)).sum() < _ENOUGH_TEXTS:
                train, test = hold_out(labels, parts == part)
                by_group.append((train, _sample(test, rng)))
        for part, absent in enumerate(fifths(labels, self.seed)):
            if authors >= OPEN_SET_AUTHORS and part * len(absent) < _ENOUGH_AUTHORS:
                out = np.isin(labels, absent)
                by_author.append((np.flatnonzero(~out), _sample(np.flatnonzero(out), rng)))
        return self.fit(views, labels), Rehearsal(*rehearse(by_group), *rehearse(by_author))


def take(views: Views, rows: Rows) -> Views:
    """Some rows of every view."""
    return [view[rows] for view in views]


def membership(labels: Rows) -> sparse.csr_array:
    """(authors, texts) a matrix that averages each author's rows."""
    shares = 1 / np.bincount(labels)[labels]
    return sparse.csr_array((shares, (labels, np.arange(len(labels)))))


def strongest(support: NDArray[np.number], most: int = EVIDENCE) -> Rows:
    """Where `support` is positive and largest, best first."""
    order = np.argsort(-support, kind="stable")[:most]
    return order[support[order] > 0]


def _sample(rows: Rows, rng: np.random.Generator) -> Rows:
    return np.sort(rng.permutation(rows)[: 2 * _ENOUGH_TEXTS])
