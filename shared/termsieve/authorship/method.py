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
_ENOUGH_TEXTS, _ENOUGH_AUTHORS = 1_000, 30  # in one round, and in all rounds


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
        """Fit, and fit again in rounds, each without some groups and a fifth of the authors."""
        authors, rng = labels.max() + 1, np.random.default_rng(self.seed)
        parts = deal(labels, groups, [1] * max(5, min(20, len(labels) // 500)), self.seed)
        rows, scores = [np.empty(0, np.int64)], [np.empty((0, authors, len(views)), np.float32)]
        absences = fifths(labels, self.seed) if authors >= OPEN_SET_AUTHORS else [rows[0]] * 5
        for part, absent in enumerate(absences):
            if part * len(absent) >= _ENOUGH_AUTHORS:
                break
            out = np.isin(labels, absent)
            train, held = hold_out(labels, out | (parts == part))
            if len(np.unique(labels[train])) < min(authors - len(absent), OPEN_SET_AUTHORS - 1):
                train, held = hold_out(labels, out)  # the part held all that some author wrote
            present, dense = np.unique(labels[train], return_inverse=True)
            test = np.concatenate([_sample(held, rng), _sample(np.flatnonzero(out), rng)])
            if len(test):
                rows.append(test)
                scores.append(np.full((len(test), authors, len(views)), np.nan, np.float32))
                fitted = self.fit(take(views, train), dense)
                scores[-1][:, present] = self.score(fitted, take(views, test))
        row, score = np.concatenate(rows), np.concatenate(scores)
        known = np.isfinite(score[np.arange(len(row)), labels[row], 0])
        rehearsal = Rehearsal(row[known], score[known], row[~known], score[~known])
        return self.fit(views, labels), rehearsal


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
    return np.sort(rng.permutation(rows)[:_ENOUGH_TEXTS])
