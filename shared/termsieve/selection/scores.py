"""What the outer folds add up to: the held-out score, the baselines and each row's own score."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score, roc_auc_score

from termsieve.corpus.corpus import Corpus
from termsieve.fitness.objectives import measures, tally_of
from termsieve.selection.heldout import Fold, Rival
from termsieve.selection.model import score_of
from termsieve.selection.splits import part_of
from termsieve.selection.uncertainty import Bootstrap, interval
from termsieve.text.counts import WordCounts

_LISTED = 100
EXCERPT = 300


class HeldOut:
    """The test rows of all the folds, pooled."""

    def __init__(self, corpus: Corpus, folds: list[Fold], seed: int) -> None:
        self._corpus, self._folds = corpus, folds
        self._tested = part_of(corpus, np.concatenate([fold.test.rows for fold in folds]))
        self._labels, self._classes = self._tested.labels, len(corpus.classes)
        self._fold_of = np.repeat(np.arange(len(folds)), [len(fold.test.rows) for fold in folds])
        self._own = _pool([Rival(fold.predicted, len(fold.model.vocabulary)) for fold in folds])
        probabilities = np.concatenate([fold.probabilities for fold in folds])
        self._scores = score_of(self._own.predicted, probabilities)
        self._bootstrap = Bootstrap(self._tested, self._classes, np.random.default_rng([seed, 4]))

    def overall(self) -> dict[str, Any]:
        """Every measure, with a 95% interval for balanced accuracy."""
        score = self._score(self._own) | {
            "rows": len(self._labels),
            "folds": len(self._folds),
            "split": "stratified" if self._corpus.times is None else "forward in time",
            "chance": 1 / self._classes,
        }
        if self._classes == 2:
            score["flagged"] = float(self._own.predicted.mean())
            score["roc_auc"] = float(roc_auc_score(self._labels, self._scores))
            score["average_precision"] = float(average_precision_score(self._labels, self._scores))
        return score

    def baselines(self) -> list[dict[str, Any]]:
        """Each baseline's measures, best first. `lead` is the interval of ours less theirs."""
        scores, own = [], self._score(self._own)["balanced_accuracy"]
        for name in self._folds[0].baselines:
            rival = _pool([fold.baselines[name] for fold in self._folds])
            score = {"name": name} | self._score(rival)
            gaps = self._bootstrap.leads(self._own.predicted, rival.predicted)
            scores.append(score | {"lead": interval(gaps, own - score["balanced_accuracy"])})
        return sorted(scores, key=lambda score: -score["balanced_accuracy"])

    def by_size(self) -> pl.DataFrame:
        """The score of the list cut to its most important terms, with the model refitted."""
        lengths = sorted(set.intersection(*(set(fold.shorter) for fold in self._folds)))
        cut = [_pool([fold.shorter[length] for fold in self._folds]) for length in lengths]
        return flat([self._score(rival) for rival in [*cut, self._own]])

    def rows(self) -> pl.DataFrame:
        """Every tested row's score, in the order of the corpus."""
        return self._describe(np.argsort(self._tested.rows))

    def confusion(self) -> pl.DataFrame:
        """The rows of each true and predicted class."""
        names, cells = pl.Series(self._corpus.classes), np.arange(self._classes**2)
        codes = self._labels * self._classes + self._own.predicted
        table = {"label": names[cells // self._classes], "predicted": names[cells % self._classes]}
        return pl.DataFrame(table | {"rows": np.bincount(codes, minlength=len(cells))})

    def effort(self) -> pl.DataFrame:
        """What reading the highest scores first finds. Tied rows count at their average."""
        places = np.unique(-self._scores, return_inverse=True)[1]
        read = np.append(0, np.bincount(places).cumsum())
        found = np.append(0, np.bincount(places, self._labels).cumsum())
        shares = np.arange(1, 201) / 200
        hits = np.interp(shares * read[-1], read, found)
        curve = {"recall": hits / found[-1], "precision": hits / (shares * read[-1])}
        return pl.DataFrame({"reviewed": shares} | curve)

    def missed_positives(self, counts: WordCounts) -> pl.DataFrame:
        """The rows labelled negative that look most like positives."""
        return self._explain(counts, self._labels == 0, self._scores)

    def mistakes(self, counts: WordCounts) -> pl.DataFrame:
        """The surest wrong answers. Of two classes, the positives that scored lowest."""
        wrong = self._own.predicted != self._labels
        if self._classes == 2:
            return self._explain(counts, wrong & (self._labels == 1), -self._scores)
        return self._explain(counts, wrong, self._scores)

    def _score(self, rival: Rival) -> dict[str, Any]:
        tally = tally_of(self._labels, rival.predicted, self._classes)
        score = measures(tally, np.bincount(self._labels))
        span = interval(self._bootstrap.draws(rival.predicted), score["balanced_accuracy"])
        return {"terms": rival.terms, **score, "interval": span}

    def _describe(self, places: NDArray[np.intp]) -> pl.DataFrame:
        names = pl.Series(self._corpus.classes)
        return pl.DataFrame(
            {
                "id": self._corpus.ids[self._tested.rows[places]],
                "label": names[self._labels[places]],
                "predicted": names[self._own.predicted[places]],
                "score": self._scores[places],
                "fold": self._fold_of[places] + 1,
            }
        )

    def _explain(
        self, counts: WordCounts, among: NDArray[np.bool_], priority: NDArray[np.float64]
    ) -> pl.DataFrame:
        places = np.flatnonzero(among)[np.argsort(-priority[among], kind="stable")[:_LISTED]]
        rows, because = self._tested.rows[places], pl.repeat("", len(places), eager=True)
        for number, fold in enumerate(self._folds):
            if len(own := np.flatnonzero(self._fold_of[places] == number)):
                because.scatter(own, fold.model.judge(counts.take(rows[own]))["because"])
        text = pl.concat_str(pl.all(), separator=" ").str.replace_all(r"\s+", " ")
        excerpts = self._corpus.texts[rows].select(text.str.strip_chars().str.head(EXCERPT))
        return self._describe(places).with_columns(because=because, text=excerpts.to_series())


def flat(scores: list[dict[str, Any]]) -> pl.DataFrame:
    """Scores as a table, with each interval in two columns."""
    table = pl.DataFrame(scores)
    ends = [
        pl.col(name).list.get(place).alias(f"{name}_{end}")
        for name in table.select(pl.selectors.list()).columns
        for place, end in enumerate(("low", "high"))
    ]
    return table.with_columns(ends).drop(pl.selectors.list())


def _pool(rivals: list[Rival]) -> Rival:
    terms = round(float(np.mean([rival.terms for rival in rivals])))
    return Rival(np.concatenate([rival.predicted for rival in rivals]), terms)
