"""The steps of an authorship run that may run on a worker."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from termsieve.authorship.fitting import Features, Fitted, extract, fit, method_of
from termsieve.authorship.method import OPEN_SET_AUTHORS
from termsieve.authorship.model import CANDIDATES, AuthorModel, judge
from termsieve.authorship.settings import MethodSettings
from termsieve.authorship.splits import Rows, deal, fifths, hold_out, leave_authors_out
from termsieve.compute.tasks import Ref, record, task

Split = tuple[Rows, Rows]
"""The rows to train on, and the rows to score."""


@record
@dataclass(frozen=True)
class Known:
    """Who wrote each known text, and what no split may part."""

    labels: Rows
    groups: Rows


@task
def features_of(texts: Ref[pl.DataFrame], settings: MethodSettings) -> Features:
    """A method's features of the column `text`."""
    return extract(method_of(settings, 0), texts.value["text"].to_list())


@task
def plan(
    known: Ref[Known], folds: int, train_share: float | None, seed: int
) -> tuple[list[Split], list[Split]]:
    """The splits that score known authors, and those that score outsiders."""
    labels, groups = known.value.labels, known.value.groups
    if train_share is None:
        parts = deal(labels, groups, [1] * folds, seed)
        splits = [hold_out(labels, parts == fold) for fold in range(folds)]
    else:
        splits = [hold_out(labels, deal(labels, groups, [train_share, 1 - train_share], seed) == 1)]

    def usable(candidates: list[Split], authors: int) -> list[Split]:
        return [one for one in candidates if len(one[1]) and len(set(labels[one[0]])) >= authors]

    splits = usable(splits, 2)
    trains = [train for train, _ in splits] or [np.arange(len(labels))]
    without = [
        leave_authors_out(labels, groups, trains[at % len(trains)], absent)
        for at, absent in enumerate(fifths(labels, seed))
    ]
    return splits, usable(without, OPEN_SET_AUTHORS)


@task
def fit_all(
    features: Ref[Features], known: Ref[Known], settings: MethodSettings, seed: int
) -> Fitted:
    """The model of every known text."""
    return fit(method_of(settings, seed), features.value, known.value.labels, known.value.groups)


@task
def try_split(
    features: Ref[Features],
    known: Ref[Known],
    split: Split,
    settings: MethodSettings,
    seed: int,
    calibrated: bool,
) -> pl.DataFrame:
    """Fit on one side of a split and judge the other: `row`, `ranked`, `chances` and `verdict`.

    Without `calibrated` only `row` and `ranked` are given, which spares the rehearsal.
    """
    train, test = split
    method, tested = method_of(settings, seed), features.value.take(test)
    authors, labels = np.unique(known.value.labels[train], return_inverse=True)
    rows = pl.DataFrame({"row": test})
    if not calibrated and len(tested.views) == 1:  # several views need calibration to be mixed
        scores = method.score(method.fit(features.value.take(train).views, labels), tested.views)
        ranked = np.argsort(-scores[:, :, 0], axis=1, kind="stable")[:, :CANDIDATES]
        return rows.with_columns(ranked=pl.Series(authors[ranked]).arr.to_list())
    fitted = fit(method, features.value.take(train), labels, known.value.groups[train])
    judged = judge(method, fitted, tested)
    return rows.with_columns(
        ranked=pl.Series(authors[judged.ranked]).arr.to_list(),
        chances=pl.Series(np.take_along_axis(judged.probabilities, judged.ranked, 1)).arr.to_list(),
        verdict=pl.Series(judged.verdicts.tolist()),
    )


@task
def attribute(
    texts: Ref[pl.DataFrame],
    fitted: Ref[Fitted],
    authors: tuple[str, ...],
    settings: MethodSettings,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The answer for each questioned text, and for each window of the long ones."""
    model = AuthorModel(("text",), authors, method_of(settings, 0), fitted.value)
    answers, windows = model.attribute(texts.value["text"].to_list())
    ids = texts.value["id"]
    by_id = windows.select(ids.gather(windows["row"]), pl.exclude("row"))
    return answers.insert_column(0, ids), by_id
